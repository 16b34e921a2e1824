"""How a page calls a student. Templates have these as the filters `name_of` and `id_of`."""

from grader.results import Author


def name_of(student: Author) -> str:
    return student.name or student.id


def id_of(student: Author) -> str:
    """The id to show beside the name. Empty when it would only repeat it."""
    return "" if student.id == name_of(student) else student.id
