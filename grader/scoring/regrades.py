"""A student's question on one item of their grade, and staff's answer. Gradebooks store these."""

from datetime import datetime
from typing import Literal

from grader.results import Author, Message, Record, Rubric, msg
from grader.settings import Text


class Subject(Record, frozen=True):
    """One thing in a grade that has points."""

    kind: Literal["check", "part", "total"]
    id: str = ""
    """Of the check or the part."""

    @property
    def key(self) -> str:
        """How a form names it."""
        return f"{self.kind}:{self.id}"

    def title(self, rubric: Rubric) -> Text | Message:
        """Its id stands in for one that the assignment no longer has."""
        if self.kind == "total":
            return msg("regrade.total")
        titles = {("check", check.id): check.title for check in rubric.checks}
        titles |= {("part", name): part.title for name, part in rubric.settings.parts.items()}
        return titles.get((self.kind, self.id), Text(en=self.id))


class Standing(Record, frozen=True):
    """A subject's points, and the whole score, at one moment."""

    points: float | None
    max_points: float
    score: float | None


class RegradeAnswer(Record, frozen=True):
    text: str
    by: str
    at: datetime
    after: Standing


class RegradeRequest(Record, frozen=True):
    """As one student has it. A partner has the same, with their own points."""

    subject: Subject
    message: str
    at: datetime
    before: Standing
    marked_by: str = ""
    """For staff only: who had last marked the subject."""
    answer: RegradeAnswer | None = None
    number: int = 0
    attempt: int = 0
    asker: Author | None = None
    """These three are set when it is read from the gradebook."""
