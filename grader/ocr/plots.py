"""Tells a plot from a photograph, blocks of colour, or a screenshot of text."""

from typing import Any

import cv2
import numpy as np

from grader.ocr.engine import Pixels
from grader.ocr.layout import InkLayout, Patch

MOST_PANELS = 16


def is_plot(layout: InkLayout) -> bool:
    """It has axes with ticks; or else large marks on a plain background, and little text."""
    ticked = max((_axes_with_ticks(body, layout.letters) for body in layout.bodies), default=0)
    if ticked == 2 or (ticked and layout.plain):
        return True
    if not (layout.bodies and layout.plain):
        return False
    if _has_panels(layout):
        return True
    if is_text(layout):
        return False
    if sum(line.is_short for line in layout.across) >= 6 and layout.marked.mean() < 0.5 * 255:
        return True  # axes in three dimensions, whose ticks are in no row or column
    if not _has_straight_sides(layout.marked) and not any(map(_is_strip, layout.bodies)):
        return False
    return len(layout.letters) >= 3 or not _is_blocks(layout.pixels)


def _axes_with_ticks(body: Patch, letters: Any) -> int:
    """How many of its left side and its foot have evenly spaced labels."""
    left, top, width, height = letters.T
    x, y = left + width / 2, top + height / 2
    beside = (abs(body.left - x - height) < height) & (body.top - height < y) & (y < body.bottom)
    under = (abs(y - body.bottom - height) < height) & (body.left - height < x) & (x < body.right)
    return _are_even(y[beside], height[beside]) + _are_even(x[under], height[under])


def _are_even(places: Any, heights: Any) -> int:
    if len(places) < 3:
        return 0
    places, size = np.sort(places), np.median(heights)
    labels = np.split(places, np.flatnonzero(np.diff(places) > 1.3 * size) + 1)
    steps = np.diff([(label[0] + label[-1]) / 2 for label in labels])
    return int(len(steps) >= 2 and steps.min() > 2.5 * size and np.ptp(steps) < 0.2 * steps.min())


def _is_strip(body: Patch) -> bool:
    return max(body.width, body.height) > 6 * min(body.width, body.height)


def _has_panels(layout: InkLayout) -> bool:
    """Several marks of one size, each in many shades, as a layer's weights are often shown."""
    first = max(layout.bodies, key=lambda body: min(body.width, body.height))
    alike = [
        b
        for b in layout.bodies
        if not _is_strip(b) and abs(b.width - first.width) + abs(b.height - first.height) < 9
    ]
    insides = (layout.pixels[b.top + 4 : b.bottom - 4, b.left + 4 : b.right - 4] for b in alike)
    return (
        sum(inside.std(axis=(0, 1)).max() > 15 and inside.mean() < 200 for inside in insides) >= 3
    )


def has_regions(layout: InkLayout) -> bool:
    """One of its pairs of axes is filled with regions of colour, as a map is.

    The cells of a matrix have borders in only a few rows and columns, and a photograph is not flat.
    """
    for body in layout.bodies[:MOST_PANELS]:
        if not _axes_with_ticks(body, layout.letters):
            continue
        down, across, step = body.height // 8, body.width // 8, 1 + body.width // 300
        rows = slice(body.top + down, body.bottom - down, step)
        inside = layout.pixels[rows, body.left + across : body.right - across : step]
        if min(inside.shape[:2]) < 16 or (inside.min(axis=2) < 250).mean() < 0.85:
            continue
        usual = (np.abs(inside - np.median(inside, axis=(0, 1))).max(axis=2) < 10).mean()
        coloured = (np.ptp(inside, axis=2) > 20).mean()
        changes = [_changes(way) > 20 for way in (inside, cv2.transpose(inside))]
        flat = max(change.mean() for change in changes) < 0.25
        winding = max(change.any(axis=1).mean() for change in changes) > 0.75
        if usual < 0.8 and coloured > 0.3 and flat and winding:
            return True
    return False


def _changes(pixels: Any) -> Any:
    """How much each pixel differs from the one under it."""
    return cv2.absdiff(pixels[1:], pixels[:-1]).max(axis=2)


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


def _has_straight_sides(marked: Any) -> bool:
    """Somewhere a mark has a long level edge, and somewhere a long upright one."""
    length = np.ones((1, max(16, min(marked.shape) // 8)), np.uint8)
    edges = (cv2.absdiff(way[1:], way[:-1]) for way in (marked, cv2.transpose(marked)))
    return all(cv2.erode(edge, length, borderValue=0).any() for edge in edges)


def _is_blocks(pixels: Pixels) -> bool:
    """Nothing but flat rectangles: few rows differ from the next, and few columns."""
    ways = (pixels, cv2.transpose(pixels))
    return all((_changes(way) > 24).any(axis=1).mean() < 0.2 for way in ways)
