"""Remembers what the output folder's files were written from, and which typed cells were read."""

import json
from collections.abc import Iterable, Sequence

from grader.gradebook.book import Gradebook
from grader.gradebook.statements import AMONG


def rendered(book: Gradebook, students: Sequence[str]) -> dict[str, str]:
    """For each student, the stamp that their files had when they were last written."""
    sql = f"SELECT student, stamp FROM rendered WHERE student IN {AMONG}"
    return dict(book.query(sql, json.dumps(students)))


def note_rendered(book: Gradebook, stamps: dict[str, str]) -> None:
    if stamps:
        with book.transaction(durable=False) as db:
            sql = "INSERT OR REPLACE INTO rendered SELECT id, ? FROM people WHERE id = ?"
            db.executemany(sql, ((stamp, student) for student, stamp in stamps.items()))


def cells_read(book: Gradebook, edition: str) -> dict[tuple[str, str], str]:
    """What was last read from one edition of the spreadsheet, by student and heading."""
    sql = "SELECT student, heading, value FROM typed WHERE edition = ?"
    return {(student, heading): value for student, heading, value in book.query(sql, edition)}


def note_cells_read(book: Gradebook, edition: str, cells: Iterable[tuple[str, str, str]]) -> None:
    """Each cell is a student, a heading and a value."""
    with book.transaction() as db:
        rows = ((student, edition, heading, value) for student, heading, value in cells)
        db.executemany("INSERT OR REPLACE INTO typed VALUES (?, ?, ?, ?)", rows)
