"""Tells a plot from a photograph, a diagram, blocks of colour, or a screenshot of text."""

from statistics import median
from typing import Any

import cv2
import numpy as np

from grader.ocr.diagrams import is_diagram
from grader.ocr.engine import Pixels
from grader.ocr.layout import InkLayout, Patch, brightest

MOST_TICKS = 60


def is_plot(layout: InkLayout) -> bool:
    """It has axes with ticks; or else a frame or panels on a plain background, and little text."""
    ticked = {}
    for body in layout.bodies:
        ticked[body] = axes_with_ticks(body, layout.letters)
        if ticked[body] == 2:
            return True
    if not (layout.bodies and layout.plain) or is_diagram(layout):
        return False
    # The indents of a listing may pass for ticks, beside a line of it that is highlighted.
    room = sum(body.width * body.height for body, axes in ticked.items() if axes)
    if room > 0.04 * layout.pixels[..., 0].size or _has_panels(layout):
        return True
    if is_text(layout):
        return False
    if room or _has_slanted_ticks(layout):
        return True
    if not any(_is_framed(body, layout) and _holds_marks(body, layout) for body in layout.bodies):
        return False  # as a logo or a shaded line of code is not
    return len(layout.letters) >= 3 or not _is_blocks(layout.pixels)


def axes_with_ticks(body: Patch, letters: Any) -> int:
    """How many of its left side and its foot have evenly spaced labels."""
    left, top, width, height = letters.T
    x, y = left + width / 2, top + height / 2
    beside = (body.top - height < y) & (y < body.bottom)
    under = (body.left - height < x) & (x < body.right)
    axes = 0
    for along, gap, places in ((beside, body.left - x, y), (under, y - body.bottom, x)):
        # A style that draws no tick marks leaves a wider gap.
        labels = (along & (gap > 0) & (gap < reach * height) for reach in (2, 3))
        axes += any(_are_even(places[near], height[near]) for near in labels)
    return axes


def _are_even(places: Any, heights: Any) -> int:
    if len(places) < 3:
        return 0
    places, size = np.sort(places), median(heights.tolist())
    lasts = np.flatnonzero(np.diff(places) > 1.3 * size)
    steps = np.diff(places[[0, *(lasts + 1)]] + places[[*lasts, -1]]) / 2
    return int(len(steps) >= 2 and steps.min() > 2.5 * size and np.ptp(steps) < 0.2 * steps.min())


def _is_strip(body: Patch) -> bool:
    return max(body.width, body.height) > 6 * min(body.width, body.height)


def _has_panels(layout: InkLayout) -> bool:
    """Several marks of one size, each in many shades, as a layer's weights are often shown."""
    first = max(layout.bodies, key=lambda body: min(body.width, body.height))
    alike = [
        b
        for b in layout.bodies
        if not _is_strip(b)
        and abs(b.width - first.width) + abs(b.height - first.height) < 9
        and marks_in(b, layout).mean() > 0.6  # unlike the capitals of a formula
    ]
    insides = (layout.pixels[b.top + 4 : b.bottom - 4, b.left + 4 : b.right - 4] for b in alike)
    return (
        sum(inside.std(axis=(0, 1)).max() > 15 and inside.mean() < 200 for inside in insides) >= 3
    )


def changes_of(pixels: Any) -> Any:
    """How much each pixel differs from the one under it."""
    return brightest(cv2.absdiff(pixels[1:], pixels[:-1]))


def is_text(layout: InkLayout) -> bool:
    """Its lines of words stand one under another, or fill much of the room that its ink spans."""
    words = [line for line in layout.across if line.width > 4 * line.height]
    if len(words) < 2:
        return False
    if sum(any(_is_just_under(line, other) for other in words) for line in words) >= 6:
        return True
    marks = [*layout.across, *layout.bodies]
    width = max(mark.right for mark in marks) - min(mark.left for mark in marks)
    height = max(mark.bottom for mark in marks) - min(mark.top for mark in marks)
    return sum(line.width * line.height for line in words) > 0.09 * width * height


def _is_just_under(line: Patch, other: Patch) -> bool:
    overlap = line.left < other.right and other.left < line.right
    return overlap and 0 <= line.top - other.bottom < 1.2 * line.height


def _has_slanted_ticks(layout: InkLayout) -> bool:
    """Four short labels are evenly spaced along a slope, as on axes in three dimensions."""
    ends = np.array([complex(t.right, t.bottom) for t in layout.across if t.is_short][:MOST_TICKS])
    steps = ends - ends[:, None]
    even = (np.abs(steps.real) > 2) & (steps.imag > 2)
    for count in (2, 3):
        misses = np.abs((ends[:, None] + count * steps)[..., None] - ends)
        even &= misses.min(axis=2, initial=np.inf) < 0.25 * np.abs(steps)
    return bool(even.any())


def _is_framed(body: Patch, layout: InkLayout) -> bool:
    """A straight line runs the whole length of one of its sides, and of its top or its foot."""
    marked = marks_in(body, layout)
    for filled in (marked.mean(axis=0), marked.mean(axis=1)):
        edge = 1 + len(filled) // 8
        if max(filled[:edge].max(), filled[-edge:].max()) < 0.85:
            return False
    return True


def _holds_marks(body: Patch, layout: InkLayout) -> bool:
    """Something is drawn inside it besides letters."""
    grey = brightest(layout.pixels).astype(float)
    for left, top, width, height in layout.letters.tolist():
        reach = max(width, height)  # dots and dashes are too small to be among the letters
        grey[
            max(0, top - reach) : top + height + reach, max(0, left - reach) : left + width + reach
        ] = np.nan
    down, across = body.height // 10, body.width // 10
    inside = grey[body.top + down : body.bottom - down, body.left + across : body.right - across]
    shades = inside[~np.isnan(inside)]
    return bool(shades.size and (np.abs(shades - np.median(shades)) > 24).mean() > 0.002)


def marks_in(body: Patch, layout: InkLayout) -> Any:
    """For each pixel of its rectangle, whether it is not the plain background."""
    scale = len(layout.pixels) // len(layout.marked)
    left, top, right, bottom = (n // scale for n in (body.left, body.top, body.right, body.bottom))
    return layout.marked[top:bottom, left:right] > 0


def _is_blocks(pixels: Pixels) -> bool:
    """Nothing but flat rectangles: few rows differ from the next, and few columns."""
    ways = (pixels, cv2.transpose(pixels))
    return all((changes_of(way) > 24).any(axis=1).mean() < 0.2 for way in ways)
