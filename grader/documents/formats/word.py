"""Writes into a docx what mammoth would lose: its equations, charts and numbers of list items."""

import io
import re
import zipfile
from collections.abc import Callable
from typing import Any

from lxml import etree

from grader.documents.formats.charts import CHART, DRAWING, chart_as_svg

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
PICTURE = "{http://schemas.openxmlformats.org/drawingml/2006/picture}"
LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
CHART_PART = re.compile(r"word/charts/chart\d*\.xml")
BODY, NUMBERING = re.compile(r"word/document\d*\.xml"), "word/numbering.xml"
# An item's number travels as a bookmark, of which mammoth makes an anchor.
NUMBERED_ITEM = re.compile(r'<li><a id="item:(\d+)"></a>')


def xml_in(archive: zipfile.ZipFile, name: str) -> Any:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    return etree.fromstring(archive.read(name), parser)


def spelled_out(archive: zipfile.ZipFile, spell: Callable[[Any], str], charts: bool) -> io.BytesIO:
    """A copy of the docx. `spell` gives the text that stands for an equation.

    If `charts`, each chart becomes a picture that has its words, but is not fit to be shown.
    """
    names = dict.fromkeys(archive.namelist())
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as copy:
        for name in names:
            if charts and CHART_PART.fullmatch(name):
                copy.writestr(name, chart_as_svg(xml_in(archive, name)))
                continue
            if not BODY.fullmatch(name):
                copy.writestr(name, archive.read(name))
                continue
            root = xml_in(archive, name)
            _write_equations(root, spell)
            if charts:
                _link_charts_as_pictures(root)
            if NUMBERING in names:
                _mark_numbers(root, _starts(xml_in(archive, NUMBERING)))
            copy.writestr(name, etree.tostring(root))
    return saved


def with_numbers(html: str) -> str:
    return NUMBERED_ITEM.sub(r'<li value="\1">', html)


def _write_equations(root: Any, spell: Callable[[Any], str]) -> None:
    for equation in list(root.iter(f"{MATH}oMathPara", f"{MATH}oMath")):
        if equation.getparent() is None:  # it went with the paragraph of equations that held it
            continue
        text = spell(equation)
        equation.clear()
        equation.tag = f"{W}r"
        etree.SubElement(equation, f"{W}t").text = text


def _link_charts_as_pictures(root: Any) -> None:
    for chart in list(root.iter(f"{CHART}chart")):
        chart.tag = f"{PICTURE}pic"
        fill = etree.SubElement(chart, f"{PICTURE}blipFill")
        etree.SubElement(fill, f"{DRAWING}blip", {f"{LINK}embed": chart.get(f"{LINK}id", "")})


def _value(element: Any, path: str, default: str = "") -> str:
    found = element.find(path)
    return default if found is None else str(found.get(f"{W}val", default))


def _starts(numbering: Any) -> dict[str, str]:
    """The first number of each list."""
    top = f"[@{W}ilvl='0']"
    usual = {
        kind.get(f"{W}abstractNumId"): _value(kind, f"{W}lvl{top}/{W}start", "1")
        for kind in numbering.iter(f"{W}abstractNum")
    }
    return {
        one.get(f"{W}numId"): _value(one, f"{W}lvlOverride{top}/{W}startOverride")
        or usual.get(_value(one, f"{W}abstractNumId"), "1")
        for one in numbering.iter(f"{W}num")
    }


def _mark_numbers(root: Any, starts: dict[str, str]) -> None:
    """A list goes on counting after the paragraphs that interrupt it."""
    following = {name: int(start) for name, start in starts.items() if start.isdecimal()}
    for item in root.findall(f".//{W}p/{W}pPr/{W}numPr"):
        name = _value(item, f"{W}numId")
        if name in following and _value(item, f"{W}ilvl", "0") == "0":
            mark = etree.Element(f"{W}bookmarkStart", {f"{W}name": f"item:{following[name]}"})
            item.getparent().addnext(mark)
            following[name] += 1
