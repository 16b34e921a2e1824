"""Loads an assignment for `validate`, which tells the errors of all its files in one run."""

from contextlib import suppress
from pathlib import Path

from grader.assignment import SETTINGS_FILE, Assignment, load_assignment
from grader.assignment.copies import old_copy_of
from grader.assignment.folders import find_assignment
from grader.assignment.graded_code import with_names
from grader.assignment.layers import EXTENDS, ONLY_PART, REFERENCE, layers_of, misspelt_extends
from grader.assignment.load import assignment_of
from grader.authoring.translations import unknown_in_code
from grader.errors import UserError
from grader.judge.suite import read_suite
from grader.pipeline.catalogue import problems_beside, reference_files
from grader.settings import Part, Settings, Text
from grader.settings.code import Code
from grader.settings.reading import Tables, problems_of, read_tables, refuse


def proofread(name: str) -> Assignment:
    """The assignment, or else an error with a line for each thing that keeps it from grading."""
    folder = find_assignment(name)
    try:
        assignment = load_assignment(name)
    except UserError as error:
        lines = [*str(error).split("\n"), *_despite_faulty_settings(folder.resolve())]
        raise UserError("\n".join(dict.fromkeys(lines))) from None
    refuse(_problems_in(assignment))
    return assignment


def _despite_faulty_settings(folder: Path) -> list[str]:
    """What else is wrong, in the settings and in the other files."""
    problems: list[str] = []
    with suppress(UserError):
        layers = tuple(layers_of(folder, lenient=True))
        if not (problems := problems_of(assignment_of, layers)):
            return _problems_in(assignment_of(layers))
    with suppress(UserError):
        problems += _problems_in(stand_in) if (stand_in := _stand_in(folder)) else []
    return problems


def _problems_in(assignment: Assignment) -> list[str]:
    suite, problems = read_suite(assignment)
    problems += problems_of(reference_files, assignment)
    problems += problems_beside(assignment, suite, is_whole=not problems)
    with suppress(UserError):  # alone, an unknown message is told with the table of mistakes
        problems += [*unknown_in_code(assignment)] if problems else []
    return problems


def _stand_in(folder: Path) -> Assignment | None:
    """The folder with what can be made of its faulty settings, to look at its other files."""
    tables: Tables = {"parts": None}
    with suppress(UserError):
        tables = read_tables(folder / SETTINGS_FILE)
    inherits = EXTENDS.encode() in (folder / SETTINGS_FILE).read_bytes()
    if (
        misspelt_extends(tables)
        or inherits
        or (tables.get("parts", {}) is not None and old_copy_of(folder))
    ):
        return None
    # With none, no part of a check or a mistake is called unknown.
    names = tables.get("parts", {} if "part" in tables else {ONLY_PART: {}})
    parts = {name: Part(Text(name), 1) for name in names} if isinstance(names, dict) else {}
    reference = str(tables.get(REFERENCE, REFERENCE))
    code = with_names(Code(), folder, (folder / reference).resolve())
    return Assignment(folder, Settings(folder.name, Text(""), parts, reference, code=code))
