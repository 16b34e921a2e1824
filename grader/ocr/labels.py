"""Reads a plot's title, axes and legend. Its ticks, which say nothing of its kind, are skipped."""

import re
from collections import Counter

import numpy as np

from grader.ocr.engine import Pixels, read_strip
from grader.ocr.layout import InkLayout, Patch

WORD = re.compile(r"[A-Za-z]{2}|\[\d")
MOST_TEXT = 110
"""How much of a picture is read, as the lines' lengths over their heights: about 180 letters."""


def read_title(layout: InkLayout) -> str:
    """The topmost line, if it stands above all that is drawn. Else nothing."""
    above = min((body.top for body in layout.bodies), default=0)
    lines = [line for line in layout.across if line.bottom <= above and not line.is_short]
    top = min(lines, key=lambda line: line.top, default=None)
    return read_strip(_strip(layout.pixels, top)) if top else ""


def read_labels(layout: InkLayout) -> list[str]:
    """From top to bottom. If there is too much, the lines nearest to an edge are read first."""
    height, width = layout.pixels.shape[:2]
    short = [line for line in layout.across if line.is_short]
    lines = [line for line in layout.across if not _is_tick(line, short, 0.45 * width)]
    lines += (line for line in layout.upwards if _is_upright_word(line))
    lines.sort(
        key=lambda line: min(line.top / height, 1 - line.bottom / height, 2 * line.left / width)
    )
    sizes: Counter[tuple[int, int]] = Counter()
    read, left = [], float(MOST_TEXT)
    for line in lines:
        length = max(line.width / line.height, line.height / line.width)
        size = line.width // 3, line.height // 3
        sizes[size] += 1
        # Panels repeat their labels, and lines of one size are mostly such repeats.
        if length <= left and sizes[size] <= 2:
            left -= length
            read.append((line.top, line.left, read_strip(_strip(layout.pixels, line))))
    return list(dict.fromkeys(text for *_, text in sorted(read) if WORD.search(text)))


def _is_tick(line: Patch, short: list[Patch], step: float) -> bool:
    """A short line with two more like it in its row or its column, spaced as ticks are."""
    if not line.is_short:
        return False
    row = [o for o in short if abs(o.bottom - line.bottom) <= 2 and abs(o.left - line.left) < step]
    column = [
        o for o in short if abs(o.right - line.right) <= 3 and abs(o.top - line.top) > 2 * o.height
    ]
    return len(row) >= 3 or len(column) >= 2


def _is_upright_word(line: Patch) -> bool:
    return line.height > 2.2 * line.width and line.pieces != 2


def _strip(pixels: Pixels, line: Patch) -> Pixels:
    margin = max(2, min(line.width, line.height) // 4)
    down, across = (2 * margin, margin) if line.height > line.width else (margin, 2 * margin)
    top, left = max(0, line.top - down), max(0, line.left - across)
    strip = pixels[top : line.bottom + down, left : line.right + across]
    return np.ascontiguousarray(np.rot90(strip, -1) if line.height > line.width else strip)
