"""A word processor's equation as a line of text, from Word's markup or from MathML."""

import unicodedata
from typing import Any

from lxml import etree

SYMBOLS = {"t", "mi", "mn", "mo", "mtext"}
SIGNS = {
    **dict.fromkeys(("f", "mfrac"), "/"),
    **dict.fromkeys(("sSup", "msup", "mover"), "^"),
    **dict.fromkeys(("sSub", "msub", "munder", "limLow"), "_"),
    **dict.fromkeys(("sSubSup", "msubsup", "munderover"), "_^"),
}
"""What stands before the second part of each construct, and before its third."""
ACCENTS = {"^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "˜": "\u0303", "¯": "\u0304", "‾": "\u0304"}


def equation_text(element: Any) -> str:
    kind = kind_of(element)
    if kind in SYMBOLS:
        return element.text or ""
    children = [
        child for child in element.iterchildren(etree.Element) if kind_of(child)[-2:] != "Pr"
    ]
    parts = [equation_text(child) for child in children]
    if kind == "nary":  # a sum, a product or an integral: its bounds, then its terms
        named = dict(zip(map(kind_of, children), parts, strict=True))
        operator = setting_of(element, "chr", "∫")
        bounds = _joined([operator, named.get("sub", ""), named.get("sup", "")], "_^")
        return f"{bounds} {named.get('e', '')}"
    if kind == "acc":
        return _accented("".join(parts), setting_of(element, "chr", "^"))
    if kind == "mover" and len(parts) == 2 and _is_accent(parts[1]):
        return _accented(*parts)
    if kind == "d":
        inside = setting_of(element, "sepChr", "|").join(parts)
        return setting_of(element, "begChr", "(") + inside + setting_of(element, "endChr", ")")
    if kind in ("rad", "msqrt"):
        return f"√({''.join(parts)})"
    return _joined(parts, SIGNS.get(kind, ""))


def kind_of(element: Any) -> str:
    return str(etree.QName(element).localname)


def setting_of(element: Any, name: str, default: str) -> str:
    """Word keeps a construct's own symbol among its properties, unless it is the usual one."""
    found = element.find(f"{{*}}{kind_of(element)}Pr/{{*}}{name}")
    return default if found is None else str(next(iter(found.attrib.values()), default))


def _joined(parts: list[str], signs: str) -> str:
    before = ["", *signs, *[""] * len(parts)]
    return "".join(sign + part for sign, part in zip(before, parts, strict=False) if part)


def _is_accent(mark: str) -> bool:
    return len(mark) == 1 and (mark in ACCENTS or bool(unicodedata.combining(mark)))


def _accented(text: str, mark: str) -> str:
    return unicodedata.normalize("NFC", text + ACCENTS.get(mark, mark))
