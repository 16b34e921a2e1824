"""A reader for each format: bytes in, blocks out. All but code's run in the capped child.

To add a format, write a function here that gives `Block`s and list its suffix in `READERS`.
"""

from functools import lru_cache
from importlib import import_module
from pathlib import PurePosixPath

from grader.documents import limits
from grader.documents.model import Block, Unreadable

READERS = {
    **dict.fromkeys((".md", ".markdown", ".rmd", ".qmd"), ("web", "read_markdown")),
    **dict.fromkeys((".html", ".htm", ".xhtml"), ("web", "read_html")),
    **dict.fromkeys(
        (".txt", ".text", ".rst", ".adoc", ".org", ".typ", ""), ("code", "read_text_or_code")
    ),
    ".pdf": ("pdf", "read_pdf"),
    ".docx": ("office", "read_docx"),
    ".odt": ("office", "read_odt"),
    ".tex": ("latex", "read_latex"),
    ".ipynb": ("notebook", "read_notebook"),
    ".py": ("code", "read_code"),
}
TEXT_FORMATS = (".py", ".ipynb", ".md", ".tex", ".html")
# These may well hold a report, so they go to a person.
UNSUPPORTED = (
    *(".doc", ".docm", ".dotx", ".rtf", ".wps", ".pages", ".fodt", ".ott", ".gdoc", ".lyx", ".one"),
    *(".ppt", ".pptx", ".odp", ".xps", ".mht", ".mhtml", ".epub"),
)


@lru_cache(maxsize=256)
def suffix_of(name: str) -> str:
    """In lower case. An editor may add `.txt` to a name, so `tp.py.txt` has `.py`."""
    path = PurePosixPath(name.lower())
    inner = PurePosixPath(path.stem).suffix
    return inner if path.suffix == ".txt" and inner in TEXT_FORMATS else path.suffix


def read_blocks(name: str, data: bytes) -> list[Block]:
    if suffix_of(name) in UNSUPPORTED:
        raise Unreadable("format")
    module, function = READERS[suffix_of(name)]
    blocks: list[Block] = getattr(import_module(f"{__name__}.{module}"), function)(data)
    if sum(len(block.text) for block in blocks) > limits.CHARACTERS:
        raise Unreadable("characters")
    return blocks
