"""Tells a plot from a photograph, blocks of colour, or a screenshot of text."""

from typing import Any

import cv2
import numpy as np

from grader.ocr.engine import Pixels
from grader.ocr.layout import Layout, Patch


def is_plot(layout: Layout) -> bool:
    """It has axes with ticks; or else large marks on a plain background, and little text."""
    if any(_has_ticks(body, layout.across) for body in layout.bodies):
        return True
    if not layout.bodies or not layout.plain or is_text(layout):
        return False
    if sum(line.is_short for line in layout.across) >= 6 and layout.marked.mean() < 0.5 * 255:
        return True  # axes in three dimensions, whose ticks are in no row or column
    if not _has_straight_sides(layout.marked):
        return False
    return bool(layout.across) or _has_panels(layout) or not _is_blocks(layout.pixels)


def _has_ticks(body: Patch, lines: list[Patch]) -> bool:
    """Short lines stand well apart along its left side, and along its foot."""
    short = [line for line in lines if line.is_short]
    beside = [
        line.top
        for line in short
        if abs(body.left - line.right) < 2 * line.height and body.top < line.bottom < body.bottom
    ]
    under = [line for line in short if abs(line.top - body.bottom) < 2 * line.height]
    apart = len(beside) >= 2 and np.diff(sorted(beside)).min() > body.height / 15
    return bool(apart) and (len(beside) > 3 or any(body.left < o.left < body.right for o in under))


def _has_panels(layout: Layout) -> bool:
    """Several marks of one size, each in many shades, as a layer's weights are often shown."""
    first = layout.bodies[0]
    alike = [
        b for b in layout.bodies if abs(b.width - first.width) + abs(b.height - first.height) < 9
    ]
    insides = (layout.pixels[b.top + 4 : b.bottom - 4, b.left + 4 : b.right - 4] for b in alike)
    return sum(inside.std(axis=(0, 1)).max() > 15 for inside in insides) >= 3


def is_surface(layout: Layout) -> bool:
    """One of its pairs of axes is filled with colours, as a map is, rather than with curves."""
    for body in layout.bodies:
        down, across = body.height // 8, body.width // 8
        inside = layout.pixels[
            body.top + down : body.bottom - down : 4, body.left + across : body.right - across : 4
        ]
        if (np.ptp(inside, axis=2) > 20).mean() > 0.75 and inside.std(axis=(0, 1)).max() > 12:
            return True
    return False


def is_text(layout: Layout) -> bool:
    """Its lines of words take up much of the room that its ink spans."""
    words = [line for line in layout.across if line.width > 4 * line.height]
    if len(words) < 2:
        return False
    marks = [*layout.across, *layout.bodies]
    width = max(mark.right for mark in marks) - min(mark.left for mark in marks)
    height = max(mark.bottom for mark in marks) - min(mark.top for mark in marks)
    return sum(line.width * line.height for line in words) > 0.09 * width * height


def _has_straight_sides(marked: Any) -> bool:
    """Somewhere a mark has a long level edge, and somewhere a long upright one."""
    length = np.ones((1, max(16, min(marked.shape) // 8)), np.uint8)
    edges = (cv2.absdiff(way[1:], way[:-1]) for way in (marked, cv2.transpose(marked)))
    return all(cv2.erode(edge, length, borderValue=0).any() for edge in edges)


def _is_blocks(pixels: Pixels) -> bool:
    """Nothing but flat rectangles: few rows differ from the next, and few columns."""
    ways = (pixels, cv2.transpose(pixels))
    steps = (cv2.absdiff(way[1:], way[:-1]).reshape(len(way) - 1, -1).max(axis=1) for way in ways)
    return all((step > 24).mean() < 0.2 for step in steps)
