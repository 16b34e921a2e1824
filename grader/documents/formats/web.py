"""HTML, and Markdown by way of it. Nothing that a page links to is fetched."""

import base64
import binascii
import re
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import unquote_to_bytes

from lxml import etree
from lxml.html import defs

from grader.documents.formats.text import text_of, unwrap
from grader.documents.model import BOLD, Block, Unreadable

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {*HEADINGS, "p", "div", "li", "dt", "dd", "tr", "blockquote", "section", "article"}
BLOCKS |= {"figure", "figcaption", "caption", "table", "ul", "ol", "summary", "center", "body"}
SKIPPED = {"head", "script", "style", "pre", "nav", "template", "annotation", "textarea"}
HIDDEN = re.compile(r"display\s*:\s*none")
WIKI_PICTURE = re.compile(r"!\[\[([^\[\]|\n]{1,200})[^\[\]\n]{0,20}\]\]")
SPACED_LINK = re.compile(r"(!\[[^\[\]\n]{0,300}\]\()([^()<>\"\n]{1,300}\.\w{3,4})\)")
WORDS_AS_TAG = re.compile(r"<(\w+)[\w ]*>")
TIGHT_HEADING = re.compile(r"^(#{1,6})(?=[^\W_])", re.MULTILINE)


def read_markdown(data: bytes) -> list[Block]:
    return blocks_of_markdown(text_of(data))


def read_html(data: bytes) -> list[Block]:
    root = parse_html(text_of(data))
    # Students pack the page of their self-check with their work.
    if root.xpath("//meta[@name='generator'][starts-with(@content, 'mlp-grader')]"):
        return []
    return _Walk({}, line_breaks=False).blocks_of(root)


def blocks_of_html(html: str, pictures: Mapping[str, bytes]) -> list[Block]:
    return _Walk(pictures, line_breaks=False).blocks_of(parse_html(html))


def blocks_of_markdown(text: str, pictures: Mapping[str, bytes] | None = None) -> list[Block]:
    html = _markdown().render(as_commonmark(text))
    return _Walk(pictures or {}, line_breaks=True).blocks_of(parse_html(html))


def as_commonmark(text: str) -> str:
    """Rewrite three things that editors show as meant, though CommonMark does not."""
    text = TIGHT_HEADING.sub(r"\1 ", WIKI_PICTURE.sub(r"![](\1)", text))
    return SPACED_LINK.sub(lambda link: f"{link[1]}<{link[2].replace(chr(92), '/')}>)", text)


@cache
def _markdown(fences: bool = True) -> Any:
    from markdown_it import MarkdownIt

    # Indented text is far more often a paragraph than code.
    parser: Any = MarkdownIt("commonmark").enable("table").disable("code")
    parser.add_render_rule("list_item_open", list_item)
    parser.add_render_rule("html_inline", _inline_tag)
    if fences:
        parser.add_render_rule("fence", _fence)
    else:
        parser.disable("fence")
    # The HTML is never shown, so a link may be of any kind, and is left as it was typed.
    parser.validateLink = lambda link: True
    parser.normalizeLink = lambda link: link
    return parser


def list_item(renderer: Any, tokens: Any, index: int, options: object, env: Any) -> str:
    """An item keeps the number that was typed, unless it only repeats the one before.

    CommonMark would count on, and make the answers "2." and "5." those to questions 2 and 3.
    """
    token, typed = tokens[index], env.setdefault("typed numbers", {})
    repeats = typed.get(token.level) == token.info
    typed[token.level] = token.info
    return f'<li value="{token.info}">' if token.info and not repeats else "<li>"


def _inline_tag(renderer: Any, tokens: Any, index: int, *_: object) -> str:
    """A template's blank, such as `<kind of data>`, stays in its sentence, and is no tag."""
    typed: str = tokens[index].content
    words = WORDS_AS_TAG.fullmatch(typed)
    return f"&lt;{typed[1:]}" if words and words[1].lower() not in defs.tags else typed


def _fence(renderer: Any, tokens: Any, index: int, *_: object) -> str:
    """Code is left out, but not a report that is pasted in a fence or follows an unclosed one."""
    token = tokens[index]
    closed = token.map[1] - token.map[0] > len(token.content.removesuffix("\n").split("\n")) + 1
    if closed and token.info.strip().lower() not in ("md", "markdown"):
        return "<p></p>"
    return str(_markdown(fences=False).render(token.content))


def parse_html(html: str) -> Any:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    root = etree.fromstring(html.encode(errors="replace") or b" ", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise Unreadable("nesting")
    return etree.Element("html") if root is None else root


def from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text + "==")
    except (binascii.Error, ValueError):
        return b""


def from_data_address(link: str) -> bytes:
    kind, _, content = link.partition(",")
    return from_base64(content) if kind.endswith("base64") else unquote_to_bytes(content)


class _Walk:
    """Gathers the text of a tree into blocks."""

    def __init__(self, pictures: Mapping[str, bytes], line_breaks: bool) -> None:
        self.pictures, self.line_breaks = pictures, line_breaks
        self.blocks: list[Block] = []
        self.pieces: list[str] = []
        self.bold: list[str] = []
        self.marker = ""

    def blocks_of(self, root: Any) -> list[Block]:
        self.visit(root, "p", bold=False)
        self.flush("p")
        return self.blocks

    def visit(self, element: Any, within: str, bold: bool) -> None:
        tag = element.tag
        if not isinstance(tag, str) or tag in SKIPPED or HIDDEN.search(element.get("style", "")):
            return
        if tag == "img":
            self.flush(within)
            self.blocks.append(self.picture(element))
            return
        # The paragraphs in the cells of a row of data stay on the row's line.
        is_block = tag in BLOCKS and (within != "tr" or tag in HEADINGS)
        inner = within
        if is_block:
            self.flush(within)
            inner = within if within == "figcaption" else tag
            if tag == "tr" and _holds_prose(element):
                inner = "p"
        elif tag in ("br", "td", "th", *BLOCKS):
            self.pieces.append("\n" if tag == "br" else " ")
        bold = bold or tag in ("b", "strong")
        self.add(element.text, bold)
        number = _number(element.get("start", ""), 1)
        for child in element:
            if child.tag == "li":
                self.flush(inner)
                number = _number(child.get("value", ""), number)
                self.marker = f"{number}. " if tag == "ol" else "• "
                number += 1
            self.visit(child, inner, bold)
            self.add(child.tail, bold)
        if is_block:
            self.flush(inner)

    def add(self, text: str | None, bold: bool) -> None:
        if text:
            self.pieces.append(text if self.line_breaks else text.replace("\n", " "))
            if bold:
                self.bold.append(text)

    def flush(self, within: str) -> None:
        lines = [" ".join(line.split()) for line in "".join(self.pieces).split("\n")]
        bold = {" ".join(text.split()).rstrip(" :") for text in (*self.bold, "".join(self.bold))}
        self.pieces, self.bold = [], []
        whole = " ".join(filter(None, lines))
        if not whole:
            return
        marker, self.marker = self.marker, ""
        if within in HEADINGS:
            self.blocks.append(Block("heading", marker + whole.rstrip("¶"), HEADINGS[within]))
        elif within in ("figcaption", "caption"):
            self.blocks.append(Block("caption", whole))
        elif within == "tr":
            self.blocks.append(Block("text", "| " + whole))
        else:
            lines = list(filter(None, lines))
            if lines[0].rstrip(" :") in bold and is_title(lines[0]):
                self.blocks.append(Block("heading", marker + lines.pop(0), BOLD))
                marker = ""
            for text in unwrap(lines):
                self.blocks.append(Block("text", marker + text))
                marker = ""

    def picture(self, element: Any) -> Block:
        link = element.get("src", "").strip()
        words = element.get("alt") or element.get("title") or ""
        if link.startswith("data:"):
            return Block("picture", words, data=from_data_address(link))
        return Block("picture", words, link=link, data=self.pictures.get(link, b""))


def _holds_prose(row: Any) -> bool:
    """A row that is long, or that has several paragraphs in a cell, is no row of data."""
    several = any(len(cell.findall("p")) + len(cell.findall("*/li")) > 1 for cell in row)
    return several or sum(map(len, row.itertext())) > 400


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 5 else default


def is_title(bold_line: str) -> bool:
    """A whole sentence in bold is emphasis, not a heading."""
    return len(bold_line) < 150 and not (bold_line.endswith((".", "!")) and " " in bold_line[4:])
