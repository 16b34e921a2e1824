"""Whether a student has written anything yet in what they were given."""

from grader.intake.kit_files import CHECK_CELL, is_sealed, seal_of
from grader.results import Files
from grader.selfcheck.code_cell import CodeCell
from grader.support.notebooks import is_notebook, read_notebook


def is_untouched(work: Files, starters: Files) -> bool:
    """Saving a file again, running a notebook or calling the self-check in it is no work."""
    given = {seal_of(_texts(name, data)) for name, data in starters.items()}
    return all(_is_given(name, data, given) for name, data in work.items())


def _is_given(name: str, data: bytes, given: set[str]) -> bool:
    texts = _texts(name, data)
    if not data or seal_of(texts) in given or is_sealed(name, data):
        return True
    return is_notebook(name) and seal_of([*texts, CHECK_CELL]).encode() in data


def _texts(name: str, data: bytes) -> list[str]:
    if notebook := read_notebook(data) if is_notebook(name) else None:
        return [c.text for c in notebook.cells if c.kind != "code" or not _only_checks(c.text)]
    return [data.decode(errors="replace")]


def _only_checks(text: str) -> bool:
    return "check" in text and bool((cell := CodeCell(text)).body) and not cell.is_work
