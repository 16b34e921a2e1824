"""A view for each format, made in the capped child from what `documents/` can already read.

To add one, write a function here from a `ViewRequest` to a `FileView`, and list it in `VIEWERS`.
"""

from importlib import import_module

from grader.documents.formats import READERS, UNSUPPORTED, suffix_of
from grader.documents.model import Unreadable
from grader.loading.sources import holds_notebook
from grader.viewing.model import FileView, ViewRequest

VIEWERS = {
    "read_pdf": ("pdf", "view_pdf"),
    "read_docx": ("prose", "view_docx"),
    "read_odt": ("prose", "view_odt"),
    "read_markdown": ("prose", "view_markdown"),
    "read_html": ("prose", "view_html"),
    "read_latex": ("latex", "view_latex"),
    "read_notebook": ("code", "view_notebook"),
}
"""By the name of the format's reader. Any other file is shown as numbered lines."""


def view_of(request: ViewRequest) -> FileView:
    suffix = ".ipynb" if holds_notebook(request.data) else suffix_of(request.name)
    if suffix in UNSUPPORTED:
        raise Unreadable("format")
    _, reader = READERS.get(suffix, ("", ""))
    module, function = VIEWERS.get(reader, ("code", "view_lines"))
    view: FileView = getattr(import_module(f"{__name__}.{module}"), function)(request)
    return view
