"""A PDF as its pages: their sizes and lines at once, and the picture of each when it is wanted."""

import re
from collections import defaultdict
from contextlib import closing
from typing import Any

from grader.documents import limits as reading_limits
from grader.documents.formats.pages import Sheet, around
from grader.documents.formats.pdf import area_on_page, indexed_text, mended_text, open_pdf
from grader.documents.model import Box
from grader.results import msg
from grader.viewing import limits
from grader.viewing.draft import printable
from grader.viewing.model import FileView, PageLine, PageView, ServedPicture, ViewRequest
from grader.viewing.passages import SearchedText
from grader.viewing.pictures import as_jpeg

# PDFium gives no line end after a hyphen that cuts a word, but one of these two characters.
LINE = re.compile(r"[^\s\x02\ufffe](?:[^\r\n\x02\ufffe]*[^\s\x02\ufffe])?")
MOST_LINES = 10_000
TALLEST = 2.5
"""A page is drawn at most so many times as high as the usual width."""


class OpenPage:
    """One page, with the place of each of its characters."""

    def __init__(self, page: Any, with_text: bool) -> None:
        self.width, self.height = (max(side, 1.0) for side in page.get_size())
        self._corner, self._rotation = page.get_bbox(), page.get_rotation()
        left, bottom, right, top = self._corner
        self._sheet = Sheet(0, max(right - left, 1), max(top - bottom, 1))
        self._characters: Any = page.get_textpage() if with_text else None
        self.text = indexed_text(self._characters) if with_text else ""

    def box(self, start: int, end: int) -> Box:
        """Around the characters from `start` to `end` of one line."""
        ends = (self._characters.get_charbox(index, loose=True) for index in (start, end - 1))
        return self.turned(self._sheet.box(around(area_on_page(self._corner, *e) for e in ends)))

    def turned(self, box: Box) -> Box:
        """Boxes are measured before a page is turned, and the marker sees it after."""
        for _ in range(self._rotation // 90):
            box = 1 - box[3], box[0], 1 - box[1], box[2]
        return box

    def lines(self, most: int) -> tuple[PageLine, ...]:
        found = list(LINE.finditer(self.text))[:most]
        return tuple(PageLine(printable(mended_text(f[0])), self.box(*f.span())) for f in found)


def view_pdf(request: ViewRequest) -> FileView:
    with closing(open_pdf(request.data)) as document:
        pages: list[OpenPage] = []
        lines: list[tuple[PageLine, ...]] = []
        characters = 0
        for index in range(min(len(document), reading_limits.PAGES)):
            pages.append(OpenPage(document[index], with_text=characters < limits.CHARACTERS))
            characters += len(pages[-1].text)
            lines.append(pages[-1].lines(MOST_LINES - sum(map(len, lines))))
        boxes = _highlighted(pages, request)
        cut = len(document) > len(pages)
    return FileView(
        request.name,
        "pages",
        pages=tuple(
            PageView(page.width, page.height, lines[n], tuple(boxes[n]))
            for n, page in enumerate(pages)
        ),
        found=frozenset(number for page in boxes.values() for number, _ in page),
        left_out=(msg("viewing.left-out.pages", limit=reading_limits.PAGES),) if cut else (),
    )


def _highlighted(pages: list[OpenPage], request: ViewRequest) -> dict[int, list[tuple[int, Box]]]:
    """For each page, by its index, the boxes to draw with the numbers of their highlights."""
    boxes: dict[int, list[tuple[int, Box]]] = defaultdict(list)
    text = SearchedText([page.text for page in pages])
    for highlight in (each for each in request.highlights if each.file == request.name):
        index = max(0, highlight.page - 1)
        if highlight.box and index < len(pages):
            boxes[index].append((highlight.number, pages[index].turned(highlight.box)))
        for piece, start, end in text.find(highlight.text, highlight.heading, index):
            for line in LINE.finditer(pages[piece].text, start, end):
                boxes[piece].append((highlight.number, pages[piece].box(*line.span())))
    return boxes


def draw_page(data: bytes, number: int) -> ServedPicture:
    with closing(open_pdf(data)) as document:
        page = document[number - 1]
        width, height = page.get_size()
        scale = limits.PAGE_WIDTH / max(width, height / TALLEST)
        return as_jpeg(page.render(scale=scale, rev_byteorder=True).to_pil())
