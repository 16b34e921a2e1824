"""The student's code at one point of the search, and the edits that led there."""

from dataclasses import dataclass

from grader.repair.code import ParsedCode
from grader.repair.edits import CodeEdit
from grader.repair.oracle import Verdicts


@dataclass(frozen=True)
class FoundEdit:
    edit: CodeEdit
    check: str
    """The failed check for which it was found."""
    routine: tuple[str, str]
    """The file and the name of what it is in."""


@dataclass
class EditedCode:
    """The student's code with some edits made, and what the checks say of it."""

    code: ParsedCode
    survey: Verdicts
    failing: list[str]
    """The checks that it does not pass, but for those that wait for unwritten code."""
    steps: tuple[FoundEdit, ...] = ()

    @property
    def passed(self) -> int:
        return sum(map(self.survey.passes, self.survey.outcomes))
