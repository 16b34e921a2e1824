"""What staff do after an appeal: grade other files for a student, or give the class a bonus."""

from posixpath import basename

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.statements import now
from grader.intake import unpack
from grader.intake.names import complement, is_version_of
from grader.marking.deciding import MAX_TEXT, checked_maximum, decide
from grader.marking.typed import points_from
from grader.messages import msg
from grader.results import Author, Files, Submission
from grader.scoring import Action, AddPoints, Decision, Replace, part_maxima


def replace_files(
    book: Gradebook, student: str, files: Files, *, by: str, reason: str
) -> list[str]:
    """Have these files graded in place of the student's. Gives those of theirs that are kept.

    One file takes the place of its namesake. Otherwise only the kinds of file that staff's lack
    are kept, so that mending the code does not drop the report. Another format of the same
    report is not.
    """
    ours, findings = unpack(files)
    if findings.reviews:
        raise UserError(msg("marking.unusable-files", cause=findings.reviews[0].message))
    with book.transaction():
        attempt = book.attempt(book.grade(student).attempt)
        if attempt is None:
            team = book.teams([student]).get(student, [student])
            attempt = book.add(Submission(tuple(map(Author, team))), {})
        theirs = unpack(book.files(attempt))[0]
        if namesake := _namesake(files, theirs):
            ours = {namesake: next(iter(files.values()))}
            kept = [name for name in theirs if name != namesake]
        else:
            others = complement(ours, theirs)
            kept = [old for old in others if not any(is_version_of(old, new) for new in ours)]
        digest = book.store_files({**{name: theirs[name] for name in kept}, **ours})
        decide(book, student, [Replace(digest)], by=by, reason=reason)
    return kept


def _namesake(given: Files, theirs: Files) -> str | None:
    """The one file of theirs with the path or the name of the only one that was given."""
    if len(given) != 1:
        return None
    [name] = given
    fits = [name] if name in theirs else [n for n in theirs if basename(n) == basename(name)]
    return fits[0] if len(fits) == 1 else None


def add_for_class(book: Gradebook, typed: str, *, by: str, reason: str) -> list[Author]:
    """Add points for everyone, now or to come. Gives those whom a total set by hand keeps out."""
    if not reason.strip():
        raise UserError(msg("marking.no-reason"))
    most = sum(part_maxima(book.rubric.settings).values())
    points = points_from(typed, most)
    action = AddPoints(points, checked_maximum(AddPoints(points), most), for_class=True)
    with book.transaction():
        made = Decision(action, reason=reason[:MAX_TEXT], by=by, at=now())
        if not (everyone := [person.id for person in book.people()]):
            raise UserError(msg("marking.nobody"))
        book.set_class_decisions([*book.class_decisions(), book.store_decision(made, everyone)])
        return [grade.student for grade in book.grades() if grade.by_staff]


def withdraw_class_bonus(book: Gradebook, *, by: str, number: int | None = None) -> Action:
    """Undo the class's last bonus, or the one with this number, and give what it was."""
    with book.transaction():
        everyone, standing = [person.id for person in book.people()], book.class_decisions()
        bonuses = {
            made.number: made.action
            for own in book.decisions(everyone).values()
            for made in own
            if made.number in standing and number in (None, made.number)
        }
        if not bonuses:
            raise UserError(msg("marking.no-class-bonus"))
        last = max(bonuses)
        book.strike_decision(last, everyone, by)
        book.set_class_decisions([other for other in standing if other != last])
        return bonuses[last]
