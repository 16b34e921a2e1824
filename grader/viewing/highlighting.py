"""Marks, in a view's HTML, the passages, pictures and lines that the marker should look at.

A marked element lists the numbers of its highlights in `data-highlights`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from lxml import etree

from grader.viewing.model import Highlight, PictureSource, ViewRequest
from grader.viewing.passages import SearchedText
from grader.viewing.pictures import fingerprint_of

ATTRIBUTE = "data-highlights"


class TextNode(NamedTuple):
    element: Any
    is_tail: bool
    """The text follows the element, and is not inside it."""
    text: str
    cell: int


def add_highlights(
    root: Any, pictures: Sequence[tuple[Any, PictureSource]], request: ViewRequest
) -> frozenset[int]:
    """Gives the numbers of those that were found. `pictures` has each `img` with its source."""
    found = _mark_passages(root, [h for h in request.highlights if h.text])
    fingerprint = cache(fingerprint_of)
    for highlight in request.highlights:
        elements: Iterator[Any] = iter(())
        if highlight.line:
            within = f"div[@data-cell={highlight.cell}]/" if highlight.cell else ""
            elements = iter(root.xpath(f"{within}ol[@class='numbered']/li[{highlight.line}]"))
        elif highlight.file != request.name:
            elements = (img for img, source in pictures if source.file == highlight.file)
        elif highlight.fingerprint:
            near = [(img, source) for img, source in pictures if _cell_of(img) == highlight.cell]
            elements = (
                img
                for img, source in near
                if len(near) == 1 or fingerprint(source.data) == highlight.fingerprint
            )
        if (element := next(elements, None)) is not None:
            element.set(ATTRIBUTE, f"{element.get(ATTRIBUTE, '')} {highlight.number}".strip())
            found.add(highlight.number)
    return frozenset(found)


def _cell_of(element: Any) -> int:
    return int(next(iter(element.xpath("ancestor::*/@data-cell")), 0))


def _mark_passages(root: Any, highlights: list[Highlight]) -> set[int]:
    nodes = list(_text_nodes(root, 0)) if highlights else []
    text = SearchedText([node.text for node in nodes])
    marked: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for highlight in highlights:
        first = next((n for n, node in enumerate(nodes) if node.cell >= highlight.cell), 0)
        for piece, start, end in text.find(highlight.text, highlight.heading, first):
            marked[piece].append((start, end, highlight.number))
    for piece, stretches in marked.items():
        _wrap(nodes[piece], stretches)
    return {number for stretches in marked.values() for _, _, number in stretches}


def _text_nodes(element: Any, cell: int) -> Iterator[TextNode]:
    """In reading order. A formula can hold no mark, so it is passed over."""
    cell = int(element.get("data-cell", cell))
    if element.text:
        yield TextNode(element, False, element.text, cell)
    for child in element:
        if child.tag != "math":
            yield from _text_nodes(child, cell)
        if child.tail:
            yield TextNode(child, True, child.tail, cell)


def _wrap(node: TextNode, stretches: list[tuple[int, int, int]]) -> None:
    """Cut a text at each end of a stretch, since two passages may overlap."""
    cuts = sorted({at for start, end, _ in stretches for at in (start, end)})
    marks = []
    for start, end in pairwise(cuts):
        if numbers := sorted({n for first, last, n in stretches if first <= start < last}):
            marks.append(etree.Element("mark", {ATTRIBUTE: " ".join(map(str, numbers))}))
            marks[-1].text = node.text[start:end]
        else:
            marks[-1].tail = node.text[start:end]
    marks[-1].tail = node.text[cuts[-1] :]
    before = node.text[: cuts[0]]
    if node.is_tail:
        parent, node.element.tail = node.element.getparent(), before
        place = parent.index(node.element) + 1
    else:
        parent, node.element.text, place = node.element, before, 0
    parent[place:place] = marks
