"""Word, LibreOffice, Markdown and HTML."""

import html
import zipfile
from functools import cache
from io import BytesIO
from typing import Any

from grader.documents.formats.office import docx_as_html, odt_as_html
from grader.documents.formats.text import text_of
from grader.documents.formats.web import as_commonmark, list_item
from grader.results import msg
from grader.viewing.draft import Draft
from grader.viewing.formulas import Formulas
from grader.viewing.model import FileView, ViewRequest

INLINE_FORMULAS = ("math_inline", "math_single")
BLOCK_FORMULAS = (
    *("math_inline_double", "math_block", "math_block_label", "math_block_eqno", "amsmath"),
)


def view_docx(request: ViewRequest) -> FileView:
    formulas = Formulas(draft := Draft(request))
    markup, pictures = docx_as_html(request.data, formulas.hold)
    members = zipfile.ZipFile(BytesIO(request.data)).namelist()
    if any(name.startswith(("word/charts/", "word/diagrams/")) for name in members):
        draft.leave_out(msg("viewing.left-out.object"))
    draft.add_markup(formulas.put_back(markup), pictures)
    return draft.finish("prose")


def view_odt(request: ViewRequest) -> FileView:
    formulas = Formulas(draft := Draft(request))
    markup, pictures = odt_as_html(request.data, formulas.hold)
    draft.add_markup(formulas.put_back(markup), pictures)
    return draft.finish("prose")


def view_html(request: ViewRequest) -> FileView:
    draft = Draft(request)
    draft.add_markup(text_of(request.data))
    return draft.finish("prose")


def view_markdown(request: ViewRequest) -> FileView:
    draft = Draft(request)
    draft.add_markup(markdown_as_html(text_of(request.data), Formulas(draft)))
    return draft.finish("prose")


def markdown_as_html(text: str, formulas: Formulas) -> str:
    return str(_markdown().render(_mended(text), {"formulas": formulas}))


def _mended(text: str) -> str:
    """As the reader mends it, but for fenced code, whose `#comment` is no heading."""
    pieces = text.split("```")
    pieces[::2] = map(as_commonmark, pieces[::2])
    return "```".join(pieces)


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    parser: Any = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    parser.use(dollarmath_plugin, allow_digits=False, double_inline=True).use(amsmath_plugin)
    parser.use(front_matter_plugin).add_render_rule("front_matter", _fence)
    parser.inline.ruler.before("escape", "math_brackets", _bracketed_formula)
    for kind in (*INLINE_FORMULAS, *BLOCK_FORMULAS):
        parser.add_render_rule(kind, _formula)
    parser.add_render_rule("list_item_open", list_item)
    parser.add_render_rule("fence", _fence)
    # No link stays one, and a picture's is only matched with the submission's own files.
    parser.validateLink = lambda link: True
    parser.normalizeLink = lambda link: link
    return parser


def _bracketed_formula(state: Any, silent: bool) -> bool:
    r"""Reads `\( … \)` and `\[ … \]`, wherever they stand in a paragraph."""
    closing = {r"\(": r"\)", r"\[": r"\]"}.get(state.src[state.pos : state.pos + 2])
    end = state.src.find(closing, state.pos, min(state.pos + 2000, state.posMax)) if closing else -1
    if end < 0:
        return False
    if not silent:
        token = state.push("math_inline" if closing == r"\)" else "math_inline_double", "math", 0)
        token.content = state.src[state.pos + 2 : end]
    state.pos = end + 2
    return True


def _formula(renderer: Any, tokens: Any, index: int, options: object, env: Any) -> str:
    token = tokens[index]
    return str(env["formulas"].from_latex(token.content, block=token.type in BLOCK_FORMULAS))


def _fence(renderer: Any, tokens: Any, index: int, options: object, env: Any) -> str:
    token = tokens[index]
    if token.info.strip() == "math":
        return str(env["formulas"].from_latex(token.content, block=True))
    return f"<pre>{html.escape(token.content)}</pre>"
