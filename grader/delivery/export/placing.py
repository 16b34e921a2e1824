"""Gives each grade its rows in the instructor's file, or the reason why it stays out."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook import Outgoing
from grader.intake.matching import Match, Matcher
from grader.intake.roster import Person, Roster
from grader.messages import label
from grader.results import Submission
from grader.settings import Settings

AGAIN = "run `grader grade` again with --roster"


class Placed(Struct, frozen=True):
    person: Person
    sending: Outgoing
    submission: Submission

    @property
    def label(self) -> str:
        """With the id that `show` and `adjust` take, which may not be the roster's."""
        student = self.sending.grade.student
        return label(replace(student, name=self.person.name or student.name))


LeftOut = dict[str, list[str]]
"""Reason → people."""


def place(
    roster: Roster, grades: Iterable[Outgoing], settings: Settings
) -> tuple[list[Placed], LeftOut]:
    """The rows are in the roster's order."""
    matcher = Matcher(roster)
    matched: list[tuple[Outgoing, Submission, Match]] = []
    for sending in grades:
        grade = sending.grade
        if grade.state != "missing":
            handed = grade.submission or Submission((grade.student,))
            match = matcher.match(grade.student, handed.origin)
            if match.group:
                handed = replace(handed, origin=replace(handed.origin, group=grade.student.name))
            matched.append((sending, handed, match))
    matcher.check([(sending.grade.student, match) for sending, _, match in matched])

    left_out: LeftOut = defaultdict(list)
    rows: dict[str, Placed] = {}
    # A member's own grade beats that of a group that was graded before its members were known.
    for sending, handed, match in sorted(matched, key=lambda item: not item[2].group):
        if not match.people:
            left_out[f"not in {roster.table.source}"].append(label(sending.grade.student))
        rows |= {person.id: Placed(person, sending, handed) for person in match.people}
    placed = []
    for person in roster.people:
        row = rows.get(person.id)
        if reason := _reason(row, settings) if row else "no hand-in":
            left_out[reason].append(row.label if row else label(person))
        elif row:
            placed.append(row)
    return placed, left_out


def _reason(row: Placed, settings: Settings) -> str:
    grade, person, handed = row.sending.grade, row.person, row.submission
    if grade.score is None:
        return "ungraded; run `grader grade` again"
    if grade.reviews:
        return "in review; see index.html, then `grader adjust`"
    if row.sending.status == "changed":
        return "changed since the last export; --accept-changes sends them"
    # What follows was not known when the class was graded. A partner's row may differ anyway.
    if grade.partners and handed.origin.number != person.id and not handed.origin.group:
        return ""
    if grade.by_staff:
        return ""
    if person.draft and not handed.draft:
        return f"a draft; {AGAIN}, then close its review"
    if person.time and handed.time and person.time > handed.time.replace(tzinfo=None):
        return "handed in again since; download and grade again"
    if person.late and not handed.time and settings.lateness.percent_per_day:
        return f"late, and not yet charged for it; {AGAIN}"
    return ""
