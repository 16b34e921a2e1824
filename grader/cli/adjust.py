"""`grader adjust`: staff's say over grades."""

from pathlib import Path
from typing import Any

import click

from grader import gradebook, marking
from grader.cli import reviews
from grader.cli.options import PATH, refuse_course_file, student_in
from grader.cli.progress import say
from grader.cli.show import out_of
from grader.course.following import following_course
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.intake import read_upload
from grader.intake.enrolment import listed
from grader.messages import Message, label, msg, tell
from grader.outputs import read_back, write_outputs
from grader.results import Choice
from grader.scoring import (
    UNCONFIRMED,
    Action,
    AddPoints,
    Choose,
    ClearCheck,
    ClearPoints,
    Comment,
    Extend,
    Grade,
    Release,
    SetPoints,
)
from grader.scoring.topics import question_on

ALL = "all"
FOR_THE_CLASS = (
    "add",
    "undo",
    "confirm",
    "close",
    "release",
    "accept_changes",
    "reason",
    "by",
    "alone",
)
PASSING_GRADES = {"confirm", "close", "release", "accept_changes"}


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("student", required=False)
@click.option("--points", metavar="N", help="Set the total, or --part, or --check.")
@click.option("--part", metavar="PART", help="The part that --points or --clear is about.")
@click.option("--check", metavar="ID", help="The check that --points or --clear is about.")
@click.option("--add", metavar="N", help="Add a bonus, or a penalty if negative.")
@click.option("--clear", is_flag=True, help="Give the total, --part or --check back.")
@click.option("--reason", default="", help="Why, for staff. An ordinary mark needs none.")
@click.option("--comment", help="Words for the student's page. An empty text removes them.")
@click.option("--confirm", metavar="PART", multiple=True, help="Accept suggested points, or 'all'.")
@click.option("--close", metavar="KIND", multiple=True, help="Close reviews of a kind, or 'all'.")
@click.option("--earlier-marks", is_flag=True, help="Give unchanged written work its marks again.")
@click.option("--use-file", metavar="FILE", multiple=True, help="Grade this file, of several.")
@click.option("--map", metavar="NAME=THEIRS", multiple=True, help="The student's name for NAME.")
@click.option("--replace", metavar="PATH", type=PATH, help="Grade these files in place of theirs.")
@click.option("--use-attempt", type=int, metavar="N", help="Make their attempt N count.")
@click.option("--extend", metavar="DATE", help="Their own due date, such as '2027-03-15 18:00'.")
@click.option("--release", is_flag=True, help="Let the server show hidden results and the grade.")
@click.option("--accept-changes", is_flag=True, help="Let changed grades go to the LMS again.")
@click.option(
    "--undo",
    type=click.IntRange(0),
    is_flag=False,
    flag_value=0,
    metavar="[N]",
    help="Withdraw the last decision, or number N of `grader show`.",
)
@click.option("--was", metavar="OLD_ID", help="Take over the marks of their former id, which goes.")
@click.option("--alone", is_flag=True, help="Leave the student's partners as they are.")
@click.option("--by", metavar="NAME", help="Who decides. By default, your login name.")
def adjust(folder: Path, student: str | None, **given: Any) -> None:
    """Record a decision about STUDENT and their team, and refresh the files in DIR.

    Without STUDENT, --add, --confirm, --close, --release and --accept-changes are for everyone.
    With DIR alone, it reads what you typed in grades.xlsx and lists the open reviews.

    \b
      grader adjust out 4821 --part report --points 12.5 --reason "Read by hand"
      grader adjust out 4821 --check report_xor --points 0.5
      grader adjust out "Ada Lovelace" --close all
      grader adjust out --confirm all
    """
    refuse_course_file(folder)
    asked = [
        name for name, value in given.items() if value is not False and value not in (None, ())
    ]
    if student is None and (wrong := [name for name in asked if name not in FOR_THE_CLASS]):
        raise UserError(msg("adjust.for-one-student", option=wrong[0].replace("_", "-")))
    decisions = set(asked) - {"reason", "by", "alone"}
    if student is not None and not decisions:
        raise UserError(msg("adjust.nothing-asked"))
    by = given["by"] or marking.current_user()
    with following_course(folder, say), Gradebook.open(folder) as book:
        # What was typed before this command comes before it. A wrong cell is reported below,
        # since this command may be its remedy, unless it would pass grades that lack those marks.
        read = []
        try:
            say(read := read_back(book))
        except UserError:
            if not decisions or decisions & PASSING_GRADES:
                raise
        with book.transaction():
            if student is None:
                team, lines = None, _adjust_class(book, given, by)
            else:
                team, lines = _adjust_student(book, student_in(book, student).id, given, by)
            if given["accept_changes"]:
                lines += _accept(book, team, by)
        say(lines)
        say(line for line in write_outputs(book) if line not in read)
        if student is None:
            say(reviews.of_class(book.rubric, book.grades()))
        say(reviews.edits_since_grading(book))


def _closings(given: dict[str, Any]) -> list[tuple[str | None, str | None]]:
    """The kind and the part of each group of reviews to close."""
    confirmed = [(UNCONFIRMED, None if part == ALL else part) for part in given["confirm"]]
    return [*confirmed, *((None if kind == ALL else kind, None) for kind in given["close"])]


def _no_such_review(kind: str | None, part: str | None, listing: str) -> UserError:
    what = msg("adjust.suggestion", part=part) if part else msg("adjust.review-of-kind", kind=kind)
    return UserError(msg("adjust.no-such-review", what=what, listing=listing))


def _what_closed(book: Gradebook, kind: str | None, part: str | None) -> Message:
    if kind is None:
        return msg("adjust.closed-doubts")
    if part:
        return msg("adjust.confirmed-part", part=book.rubric.settings.parts[part].title)
    if kind.startswith(UNCONFIRMED):
        return msg("adjust.confirmed")
    return msg("adjust.closed-kind", question=question_on(kind))


def _adjust_class(book: Gradebook, given: dict[str, Any], by: str) -> list[str]:
    lines = []
    if given["undo"] is not None:
        undone = marking.withdraw_class_bonus(book, by=by, number=given["undo"] or None)
        lines.append(tell("adjust.undone", action=gradebook.action_text(book, undone)))
    if given["add"] is not None:
        unmoved = marking.add_for_class(book, given["add"], by=by, reason=given["reason"])
        lines.append(tell("adjust.added-for-all", points=given["add"]))
        lines += listed(tell("adjust.not-moved"), unmoved)
    for kind, part in _closings(given):
        closed = marking.close_for_many(book, kind, part=part, by=by, reason=given["reason"])
        if not any(closed) and (part or kind not in (None, UNCONFIRMED)):
            raise _no_such_review(kind, part, f"grader adjust {book.folder}")
        people = [grade.student for grade in book.grades(closed.students)]
        what = _what_closed(book, kind, part)
        lines += listed(what, people) or [tell("adjust.nothing-closed", what=what)]
        lines += listed(
            tell("adjust.skipped", folder=book.folder, kind=kind or ALL),
            closed.skipped,
        )
    if given["release"]:
        released, held = marking.release_class(book, by=by)
        lines.append(tell("adjust.released", n=len(released)))
        lines += listed(
            tell("adjust.held-back"),
            (grade.student for grade in held),
        )
    return lines


def _adjust_student(
    book: Gradebook, student: str, given: dict[str, Any], by: str
) -> tuple[list[str], list[str]]:
    """Gives the team, and what to tell the user."""
    lines, whole_team = [], not given["alone"]
    before = {g.student.id: g for g in book.grades([student, *_partners(book, student)])}
    if given["was"] is not None:
        gradebook.merge(book, given["was"], student)
        lines.append(
            tell("adjust.merged", student=label(before[student].student), old=given["was"])
        )
    if given["undo"] is not None:
        undone = marking.undo(book, student, by=by, number=given["undo"] or None, team=whole_team)
        lines += [
            tell("adjust.undone", action=gradebook.action_text(book, made.action))
            for made in undone
        ]
    if given["replace"]:
        files = read_upload(given["replace"])
        kept = marking.replace_files(book, student, files, by=by, reason=given["reason"])
        lines += listed(tell("adjust.files-kept"), kept)
    if given["earlier_marks"]:
        parts = marking.give_earlier_marks(book, student, by=by, team=whole_team)
        titles = [book.rubric.settings.parts[part].title for part in parts]
        lines.append(tell("adjust.earlier-marks", parts=titles))
    actions = _actions(book, book.grade(student), given)
    team = marking.decide(book, student, actions, by=by, reason=given["reason"], team=whole_team)
    for grade in book.grades(team):
        old, left = before.get(grade.student.id, grade), len(grade.reviews)
        was = (
            tell("adjust.was", score=out_of(old.score, old.max_score))
            if old.score != grade.score
            else ""
        )
        still = tell("adjust.reviews-left", n=left) if left else ""
        lines.append(
            tell(
                "line.named",
                name=label(grade.student),
                value=out_of(grade.score, grade.max_score) + was + still,
            )
        )
    grade = book.grade(student)
    if (check := grade.checks.get(given["check"])) and grade.parts[check.part].by_staff:
        lines.append(tell("adjust.part-by-hand", part=check.part))
    if grade.by_staff and (given["part"] or given["check"] or given["add"] is not None):
        lines.append(tell("adjust.total-by-hand"))
    if grade.state == "missing" and (given["part"] or given["add"] is not None):
        lines.append(tell("adjust.nothing-handed-in"))
    if grade.attempt and not grade.result and not grade.fault:
        lines.append(tell("adjust.grade-again", student=student))
    return team, lines


def _partners(book: Gradebook, student: str) -> list[str]:
    return [partner.id for partner in book.grade(student).partners]


def _actions(book: Gradebook, grade: Grade, given: dict[str, Any]) -> list[Action]:
    actions: list[Action] = []
    part = given["part"] or ""
    if given["points"] is not None and given["clear"]:
        raise UserError(msg("adjust.points-or-clear"))
    if check := given["check"]:
        if part or (given["points"] is None and not given["clear"]):
            raise UserError(msg("adjust.check-needs-points"))
        actions.append(
            ClearCheck(check)
            if given["clear"]
            else marking.check_mark_from(grade, check, given["points"])
        )
    elif given["points"] is not None:
        actions.append(
            SetPoints(marking.points_from(given["points"], marking.maximum_of(grade, part)), part)
        )
    elif given["clear"]:
        actions.append(ClearPoints(part))
    elif part:
        raise UserError(msg("adjust.part-needs-points"))
    if given["add"] is not None:
        actions.append(AddPoints(marking.points_from(given["add"], grade.max_score)))
    if given["comment"] is not None:
        actions.append(Comment(given["comment"]))
    for kind, of_part in _closings(given):
        closing = marking.closings(grade, kind, of_part)
        if not closing and (of_part or kind not in (None, UNCONFIRMED)):
            raise _no_such_review(kind, of_part, f"grader show {book.folder} {grade.student.id}")
        actions += [close for close in closing if close not in actions]
    if given["use_file"] or given["map"]:
        actions.append(Choose(_choice(book, grade, given["use_file"], given["map"])))
    if given["use_attempt"] is not None:
        actions.append(marking.attempt_from(book, grade.student.id, given["use_attempt"]))
    if given["extend"] is not None:
        actions.append(Extend(marking.date_from(given["extend"])))
    if given["release"]:
        actions.append(Release())
    return actions


def _choice(book: Gradebook, grade: Grade, files: list[str], pairs: list[str]) -> Choice:
    """The options add to what was chosen before."""
    new, attempt = marking.choice_from(book, grade, files, pairs), book.attempt(grade.attempt)
    old = attempt.choice if attempt else Choice()
    return Choice(new.files or old.files, old.names | new.names)


def _accept(book: Gradebook, students: list[str] | None, by: str) -> list[str]:
    lines = []
    for place in gradebook.destinations(book):
        accepted = gradebook.accept_changes(book, place, students, by=by)
        lines.append(tell("adjust.accepted", n=len(accepted), place=place))
    return lines or [tell("adjust.nothing-to-accept")]
