"""A reader for each format: bytes in, blocks out. All but code's run in the capped child.

To add a format, write a function here that gives `Block`s and list its suffix in `READERS`.
"""

from importlib import import_module
from pathlib import PurePosixPath

from grader.documents.model import Block, Unreadable

READERS = {
    **dict.fromkeys((".md", ".markdown", ".rmd", ".qmd"), ("web", "read_markdown")),
    **dict.fromkeys((".html", ".htm", ".xhtml"), ("web", "read_html")),
    **dict.fromkeys((".txt", ".text", ".rst", ".adoc", ".org", ".typ", ""), ("text", "read_text")),
    ".pdf": ("pdf", "read_pdf"),
    ".docx": ("office", "read_docx"),
    ".odt": ("office", "read_odt"),
    ".tex": ("latex", "read_latex"),
    ".ipynb": ("notebook", "read_notebook"),
    ".py": ("code", "read_code"),
}
# These may well hold a report, so they go to a person.
UNSUPPORTED = (
    *(".doc", ".docm", ".dotx", ".rtf", ".wps", ".pages", ".fodt", ".ott", ".gdoc", ".lyx", ".one"),
    *(".ppt", ".pptx", ".odp", ".xps", ".mht", ".mhtml", ".epub"),
)
MAX_CHARACTERS = 1_000_000


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def read_blocks(name: str, data: bytes) -> list[Block]:
    if suffix_of(name) in UNSUPPORTED:
        raise Unreadable("format")
    module, function = READERS[suffix_of(name)]
    blocks: list[Block] = getattr(import_module(f"{__name__}.{module}"), function)(data)
    if sum(len(block.text) for block in blocks) > MAX_CHARACTERS:
        raise Unreadable("size")
    return blocks
