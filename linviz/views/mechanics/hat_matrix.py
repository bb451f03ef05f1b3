"""The hat matrix as an image, and one of its rows on the data."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.positions import against_actual
from linviz.analysis.data.slices import input_names, row_positions
from linviz.analysis.mechanics.normal_equations import Hat, hat
from linviz.analysis.text.listing import Listing
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter
from linviz.scene.scene import Scene
from linviz.views.axes import Axis, round_levels
from linviz.views.marks import ColorBar, Heat, Line, Mark, Points, Text
from linviz.views.parts.captions import two_decimals
from linviz.views.parts.framing import picture_of, slice_of
from linviz.views.view import Context, Frame, Layer, Overlay, View, model_of, option

HAT_ROW: Parameter[bool] = Parameter(
    "hat-row",
    "Hat matrix row",
    "switch",
    False,
    "Hovering over a training point shows how much each target counts in its fitted value: a row of the hat matrix.",
)
SIGN_COLORS = ("fit", "series0")


def shows_hat_row(scene: Scene) -> bool:
    is_wanted = "hat-matrix" in scene.display.views or option(scene, HAT_ROW)
    return is_wanted and bool(model_of(scene).normal_equations)


def _cell(context: Context, count: int) -> tuple[int, int] | None:
    """The row and the column under the pointer."""
    if hover := context.hover_in("hat-matrix"):
        row, column = int(np.floor(count - hover.y)), int(np.floor(hover.x))
        return (row, column) if 0 <= row < count and 0 <= column < count else None
    return None


def _chosen_row(context: Context, found: Hat) -> int | None:
    """The row under the pointer. While the matrix is shown there is a default, so that a figure has one."""
    if cell := _cell(context, len(found.ids)):
        return cell[0]
    if context.hover and len(hovered := np.flatnonzero(found.ids == context.hover.row)):
        return int(hovered[0])
    return len(found.ids) // 3 if "hat-matrix" in context.scene.display.views else None


def _frame(context: Context) -> Frame:
    found, names = hat(context.request), input_names(context.request.sample)
    count, order = len(found.ids), f", by {names[0]}" if len(names) == 1 else ""
    numbered = [(value, f"{value:.0f}") for value, _ in round_levels(1, count + 0.1, 8) if value % 1 == 0]
    x = Axis(f"target j{order}", 0, count, ticks=tuple((j - 0.5, text) for j, text in numbered))
    y = Axis("fitted value i", 0, count, ticks=tuple((count - i + 0.5, text) for i, text in numbered))
    limit = _color_limit(found)
    top = f"≥{number(limit)}" if np.abs(found.matrix).max() > 1.05 * limit else number(limit)
    scale = Axis("", -limit, limit, ticks=((-limit, number(-limit)), (0, "0"), (limit, top)))
    return Frame(f"ŷ = Hy, trace {number(np.trace(found.matrix))}", x, y, color_bar=ColorBar(scale, "diverging"))


def _color_limit(found: Hat) -> float:
    """The limit of the color scale, capped so that one high-leverage point does not wash out the rest."""
    largest = np.abs(found.matrix).max(axis=1)
    return float(f"{min(largest.max(), 2 * np.median(largest)) or 1.0:.2g}")


def _image(context: Context) -> Iterator[Mark]:
    matrix, viewport = hat(context.request).matrix, context.viewport
    count, limit = len(matrix), _color_limit(hat(context.request))
    yield Heat(matrix[::-1], (0, count, 0, count), -limit, limit, "diverging")
    yield Line((0, count, count, 0, 0), (0, 0, count, count, 0), 1.0, color="faint")
    left, right, low, high = viewport.limits
    size = min(viewport.width / (right - left) / 48, viewport.height / (high - low) / 20, 1.6)
    if size >= 0.75 and count <= 12:
        for (row, column), value in np.ndenumerate(matrix):
            color = "paper" if abs(value) > 0.65 * limit else "ink"
            yield Text(column + 0.5, count - row - 0.5, two_decimals(value), size=size, tidy=False, color=color)


def _highlighted_row(context: Context) -> Iterator[Mark]:
    found = hat(context.request)
    count, row = len(found.ids), _chosen_row(context, found)
    if row is not None:
        top = count - row
        yield Line((0, count, count, 0, 0), (top - 1, top - 1, top, top, top - 1), 1.5 if count < 100 else 1.0)
    if cell := _cell(context, count):
        text = f"H({cell[0] + 1}, {cell[1] + 1}) = {number(found.matrix[cell])}" + (
            ": leverage" if cell[0] == cell[1] else ""
        )
        yield Text(cell[1] + 0.5, count - cell[0], text, (0.5, 1), (0, -6), boxed=True)


def _on_data(context: Context) -> Iterator[Mark]:
    scene = context.scene
    if not shows_hat_row(scene) or (row := _chosen_row(context, found := hat(context.request))) is None:
        return
    picture, entries = picture_of(scene), found.matrix[row]
    placed = (
        against_actual(context.source, context.request.sample)
        if picture == "agreement"
        else row_positions(slice_of(context))
    )
    at = np.searchsorted(placed.ids, found.ids)
    x, y = placed.x[at], placed.y[at]
    sizes = (44 if len(x) <= 100 else 26) * np.sqrt(np.abs(entries) / (np.abs(entries).max() or 1))
    for sign, color, label in zip((1, -1), SIGN_COLORS, ("positive weight", "negative weight"), strict=True):
        if (chosen := (sign * entries > 0) & (sizes > 1)).any():
            yield Points(x[chosen], y[chosen], size=sizes[chosen], color=color, alpha=0.3, label=label)
    height = found.fitted[row] if picture == "curve" else y[row]
    yield Points([x[row]], [height], "s", 11, color="fit")
    yield Text(x[row], height, f"ŷ = {number(found.fitted[row])}", (0.5, 1), (0, -24), boxed=True)
    for index in np.argsort(-np.abs(entries))[: 8 if len(x) <= 8 else 3]:
        text = f"× {number(round(entries[index], 2 if len(x) <= 8 else 3), 2)}"
        color = SIGN_COLORS[int(entries[index] < 0)]
        yield Text(x[index], y[index], text, (0.5, 0), (0, 7), color=color)


def _listing(context: Context) -> Listing:
    found = hat(context.request)
    names = [f"row {row + 1:.0f}" for row in found.ids]
    return Listing.of(("fitted value", names), *zip(names, found.matrix.T, strict=True))


VIEW = View(
    "hat-matrix",
    "Hat matrix",
    "Each fitted value is a weighted sum of all the targets: a row holds its weights, the diagonal the leverages.",
    lambda scene: model_of(scene).normal_equations,
    _frame,
    (Layer(_image), Layer(_highlighted_row, transient=True)),
    listing=_listing,
)
OVERLAY = Overlay(
    90, lambda scene: model_of(scene).normal_equations, Layer(_on_data, transient=True), lambda scene: [HAT_ROW]
)
