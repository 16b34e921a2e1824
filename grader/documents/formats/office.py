"""Word and LibreOffice documents. Only what is inside the file is read."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from posixpath import normpath
from typing import Any

from lxml import etree
from msgspec.structs import replace

from grader.documents import limits
from grader.documents.formats.equations import equation_text
from grader.documents.formats.web import blocks_of_html
from grader.documents.formats.word import spelled_out, with_numbers, xml_in
from grader.documents.model import Block, Unreadable

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='caption'] => figcaption:fresh
p[style-name='Image Caption'] => figcaption:fresh
p[style-name='Source Code'] => pre:fresh
p[style-name^='toc'] => nav:fresh
"""
ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
TEXT, STYLE, FONT = ODF % "text", ODF % "style", ODF % "xsl-fo-compatible"
TABLE, OBJECT = ODF % "table", ODF % "drawing" + "object"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
ODT_TAGS = {
    "p": "p",
    "list-item": "li",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
    "line-break": "br",
    "note-citation": "nav",
    "image": "img",
    **dict.fromkeys(("table-of-content", "annotation", "tracked-changes", "title", "desc"), "nav"),
}
ODT_SPANS = {"number-columns-spanned": "colspan", "number-rows-spanned": "rowspan"}
ODT_STYLES = (
    (re.compile(r"caption|illustration|^figure$|^drawing$"), "figcaption"),
    (re.compile(r"preformatted|source_20_code"), "pre"),
    (re.compile(r"^title$"), "h1"),
)


def _open(data: bytes) -> zipfile.ZipFile:
    if data.startswith(COMPOUND_FILE):
        raise Unreadable("encrypted" if "Encrypt".encode("utf-16-le") in data else "format")
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED:
        raise Unreadable("unpacked")
    return archive


def read_docx(data: bytes) -> list[Block]:
    return _scans_if_no_text(blocks_of_html(*docx_as_html(data, equation_text, charts=True)))


def read_odt(data: bytes) -> list[Block]:
    return _scans_if_no_text(blocks_of_html(*odt_as_html(data, equation_text)))


def docx_as_html(
    data: bytes, spell: Callable[[Any], str], charts: bool = False
) -> tuple[str, dict[str, bytes]]:
    """Its HTML, and its pictures by `src`. `spell` and `charts` are those of `spelled_out`."""
    import mammoth

    pictures: dict[str, bytes] = {}

    def keep(picture: Any) -> dict[str, str]:
        link = f"#{len(pictures)}"
        with picture.open() as stream:
            pictures[link] = stream.read()
        return {"src": link}

    html = mammoth.convert_to_html(
        spelled_out(_open(data), spell, charts),
        style_map=WORD_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=mammoth.images.img_element(keep),
    )
    return with_numbers(html.value), pictures


def odt_as_html(data: bytes, spell: Callable[[Any], str]) -> tuple[str, dict[str, bytes]]:
    """As `docx_as_html`. The XML is renamed in place."""
    archive = _open(data)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise Unreadable("encrypted")
    root = xml_in(archive, "content.xml")
    styles = {style.get(f"{STYLE}name"): style for style in root.iter(f"{STYLE}style")}
    members = set(archive.namelist())
    numbered = dict(_numbered_lists(root))
    if "styles.xml" in members:
        numbered.update(_numbered_lists(xml_in(archive, "styles.xml")))
    body = root.find(ODF % "office" + "body")
    _move_notes_out(body)
    numbers = dict(_item_numbers(body, numbered))
    pictures = {}
    for element in list(body.iter(etree.Element)):
        link = element.get("{http://www.w3.org/1999/xlink}href", "")
        tag, bold = _html_tag(element, styles, numbered)
        if tag == "img" and element.getprevious() is not None:
            tag = "nav"  # a frame's later pictures stand in for its first
        if tag == "img" and link in members:
            pictures[link] = archive.read(link)
        if element.tag == OBJECT and (inside := normpath(f"{link}/content.xml")) in members:
            element.text = spell(xml_in(archive, inside))
        elif element.tag in (f"{TEXT}s", f"{TEXT}tab"):
            element.text = " "
        spans = {ours: element.get(TABLE + theirs) for theirs, ours in ODT_SPANS.items()}
        element.attrib.clear()
        element.attrib.update({name: count for name, count in spans.items() if count})
        element.tag = tag
        if element in numbers:
            element.set("value", str(numbers[element]))
        elif tag == "img":
            element.set("src", link)
        elif bold:
            inner = etree.Element("b")
            inner.text, element.text = element.text, None
            inner.extend(list(element))
            element.append(inner)
    return etree.tostring(body, encoding="unicode", method="html"), pictures


def _move_notes_out(body: Any) -> None:
    """A footnote goes after its paragraph, or it would cut a sentence in two."""
    for note in reversed(list(body.iter(f"{TEXT}note-body"))):
        for paragraph in islice(note.iterancestors(f"{TEXT}p", f"{TEXT}h"), 1):
            paragraph.addnext(note)


def _numbered_lists(root: Any) -> Iterator[tuple[str, int]]:
    """Their styles, each with its first number."""
    for style in root.iter(f"{TEXT}list-style"):
        if len(style) and style[0].tag == f"{TEXT}list-level-style-number":
            yield style.get(f"{STYLE}name"), int(style[0].get(f"{TEXT}start-value", 1))


def _item_numbers(body: Any, starts: dict[str, int]) -> Iterator[tuple[Any, int]]:
    """A list may go on counting from an earlier one, which it names or whose style it has."""
    following: dict[str, int] = {}
    for one in body.iter(f"{TEXT}list"):
        if (style := one.get(f"{TEXT}style-name")) not in starts:
            continue
        goes_on = one.get(f"{TEXT}continue-numbering") == "true"
        earlier = one.get(f"{TEXT}continue-list", style if goes_on else "")
        number = following.get(earlier, starts[style])
        for item in one.iterchildren(f"{TEXT}list-item"):
            number = int(item.get(f"{TEXT}start-value", number))
            yield item, number
            number += 1
        following |= dict.fromkeys(filter(None, (style, earlier, one.get(XML_ID))), number)


def _html_tag(element: Any, styles: dict[str, Any], numbered: dict[str, int]) -> tuple[str, bool]:
    """The HTML element that means the same, and whether its text is bold."""
    kind = etree.QName(element).localname
    name = element.get(f"{TEXT}style-name", "")
    if kind == "h":
        level = element.get(f"{TEXT}outline-level", "1")
        return f"h{level if level in tuple('123456') else 6}", False
    if kind == "list":
        return "ol" if name in numbered else "ul", False
    bold = name.startswith("Strong")
    if (style := styles.get(name)) is not None:
        bold = any(part.get(f"{FONT}font-weight") == "bold" for part in style)
        name = style.get(f"{STYLE}parent-style-name", name)
    if kind == "p":
        return next((tag for rule, tag in ODT_STYLES if rule.search(name.lower())), "p"), bold
    if kind == "span" and style is not None:
        return _inline_tag(style), bold
    return ODT_TAGS.get(kind, "span"), bold


def _inline_tag(style: Any) -> str:
    for part in style:
        position = part.get(f"{STYLE}text-position", "0")
        if not position.startswith("0"):
            return "sub" if position.startswith(("sub", "-")) else "sup"
        if part.get(f"{FONT}font-style") == "italic":
            return "i"
    return "span"


def _scans_if_no_text(blocks: list[Block]) -> list[Block]:
    """A document with nothing but pictures may hold the photographs of a report's pages."""
    if all(block.kind == "picture" for block in blocks):
        return [replace(block, kind="scan") for block in blocks if block.data]
    return blocks
