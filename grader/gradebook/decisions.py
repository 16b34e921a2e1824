"""Recording what staff decide: checked, attributed, for the whole team, and never overwritten."""

import getpass
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.attempts import now, touch
from grader.gradebook.book import Gradebook
from grader.scoring import (
    UNMARKED,
    Action,
    AddPoints,
    Choose,
    ClearPoints,
    Close,
    Comment,
    Decision,
    Extend,
    Grade,
    Release,
    SetPoints,
    in_zone,
)

MAX_TEXT = 20_000
"""Characters in a comment or a reason. A spreadsheet's cell holds 32,767."""
OF_THE_TEAM = (Choose, Extend)
"""A hand-in is judged once and has one time, so these cannot be for one of its authors."""


class Conflict(UserError):
    """The grade changed after the marker read it."""


class TooEarly(UserError):
    """An extension that would take time away: a slip in the year must not make anyone late."""


def current_user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # an account with no name, as in a container
        return "staff"


def decide(
    book: Gradebook,
    student: str,
    actions: Sequence[Action],
    *,
    by: str,
    reason: str = "",
    team: bool = True,
    version: int | None = None,
    seen: int | None = None,
) -> list[str]:
    """Record these together, or none of them. Gives the ids of those whom they concern.

    With the `version` of the grade that the marker saw, a change since then is a `Conflict`.
    `seen` is the attempt that they marked, if it may not be the one that counts now.
    """
    with book.transaction() as db:
        grade = book.grade(student)
        if version is not None and version != grade.version:
            raise Conflict(
                f"The grade of {student} changed while you were looking at it: "
                "read it again, then repeat your decision."
            )
        actions = [_checked(book, grade, action, reason) for action in actions]
        students = [student]
        if team or any(isinstance(action, OF_THE_TEAM) for action in actions):
            partners = book.grades(partner.id for partner in grade.partners)
            students += [p.student.id for p in partners if p.attempt == grade.attempt]
        attempt = book.attempt(grade.attempt if seen is None else seen)
        [(last,)] = book.query("SELECT coalesce(max(number), 0) FROM decisions")
        moment = now()
        for number, action in enumerate(actions, last + 1):
            decision = Decision(action, attempt.digest if attempt else "", reason, by, moment)
            members = students if team or isinstance(action, OF_THE_TEAM) else [student]
            db.executemany(
                "INSERT INTO decisions (number, student, decision) VALUES (?, ?, ?)",
                ((number, member, msgspec.json.encode(decision)) for member in members),
            )
            if attempt and isinstance(action, Choose):
                book.requeue([attempt])
        touch(db, students if actions else ())
        return students


def undo(
    book: Gradebook, student: str, *, by: str, number: int | None = None, team: bool = True
) -> list[Decision]:
    """Withdraw the decision with this number, or the last that were made together.

    They stay in the history.
    """
    with book.transaction() as db:
        sql = "SELECT number, decision FROM decisions WHERE student = ? AND undone_at IS NULL"
        standing = {
            found: msgspec.json.decode(stored, type=Decision)
            for found, stored in book.query(sql, student)
        }
        if number is None and standing:
            last = standing[max(standing)]
            chosen = {n: d for n, d in standing.items() if (d.at, d.by) == (last.at, last.by)}
        else:
            chosen = {n: d for n, d in standing.items() if n == number}
        if not chosen:
            raise UserError(f"{student} has no such decision to undo: `grader show` lists them.")
        rechoose = any(isinstance(decision.action, Choose) for decision in chosen.values())
        for found, decision in chosen.items():
            for_all = team or isinstance(decision.action, OF_THE_TEAM)
            members = db.execute(
                "UPDATE decisions SET undone_by = ?, undone_at = ? WHERE number = ? "
                "AND undone_at IS NULL AND (? OR student = ?) RETURNING student",
                (by, now().isoformat(), found, for_all, student),
            ).fetchall()
            touch(db, (member for (member,) in members))
        if rechoose and (attempt := book.attempt(book.grade(student).attempt)):
            book.requeue([attempt])
        return list(chosen.values())


def closing(grade: Grade, kind: str | None = None, part: str | None = None) -> list[Close]:
    """What closes the open reviews of this kind or key, or all that can be closed."""
    return [
        Close(review.key)
        for review in grade.reviews
        if (kind in (review.kind, review.key) if kind else review.kind != UNMARKED)
        and (part is None or part in review.parts)
    ]


def close_reviews(
    book: Gradebook,
    kind: str | None,
    *,
    by: str,
    reason: str = "",
    part: str | None = None,
    students: Iterable[str] | None = None,
) -> list[str]:
    """Close reviews for these students, or the whole class. Gives those who had any."""
    changed = []
    with book.transaction():
        for grade in book.grades(students):
            if actions := closing(grade, kind, part):
                changed += decide(book, grade.student.id, actions, by=by, reason=reason, team=False)
    return changed


def release_all(book: Gradebook, *, by: str) -> list[str]:
    """Release the results of everyone now in the gradebook. Gives those who are new to it."""
    with book.transaction():
        held = [grade.student.id for grade in book.grades() if not grade.released]
        for student in held:
            decide(book, student, [Release()], by=by, team=False)
    return held


def _checked(book: Gradebook, grade: Grade, action: Action, reason: str) -> Action:
    if max(len(reason), len(action.text) if isinstance(action, Comment) else 0) > MAX_TEXT:
        raise UserError(f"A comment or a reason can have {MAX_TEXT:,} characters: shorten it.")
    match action:
        case SetPoints() | AddPoints():
            if not reason.strip():
                raise UserError("Points need a reason, for the record: give one.")
            return replace(action, out_of=_checked_maximum(grade, action))
        case ClearPoints(part) if part not in grade.marks:
            raise UserError(f"Staff have not set {part or 'the total'}: there is nothing to clear.")
        case Close(key):
            review = next((review for review in grade.reviews if review.key == key), None)
            if review is None:
                raise UserError(f"{grade.student.id} has no open review '{key}'.")
            if review.kind == UNMARKED:
                raise UserError(f"'{review.parts[0]}' is marked by hand: give it points instead.")
        case Extend(due):
            lateness = book.rubric.settings.lateness
            if lateness.due is None:
                raise UserError("There is no due date to extend: set `due` under [lateness] first.")
            if in_zone(lateness, due) < in_zone(lateness, lateness.due):
                raise TooEarly(
                    f"{due} is before the class's due date, {lateness.due}: "
                    "check the date, or withdraw an extension with --undo."
                )
            return Extend(in_zone(lateness, due))
        case Choose() if not grade.attempt:
            raise UserError(f"{grade.student.id} has handed in nothing to choose from.")
    return action


def _checked_maximum(grade: Grade, action: SetPoints | AddPoints) -> float:
    part = action.part if isinstance(action, SetPoints) else ""
    if part and part not in grade.parts:
        raise UserError(f"There is no part '{part}': give one of {', '.join(grade.parts)}.")
    most = grade.parts[part].max_score if part else grade.max_score
    least = 0.0 if isinstance(action, SetPoints) else -most
    # People type the maximum as they read it, with two decimals.
    if round(most, 2) == action.points:
        return action.points
    if not least <= action.points <= most:
        raise UserError(
            f"{action.points:g} is not possible for {f'the part {part}' if part else 'the total'}: "
            f"give points from {least:g} to {most:g}."
        )
    return most
