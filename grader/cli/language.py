"""Chooses the language in which a command speaks."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from grader.assignment.folders import find_assignment, is_course_file
from grader.errors import GraderFault, UserError
from grader.messages import Language, set_staff_language


def in_staff_language(command: click.Command) -> click.Command:
    """The same command, which first sets the language from its arguments."""
    run = command.callback
    assert run is not None

    def choose_and_run(**given: Any) -> Any:
        set_staff_language(language_of(given))
        return run(**given)

    chosen = copy.copy(command)
    chosen.callback = choose_and_run
    return chosen


def language_of(given: Mapping[str, Any]) -> Language:
    """That of the pages: --lang, else what the output folder remembers, else the assignment's."""
    language: Language | None = given.get("language")
    if language:
        return language
    folder, assignment = given.get("folder") or given.get("out"), given.get("assignment_name")
    # What cannot be read here is the command's to report.
    with suppress(UserError, OSError):
        if is_course_file(name := assignment or folder or ""):
            return _of_course(Path(name))
    with suppress(UserError, GraderFault, OSError):
        if folder and folder.exists() and (language := _of_folder(folder, bool(assignment))):
            return language
    with suppress(UserError, OSError):
        if assignment:
            return _of_assignment(assignment)
    return "en"


def _of_folder(folder: Path, only_if_asked: bool) -> Language | None:
    """With `only_if_asked`, a language that came from the assignment is left to the assignment."""
    from grader.gradebook import Gradebook

    with Gradebook.open(folder) as book:
        return book.rubric.settings.language if book.blob("language") or not only_if_asked else None


def _of_course(file: Path) -> Language:
    from grader.course.file import read_course

    course = read_course(file)
    return course.language or _of_assignment(next(iter(course.labs.values())).assignment)


def _of_assignment(name: str) -> Language:
    from grader.assignment.layers import layers_of

    language: Language = layers_of(find_assignment(name))[0].merged.get("language", "en")
    return language
