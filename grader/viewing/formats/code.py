"""Scripts and plain text as numbered lines, and notebooks with their cells and outputs."""

from typing import Any

from grader.documents.formats.code import DEFINES
from grader.documents.formats.notebook import picture_in
from grader.documents.formats.text import text_of
from grader.documents.model import Unreadable
from grader.loading.sources import SCRIPTS
from grader.results import msg
from grader.support.notebooks import Cell, read_notebook
from grader.viewing.draft import Draft
from grader.viewing.formats.prose import markdown_as_html
from grader.viewing.formulas import Formulas
from grader.viewing.model import FileView, ViewRequest


def view_lines(request: ViewRequest) -> FileView:
    text, draft = text_of(request.data), Draft(request)
    is_script = request.name.lower().endswith(SCRIPTS)
    draft.add_code(text, coloured=is_script or bool(DEFINES.search(text)))
    return draft.finish("code", can_run=is_script)


def view_notebook(request: ViewRequest) -> FileView:
    if (notebook := read_notebook(request.data)) is None:
        raise Unreadable("damaged")
    formulas = Formulas(draft := Draft(request))
    for cell in notebook.cells:
        if draft.is_full():
            break
        draft.start_cell(cell.number)
        try:
            _add_cell(draft, cell, formulas)
        except (TypeError, AttributeError):  # its JSON is not shaped as the format says
            draft.leave_out(msg("viewing.left-out.damaged-cell"))
    return draft.finish("notebook", can_run=request.name.lower().endswith((*SCRIPTS, ".ipynb")))


def _add_cell(draft: Draft, cell: Cell, formulas: Formulas) -> None:
    if cell.kind == "markdown":
        attached = (cell.fields.get("attachments") or {}).items()
        pictures = {f"attachment:{name}": picture_in(bundle) for name, bundle in attached}
        draft.add_markup(markdown_as_html(cell.text, formulas), pictures)
        return
    draft.add_code(cell.text, coloured=cell.kind == "code")
    printed = ""  # Jupyter stores a long text in many outputs
    for output in cell.fields.get("outputs") or ():
        if output.get("output_type") == "stream":
            printed += "".join(output.get("text", ""))
            continue
        draft.add_printed(printed)
        printed = ""
        _add_output(draft, output, formulas)
    draft.add_printed(printed)


def _add_output(draft: Draft, output: dict[str, Any], formulas: Formulas) -> None:
    bundle = output.get("data") or {}
    if output.get("output_type") == "error":
        lines = output.get("traceback") or [f"{output.get('ename')}: {output.get('evalue')}"]
        draft.add_printed("\n".join(lines), "output traceback")
    elif picture := picture_in(bundle):
        draft.add_picture(picture)
    elif "text/html" in bundle:
        draft.add_markup("".join(bundle["text/html"]), style="written output")
    elif text := "".join(bundle.get("text/markdown") or bundle.get("text/latex") or ""):
        draft.add_markup(markdown_as_html(text, formulas), style="written output")
    else:
        draft.add_printed("".join(bundle.get("text/plain", "")))
