"""One run over a class: from the input folder to a result for everyone in the gradebook."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.errors import UserError
from grader.gradebook import Attempt, Gradebook
from grader.intake import ClassList, Entry, enrol
from grader.pipeline.classroom import Classroom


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
            if path is None and (stored := book.blob(name)):
                paths[name] = kept = Path(scratch, f"{name} of the earlier run")
                kept.write_bytes(stored)
        people = enrol(entries, paths["roster"], paths["groups"])
    for name, path in given.items():
        if path:
            book.put_blob(name, path.read_bytes())
    book.enrol(people.missing)
    return people


def only_of(book: Gradebook, entries: list[Entry], students: Sequence[str]) -> list[Entry]:
    """The entries of these students, given by id or, once they are in the gradebook, by name."""
    by_id = {author.id: entry for entry in entries for author in entry.submission.authors}
    ids = [student if student in by_id else book.find(student).id for student in students]
    if absent := [student for student in ids if student not in by_id]:
        raise UserError(f"The input holds no hand-in of '{absent[0]}': check --only and INPUT.")
    return list({id(by_id[student]): by_id[student] for student in ids}.values())


def attempts_to_grade(classroom: Classroom, entries: list[Entry], all_: bool) -> Iterator[Attempt]:
    """The entries, stored as they are reached, then whoever else the gradebook holds."""
    seen = set()
    for attempt in classroom.take_in(entries):
        seen.add(attempt.id)
        yield attempt
    if all_:
        yield from (a for a in classroom.book.current_attempts() if a.id not in seen)
