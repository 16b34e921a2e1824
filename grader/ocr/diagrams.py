"""Knows a diagram by its nodes: the discs of a network, or the labelled boxes of a flow chart."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from grader.ocr.layout import InkLayout, Patch, brightest

FEWEST_NODES = 3
SMALLEST_NODE, LARGEST_NODE = 0.035, 0.45
"""A node's shorter side, as a share of the picture's. The points of a plot are smaller."""


def is_diagram(layout: InkLayout) -> bool:
    """It has several discs of one size, or several boxes that stand apart, each with a name."""
    discs, boxes = [], []
    for patch, outline, holes in _flat_areas(layout):
        area, (_, radius) = cv2.contourArea(outline), cv2.minEnclosingCircle(outline)
        if area > 0.85 * np.pi * radius**2:
            discs.append(radius)
        elif area > 0.9 * patch.width * patch.height and holes and _is_name_in(holes, patch):
            boxes.append(patch)
    alike = max((sum(abs(a - b) < 0.12 * a for b in discs) for a in discs), default=0)
    # The cells of a matrix hold their values too, but they touch.
    apart = sum(not any(_touch(a, b) for b in boxes if b is not a) for a in boxes)
    return max(alike, apart) >= FEWEST_NODES


def _flat_areas(layout: InkLayout) -> Iterator[tuple[Patch, Any, list[Any]]]:
    """Each area of one colour that has a node's size, with its outline and those of its holes."""
    edges = cv2.morphologyEx(layout.pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    flat = (brightest(edges) < 24).view(np.uint8)
    outlines, tree = cv2.findContours(flat, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes: dict[int, list[Any]] = defaultdict(list)
    parents = tree[0, :, 3].tolist() if outlines else []
    for outline, parent in zip(outlines, parents, strict=True):
        holes[parent].append(outline)
    for index, (outline, parent) in enumerate(zip(outlines, parents, strict=True)):
        patch = Patch(*cv2.boundingRect(outline))
        share = min(patch.width, patch.height) / min(flat.shape)
        if parent < 0 and SMALLEST_NODE < share < LARGEST_NODE:
            yield patch, outline, holes[index]


def _is_name_in(holes: list[Any], box: Patch) -> bool:
    """What is drawn in the box is wide and low, and in its middle."""
    name = Patch(*cv2.boundingRect(np.concatenate(holes)))
    across = abs(name.left + name.right - box.left - box.right) / box.width
    down = abs(name.top + name.bottom - box.top - box.bottom) / box.height
    return across < 0.2 and down < 0.5 and name.width > 1.5 * name.height


def _touch(one: Patch, other: Patch) -> bool:
    across = max(one.left - other.right, other.left - one.right)
    down = max(one.top - other.bottom, other.top - one.bottom)
    return max(across, down) < 0.15 * min(one.width, one.height)
