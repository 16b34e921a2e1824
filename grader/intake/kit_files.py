"""Recognises the student kit's own files in a hand-in, so that none is taken for the student's.

They are known by a seal over their content, not by name: one that a student has written in, or
replaced, is the student's.
"""

import hashlib
import posixpath
import re
from collections.abc import Iterable

from grader.results import Files
from grader.support.notebooks import is_notebook, read_notebook

SEAL = "mlp-grader kit"
LAUNCHER = "check.py"
CHECK_CELL = "import check\n\ncheck.notebook()"
"""The last cell of the kit's notebook."""
PACKED = b"mlp-grader hand-in"
"""The comment, and so the last bytes, of a zip that the self-check packed."""
PAGE = b'<meta name="generator" content="mlp-grader">'
MAX_SEALED = 5_000_000
_SEAL = re.compile(rb"%b ([0-9a-f]{16})" % SEAL.encode())
_COMMENTS = {".md": "<!-- {} -->", ".py": "# {}", ".txt": "# {}"}


def sealed(name: str, text: str) -> bytes:
    """The text, with a last line that is a comment in that kind of file."""
    blank = f"{text}\n{_COMMENTS[posixpath.splitext(name)[1]].format(SEAL + ' ')}\n"
    return blank.replace(f"{SEAL} ", seal_of([blank.replace(f"{SEAL} ", "")])).encode()


def seal_of(texts: Iterable[str]) -> str:
    """Blind to white space, which editors and git change unasked."""
    letters = "".join("".join(texts).lstrip("\ufeff").split())
    return f"{SEAL} {hashlib.sha256(letters.encode(errors='replace')).hexdigest()[:16]}"


def is_page(name: str, data: bytes) -> bool:
    """A feedback page, which quotes the student's report and is not one."""
    return name.lower().endswith((".html", ".htm")) and PAGE in data[:1000]


def starter_marks(starter: Files) -> str:
    """Comments for check.py, by which the starter's code is known while it is untouched."""
    marks = (_mark(name, data) for name, data in starter.items() if _is_code(name))
    return "".join(f"# starter {mark}\n" for mark in marks)


def without_kit_files(files: Files) -> dict[str, bytes]:
    untouched = {name for name, data in files.items() if is_sealed(name, data)}
    launchers = {name for name in untouched if posixpath.basename(name) == LAUNCHER}
    kits = set(map(posixpath.dirname, launchers))
    packs = {n for n in files if posixpath.dirname(n) in kits and files[n].endswith(PACKED)}
    own = {n for n in files.keys() - untouched - packs if not is_page(n, files[n])}
    code = list(filter(_is_code, own))
    if packs:
        # Beside the work, such a zip is an older copy. Beside the bare starter, it is the work.
        given = b"".join(files[name] for name in launchers).decode(errors="replace")
        if all(f"# starter {_mark(name, files[name])}" in given for name in code):
            own |= packs
    elif not code:
        own |= set(filter(_is_code, untouched - launchers))  # the starter in its second form
    return {name: data for name, data in files.items() if name in own}


def _is_code(name: str) -> bool:
    return name.lower().endswith((".py", ".ipynb"))


def is_sealed(name: str, data: bytes) -> bool:
    """Whether it is a file of the kit, as the kit gave it."""
    if len(data) >= MAX_SEALED or not name.lower().endswith((*_COMMENTS, ".ipynb")):
        return False
    seal = _SEAL.search(data)
    return seal is not None and _mark(name, data.replace(seal[0], b"")) == seal[1].decode()


def _mark(name: str, data: bytes) -> str:
    notebook = read_notebook(data) if is_notebook(name) else None
    # Jupyter rewrites all but the cells' text.
    texts = [cell.text for cell in notebook.cells] if notebook else [data.decode(errors="replace")]
    return seal_of(texts).removeprefix(f"{SEAL} ")
