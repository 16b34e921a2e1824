"""Formulas as MathML: from LaTeX, from Word's own markup, and from LibreOffice's."""

import html
import re
import secrets
from typing import Any

from lxml import etree

from grader.documents.formats.equations import kind_of, setting_of
from grader.feedback.rendering import mathml
from grader.results import msg
from grader.viewing import limits
from grader.viewing.draft import Draft

UNPRINTED = re.compile(r"\\label\{[^{}]*\}|\\nonumber|\\notag|(?<!\\)%.*")
REFERENCE = re.compile(r"\\(?:eq)?ref\{([^{}]*)\}")
WRAPPER = re.compile(r"\\(?:begin|end)\{(?:equation|displaymath|math)\*?\}")
ROWS = re.compile(r"(\\(?:begin|end))\{(?:align|aligned|eqnarray|gather|multline|flalign)\*?\}")
TOKEN = re.compile(r"(\d+(?:[.,]\d+)?)|([^\W\d])|(\S)")
WORD_PARTS = {
    "f": ("mfrac", "num", "den"),
    "sSup": ("msup", "e", "sup"),
    "sSub": ("msub", "e", "sub"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "limLow": ("munder", "e", "lim"),
    "limUpp": ("mover", "e", "lim"),
}
"""For each of Word's constructs: the MathML that is like it, then its parts in MathML's order."""
OVER = {"\u0302": "^", "\u0303": "~", "\u0304": "¯", "\u0305": "¯", "\u0307": "˙", "\u20d7": "→"}


class Formulas:
    """Those of one file, which may have only so many."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._left = limits.FORMULAS
        self._held: list[str] = []
        self._sign = f"formula{secrets.token_hex(8)}"

    def from_latex(self, latex: str, block: bool) -> str:
        """One that cannot be typeset is shown as it was typed."""
        self._left -= 1
        if self._left < 0 or len(latex) > limits.FORMULA_CHARACTERS:
            self._draft.leave_out(msg("viewing.left-out.formulas"))
            return f"<code>{html.escape(latex)}</code>"
        latex = REFERENCE.sub(r"\\text{(\1)}", latex)
        latex = ROWS.sub(r"\1{align*}", WRAPPER.sub("", UNPRINTED.sub("", latex)))
        typeset = str(mathml(latex.strip()))
        return typeset if block else typeset.replace('display="block"', 'display="inline"', 1)

    def hold(self, equation: Any) -> str:
        """Keep a word processor's equation, and give a word that stands for it until `put_back`."""
        if kind_of(equation) == "math":
            for element in equation.iter(etree.Element):
                element.tag = kind_of(element)
            etree.cleanup_namespaces(equation)
            # LibreOffice calls every formula a block, even in the middle of a line.
            equation.set("display", "inline")
            markup = etree.tostring(equation, encoding="unicode", method="html")
        elif kind_of(equation) in ("oMath", "oMathPara"):
            shown = "block" if kind_of(equation) == "oMathPara" else "inline"
            markup = f'<math display="{shown}">{_from_word(equation)}</math>'
        else:  # a chart or a spreadsheet
            self._draft.leave_out(msg("viewing.left-out.object"))
            return ""
        self._held.append(markup)
        return f"{self._sign}({len(self._held) - 1})"

    def put_back(self, markup: str) -> str:
        return re.sub(rf"{self._sign}\((\d+)\)", lambda found: self._held[int(found[1])], markup)


def _tag(name: str, *inside: str) -> str:
    return f"<{name}>{''.join(inside)}</{name}>"


def _operator(sign: str) -> str:
    return _tag("mo", html.escape(sign))


def _from_word(element: Any) -> str:
    """One element of Word's markup, as exactly one of MathML."""
    kind = kind_of(element)

    def parts(name: str) -> list[str]:
        return [_from_word(child) for child in element.iterchildren(f"{{*}}{name}")]

    def part(name: str) -> str:
        return _tag("mrow", *parts(name))

    if kind == "r":
        return _run(element)
    if kind == "f" and setting_of(element, "type", "") == "noBar":
        return f'<mfrac linethickness="0">{part("num")}{part("den")}</mfrac>'
    if kind in WORD_PARTS:
        return _tag(WORD_PARTS[kind][0], *map(part, WORD_PARTS[kind][1:]))
    if kind == "nary":  # a sum, a product or an integral
        sign = _operator(setting_of(element, "chr", "∫"))
        beside = setting_of(element, "limLoc", "subSup" if "∫" in sign else "") == "subSup"
        bounded = _tag("msubsup" if beside else "munderover", sign, part("sub"), part("sup"))
        return _tag("mrow", bounded, part("e"))
    if kind == "d":
        inside = _operator(setting_of(element, "sepChr", "|")).join(parts("e"))
        first, last = setting_of(element, "begChr", "("), setting_of(element, "endChr", ")")
        return _tag("mrow", _operator(first), inside, _operator(last))
    if kind == "rad":
        has_degree = "".join(element.xpath("*[local-name()='deg']//text()")).strip()
        return _tag("mroot", part("e"), part("deg")) if has_degree else _tag("msqrt", part("e"))
    if kind in ("acc", "bar"):
        accent = setting_of(element, "chr", "^") if kind == "acc" else "¯"
        return f'<mover accent="true">{part("e")}{_operator(OVER.get(accent, accent))}</mover>'
    if kind == "m":
        return _tag("mtable", *parts("mr"))
    if kind == "mr":
        return _tag("mtr", *(_tag("mtd", cell) for cell in parts("e")))
    if kind == "eqArr" or len(element.findall("{*}oMath")) > 1:
        rows = parts("e" if kind == "eqArr" else "oMath")
        return _tag("mtable", *(_tag("mtr", _tag("mtd", row)) for row in rows))
    children = (c for c in element.iterchildren(etree.Element) if not kind_of(c).endswith("Pr"))
    return _tag("mrow", *map(_from_word, children))


def _run(run: Any) -> str:
    text = "".join(node.text or "" for node in run.iter("{*}t"))
    if run.find("{*}rPr/{*}nor") is not None:
        return _tag("mtext", html.escape(text.replace(" ", "\N{NO-BREAK SPACE}")))
    if text.isalpha() and run.xpath("*/*[local-name()='sty']/@*") == ["p"]:
        return f'<mi mathvariant="normal">{text}</mi>'
    tokens = (
        _tag("mn", number) if number else _tag("mi", letter) if letter else _operator(sign)
        for number, letter, sign in TOKEN.findall(text.replace("&", "").replace("-", "−"))
    )
    return _tag("mrow", *tokens)
