"""The geometry of the plots, which `macros/plots.html` draws as SVG."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from grader.results import Curve, Surface

WIDTH, HEIGHT = 280, 220
"""Of the area inside the axes."""
MOST_POINTS = 280
LARGEST = 1e100
"""Beyond this a value is left out like an infinite one, so that no difference overflows."""
SHADES = (0.0, 0.1, 0.2, 0.3, 0.4)
"""Distances from one half at which the colour deepens."""


class Axis(NamedTuple):
    low: float
    high: float
    start: float
    end: float

    def place(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[float]:
        step = round_step(self.high - self.low)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [n * step for n in range(first, last + 1)]


class Drawing(NamedTuple):
    x: Axis
    y: Axis
    line: str
    """SVG path data: the curve, or the boundary at one half."""
    complete: bool
    """False when values that are not finite were left out."""
    above: Sequence[str] = ()
    below: Sequence[str] = ()
    """Nested regions, which deepen in colour as they are laid on one another."""


def round_step(span: float, most_steps: int = 5) -> float:
    """The least of 1, 2 or 5 times a power of ten that crosses `span` in so many steps."""
    power = 10.0 ** math.floor(math.log10(span / most_steps))
    return next(n * power for n in (1, 2, 5, 10) if n * power * most_steps >= span * (1 - 1e-9))


def curve(exhibit: Curve) -> Drawing | None:
    """None when there is no point to draw."""
    points = list(zip(exhibit.x, exhibit.y, strict=False))
    stretches = [list(group) for drawable, group in groupby(points, _drawable) if drawable]
    if not stretches:
        return None
    xs, ys = zip(*(point for stretch in stretches for point in stretch), strict=True)
    # The whole run stays on the axis, so that a loss that turned into NaN is seen to stop.
    x = _axis([value for value in exhibit.x if _drawable([value])], 0, WIDTH)
    y = _axis([0.0, *ys], HEIGHT, 0, rounded=True)
    stride = math.ceil(len(xs) / MOST_POINTS)
    # The last point is always drawn; when it is the only one, twice, which makes a dot.
    lines = ([(x.place(a), y.place(b)) for a, b in (*s[::stride], s[-1])] for s in stretches)
    return Drawing(x, y, "".join(map(_path, lines)), complete=len(xs) == len(points))


def surface(exhibit: Surface) -> Drawing | None:
    """None when there is no area to draw."""
    import numpy as np
    from contourpy import contour_generator

    widths = {len(row) for row in exhibit.grid}
    if len(exhibit.grid) < 2 or len(widths) > 1 or min(widths) < 2 or not _drawable(exhibit.extent):
        return None
    grid: Any = np.ma.masked_invalid(np.array(exhibit.grid, dtype=float)).clip(0, 1)
    if not grid.count():
        return None
    rows, columns = grid.shape
    contours: Any = contour_generator(
        np.linspace(0, WIDTH, columns),
        np.linspace(HEIGHT, 0, rows),
        grid,
        line_type="Separate",
        fill_type="OuterOffset",
    )

    def region(low: float, high: float) -> str:
        polygons = zip(*contours.filled(low, high), strict=True)
        rings = (ring for points, starts in polygons for ring in np.split(points, starts[1:-1]))
        return "".join(_path(_corners(ring.round().tolist())) for ring in rings)

    return Drawing(
        _axis(exhibit.extent[:2], 0, WIDTH),
        _axis(exhibit.extent[2:], HEIGHT, 0),
        "".join(_path(line.round(1).tolist()) for line in contours.lines(0.5)),
        complete=grid.count() == grid.size,
        above=[region(0.5 + shade, 2) for shade in SHADES],
        below=[region(-1, 0.5 - shade) for shade in SHADES],
    )


def _drawable(numbers: Iterable[float]) -> bool:
    return all(abs(number) < LARGEST for number in numbers)


def _axis(values: Sequence[float], start: float, end: float, *, rounded: bool = False) -> Axis:
    low, high = min(values), max(values)
    if high - low <= max(1 / LARGEST, abs(low) * 1e-9):
        high = low + max(1.0, abs(low))
    if rounded:
        step = round_step(high - low)
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
    return Axis(low, high, start, end)


def _corners(ring: list[list[float]]) -> list[list[float]]:
    """Without the points along straight runs, of which the plot's edges have many."""
    return [
        point
        for before, point, after in zip([ring[-1], *ring], ring, [*ring[1:], ring[0]], strict=False)
        if not (before[0] == point[0] == after[0] or before[1] == point[1] == after[1])
        or point in (before, after)
    ]


def _path(points: Iterable[Sequence[float]]) -> str:
    pairs = " ".join(f"{x:g},{y:g}" for x, y in points)
    return pairs and f"M{pairs}"
