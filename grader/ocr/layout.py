"""Finds the lines of text and the large marks of a picture, from the shapes of its ink.

A neural detector of text would take longer than the whole time that a plot may have.
"""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from grader.ocr.engine import Pixels

cv2.setNumThreads(1)

SMALL = 900
"""A picture under this many pixels is doubled, so that its letters have strokes to find."""
MOST_LINES = 600


class Patch(NamedTuple):
    """A rectangle of the picture, in pixels."""

    left: int
    top: int
    width: int
    height: int
    pieces: int = 1
    """For a line of text, about how many letters it has."""

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def is_short(self) -> bool:
        """A line of text that could be the number of a tick."""
        return self.pieces <= 5 and self.width < 5 * self.height


class InkLayout(NamedTuple):
    pixels: Pixels
    """The picture that the patches are in: dark on light, and doubled if it was small."""
    across: list[Patch]
    """Its horizontal lines of text."""
    upwards: list[Patch]
    """Its lines that are read from bottom to top, as the name of a y axis is."""
    letters: Any
    """The left, top, width and height of each piece of ink that has the size of a letter."""
    bodies: list[Patch]
    """Its large connected marks: axes, curves, bars, coloured surfaces."""
    marked: Any
    """For each pixel of the picture as it came, 255 where it is not the plain background."""
    plain: bool
    """Its background is white, black or a light grey, as a plot's is and a photograph's is not."""


def layout_of(picture: Pixels) -> InkLayout:
    background = _background(picture)
    pixels: Any = picture
    if background.max() < 100:
        pixels, background = 255 - picture, 255 - background
    marked = 255 - cv2.inRange(pixels, background - 12.0, background + 12.0)
    scale = 2 if max(picture.shape) < SMALL else 1
    bodies = [Patch(*(scale * int(side) for side in body)) for body in _bodies(marked)]
    pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    ink = darkest(pixels) < math.ceil(0.69 * background.min())
    letters = _letters(ink)
    across, rest = _lines(letters, ink)
    upwards, _ = _lines(rest[:, [1, 0, 3, 2]], ink.T)
    upwards = [Patch(p.top, p.left, p.height, p.width, p.pieces) for p in upwards]
    plain = background.min() > 175 and np.ptp(background) < 24 and cv2.mean(marked)[0] < 0.92 * 255
    return InkLayout(pixels, across, upwards, letters, bodies, marked, bool(plain))


def white_window(picture: Pixels) -> Pixels:
    """In a screenshot of a dark screen, the largest white window. Else the whole picture."""
    sample = picture[::4, ::4]
    if np.median(brightest(sample)) >= 100:
        return picture
    windows = _components(darkest(sample) >= 250)
    left, top, width, height, area = max(
        windows, key=lambda w: w[2] * w[3], default=(0, 0, 0, 0, 0)
    )
    if min(width, height) < 0.15 * min(sample.shape[:2]) or area < 0.2 * width * height:
        return picture
    return np.ascontiguousarray(
        picture[4 * top : 4 * (top + height), 4 * left : 4 * (left + width)]
    )


def _background(picture: Pixels) -> Any:
    """White if there is much of it, as in a plot with a dark surround. Else the edge's colour."""
    if (darkest(picture[::4, ::4]) >= 250).mean() > 0.15:
        return np.array([255, 255, 255])
    return np.median(np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]]), 0)


def _components(mask: Any) -> Any:
    """The left, top, width, height and area of each connected piece."""
    # OpenCV's own measures visit every pixel. The runs of ink along the rows are far fewer.
    padded = cv2.copyMakeBorder(mask.view(np.uint8), 0, 0, 1, 1, cv2.BORDER_CONSTANT)
    count, numbers = cv2.connectedComponents(padded)
    filled = padded.ravel() > 0
    starts, ends = np.flatnonzero(filled[1:] != filled[:-1]).reshape(-1, 2).T
    piece = numbers.ravel()[ends] - 1
    rows, columns = np.divmod(starts, padded.shape[1])
    left, top = np.full((2, count - 1), padded.size)
    right, bottom, area = np.zeros((3, count - 1), int)
    np.minimum.at(left, piece, columns)
    np.minimum.at(top, piece, rows)
    np.maximum.at(right, piece, columns + ends - starts)
    np.maximum.at(bottom, piece, rows + 1)
    np.add.at(area, piece, ends - starts)
    return np.stack([left, top, right - left, bottom - top, area], axis=1)


def brightest(pixels: Any) -> Any:
    """The largest of each pixel's three colours. Numpy takes twenty times as long over it."""
    red, green, blue = cv2.split(pixels)
    return cv2.max(cv2.max(red, green), blue)


def darkest(pixels: Any) -> Any:
    red, green, blue = cv2.split(pixels)
    return cv2.min(cv2.min(red, green), blue)


def _bodies(marked: Any) -> Any:
    """What runs from one edge to the opposite one is left out, as the frame of a window is."""
    pieces = _components(marked)[:, :4]
    shorter, longer = pieces[:, 2:].min(axis=1), pieces[:, 2:].max(axis=1)
    strip = (shorter > 12) & (longer > 0.4 * min(marked.shape))  # as a matrix of one row is
    large = strip | (shorter > max(24, 0.08 * min(marked.shape)))
    return pieces[large & (pieces[:, 2:] < marked.shape[::-1]).all(axis=1)]


def _letters(ink: Any) -> Any:
    """The pieces of ink that have the size of a letter, or of a few that touch."""
    pieces = _components(ink)
    shorter, longer = pieces[:, 2:4].min(axis=1), pieces[:, 2:4].max(axis=1)
    fits = (shorter < 0.06 * max(ink.shape)) & (longer < 12 * np.maximum(shorter, 3))
    frame = pieces[:, 4] < 0.13 * shorter * longer  # as around a small legend
    return pieces[fits & ~frame & (longer >= 4), :4]


def _lines(letters: Any, ink: Any) -> tuple[list[Patch], Any]:
    """Join letters that stand side by side into lines. Also gives those in no long line."""
    if not len(letters):
        return [], letters
    left, top, width, height = letters.T
    right, bottom = left + width, top + height
    # Each letter is drawn as a band through its middle, which reaches out to its neighbours.
    reach, middle = (0.65 * height).astype(int) + 1, top + height // 2
    thick = np.maximum(1, height // 5)
    bands = np.zeros((bottom.max() // 2 + 1, right.max() // 2 + 1), np.uint8)
    corners = np.stack([left - reach, middle - thick, right + reach, middle + thick]) // 2
    for x0, y0, x1, y1 in np.maximum(corners, 0).T.tolist():
        bands[y0 : y1 + 1, x0 : x1 + 1] = 1
    numbers = cv2.connectedComponents(bands)[1][middle // 2, left // 2]
    order = np.argsort(numbers, kind="stable")
    _, firsts, counts = np.unique(numbers[order], return_index=True, return_counts=True)
    x, y = (np.minimum.reduceat(side[order], firsts) for side in (left, top))
    ends, feet, tallest = (np.maximum.reduceat(s[order], firsts) for s in (right, bottom, height))
    across, down = ends - x, feet - y
    level = (
        (down >= 6) & (across >= np.where(counts < 2, 2.5, 1.7) * down) & (down <= 1.8 * tallest)
    )
    lines, taken = [], np.zeros(len(letters), bool)
    for first, *sides in np.stack([firsts, x, y, across, down, counts], axis=1)[level].tolist():
        line = Patch(*sides)
        if 0.08 < ink[line.top : line.bottom, line.left : line.right].mean() < 0.65:
            lines.append(line)
            taken[order[first : first + line.pieces]] = line.width > 5 * line.height
    return lines[:MOST_LINES], letters[~taken]
