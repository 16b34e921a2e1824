"""Builds the HTML of one file's view, from a student's markup, code and printed text."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from lxml import etree

from grader.documents.figures import linked_file, names_by_stem
from grader.documents.formats.web import from_data_address, parse_html
from grader.results import Message, msg
from grader.viewing import limits
from grader.viewing.cleaning import MATH_TAGS, STUDENTS_ATTRIBUTES, TEXT_TAGS, clean
from grader.viewing.highlighting import add_highlights
from grader.viewing.model import FileView, PictureSource, ViewRequest
from grader.viewing.pictures import size_of

UNSEEN = ("head", "style", "nav", "template", "annotation", "annotation-xml", "title", "noscript")
ACTIVE = ("script", "iframe", "object", "svg", "video", "audio", "canvas", "textarea")
"""The marker is told when one of these is left out."""
RENAMED = {
    **dict.fromkeys(("section", "article", "main", "center", "details", "summary"), "div"),
    **dict.fromkeys(("tt", "kbd", "samp"), "code"),
    **{f"h{level}": f"h{level + 1}" for level in range(1, 6)},  # the desk's own title is the h1
}
REMOTE = re.compile(r"(?:https?:|ftp:)?//", re.IGNORECASE)
COLOURS = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
LONGEST_COLOURED_LINE = 2000


def printable(text: str) -> str:
    return NOT_IN_XML.sub("", text)


def as_on_a_terminal(text: str) -> str:
    """Without colour codes, and with only the last state of a progress bar."""
    lines = COLOURS.sub("", text).split("\n")
    return printable("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))


class Draft:
    """The view of one file, to which a format's function adds in reading order."""

    def __init__(self, request: ViewRequest) -> None:
        self.request = request
        self.root: Any = etree.Element("div")
        self.into = self.root
        """Where the next piece goes."""
        self._pictures: list[PictureSource] = []
        self._shown: list[tuple[Any, PictureSource]] = []
        self._left_out: list[Message] = []
        self._missing: dict[str, list[str]] = {}
        self._by_stem = names_by_stem(request.picture_files)
        self._characters, self._elements = limits.CHARACTERS, limits.ELEMENTS

    def leave_out(self, message: Message) -> None:
        if message not in self._left_out:
            self._left_out.append(message)

    def start_cell(self, number: int) -> None:
        self.into = etree.SubElement(self.root, "div", {"class": "cell", "data-cell": str(number)})

    def add_markup(
        self, html: str, pictures: Mapping[str, bytes] = {}, style: str = "written"
    ) -> None:
        """Add a student's HTML. `pictures` has the bytes behind a `src`, if the file holds them."""
        if self.is_full():
            return
        piece = parse_html(f"<body>{printable(html)}")
        if any(True for _ in piece.iter(*ACTIVE, "embed")):
            self.leave_out(msg("viewing.left-out.active"))
        etree.strip_elements(piece, *UNSEEN, *ACTIVE, etree.Comment, etree.PI, with_tail=False)
        for element in list(piece.iter(etree.Element)):
            if self.is_full():
                _cut_from(element)
                break
            self._elements -= 1
            element.text, element.tail = self._take(element.text), self._take(element.tail)
            self._tidy(element, pictures)
        piece.tag = "div"
        piece.set("class", style)
        etree.strip_tags(piece, "unknown")
        self.into.append(piece)

    def add_code(self, source: str, coloured: bool = True) -> None:
        if self.is_full():
            return
        text = (self._take(source) or "").removesuffix("\n")
        if text.count("\n") >= self._elements:
            text = "\n".join(text.split("\n")[: self._elements])
            self.leave_out(msg("viewing.left-out.end"))
        self._elements -= text.count("\n") + 1
        listing = etree.SubElement(self.into, "ol", {"class": "numbered"})
        line = etree.SubElement(listing, "li")
        # The highlighter is slow on very long lines, which are data anyway.
        coloured = coloured and max(map(len, text.split("\n"))) <= LONGEST_COLOURED_LINE
        for colour, words in _coloured(text) if coloured else [("", text)]:
            for place, part in enumerate(words.split("\n")):
                line = etree.SubElement(listing, "li") if place else line
                if colour and part:
                    etree.SubElement(line, "span", {"class": colour}).text = part
                elif len(line):
                    line[-1].tail = (line[-1].tail or "") + part
                else:
                    line.text = (line.text or "") + part

    def add_printed(self, text: str, style: str = "output") -> None:
        """Add what a program printed. A long text keeps its start and its end."""
        text, half = as_on_a_terminal(text).rstrip().lstrip("\n"), limits.OUTPUT_CHARACTERS // 2
        if len(text) > limits.OUTPUT_CHARACTERS:
            text = f"{text[:half]}\n[…]\n{text[-half:]}"
            self.leave_out(msg("viewing.left-out.output", limit=limits.OUTPUT_CHARACTERS))
        if text and not self.is_full():
            etree.SubElement(self.into, "pre", {"class": style}).text = self._take(text)

    def add_picture(self, data: bytes) -> None:
        if not self.is_full():
            holder = etree.SubElement(self.into, "div", {"class": "output"})
            self._show(etree.SubElement(holder, "img"), PictureSource(data=data), "")

    def is_full(self) -> bool:
        if full := self._characters <= 0 or self._elements <= 0:
            self.leave_out(msg("viewing.left-out.end"))
        return full

    def finish(self, kind: Literal["prose", "notebook", "code"], can_run: bool = False) -> FileView:
        found = add_highlights(self.root, self._shown, self.request)
        for cause, links in self._missing.items():
            self.leave_out(Message(cause, {"links": list(dict.fromkeys(links))[:10]}))
        html = clean(
            etree.tostring(self.root, encoding="unicode", method="html"), self.request.address
        )
        pictures, left_out = tuple(self._pictures), tuple(self._left_out)
        return FileView(self.request.name, kind, html, (), pictures, found, left_out, can_run)

    def _take(self, text: str | None) -> str | None:
        """As much of the text as there is room for."""
        if text is None:
            return None
        kept = printable(text[: max(0, self._characters)])
        self._characters -= len(text)
        if self._characters < 0:
            self.leave_out(msg("viewing.left-out.end"))
        return kept

    def _tidy(self, element: Any, pictures: Mapping[str, bytes]) -> None:
        """Take out what a student could use to pass something off as ours, such as a class."""
        given, tag = dict(element.attrib), RENAMED.get(element.tag, element.tag)
        element.attrib.clear()
        element.tag = tag if tag in TEXT_TAGS or tag in MATH_TAGS else "unknown"
        for name in STUDENTS_ATTRIBUTES.get(tag, set()) & given.keys():
            element.set(name, printable(given[name][:300]))
        if tag == "pre" and element.text:  # each parsing would drop one more of these
            element.text = element.text.lstrip("\n")
        elif tag == "a" and REMOTE.match(given.get("href", "")):
            element.tag = "span"
            element.attrib.update({"class": "address", "title": printable(given["href"][:300])})
        elif tag == "img":
            link = printable(given.get("src", "").strip())
            self._show(element, self._source(link, pictures), link)

    def _source(self, link: str, pictures: Mapping[str, bytes]) -> PictureSource | None:
        if link in pictures:
            return PictureSource(data=pictures[link])
        if link.startswith("data:"):
            return PictureSource(data=from_data_address(link))
        file = linked_file(self.request.name, link, self._by_stem)
        return PictureSource(file) if file else None

    def _show(self, element: Any, source: PictureSource | None, link: str) -> None:
        """Point an `img` at our own copy of its picture, or put its name in its place."""
        size = source and self.request.picture_files.get(source.file, size_of(source.data))
        name = element.get("alt") if link.startswith(("data:", "#")) else link[:100]
        if source and size and len(self._pictures) < limits.PICTURES:
            self._pictures.append(source)
            self._shown.append((element, source))
            element.set("src", f"{self.request.address}{len(self._pictures)}")
            element.set("alt", element.get("alt") or name or f"#{len(self._pictures)}")
            element.set("loading", "lazy")
            if all(size):
                element.attrib.update({"width": str(size[0]), "height": str(size[1])})
            return
        element.attrib.clear()
        element.tag, element.text = "span", name or "?"
        element.set("class", "missing")
        if size:
            self.leave_out(msg("viewing.left-out.pictures", limit=limits.PICTURES))
        elif source:
            self.leave_out(msg("viewing.left-out.picture-format"))
        else:
            cause = "remote" if REMOTE.match(link) else "missing"
            self._missing.setdefault(f"viewing.left-out.{cause}", []).append(name or "?")


def _cut_from(element: Any) -> None:
    """Remove an element and all that comes after it."""
    for kept in (element, *element.iterancestors()):
        for later in list(kept.itersiblings()):
            later.getparent().remove(later)
    element.getparent().remove(element)


def _coloured(source: str) -> list[tuple[str, str]]:
    """Python cut into pieces, each with the class that colours it, if any does."""
    return [(_colour(kind), text) for _, kind, text in _lexer().get_tokens_unprocessed(source)]


@cache
def _lexer() -> Any:
    from pygments.lexers.python import PythonLexer

    return PythonLexer()


@cache
def _colour(kind: Any) -> str:
    from pygments.token import Comment, Keyword, Name, Number, Operator, String

    colours = {Keyword: "k", Operator.Word: "k", Name.Function: "d", Name.Class: "d"}
    colours |= {String: "s", Number: "m", Comment: "c"}
    return next((colour for family, colour in colours.items() if kind in family), "")
