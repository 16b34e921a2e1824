"""`grader show`: all that lies behind one student's grade."""

from collections.abc import Iterator
from pathlib import Path

import click

from grader.cli.options import PATH
from grader.cli.progress import say
from grader.errors import UserError
from grader.gradebook import Gradebook, history
from grader.messages import Wording, label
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
    with Gradebook.open(folder) as book:
        person = book.find(student)
        attempts = [earlier.id for earlier in book.attempts_of(person.id)]
        if attempt and attempt > len(attempts):
            raise UserError(f"{person.id} has made {len(attempts)} attempt(s), not {attempt}.")
        grade = book.grade(person.id, attempts[attempt - 1] if attempt else None)
        lines = [*_summary(grade, attempts, folder), *_details(book.rubric, grade), "", "History"]
        for event in history(book, person.id):
            number = f"[{event.decision}] " if event.decision else ""
            by = f", by {event.by}" if event.by else ""
            lines.append(f"  {event.at.astimezone():%Y-%m-%d %H:%M %Z}  {number}{event.text}{by}")
    say(lines)


def out_of(points: float | None, most: float) -> str:
    return f"{'-' if points is None else shown(points)} / {shown(most)}"


def _summary(grade: Grade, attempts: list[int], folder: Path) -> Iterator[str]:
    held = "in doubt" if grade.doubts else "to mark"
    state = held if grade.reviews and grade.state == "graded" else grade.state
    yield f"{label(grade.student)}: {out_of(grade.score, grade.max_score)}, {state}"
    result, submission = grade.result, grade.submission
    adjusted = grade.auto_score not in (None, grade.score)
    facts = {
        "Fault": grade.fault,
        "Before adjustments": adjusted and f"{shown(grade.auto_score)}",
        "With": ", ".join(map(label, grade.partners)),
        "Attempt": attempts and f"{attempts.index(grade.attempt) + 1} of {len(attempts)}",
        "Handed in": submission and submission.time,
        "Due": grade.due,
        "Days late": grade.late_days or (submission and submission.late and "some, says the LMS"),
        "Files": result and ", ".join(result.files),
        "Files graded": result and ", ".join(result.graded_files),
        "Run with": result and ", ".join(f"{name} {v}" for name, v in result.versions.items()),
        "Comment": grade.comment,
        "Earlier comment": grade.earlier_comment and grade.earlier_comment.text,
        "Page": folder / grade.page,
    }
    yield from (f"  {name}: {value}" for name, value in facts.items() if value)


def _details(rubric: Rubric, grade: Grade) -> Iterator[str]:
    words = Wording("en", rubric.messages)
    result = grade.result or Result((), ())
    outcomes = {outcome.check: outcome for outcome in result.outcomes}
    for name, part in grade.parts.items():
        how = "set by staff" if part.by_staff else part.mode
        yield ""
        yield f"{name}: {out_of(part.score, part.max_score)} ({how})"
        for check in rubric.checks:
            if check.part == name and (points := grade.checks.get(check.id)):
                outcome = outcomes[check.id]
                earned = out_of(points.score, points.max_score)
                yield f"  {outcome.status:<8}{earned:<14}{check.id}: {words(check.title)}"
                if outcome.message:
                    yield f"{'':<24}{words(outcome.message)}"
                if error := outcome.raised:
                    yield f"{'':<24}{error.type}: {error.text} ({error.file}, line {error.line})"
                if outcome.waits_for:
                    yield f"{'':<24}Needs {', '.join(outcome.waits_for)}"
    titles = {name: words(mistake.title) for name, mistake in rubric.mistakes.items()}
    sections = {
        "Added or taken": [
            f"{shown(line.points):+}  {words(line.message)}" for line in grade.lines
        ],
        "Mistakes": [f"{d.mistake}: {titles.get(d.mistake, '')}" for d in result.diagnoses],
        "First fault": [words(result.first_fault)] if result.first_fault else [],
        "Notes": [words(note) for note in result.findings.notes],
        "Open reviews": [
            f"{r.key} ({shown(r.at_stake)} points at stake): {words(r.message)}"
            for r in grade.reviews
        ],
    }
    for title, items in sections.items():
        if items:
            yield from ("", title, *(f"  {item}" for item in items))
