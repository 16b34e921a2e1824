"""[code]: what to look for in a student's files."""

from grader.settings.base import Section


class Code(Section, frozen=True):
    names: tuple[str, ...] = ()
    """The classes and functions that checks reach as `student.<name>`."""
