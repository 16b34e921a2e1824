"""LaTeX source as HTML. It is parsed, never run, and opens no file of its own accord."""

import html
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from grader.documents.formats.latex import ARGUMENTS, COMMENTED_OUT, LEVELS, LISTING, START
from grader.documents.formats.text import text_of
from grader.results import msg
from grader.viewing import limits
from grader.viewing.draft import Draft, printable
from grader.viewing.formulas import Formulas
from grader.viewing.model import FileView, ViewRequest

# Control characters, which `printable` has taken out of the source, carry its structure.
BREAK, ITEM, COLUMN, ROW, REFERENCE, HELD = "\x01", "\x02", "\x03", "\x04", "\x05", "\x06"
STYLES = {
    "textbf": "b",
    "emph": "em",
    "textit": "i",
    "textsl": "i",
    "underline": "u",
    "texttt": "code",
    "url": "code",
    "textsuperscript": "sup",
    "textsubscript": "sub",
    "footnote": "small",
    "lstinline": "code",
}
REFERENCES = ("ref", "eqref", "autoref", "cref", "Cref")
UNPRINTED = {
    **dict.fromkeys(("label", "input", "include", "pagestyle", "bibliographystyle"), "{"),
    **dict.fromkeys(("vspace", "hspace"), "*{"),
    **dict.fromkeys(("setlength", "setcounter"), "{{"),
    "cline": "{",
    "cmidrule": "[{",
    "rule": "[{{",
    "addcontentsline": "{{{",
    "today": "",
}
MACROS = {
    **ARGUMENTS,
    **UNPRINTED,
    **dict.fromkeys((*STYLES, *REFERENCES, "textsc", "mbox", "fbox", "title", "author"), "{"),
    **dict.fromkeys(("multicolumn", "multirow", "resizebox"), "{{{"),
    "scalebox": "{{",
    "subfloat": "[{",
    "parbox": "[{{",
    "footnote": "[{",
}
"""The arguments of each. One with no rule of its own shows its last."""
TABLES = {"tabular": "[{", "longtable": "[{", "tabularx": "{{", "tabular*": "{{"}
FIGURES = {"figure": "[", "table": "[", "subfigure": "[{", "wrapfigure": "[{{", "minipage": "[{"}
LISTS = {"enumerate": "ol", "itemize": "ul", "description": "ul", "thebibliography": "ol"}
FORMULAS = ("equation", "align", "gather", "multline", "eqnarray", "displaymath", "flalign")
DRAWINGS = ("tikzpicture", "picture", "pgfpicture")
DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand\*?|def|(DeclareMathOperator)\*?)\s*\{?\\([A-Za-z]+)\}?\s*"
    r"\{((?:[^{}]|\{[^{}]*\}){0,200})\}"
)
BLOCK = re.compile(r"<(?:h\d|ul|ol|table|figure|figcaption|pre|div|blockquote|p)\b")


def view_latex(request: ViewRequest) -> FileView:
    draft = Draft(request)
    draft.add_markup(LatexPage(draft).of(printable(text_of(request.data))))
    return draft.finish("prose")


class LatexPage:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._formulas = draft, Formulas(draft)
        self._listings: list[str] = []
        self._defined: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self._latest = ""
        """The number that a `\\label` would get here."""
        self._labels: dict[str, str] = {}
        self._within: list[str] = []
        self._is_numbered = True

    def of(self, source: str) -> str:
        if len(source) > limits.CHARACTERS:
            self._draft.leave_out(msg("viewing.left-out.end"))
        source = COMMENTED_OUT.sub("", LISTING.sub(self._hold, source[: limits.CHARACTERS]))
        self._is_numbered = not re.search(r"\{secnumdepth\}\{[-0]", source)
        for operator, name, meaning in DEFINITION.findall(source):
            self._defined[name] = rf"\mathrm{{{meaning}}}" if operator else meaning
        preamble, found, body = DEFINITION.sub("", source).partition(r"\begin{document}")
        titles = [
            n for n in _parsed(preamble) if getattr(n, "macroname", "") in ("title", "author")
        ]
        body = self._expanded((body if found else preamble).partition(r"\end{document}")[0])
        page = _paragraphs(self._nodes([*(titles if found else ()), *_parsed(body)]))
        page = re.sub(f"{REFERENCE}(.*?){REFERENCE}", lambda m: self._labels.get(m[1], m[1]), page)
        return re.sub(rf"{HELD}(\d+){HELD}", lambda found: self._listings[int(found[1])], page)

    def _hold(self, listing: re.Match[str]) -> str:
        code = re.sub(r"\\end\{\w+\}\Z", "", listing[0].partition("\n")[2])
        if listing[1] == "Shaded":  # coloured by the program that wrote the LaTeX
            code = _to_text().latex_to_text(re.sub(r"\\begin\{Highlighting\}.*\n", "", code))
        self._listings.append("" if listing[1] == "comment" else f"<pre>{html.escape(code)}</pre>")
        return f"\n\n{HELD}{len(self._listings) - 1}{HELD}\n\n"

    def _expanded(self, body: str) -> str:
        """With the student's own macros that take no argument, once, so that none can grow."""
        return re.sub(r"\\([A-Za-z]+|.)", lambda m: self._defined.get(m[1], m[0]), body)

    def _nodes(self, nodes: Iterable[Any]) -> str:
        return "".join(self._node(node) for node in nodes if node is not None)

    def _node(self, node: Any) -> str:
        if isinstance(node, latexwalker.LatexCharsNode):
            return re.sub(r"\n\s*\n", BREAK, html.escape(node.chars, quote=False))
        if isinstance(node, latexwalker.LatexGroupNode):
            return self._nodes(node.nodelist)
        if isinstance(node, latexwalker.LatexMathNode):
            latex = node.latex_verbatim()[len(node.delimiters[0]) :]
            block = node.displaytype == "display"
            return self._formulas.from_latex(latex.removesuffix(node.delimiters[1]), block)
        if isinstance(node, latexwalker.LatexEnvironmentNode):
            self._within.append(node.environmentname.rstrip("*"))
            markup = self._environment(node)
            self._within.pop()
            return markup
        if isinstance(node, latexwalker.LatexMacroNode):
            return self._macro(node)
        if isinstance(node, latexwalker.LatexCommentNode):
            return BREAK if node.comment_post_space.count("\n") > 1 else ""
        return COLUMN if node.latex_verbatim() == "&" else _as_text(node)

    def _macro(self, node: Any) -> str:
        name, arguments = node.macroname, node.nodeargd.argnlist if node.nodeargd else []
        last = arguments[-1:]
        typed = "".join(a.latex_verbatim() for a in last if a).strip("{} \n")
        if name in ("\\", "tabularnewline", "newline"):
            return ROW if name != "newline" and self._within[-1:] in _IN_TABLE else "<br>"
        if name in ("item", "bibitem"):
            return ITEM + (f"<b>{self._nodes(last)}</b> " if typed else "")
        if name in ("includegraphics", "includesvg"):
            return f'<img src="{html.escape(re.sub("[{}]", "", typed))}">'
        if name == "label":
            self._labels[html.escape(typed)] = self._latest or html.escape(typed)
        if name in UNPRINTED or name == "maketitle":
            return ""
        if name in REFERENCES:
            return REFERENCE + html.escape(" ".join(typed.split())) + REFERENCE
        if name == "verb":
            return f"<code>{html.escape(getattr(node.nodeargd, 'verbatim_text', ''))}</code>"
        if name not in MACROS:
            return BREAK if name == "par" else _as_text(node)
        inside = self._nodes(last)
        if name in LEVELS or name == "title":
            number = "" if not arguments or arguments[0] else self._section(name)
            level = LEVELS.get(name, 1)
            return f"{BREAK}<h{level}>{number} {inside.replace(BREAK, ' ')}</h{level}>{BREAK}"
        if name in ("caption", "captionof"):
            return f"{BREAK}<figcaption>{self._caption()}{inside}</figcaption>{BREAK}"
        if name == "multicolumn":
            span = re.sub(r"\D", "", self._nodes(arguments[:1]))
            return f"<colspan {span}>{inside}" if self._within[-1:] in _IN_TABLE else inside
        if name in STYLES:
            inside = f" ({inside})" if name == "footnote" else inside
            return f"<{STYLES[name]}>{inside.replace(BREAK, '<br>')}</{STYLES[name]}>"
        return BREAK + inside + BREAK if name == "author" else inside

    def _section(self, name: str) -> str:
        depths = ["section", "subsection", "subsubsection"]
        if name not in depths or not self._is_numbered:
            return ""
        depth = depths.index(name) + 1
        self._counts[name] += 1
        for deeper in depths[depth:]:
            self._counts[deeper] = 0
        self._latest = ".".join(str(self._counts[each]) for each in depths[:depth])
        return self._latest

    def _caption(self) -> str:
        if "subfigure" in self._within:
            return ""
        kind = "Table" if "table" in self._within else "Figure"
        self._counts[kind] += 1
        self._latest = str(self._counts[kind])
        return f"{kind} {self._latest}. "

    def _environment(self, node: Any) -> str:
        name = self._within[-1]
        if name in FORMULAS:
            return self._formulas.from_latex(node.latex_verbatim(), block=True)
        if name in DRAWINGS:
            self._draft.leave_out(msg("viewing.left-out.object"))
            return ""
        inside = self._nodes(node.nodelist)
        if name in TABLES:
            rows = "".join(_row(row) for row in inside.replace(BREAK, " ").split(ROW))
            markup = f"<table>{rows}</table>"
        elif name in LISTS:
            start = START.search(node.latex_verbatim().partition(r"\item")[0])
            first = int(start[2]) + (start[1] != "start=") if start else 1
            items = "".join(f"<li>{_paragraphs(item)}</li>" for item in inside.split(ITEM)[1:])
            markup = f'<{LISTS[name]} start="{first}">{items}</{LISTS[name]}>'
        else:
            tag = "figure" if name in FIGURES else "blockquote" if "quot" in name else "div"
            markup = f"<{tag}>{_paragraphs(inside)}</{tag}>"
        return BREAK + markup + BREAK


_IN_TABLE = [[name] for name in TABLES]


def _row(row: str) -> str:
    cells = []
    for cell in row.split(COLUMN) if row.strip() else ():
        span = re.search(r"<colspan (\d*)>", cell)
        inside = cell.replace(span[0], "") if span else cell
        cells.append(f'<td colspan="{span[1] if span else 1}">{inside}</td>')
    return f"<tr>{''.join(cells)}</tr>" if cells else ""


def _paragraphs(markup: str) -> str:
    pieces = filter(None, map(str.strip, markup.replace(COLUMN, " ").split(BREAK)))
    return "".join(p if BLOCK.match(p) or p[0] == HELD else f"<p>{p}</p>" for p in pieces)


def _as_text(node: Any) -> str:
    """An accent, a symbol, a dash or a citation, as pylatexenc writes it."""
    return html.escape(_to_text().nodelist_to_text([node]) + getattr(node, "macro_post_space", ""))


def _parsed(source: str) -> list[Any]:
    walker = latexwalker.LatexWalker(source, _grammar(), tolerant_parsing=True)
    return list(walker.get_latex_nodes()[0])


@cache
def _to_text() -> Any:
    return latex2text.LatexNodes2Text()


@cache
def _grammar() -> Any:
    grammar = latexwalker.get_default_latex_context_db()
    grammar.add_context_category(
        "reports",
        macros=[macrospec.MacroSpec(*rule) for rule in MACROS.items()],
        environments=[macrospec.EnvironmentSpec(*rule) for rule in (TABLES | FIGURES).items()],
        prepend=True,
    )
    return grammar
