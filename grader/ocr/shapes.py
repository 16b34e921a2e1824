"""Says what is drawn in a plot, whatever its words: regions, points, a curve, or tiles."""

from typing import Any, Literal

import cv2
import numpy as np

from grader.ocr.layout import InkLayout, Patch, brightest, darkest
from grader.ocr.plots import axes_with_ticks, changes_of, marks_in

MOST_PANELS = 16
SIDE = 300
"""A panel is looked at in at most about this many pixels."""


def shapes_of(layout: InkLayout) -> list[Literal["regions", "points", "curve", "tiles"]]:
    """The shapes that at least one of its panels has."""
    panels = sorted(layout.bodies, key=lambda body: -body.width * body.height)[:MOST_PANELS]
    panels = [p for p in panels if min(p.width, p.height) >= 24]
    ticked = [p for p in panels if axes_with_ticks(p, layout.letters)]
    shapes: list[Literal["regions", "points", "curve", "tiles"]] = []
    filled = [p for p in panels if marks_in(p, layout).mean() > (0.7 if p in ticked else 0.95)]
    if any(_are_regions(_inside(layout, panel, 0.125), panel in ticked) for panel in filled):
        shapes.append("regions")
    if any(_are_points(_inside(layout, panel, 0.02)) for panel in ticked):
        shapes.append("points")
    if any(_has_levelling_curve(layout, panel) for panel in ticked):
        shapes.append("curve")
    if _are_tiles(layout, panels):
        shapes.append("tiles")
    return shapes


def _inside(layout: InkLayout, panel: Patch, margin: float) -> Any:
    down, across = int(margin * panel.height), int(margin * panel.width)
    inside = layout.pixels[
        panel.top + down : panel.bottom - down, panel.left + across : panel.right - across
    ]
    step = 1 + max(inside.shape) // SIDE
    return np.ascontiguousarray(inside[::step, ::step])


def _colourfulness(pixels: Any) -> Any:
    return brightest(pixels) - darkest(pixels)


def _are_regions(inside: Any, ticked: bool) -> bool:
    """It is filled with regions of colour, as a map is. Without ticks, it must be plainly so.

    The cells of a matrix have borders in only a few rows and columns, and a photograph is not flat.
    """
    if min(inside.shape[:2]) < 16 or (darkest(inside) < 250).mean() < 0.85:
        return False
    middle = np.median(inside[::2, ::2], axis=(0, 1))
    usual = (cv2.inRange(inside, middle - 9, middle + 9) > 0).mean()
    coloured = (_colourfulness(inside) > 20).mean()
    changes = [changes_of(way) > 20 for way in (inside, cv2.transpose(inside))]
    flat = max(change.mean() for change in changes) < (0.25 if ticked else 0.12)
    least, most = sorted(change.any(axis=1).mean() for change in changes)
    winding = most > 0.75 and (ticked or least > 0.4)
    return bool(usual < 0.8 and coloured > (0.3 if ticked else 0.9) and flat and winding)


def _are_points(inside: Any) -> bool:
    """Small round marks of at least two colours are scattered on a light ground."""
    coloured = _colourfulness(inside) > 30
    if coloured.mean() > 0.6:
        return False
    _, _, pieces, centres = cv2.connectedComponentsWithStats(coloured.view(np.uint8))
    shorter, longer = np.sort(pieces[:, 2:4], axis=1).T
    dots = (shorter >= 3) & (longer <= 1.4 * shorter) & (longer < 0.06 * max(inside.shape))
    x, y = centres[dots].astype(int).T
    hues = cv2.cvtColor(inside, cv2.COLOR_RGB2HSV)[y, x, 0]
    return bool(dots.sum() >= 12 and (np.bincount((hues + 15) // 30 % 6) >= 3).sum() >= 2)


def _has_levelling_curve(layout: InkLayout, panel: Patch) -> bool:
    """A line of colour crosses it, falling or rising at first and then levelling off."""
    whole = layout.pixels[panel.top : panel.bottom, panel.left : panel.right]
    # Thickened first, since a thin line would not outlast the reduction.
    step = 1 + max(whole.shape) // SIDE
    thick = cv2.dilate((_colourfulness(whole) > 25).view(np.uint8), np.ones((step, step), np.uint8))
    coloured = thick[::step, ::step]
    if coloured.mean() > 0.3:
        return False
    height, width = coloured.shape
    joined = cv2.dilate(coloured, np.ones((5, 5), np.uint8))
    _, numbers, pieces, _ = cv2.connectedComponentsWithStats(joined)
    for number in 1 + np.flatnonzero(pieces[1:, 2] > 0.7 * width):
        line = numbers == number
        line = line[:, line.any(axis=0)]
        if np.median(line.sum(axis=0)) > 0.3 * height:
            continue  # a cloud of points, or a signal
        for way in (line, line[::-1]):
            # How far the edge of the line is from the top, then from the foot, of the panel.
            edge = (height - way[::-1].argmax(axis=0)) / height
            start = way[:, :8].any(axis=1).argmax() / height
            levels = [np.median(part) for part in np.array_split(edge, 8)]
            fall = levels[3] - start
            steady = np.diff(levels).min() > -0.15 * fall
            if fall > 0.3 and steady and levels[-1] - levels[3] < 0.4 * fall:
                return True
    return False


def _are_tiles(layout: InkLayout, panels: list[Patch]) -> bool:
    """Several squares of one size, each shaded around the same middle tone, as weights are.

    Samples of a data set are not: photographs differ in tone, and digits are light on dark.
    """
    squares = [p for p in panels if abs(p.width - p.height) < 0.15 * p.width]
    alike = [p for p in squares if abs(p.width - squares[len(squares) // 2].width) < 5]
    if len(alike) < 4:
        return False
    greys = [cv2.cvtColor(_inside(layout, p, 0.08), cv2.COLOR_RGB2GRAY) for p in alike]
    low, middle, high = np.array([np.percentile(grey, (2, 50, 98)) for grey in greys]).T
    centred = np.minimum(middle - low, high - middle) > np.maximum(10, 0.25 * (high - low))
    return bool(centred.mean() > 0.7 and middle.std() < 20)
