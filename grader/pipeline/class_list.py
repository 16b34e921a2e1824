"""Puts names and teams to a run's hand-ins, and keeps the lists for later runs."""

import json
import tempfile
from pathlib import Path

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.erasure import without
from grader.gradebook.renaming import follow_id
from grader.intake import ClassList, Entry, enrol
from grader.intake.enrolment import listed
from grader.messages import msg, tell
from grader.pipeline.grade_files import dated, note_date_of_roster, of_grading

ABSENT = "absent"
"""The name under which it keeps those whom the last run listed without a hand-in."""


def class_list(
    book: Gradebook, entries: list[Entry], roster: Path | None, groups: Path | None
) -> ClassList:
    """Enrol the class, less those who were forgotten.

    A roster or groups given once hold for later runs: leaving the option out of a second run must
    not take a grade away from a partner.
    """
    file, stored = roster and dated(book, roster), of_grading(book)
    older = roster if file and stored and file.is_outdated_by(stored) else None
    given = {"roster": None if older else roster, "groups": groups}
    with tempfile.TemporaryDirectory() as scratch:
        paths = {name: path or _stored(book, name, Path(scratch)) for name, path in given.items()}
        everyone = enrol(entries, paths["roster"], paths["groups"])
    people = _without_the_forgotten(book, everyone)
    present, absent = people.ids, [person.id for person in people.missing]
    with book.transaction():
        for name, path in given.items():
            if path:  # a list that may name someone who was erased is not kept
                book.put_blob(name, path.read_bytes() if people is everyone else b"")
        if file and not older:
            note_date_of_roster(book, file)
        for listed_id, own_id in people.roster_ids.items():
            if own_id in present:
                follow_id(book, listed_id, own_id)
        # Someone whom only an earlier list named may have left it, or handed in under another id.
        book.withdraw(set(json.loads(book.blob(ABSENT) or b"[]")) - {*absent, *present})
        book.enrol(people.missing)
        book.put_blob(ABSENT, json.dumps(absent).encode())
        # A team that has a hand-in is noted when that is stored.
        in_teams = {student for team in people.teams for student in team}
        alone = [(s,) for s in absent if s not in in_teams and paths["groups"]]
        for team in (*people.teams, *alone):
            if present.isdisjoint(team):
                book.set_team(team)
    if older:
        note = tell("grading.older-roster", file=older)
        return replace(people, notes=[note, *people.notes], is_old_run=True)
    return people


def _stored(book: Gradebook, name: str, scratch: Path) -> Path | None:
    """The list that an earlier run was given, as a file."""
    stored = book.blob(name)
    if stored is None:
        return None
    if not stored:
        raise UserError(msg("grading.list-not-stored", name=name))
    kept = scratch / tell("grading.list-of-earlier-run", name=name)
    kept.write_bytes(stored)
    return kept


def _without_the_forgotten(book: Gradebook, people: ClassList) -> ClassList:
    """The same list if it has none of them. A partner keeps the joint hand-in."""
    authors = (author for entry in people.entries for author in entry.submission.authors)
    everyone = [*authors, *people.missing]
    erased = book.forgotten([*(person.id for person in everyone), *people.roster_ids])
    erased |= {people.roster_ids[student] for student in erased & people.roster_ids.keys()}
    # They may come back under another id. A namesake who is in the gradebook already stays.
    names = book.forgotten_names(person.name for person in everyone)
    known = {person.id for person in book.people()} if names else set()
    known |= {own for listed_id, own in people.roster_ids.items() if listed_id in known}
    erased |= {p.id for p in everyone if p.name in names and p.id not in known}
    if not erased:
        return people
    entries = []
    for entry in people.entries:
        submission = entry.submission
        for author in (author for author in entry.submission.authors if author.id in erased):
            submission = without(author, submission)
        if submission.authors:
            entries.append(replace(entry, submission=submission))
    teams = (tuple(student for student in team if student not in erased) for team in people.teams)
    notes = listed(
        tell("grading.erased"),
        (person for person in everyone if person.id in erased),
    )
    return ClassList(
        entries,
        [person for person in people.missing if person.id not in erased],
        [*people.notes, *notes],
        [team for team in teams if team],
        people.roster_ids,
    )
