"""The unit balls of Σ|β|^q, side by side."""

import math
from collections.abc import Iterator

import numpy as np

from linviz.base.numbers import full_number
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Matrix
from linviz.core.regression.balls import power_ball
from linviz.views.marks import Area, Line, Mark
from linviz.views.parts.page import Box, Page, fitting
from linviz.views.view import Context, Frame, Layer, Variant, model_of, penalty_power

BALL_ROW: Parameter[bool] = Parameter(
    "ball-row", "Unit balls", "switch", False, "The shapes of the penalty Σ|β|^q, from q = 0 to q = ∞."
)
POWERS = {0.0: "subsets", 0.5: "", 1.0: "lasso", 2.0: "ridge", 4.0: "", math.inf: ""}


def _unit_ball(power: float) -> Matrix:
    """The unit ball's outline. The limits q = 0 and q = ∞ give the two axes and a square."""
    if power == 0:
        return np.array([(0, 0), (1, 0), (-1, 0), (0, 0), (0, 1), (0, -1), (0, 0)], dtype=float)
    if power == math.inf:
        return np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)], dtype=float)
    return power_ball(np.array([1.0, 0.0]), power)


def _ball(page: Page, cell: Box, power: float, is_own: bool, size: float) -> Iterator[Mark]:
    x, y, half = cell.left + cell.width / 2, cell.top + cell.height / 2, cell.height / 2
    color, outline = "fit" if is_own else "series0", 0.8 * half * _unit_ball(power)
    yield Line(*page.at((x - half, x + half, np.nan, x, x), (y, y, np.nan, y - half, y + half)), 1.0, color="faint")
    placed = page.at(x + outline[:, 0], y - outline[:, 1])
    yield Area(*placed, color=color, alpha=0.2)
    yield Line(*placed, 3.0 if is_own else 2.0, color=color)
    value = full_number(power)
    yield page.text(x, cell.top - 11 * size, fitting(cell.width, size, f"q = {value}", value), 0.5, size, bold=is_own)
    if POWERS[power]:
        yield page.text(x, cell.bottom + 10 * size, POWERS[power], 0.5, 0.95 * size, color if is_own else "ink", is_own)


def _bracket(page: Page, first: Box, last: Box, y: float, size: float, *wordings: str) -> Iterator[Mark]:
    left, right = first.left + 2, last.right - 2
    yield Line(*page.at((left, left, right, right), (y - 5, y, y, y - 5)), 1.2, color="muted")
    yield page.text((left + right) / 2, y + 10 * size, fitting(right - left, size, *wordings), 0.5, size, "muted")


def _row(context: Context) -> Iterator[Mark]:
    page = Page(context.viewport)
    size = float(np.clip(min(page.box.width / 480, page.box.height / 200), 0.8, 1.4))
    cells, above, below = page.box.columns(len(POWERS), 4), 22 * size, 80 * size
    side = max(min(cells[0].width, page.box.height - above - below), 8)
    top = page.box.top + above + max(page.box.height - above - below - side, 0) / 2
    cells = [cell._replace(top=top, height=side) for cell in cells]
    for cell, power in zip(cells, POWERS, strict=True):
        yield from _ball(page, cell, power, power == penalty_power(context.scene), size)
    lasso, y = cells[list(POWERS).index(1)], top + side + 28 * size
    yield from _bracket(page, cells[0], lasso, y, size, "corners on the axes: exact zeros", "exact zeros")
    yield from _bracket(page, lasso, cells[-1], y + 29 * size, size, "convex: every minimum is global", "convex")


ROW_OF_BALLS = Variant(
    BALL_ROW,
    lambda context: Frame("The unit ball of each penalty"),
    (Layer(_row),),
    lambda scene: model_of(scene).linear and model_of(scene).penalty,
)
