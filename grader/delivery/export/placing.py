"""Gives each grade its rows in the instructor's file, or the reason why it stays out."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook import Gradebook, Outgoing
from grader.intake.matching import Match, Matcher, same_name
from grader.intake.roster import Person, Roster
from grader.messages import label, msg, tell
from grader.results import Author, Submission
from grader.scoring import in_zone

AGAIN = msg("export.grade-again")
NOT_GRADED_HERE = msg("export.not-graded-here")


class Placed(Struct, frozen=True):
    person: Person
    sending: Outgoing
    submission: Submission

    @property
    def student(self) -> str:
        return self.sending.grade.student.id

    @property
    def label(self) -> str:
        """With the id that `show` and `adjust` take, which may not be the roster's."""
        student = self.sending.grade.student
        return label(replace(student, name=self.person.name or student.name))


LeftOut = dict[str, list[str]]
"""Reason → people."""


def place(
    book: Gradebook, roster: Roster, at_grading: Roster | None, grades: Iterable[Outgoing]
) -> tuple[list[Placed], LeftOut]:
    """The rows, in the roster's order. `at_grading` is the grade file that `grade` last saw."""
    matcher = Matcher(roster)
    before = {person.id: person for person in at_grading.people} if at_grading else {}
    matched: list[tuple[Outgoing, Submission, Match]] = []
    for sending in grades:
        grade = sending.grade
        if grade.state != "missing":
            handed = grade.submission or Submission((grade.student,))
            match = matcher.match(grade.student, handed.origin, book.other_ids(grade.student.id))
            if match.other and _is_renamed(grade.student, before.get(match.other.id), match.other):
                match = Match((match.other,))
            if match.group:
                handed = replace(handed, origin=replace(handed.origin, group=grade.student.name))
            matched.append((sending, handed, match))
    matcher.check([(sending.grade.student, match) for sending, _, match in matched])

    left_out: LeftOut = defaultdict(list)
    rows: dict[str, Placed] = {}
    # A member's own grade beats that of a group that was graded before its members were known.
    for sending, handed, match in sorted(matched, key=lambda item: not item[2].group):
        if not match.people:
            why = "export.other-name" if match.other else "export.not-in-file"
            reason = tell(why, source=roster.table.source, again=AGAIN)
            left_out[reason].append(label(sending.grade.student))
        rows |= {person.id: Placed(person, sending, handed) for person in match.people}
    # What one member has handed in since is the whole team's work.
    outdated = {
        row.sending.grade.attempt
        for row in rows.values()
        if row.sending.grade.submission and _is_newer(book, row, before.get(row.person.id))
    }
    placed, misnamed = [], {match.other.id for *_, match in matched if match.other}
    erased = book.forgotten_names(person.name for person in roster.people)
    for person in roster.people:
        row = rows.get(person.id)
        if not row and (person.is_test or person.name in erased or person.id in misnamed):
            continue
        if cause := _reason(book, row, outdated) if row else tell("export.no-hand-in"):
            left_out[cause].append(row.label if row else label(person))
        elif row:
            placed.append(row)
    return placed, left_out


def _is_renamed(student: Author, before: Person | None, now: Person) -> bool:
    """Whether a row with this student's number and another name has the address that they had."""
    if not (before and same_name(student.name, before.name)):
        return False
    return any("@" in key and key in before.keys for key in now.keys)


def _reason(book: Gradebook, row: Placed, outdated: set[int]) -> str | None:
    grade, person, handed = row.sending.grade, row.person, row.submission
    if book.of_course and grade.reviews:
        return tell(grade.reviews[0].message)
    if grade.score is None:
        return tell("export.ungraded")
    if grade.reviews:
        return tell("export.in-review")
    if row.sending.status == "changed":
        return tell("export.changed")
    # What follows was not known when the class was graded, nor when staff set a total.
    if not grade.submission:
        return tell(NOT_GRADED_HERE) if person.submitted else None
    if grade.attempt in outdated:
        return tell("export.handed-in-again", again=AGAIN)
    # A partner's row may differ anyway.
    is_partner = grade.partners and handed.origin.number != person.id and not handed.origin.group
    if is_partner or grade.by_staff:
        return None
    if person.draft and not handed.draft:
        return tell("export.draft", again=AGAIN)
    if person.late and not handed.time and book.rubric.settings.lateness.percent_per_day:
        return tell("export.late", again=AGAIN)
    return None


def _is_newer(book: Gradebook, row: Placed, before: Person | None) -> bool:
    """Whether the file shows a submission that came after the one that we graded."""
    if not (row.person.time and row.person.submitted):
        return False
    lateness = book.rubric.settings.lateness

    def moment(time: datetime) -> datetime:
        """The file states no zone. Failing the course's, it is most likely this machine's."""
        return in_zone(lateness, time) if lateness.timezone else time.astimezone()

    seen = [moment(time) for time in (row.submission.time, before and before.time) if time]
    if not seen and (attempt := book.attempt(row.sending.grade.attempt)):
        seen = [attempt.received]
    return bool(seen) and moment(row.person.time) > max(seen)
