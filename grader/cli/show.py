"""`grader show`: all that lies behind one student's grade."""

from collections.abc import Iterator
from pathlib import Path

import click

from grader.cli import reviews
from grader.cli.options import PATH, refuse_course_file, student_in
from grader.cli.progress import say
from grader.errors import UserError
from grader.gradebook import Gradebook, history
from grader.marking import earlier_marks
from grader.messages import Wording, digits, label, msg, staff_language, tell
from grader.outputs.table import shown
from grader.results import Result, Rubric
from grader.scoring import Grade


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("student")
@click.option("--attempt", type=click.IntRange(1), help="Show this attempt: 1 is the first.")
def show(folder: Path, student: str, attempt: int | None) -> None:
    """Show the files graded, each outcome, and the history of the grade. For staff.

    STUDENT is an id, or a name that fits one person.
    """
    refuse_course_file(folder)
    with Gradebook.open(folder) as book:
        person = student_in(book, student)
        attempts = [earlier.id for earlier in book.attempts_of(person.id)]
        if attempt and attempt > len(attempts):
            raise UserError(
                msg("show.no-such-attempt", student=label(person), n=len(attempts), attempt=attempt)
            )
        grade = book.grade(person.id, attempts[attempt - 1] if attempt else None)
        lines = [
            *_summary(grade, attempts, folder),
            *_details(book.rubric, grade),
            *_since_marked(book, grade),
            "",
            tell("show.history"),
        ]
        for event in history(book, person.id):
            number = f"[{event.decision}] " if event.decision else ""
            by = tell("show.by", by=event.by) if event.by else ""
            lines.append(f"  {event.at.astimezone():%Y-%m-%d %H:%M %Z}  {number}{event.text}{by}")
    say(lines)


def out_of(points: float | None, most: float) -> str:
    return digits(f"{'-' if points is None else shown(points)} / {shown(most)}")


def _summary(grade: Grade, attempts: list[int], folder: Path) -> Iterator[str]:
    held = "in-doubt" if grade.doubts else "to-mark"
    state = held if grade.reviews and grade.state == "graded" else grade.state
    yield tell(
        "show.summary",
        student=label(grade.student),
        score=out_of(grade.score, grade.max_score),
        state=msg(f"state.{state}"),
    )
    result, submission = grade.result, grade.submission
    adjusted = grade.auto_score not in (None, grade.score)
    facts = {
        tell("show.fault"): grade.fault,
        tell("show.before-adjustments"): adjusted and digits(shown(grade.auto_score)),
        tell("show.with"): ", ".join(map(label, grade.partners)),
        tell("show.attempt"): attempts
        and tell("show.attempt-of", number=attempts.index(grade.attempt) + 1, count=len(attempts)),
        tell("show.handed-in"): submission and submission.time,
        tell("show.due"): grade.due,
        tell("show.days-late"): grade.late_days
        or (submission and submission.late and tell("show.late-says-lms")),
        tell("show.files"): result and ", ".join(result.files),
        tell("show.files-graded"): result and ", ".join(result.graded_files),
        tell("show.run-with"): result
        and ", ".join(f"{name} {v}" for name, v in result.versions.items()),
        tell("show.comment"): grade.comment,
        tell("show.earlier-comment"): grade.earlier_comment and grade.earlier_comment.text,
        tell("show.page"): folder / grade.page,
    }
    yield from (
        "  " + tell("line.named", name=name, value=value) for name, value in facts.items() if value
    )


def _details(rubric: Rubric, grade: Grade) -> Iterator[str]:
    words = Wording(staff_language(), rubric.messages)
    result = grade.result or Result((), ())
    outcomes = {outcome.check: outcome for outcome in result.outcomes}
    for name, part in grade.parts.items():
        how = tell("show.set-by-staff") if part.by_staff else tell(f"mode.{part.mode}")
        yield ""
        yield tell("line.named", name=name, value=f"{out_of(part.score, part.max_score)} ({how})")
        if part.charged and not part.by_staff:
            yield f"  {'':<8}{digits(f'{shown(-part.charged):+}'):<14}{tell('slips.charged')}"
        for check in rubric.checks:
            if check.part == name and (points := grade.checks.get(check.id)):
                outcome = outcomes[check.id]
                earned = out_of(points.score, points.max_score)
                title = tell("line.named", name=check.id, value=words(check.title))
                status = "mended" if points.is_as_mended else outcome.status
                yield f"  {tell(f'status.{status}'):<8}{earned:<14}{title}"
                if outcome.message:
                    yield f"{'':<24}{words(outcome.message)}"
                if error := outcome.raised:
                    place = error.file and tell("show.place", file=error.file, line=error.line)
                    yield f"{'':<24}{error.type}: {error.text} {place}".rstrip()
                if outcome.waits_for:
                    yield f"{'':<24}" + tell("show.needs", checks=outcome.waits_for)
    titles = {name: words(mistake.title) for name, mistake in rubric.mistakes.items()}
    sections = {
        tell("show.lines"): [
            f"{digits(f'{shown(line.points):+}')}  {words(line.message)}" for line in grade.lines
        ],
        tell("show.mistakes"): [titles.get(d.mistake, d.mistake) for d in result.diagnoses],
        tell("show.slips"): [
            f"{digits(f'{shown(-each.cost):+}')}  "
            + tell("show.place", file=each.slip.file, line=each.slip.line)
            for each in grade.slips
        ],
        tell("show.first-fault"): [words(result.first_fault)] if result.first_fault else [],
        tell("show.notes"): [words(note) for note in result.findings.notes],
        tell("show.reviews"): list(reviews.of_student(rubric, grade)),
    }
    for title, items in sections.items():
        if items:
            yield from ("", title, *(f"  {item}" for item in items))


def _since_marked(book: Gradebook, grade: Grade) -> Iterator[str]:
    if grade.since_marked:
        yield from ("", tell("show.since-marked"))
        yield from (f"  {tell(changes.summary)}" for changes in grade.since_marked)
    if parts := earlier_marks(book, grade).parts:
        titles = [book.rubric.settings.parts[part].title for part in parts]
        yield "  " + tell("show.earlier-marks", parts=titles)
