"""One run over a class: from the input folder to a result for everyone in the gradebook."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader.errors import GraderFault, UserError
from grader.gradebook import Attempt, Gradebook
from grader.intake import ClassList, Entry, enrol
from grader.intake.enrolment import listed
from grader.outputs import write_outputs
from grader.pipeline.classroom import Classroom

PAGES_AT_A_TIME = 8


def class_list(
    book: Gradebook, entries: list[Entry], roster: Path | None, groups: Path | None
) -> ClassList:
    """Put names and teams to the entries.

    A roster or groups given once hold for later runs: leaving the option out of a second run must
    not take a grade away from a partner.
    """
    given = {"roster": roster, "groups": groups}
    with tempfile.TemporaryDirectory() as scratch:
        paths = dict(given)
        for name, path in given.items():
            stored = None if path else book.blob(name)
            if stored == b"":
                raise UserError(
                    f"`grader forget` dropped the stored {name}: "
                    f"give --{name} again, without that person."
                )
            if stored:
                paths[name] = kept = Path(scratch, f"{name} of the earlier run")
                kept.write_bytes(stored)
        people = enrol(entries, paths["roster"], paths["groups"])
    for name, path in given.items():
        if path:
            book.put_blob(name, path.read_bytes())
    # Someone whom only an earlier list named may have left it, or handed in under another id.
    absent = [person.id for person in people.missing]
    with book.transaction():
        book.withdraw(set(json.loads(book.blob("absent") or b"[]")) - {*absent, *people.ids})
        book.enrol(people.missing)
        book.put_blob("absent", json.dumps(absent).encode())
    return people


def left_over(book: Gradebook, people: ClassList) -> list[str]:
    """A line about those whose grade rests on a hand-in that the input no longer holds."""
    present = people.ids
    others = book.grades(person.id for person in book.people() if person.id not in present)
    return listed(
        "Not in this input, but graded on an earlier hand-in; "
        "if an id has changed, run `grader adjust DIR NEW --was OLD`",
        (grade.student for grade in others if grade.attempt),
    )


def only_of(book: Gradebook, entries: list[Entry], students: Sequence[str]) -> list[Entry]:
    """The entries of these students, given by id or, once they are in the gradebook, by name."""
    by_id = {author.id: entry for entry in entries for author in entry.submission.authors}
    ids = [student if student in by_id else book.find(student).id for student in students]
    if absent := [student for student in ids if student not in by_id]:
        raise UserError(f"The input holds no hand-in of '{absent[0]}': check --only and INPUT.")
    return list({id(by_id[student]): by_id[student] for student in ids}.values())


def grade_entries(
    classroom: Classroom, entries: list[Entry], only: bool, advance: Callable[[], None]
) -> None:
    """Grade the entries, then all else in the gradebook; or with `only`, just these, afresh."""
    unwritten: list[str] = []

    def attempts() -> Iterator[Attempt]:
        seen = set()
        for attempt in classroom.take_in(entries):
            seen.add(attempt.id)
            yield attempt
        if not only:
            yield from (a for a in classroom.book.current_attempts() if a.id not in seen)

    def done(attempt: Attempt, judged: bool) -> None:
        advance()
        unwritten.extend(attempt.students if judged else ())
        if len(unwritten) >= PAGES_AT_A_TIME:
            # Pages are drawn while the workers judge. What fails here is told at the end.
            with suppress(UserError, GraderFault):
                write_outputs(classroom.book, unwritten, class_files=False)
            unwritten.clear()

    classroom.grade(attempts(), done, afresh=only)
