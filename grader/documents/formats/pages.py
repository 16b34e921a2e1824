"""Turns the lines and pictures of printed pages into blocks, for PDFs and for scans.

Lines are joined into paragraphs, and headings are told by their size and weight. Lengths are in
points, from the top left corner of the page.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from grader.documents.figures import LABEL
from grader.documents.formats.text import continues
from grader.documents.formats.web import is_title
from grader.documents.model import BOLD, Block, Box

# Not "96 %" or "4/4.", where the end of a sentence has wrapped onto a line of its own.
PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,3}(?: ?(?:/|sur|of) ?\d{1,3})?[^\w%.]*", re.IGNORECASE)
TABLE = re.compile(r"Table(?:au)? \d+ ?[-:.–]", re.IGNORECASE)
WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}")
FORMULA = re.compile(r"[=∂∑∇]")
LABEL_GAP = 14
"""A plot's title and the names of its axes are at most this far from the rest of it."""
LONGEST_LABEL = 12  # words


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_within(self, gap: float, other: "Area") -> bool:
        across = max(self.left - other.right, other.left - self.right)
        return max(across, self.top - other.bottom, other.top - self.bottom) <= gap

    def holds_middle_of(self, other: "Area") -> bool:
        x, y = other.left + other.width / 2, other.top + other.height / 2
        return self.left <= x <= self.right and self.top <= y <= self.bottom


def around(areas: Iterable[Area]) -> Area:
    left, top, right, bottom = zip(*areas, strict=True)
    return Area(min(left), min(top), max(right), max(bottom))


class Sheet(NamedTuple):
    """A page's number, from 1, and its size."""

    number: int
    width: float
    height: float

    def box(self, area: Area) -> Box:
        left, right = (round(min(max(x / self.width, 0), 1), 4) for x in area[::2])
        top, bottom = (round(min(max(y / self.height, 0), 1), 4) for y in area[1::2])
        return left, top, right, bottom


class PrintedLine(NamedTuple):
    text: str
    area: Area
    sheet: Sheet
    size: float
    bold: bool = False
    code: bool = False


def whole_lines(pieces: Iterable[PrintedLine]) -> Iterator[PrintedLine]:
    """Join the pieces of a line that a fraction, an index or a power has cut."""
    line = None
    for piece in pieces:
        if line and _goes_on(line, piece):
            main = max(line, piece, key=lambda one: len(one.text))
            area = main.area._replace(
                left=line.area.left, right=max(line.area.right, piece.area.right)
            )
            line = main._replace(text=f"{line.text} {piece.text}", area=area)
        else:
            yield from filter(None, [line])
            line = piece
    yield from filter(None, [line])


def _goes_on(line: PrintedLine, piece: PrintedLine) -> bool:
    level = line.area.top < piece.area.bottom and piece.area.top < line.area.bottom
    gap = (piece.area.left - line.area.right) / max(line.size, piece.size, 1)
    return level and -4 < gap < 1 and piece.area.left > line.area.left + line.size


def with_labels(
    drawing: Area, lines: Sequence[PrintedLine], whole: bool = False
) -> tuple[Area, list[PrintedLine]] | None:
    """A plot's whole area and its own lines of text. None for a table or a framed paragraph.

    A drawing that is `whole` has no labels outside it.
    """
    own = [line for line in lines if drawing.holds_middle_of(line.area)]
    written = sum(line.area.width * line.area.height for line in own)
    if written > 0.15 * drawing.width * drawing.height or not all(map(_may_be_a_label, own)):
        return None
    area = drawing
    for _ in range(0 if whole else 2):  # the ticks, then what stands beyond them
        own = [
            line
            for line in lines
            if line in own or (line.area.is_within(LABEL_GAP, area) and _is_label_of(drawing, line))
        ]
        area = around([drawing, *(line.area for line in own)])
    return area, own


def _may_be_a_label(line: PrintedLine) -> bool:
    words = [word for word in line.text.split() if word[0].isalpha()]
    return len(words) <= LONGEST_LABEL and not (len(words) > 3 and line.text.endswith((".", ":")))


def _is_label_of(drawing: Area, line: PrintedLine) -> bool:
    """Above or below a plot, a label is centred on it or is a row of ticks."""
    beside = drawing.top < line.area.bottom and line.area.top < drawing.bottom
    off_centre = abs(line.area.left + line.area.right - drawing.left - drawing.right) / 2
    fits = line.area.width < 60 if beside else off_centre < 0.08 * drawing.width
    ticks = not any(map(str.isalpha, line.text))
    return (fits or ticks) and _may_be_a_label(line) and not LABEL.match(line.text)


def in_order(
    lines: Sequence[PrintedLine], pictures: Iterable[tuple[Area, Block]]
) -> Iterator[PrintedLine | Block]:
    """Each picture goes before the nearest line that is under it."""
    places: dict[int, list[Block]] = {}
    for area, picture in sorted(pictures, key=lambda one: (round(one[0].top), one[0].left)):
        under = [
            (_distance(area, line), index)
            for index, line in enumerate(lines)
            if line.area.bottom > area.bottom
        ]
        places.setdefault(min(under)[1] if under else len(lines), []).append(picture)
    for index in range(len(lines) + 1):
        yield from places.get(index, ())
        yield from lines[index : index + 1]


def _distance(area: Area, line: PrintedLine) -> float:
    """A line of the other column is far away, and a caption is near."""
    beside = line.area.right < area.left or line.area.left > area.right
    return line.area.bottom - area.bottom + 100 * beside - 40 * bool(LABEL.match(line.text))


def blocks_of_pages(items: Sequence[PrintedLine | Block], pages: int) -> Iterator[Block]:
    items = _without_running_heads(items, pages)
    lines = [item for item in items if isinstance(item, PrintedLine)]
    styles: Counter[tuple[float, bool]] = Counter()
    for line in lines:
        letters = sum(map(len, WORD.findall(line.text)))
        styles[line.size, line.bold] += letters // (10 if line.code else 1)
    body, body_is_bold = max(styles, key=styles.__getitem__, default=(0.0, False))
    typed = sum(line.code for line in lines) > 0.9 * len(lines)
    larger = sorted({line.size for line in lines if line.size > 1.1 * body}, reverse=True)
    margins, leading = _margins(lines), _leading(lines)

    def level_of(line: PrintedLine) -> int:
        if FORMULA.search(line.text):  # which is often set larger than the text
            return 0
        if line.size in larger:
            return min(larger.index(line.size) + 1, BOLD - 1)
        return BOLD if line.bold and not body_is_bold else 0

    def joins(before: PrintedLine, line: PrintedLine) -> bool:
        step = line.area.bottom - before.area.bottom
        near = before.sheet != line.sheet or step < 3.2 * line.size
        margin = next((m for m in margins if before.area.right < m + 3), margins[-1])
        tight = before.sheet == line.sheet and step < 1.6 * line.size
        full = margin - before.area.right < 0.6 * line.size * (len(line.text.split()[0]) + 2)
        # After a wider gap than usual, or on a new page, only a small letter carries on.
        apart = step > 1.35 * leading * line.size or (step < 0 and bool(LABEL.match(run[0].text)))
        full = full and not (apart and not line.text[0].islower())
        levels = level_of(before), level_of(line)
        if levels[0] != levels[1] and not (full and set(levels) == {0, BOLD} and tight):
            return False
        starts = LABEL.match(line.text) or TABLE.match(line.text)
        return near and not starts and continues(before.text, line.text, full)

    run: list[PrintedLine] = []
    for item in (*items, None):
        if isinstance(item, PrintedLine) and item.code and not typed:
            continue
        if run and not (isinstance(item, PrintedLine) and joins(run[-1], item)):
            text, sheet = " ".join(line.text for line in run), run[0].sheet
            level = min(map(level_of, run)) if is_title(text) else 0
            box = sheet.box(around(line.area for line in run if line.sheet == sheet))
            yield Block("heading" if level else "text", text, level, page=sheet.number, box=box)
            run = []
        if isinstance(item, PrintedLine):
            run.append(item)
        elif item:
            yield item


def _margins(lines: Sequence[PrintedLine]) -> list[float]:
    """Where full lines end: at the page's margin, and before that at the first of two columns'."""
    rights = sorted(line.area.right for line in lines)
    first = sorted(
        line.area.right
        for line in lines
        if len(line.text) > 35 and line.area.right < 0.52 * line.sheet.width
    )
    in_columns = len(first) > 0.3 * sum(len(line.text) > 35 for line in lines)
    second = any(len(line.text) > 35 and line.area.left > 0.48 * line.sheet.width for line in lines)
    columns = [first, rights] if in_columns and second else [rights or [0]]
    return [ends[int(0.9 * len(ends))] for ends in columns]


def _leading(lines: Sequence[PrintedLine]) -> float:
    """The usual step from a line to the next of its sentence, over the size of its letters."""
    steps = sorted(
        (line.area.bottom - before.area.bottom) / line.size
        for before, line in pairwise(lines)
        if line.text[0].islower() and line.size and line.area.bottom > before.area.bottom
    )
    return max(1.2, steps[len(steps) // 2]) if steps else 3


def _without_running_heads(
    items: Sequence[PrintedLine | Block], pages: int
) -> list[PrintedLine | Block]:
    def place(line: PrintedLine) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.area.bottom)

    counts = Counter(place(item) for item in items if isinstance(item, PrintedLine))
    return [
        item
        for item in items
        if isinstance(item, Block)
        or not (counts[place(item)] > max(2, pages / 2) or PAGE_NUMBER.fullmatch(item.text))
    ]
