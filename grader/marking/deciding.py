"""Makes and undoes decisions: checks each, and says for whom it is and about which attempt."""

import getpass
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.statements import now
from grader.marking.conflict import Conflict
from grader.marking.typed import check_of, maximum_of
from grader.messages import label, msg
from grader.scoring import (
    PARTNER_MARKED,
    UNCONFIRMED,
    UNMARKED,
    Action,
    AddPoints,
    Choose,
    ClearCheck,
    ClearPoints,
    Close,
    Comment,
    CommentAt,
    Decision,
    Extend,
    FilePlace,
    GiveItem,
    Grade,
    JoinTeam,
    MarkCheck,
    Replace,
    SetPoints,
    TakeItem,
    UseAttempt,
    in_zone,
)
from grader.support.text import unix_lines

MAX_TEXT = 20_000
"""Characters in a comment or a reason. A spreadsheet's cell holds 32,767."""
MAX_EXCERPT = 400
OF_THE_TEAM = (Choose, Extend, Replace, UseAttempt)
"""A hand-in is judged once and has one time, so these cannot be for one of its authors."""
TO_JUDGE_AGAIN = (Choose, Replace, UseAttempt)


def current_user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # an account with no name, as in a container
        return "staff"


def team_version(book: Gradebook, grade: Grade) -> str:
    """A text that changes with the grade of any member of the team. A form carries it."""
    team = book.grades([grade.student.id, *(partner.id for partner in grade.partners)])
    return " ".join(str(member.version) for member in team)


def require_unchanged(book: Gradebook, grade: Grade, version: str) -> None:
    """Refuse a decision that was made on the sight of another `team_version`."""
    if version != team_version(book, grade):
        raise Conflict(msg("marking.conflict"))


def decide(
    book: Gradebook,
    student: str,
    actions: Sequence[Action],
    *,
    by: str,
    reason: str = "",
    team: bool = True,
    seen: int | None = None,
    moment: datetime | None = None,
) -> list[str]:
    """Record these together, or none of them. Gives the ids of those whom they concern.

    `seen` is the attempt that the marker looked at, if it may not be the one that counts now.
    Decisions for several students that are given one `moment` are undone together.
    """
    with book.transaction():
        grade, moment = book.grade(student), moment or now()
        attempt = book.attempt(grade.attempt if seen is None else seen)
        digest, number = (attempt.digest, attempt.id) if attempt else ("", 0)
        members = _team_of(book, grade)
        if attempt:
            members = [student, *(m for m in members[1:] if m in attempt.students)]
        concerned = members if team and attempt else [student]
        actions = list(_to_store(book, grade, actions, reason, concerned))
        for action in actions:
            # Before a hand-in, only an extension is the team's: one of them may yet hand in alone.
            for_all = isinstance(action, OF_THE_TEAM) or (team and attempt is not None)
            students = members if for_all else [student]
            # An extension for one person who has no hand-in yet will cover their future team.
            for_team = students == members and (attempt is not None or len(members) > 1)
            made = Decision(action, digest, reason, by, moment, number, for_team)
            book.store_decision(made, students)
            concerned = max(concerned, students, key=len)
        if any(isinstance(action, TO_JUDGE_AGAIN) for action in actions):
            _judge_again(book, student)
        return concerned


def parts_in_partner_doubt(grade: Grade) -> set[str]:
    """The parts in which a partner has marks from before the team. The total's name is empty."""
    doubts = (doubt for doubt in grade.doubts if doubt.kind == PARTNER_MARKED)
    return {part for doubt in doubts for part in doubt.parts or ("",)}


def sets_apart(book: Gradebook, grade: Grade, action: Action) -> bool:
    """Whether an action edits a comment or a mark that the student's partners do not share.

    Such an edit must stay the student's own: the comment may be private. So must points that answer
    a doubt on a partner's marks, which they would replace.
    """
    doubted = parts_in_partner_doubt(grade)
    if isinstance(action, SetPoints) and doubted and action.part in {"", *doubted}:
        return True

    def value(member: Grade) -> object:
        match action:
            case Comment():
                return member.comment
            case SetPoints(part=part) | ClearPoints(part):
                return member.marks.get(part)
            case MarkCheck(check) | ClearCheck(check):
                return member.checks.get(check)
        return None

    partners = book.grades(partner.id for partner in grade.partners)
    return any(value(partner) != value(grade) for partner in partners)


def undo(
    book: Gradebook, student: str, *, by: str, number: int | None = None, team: bool = True
) -> list[Decision]:
    """Withdraw the decision with this number, or the last that were made together.

    It is withdrawn for the student's present team. A former partner keeps it.
    """
    with book.transaction():
        standing = book.decisions([student])[student]
        if number is None:
            last = [(made.at, made.by) for made in standing[-1:]]
            chosen = [made for made in standing if (made.at, made.by) in last]
        else:
            chosen = [made for made in standing if made.number == number]
        if not chosen:
            raise UserError(
                msg("marking.nothing-to-undo", student=label(book.grade(student).student))
            )
        members = _team_of(book, book.grade(student))
        for made in chosen:
            for_all = team or isinstance(made.action, OF_THE_TEAM)
            book.strike_decision(made.number, members if for_all else [student], by)
            if isinstance(made.action, JoinTeam):
                book.leave_attempt(made.action.attempt, student)
        if any(isinstance(made.action, TO_JUDGE_AGAIN) for made in chosen):
            _judge_again(book, student)
        return chosen


def _team_of(book: Gradebook, grade: Grade) -> list[str]:
    """The student first, then the partners for whom the same attempt counts, or none yet."""
    student = grade.student.id
    others = [partner.id for partner in grade.partners]
    if not grade.attempt:
        others = [member for member in book.teams([student]).get(student, ()) if member != student]
    return [student, *(g.student.id for g in book.grades(others) if g.attempt == grade.attempt)]


def _judge_again(book: Gradebook, student: str) -> None:
    """The result of the attempt that now counts may be from other checks, or another choice."""
    if attempt := book.attempt(book.grade(student).attempt):
        book.requeue([attempt])


def _to_store(
    book: Gradebook, grade: Grade, actions: Sequence[Action], reason: str, concerned: Sequence[str]
) -> Iterator[Action]:
    """The actions, checked. `Close(UNCONFIRMED, part)` confirms a part if any of these waits."""
    for action in actions:
        if isinstance(action, Close) and action.key == UNCONFIRMED and action.part:
            reviews = (review for member in book.grades(concerned) for review in member.reviews)
            keys = {r.key for r in reviews if r.kind == UNCONFIRMED and action.part in r.parts}
            yield from (Close(key, action.part) for key in sorted(keys))
        else:
            yield _checked(book, grade, action, reason)


def _checked(book: Gradebook, grade: Grade, action: Action, reason: str) -> Action:
    """The action as it is stored. One that cannot be is refused."""
    text = action.text if isinstance(action, Comment | CommentAt) else ""
    if max(len(reason), len(text)) > MAX_TEXT:
        raise UserError(msg("marking.too-long", most=f"{MAX_TEXT:,}"))
    match action:
        case SetPoints() | AddPoints():
            part = action.part if isinstance(action, SetPoints) else ""
            most = maximum_of(grade, part)
            # To mark a part that waits for a person is ordinary, and needs no reason.
            if not reason.strip() and (not part or grade.parts[part].mode == "auto"):
                raise UserError(msg("marking.no-reason"))
            return replace(action, out_of=checked_maximum(action, most))
        case MarkCheck(name, credit):
            check = check_of(grade, name)
            checked_maximum(SetPoints(credit), 1.0)
            own = check.score if check.auto_score is None else check.auto_score
            return MarkCheck(name, credit, abs(credit * check.max_score - own) < 1e-5)
        case ClearCheck(name) if not check_of(grade, name).by_staff:
            raise UserError(msg("marking.nothing-to-clear"))
        case GiveItem(number) | TakeItem(number) if number not in book.items():
            raise UserError(msg("marking.no-such-item"))
        case GiveItem() | CommentAt() if not grade.attempt:
            raise UserError(msg("marking.nothing-to-mark", student=label(grade.student)))
        case CommentAt(text, place):
            if not text.strip():
                raise UserError(msg("marking.no-words"))
            return CommentAt(unix_lines(text).strip(), _checked_place(place))
        case ClearPoints(part) if part not in grade.marks:
            raise UserError(msg("marking.nothing-to-clear"))
        case Comment(text):
            return Comment(unix_lines(text).strip())
        case Close(key):
            review = next((review for review in grade.reviews if review.key == key), None)
            if review is None:
                raise UserError(
                    msg("marking.no-such-review", student=label(grade.student), key=key)
                )
            if review.kind == UNMARKED:
                raise UserError(msg("marking.needs-points", part=review.parts[0]))
            return Close(key, review.parts[0] if review.kind == UNCONFIRMED else "")
        case Extend(due):
            lateness = book.rubric.settings.lateness
            if lateness.due is None:
                raise UserError(msg("marking.no-due-date"))
            # A slip in the year must not make anyone late.
            if in_zone(lateness, due) < in_zone(lateness, lateness.due):
                raise UserError(msg("marking.too-early", date=str(due), due=str(lateness.due)))
            return Extend(in_zone(lateness, due))
        case Replace() if not reason.strip():
            raise UserError(msg("marking.no-reason-to-replace"))
        case Choose() if not grade.attempt:
            raise UserError(msg("marking.nothing-to-choose", student=label(grade.student)))
    return action


def _checked_place(place: FilePlace) -> FilePlace:
    numbers = place.line, place.cell, place.page, place.paragraph
    on_page = all(share is None or 0 <= share <= 1 for share in (place.x, place.y))
    if not (0 < len(place.file) <= 1000 and on_page and all(0 <= n < 10**7 for n in numbers)):
        raise UserError(msg("marking.no-such-place"))
    return replace(place, excerpt=place.excerpt[:MAX_EXCERPT])


def checked_maximum(action: SetPoints | AddPoints, most: float) -> float:
    """What the action's points are out of. Points that cannot be given are refused."""
    # People type the maximum as they read it, with two decimals, or four in the spreadsheet.
    if action.points in (round(most, 2), round(most, 4)):
        return action.points
    least = 0.0 if isinstance(action, SetPoints) else -most
    if not least <= action.points <= most:
        raise UserError(
            msg("marking.out-of-range", points=float(action.points), least=least, most=most)
        )
    return most
