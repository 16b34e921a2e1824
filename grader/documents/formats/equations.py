"""A word processor's equation as a line of text, from Word's markup or from MathML."""

from typing import Any

from lxml import etree

SYMBOLS = {"t", "mi", "mn", "mo", "mtext"}
BETWEEN = {"f": "/", "mfrac": "/", "sSup": "^", "msup": "^"}


def equation_text(element: Any) -> str:
    kind = etree.QName(element).localname
    if kind in SYMBOLS:
        return element.text or ""
    parts = filter(None, map(equation_text, element.iterchildren(etree.Element)))
    text = BETWEEN.get(kind, "").join(parts)
    return f"({text})" if kind == "d" else text
