"""The graphical primitives that views yield. Positions are in axis units, and sizes in pixels."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from linviz.core.arrays import Array, Indices, Mask, Matrix, Vector
from linviz.scene.scene import Scene
from linviz.scene.tables.generators import Limits
from linviz.views.axes import Axis

Color: TypeAlias = str | int
"""A meaning that the theme has a color for, such as "fit", "series3" or "term0"; or a class's slot."""
Numbers: TypeAlias = Vector | Sequence[float]
Palette: TypeAlias = Literal["diverging", "sequential", "gray"]
CLASS_SYMBOLS = ("s", "t1", "d", "t", "+", "star", "t3", "t2", "p", "h")
"""No circle, which held out would be a ring, the mark of a mistake; and no cross, that of an excluded row."""


class Grip(NamedTuple):
    """Where the pointer is, and how far it has come since the press."""

    x: float
    y: float
    dx: float = 0.0
    dy: float = 0.0


Drag: TypeAlias = Callable[[Scene, Grip], Scene]
"""Returns the edited scene. It is passed the scene from the start of the drag."""


@dataclass(frozen=True, eq=False)
class Mark:
    _: KW_ONLY
    color: Color = "ink"
    alpha: float = 1.0
    label: str = ""
    """An entry in the legend."""


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """A polyline, with a gap at each NaN."""

    x: Numbers
    y: Numbers
    width: float = 2.0
    dashed: bool = False

    @staticmethod
    def through(points: Matrix) -> tuple[Vector, Vector]:
        return points[:, 0], points[:, 1]

    @staticmethod
    def per_column(x: Vector, columns: Matrix) -> tuple[Vector, Vector]:
        """The x and y of a separate curve for each column."""
        gap = np.full((1, columns.shape[1]), np.nan)
        return np.tile(np.append(x, np.nan), columns.shape[1]), np.vstack([columns, gap]).T.ravel()

    @staticmethod
    def between(x0: Numbers, y0: Numbers, x1: Numbers, y1: Numbers) -> tuple[Vector, Vector]:
        """The x and y of many separate segments."""
        gap = np.full(len(x0), np.nan)
        return np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel()


@dataclass(frozen=True, eq=False)
class Points(Mark):
    x: Numbers
    y: Numbers
    symbol: str = "o"
    size: float | Vector = 9.0
    fill: Literal["solid", "paper", "dotted", "none"] = "solid"
    """Hollow ("paper") means held out, and "dotted" a test row. A circle of "none" rings a mistake."""
    ids: Vector | None = None
    """The points' row ids. Such points can be hovered, selected and erased, and get an arrow when off the plot."""

    def among(self, chosen: Mask) -> "Points":
        if chosen.all():
            return self
        size = self.size[chosen] if isinstance(self.size, np.ndarray) else self.size
        ids = None if self.ids is None else self.ids[chosen]
        return replace(self, x=np.asarray(self.x)[chosen], y=np.asarray(self.y)[chosen], size=size, ids=ids)


@dataclass(frozen=True, eq=False)
class Area(Mark):
    """Polygons, which NaN separates."""

    x: Numbers
    y: Numbers


@dataclass(frozen=True, eq=False)
class Facets(Mark):
    """The quads of a surface, from back to front: a row of four corners each."""

    x: Matrix
    y: Matrix
    light: Vector
    """Each quad's brightness, from 0 to 1."""
    levels: Vector | None = None
    """Each quad's position from 0 to 1 on a color scale, which overrides `color`."""


@dataclass(frozen=True, eq=False)
class Band(Mark):
    x: Vector
    low: Vector
    high: Vector


@dataclass(frozen=True, eq=False)
class Boxes(Mark):
    """Bars, cells or squares. One number for a side serves them all."""

    left: ArrayLike
    right: ArrayLike
    low: ArrayLike
    high: ArrayLike

    @property
    def sides(self) -> Matrix:
        return np.column_stack(np.broadcast_arrays(self.left, self.right, self.low, self.high))


@dataclass(frozen=True, eq=False)
class Shade(Mark):
    """A grid tinted by class slot (−1: not at all). Its first row is the lowest; its corners lie on the limits."""

    slots: Indices
    strength: Matrix
    limits: Limits


@dataclass(frozen=True, eq=False)
class Heat(Mark):
    """A grid of values as colors, its first row the lowest. A third axis holds red, green and blue."""

    values: Array
    limits: Limits
    low: float
    high: float
    palette: Palette


class ColorBar(NamedTuple):
    """The key beside a map: a `Heat`'s palette, or equal steps that each have a color and an opacity."""

    axis: Axis
    palette: Palette | tuple[tuple[Color, float], ...]


@dataclass(frozen=True, eq=False)
class Text(Mark):
    x: float
    y: float
    text: str
    anchor: tuple[float, float] = (0.5, 0.5)
    """The point of the text's box, from its left and its top, that sits at the position."""
    offset: tuple[float, float] = (0.0, 0.0)
    """In pixels, to the right and down."""
    bold: bool = False
    size: float = 1.0
    in_frame: tuple[bool, bool] = (False, False)
    """For x and for y, whether it is a fraction of the plot rather than a value."""
    tidy: bool = True
    """Whether the text has a halo, is kept inside the plot, and is moved or dropped to avoid earlier text."""
    boxed: bool = False
    has_formulas: bool = False
    """Whether `$…$` in it is typeset. Such a text wraps by itself."""


class Margin(NamedTuple):
    """Room beside a plot for the names of its curves. The y axis takes the other side."""

    side: Literal["left", "right"]
    longest: tuple[str, ...]
    """The names that set its width."""


@dataclass(frozen=True, eq=False)
class MarginLabel(Mark):
    """A name in the frame's margin, joined to a height at the plot's edge. Where room is short, earlier ones stay."""

    y: float
    text: str
    bold: bool = True


@dataclass(frozen=True, eq=False)
class Arrow(Mark):
    start: tuple[float, float]
    end: tuple[float, float]
    width: float = 3.0


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A vertical or horizontal line across the plot. A draggable one is clamped to the plot's edge."""

    x: float | None = None
    y: float | None = None
    width: float = 1.0
    dashed: bool = False
    drag: Drag | None = None


@dataclass(frozen=True, eq=False)
class Handle(Mark):
    x: float
    y: float
    drag: Drag
    symbol: str = "o"
    size: float = 15.0
    fill: Literal["solid", "paper", "grip"] = "grip"
    """A grip is solid, with a plus cut out."""


@dataclass(frozen=True, eq=False)
class Backdrop(Mark):
    """Takes the presses and drags that hit nothing else. It draws nothing."""

    drag: Drag
    hint: str


@dataclass(frozen=True, eq=False)
class Note(Mark):
    """A sentence in the plot: at its foot or, if there is nothing else to see, in its middle."""

    text: str
    central: bool = False


@dataclass(frozen=True, eq=False)
class Readout(Mark):
    """A number that changes as the user works. Its label stands in the legend, where it covers nothing."""


class Block(NamedTuple):
    """A table or a matrix of text, under a title. Cells are aligned to the right; names to the left."""

    title: str
    rows: Sequence[Sequence[str]]
    brackets: bool = False
    has_names: bool = False
    """Whether the first row and the first column name the others."""
    color: Color = "ink"
    lit_row: int | None = None
    lit_diagonal: bool = False
    is_given: bool = False
    """Whether its numbers belong to a question, and so stay when the others are hidden."""


@dataclass(frozen=True, eq=False)
class Sheet(Mark):
    """Tables that flow across the plot and wrap, in the largest font that fits."""

    blocks: Sequence[Block]
    scrolls: bool = False
    """Whether it scrolls, with a fixed header, rather than shrink below a legible size."""


def look_alike(one: Mark, other: Mark) -> bool:
    if type(one) is not type(other):
        return False
    for a, b in zip(vars(one).values(), vars(other).values(), strict=True):
        if a is b or (callable(a) and callable(b)):
            continue
        if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
            if np.shape(a) != np.shape(b) or np.asarray(a).tobytes() != np.asarray(b).tobytes():
                return False
        elif a != b:
            return False
    return True
