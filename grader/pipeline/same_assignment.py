"""Keeps an output folder with the assignment that graded it.

Grading again with another assignment would change every grade in silence. The same assignment may
be edited, moved or upgraded. Another is accepted if nothing differs, or after `grader switch`.
"""

import json
import shlex
from pathlib import Path
from typing import Any

import msgspec

from grader.assignment import Assignment, load_assignment
from grader.assignment.copies import released_labs
from grader.assignment.folders import bundled_name
from grader.assignment.merged import own_files
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.messages import Message, digits, msg, tell
from grader.pipeline.terms import terms_of, with_terms
from grader.results import Record, Rubric, digest_of
from grader.settings import Settings
from grader.support.paths import bundled

BLOB = "graded with"
MOST_LISTED = 12
LONGEST_VALUE = 60
NOT_COMPARED = ("name", "language", "reference", "sandbox.data")
"""The name has a rule of its own, --lang may have set the language, and paths may move."""

FlatSettings = dict[str, Any]
"""By dotted key."""


class GradedWith(Record, frozen=True):
    """What a gradebook remembers of its assignment, beside the rubric."""

    name: str
    origin: str
    """A bundled assignment's name, or a folder's whole path."""
    written: str
    """A digest of what the instructor wrote, which neither a move nor an upgrade changes."""
    files: str
    """A digest of all the files that judge, inherited or not."""


def remember(book: Gradebook, assignment: Assignment) -> None:
    book.put_blob(BLOB, msgspec.json.encode(_graded_with(assignment)), personal=False)


def assignment_of(book: Gradebook, *, may_have_changed: bool = False) -> Assignment:
    """The assignment that graded this folder. Raises UserError if it is gone, or has changed."""
    if (before := _remembered(book)) is None:
        raise UserError(msg("grading.not-recorded", folder=book.folder))
    assignment = load_assignment(before.origin)
    if not may_have_changed and differences(book, assignment):
        raise UserError(msg("grading.changed-since", assignment=before.origin, folder=book.folder))
    return assignment


def outdated_by_edits(book: Gradebook) -> Message | None:
    """What the instructor has changed in the assignment since it graded this folder, if anything.

    An upgrade is no edit, and of an assignment that has moved or cannot be read nothing is known.
    """
    before = _remembered(book)
    if before is None or not Path(before.origin).is_absolute():
        return None
    try:
        assignment = load_assignment(before.origin)
        is_edited = _graded_with(assignment).written != before.written
        found = differences(book, assignment) if is_edited else []
    except UserError:
        return None
    if not found:
        return None
    return msg("grading.edited-since", name=before.name, changes="; ".join(found))


def refuse_another(book: Gradebook, assignment: Assignment) -> None:
    """Raises UserError, with what differs, unless this assignment may go on in this gradebook."""
    before, now = _remembered(book), _graded_with(assignment)
    name = before.name if before else book.rubric.settings.name
    switch = shlex.join(["grader", "switch", book.folder.as_posix(), now.origin])
    if name != now.name:
        raise UserError(
            msg(
                "grading.other-assignment",
                folder=book.folder,
                name=name,
                other=now.name,
                switch=switch,
            )
        )
    if before and (before.origin == now.origin or before.written == now.written):
        return
    if not before and not _lab_of(assignment, book.rubric.settings):
        return  # version 0.1.0 kept nothing that tells an edit from another folder
    if found := differences(book, assignment):
        earlier = before.origin if before else tell("grading.another-assignment")
        lines = "".join(f"\n    {line}" for line in found)
        raise UserError(
            msg(
                "grading.assignment-differs",
                folder=book.folder,
                earlier=earlier,
                origin=now.origin,
                lines=lines,
                switch=switch,
            )
        )


def switch(book: Gradebook, assignment: Assignment, rubric: Rubric) -> list[str]:
    """Let this assignment grade the folder from now on. Gives what differs."""
    checks = {(check.part, check.id) for check in book.rubric.checks}
    if checks.isdisjoint((check.part, check.id) for check in rubric.checks):
        raise UserError(
            msg(
                "grading.nothing-in-common",
                folder=book.folder,
                name=book.rubric.settings.name,
                other=rubric.settings.name,
            )
        )
    found = differences(book, assignment)
    remember(book, assignment)
    return found


def differences(book: Gradebook, assignment: Assignment) -> list[str]:
    """A line for each setting that differs from the gradebook's, and one if files do."""
    before, stored = _remembered(book), book.rubric.settings
    old, new = _flat(stored), _flat(with_terms(assignment.settings, terms_of(book)))
    if not before and (lab := _lab_of(assignment, stored)):
        old = _upgraded(old, lab)
    keys = [key for key in old | new if old.get(key) != new.get(key)]
    parts = tuple(f"{key}." for key in keys if key.startswith("parts.") and key.count(".") == 1)
    lines = [
        tell(
            "grading.setting-differs",
            key=key,
            before=_shown(old.get(key)),
            now=_shown(new.get(key)),
        )
        for key in keys
        if not key.startswith(parts)
    ]
    if len(lines) > MOST_LISTED:
        lines[MOST_LISTED:] = [tell("grading.more-settings", n=len(lines) - MOST_LISTED)]
    if before and before.files != assignment.files_digest:
        lines.append(tell("grading.files-differ"))
    return lines


def _remembered(book: Gradebook) -> GradedWith | None:
    """None for a gradebook that version 0.1.0 was the last to grade."""
    stored = book.blob(BLOB)
    return msgspec.json.decode(stored, type=GradedWith) if stored else None


def _graded_with(assignment: Assignment) -> GradedWith:
    written = {}
    for depth, layer in enumerate(assignment.layers):
        if name := bundled_name(layer.folder):
            written[f"{depth}"] = name.encode()
        else:
            written[f"{depth}"] = msgspec.json.encode(layer.own | {"extends": ""})
            files = own_files(layer, assignment.settings).items()
            written |= {f"{depth}/{name}": path.read_bytes() for name, path in files}
    origin = bundled_name(assignment.home) or assignment.home.as_posix()
    return GradedWith(assignment.settings.name, origin, digest_of(written), assignment.files_digest)


def _lab_of(assignment: Assignment, stored: Settings) -> str | None:
    """The bundled lab that the assignment stems from, or else that itself graded the folder."""
    labs = released_labs()
    if assignment.layers and (name := bundled_name(assignment.layers[-1].folder)):
        return name if name in labs else None
    return next(
        (n for n, lab in labs.items() if lab.settings["reference"] == stored.reference), None
    )


def _upgraded(old: FlatSettings, lab: str) -> FlatSettings:
    """Settings of version 0.1.0, with today's value wherever the instructor had left ours."""
    released = _flat(msgspec.convert(released_labs()[lab].settings, Settings))
    todays = _flat(load_assignment(bundled("assignments") / lab).settings)
    theirs = {key: old.get(key) for key in old | released if old.get(key) != released.get(key)}
    off = tuple(f"{key}." for key, value in theirs.items() if value is None)
    return {key: value for key, value in todays.items() if not key.startswith(off)} | theirs


def _flat(settings: Settings) -> FlatSettings:
    """Without the parts that are off, which are as good as absent."""
    tables = json.loads(msgspec.json.encode(settings))
    tables["parts"] = {name: part for name, part in tables["parts"].items() if part["enabled"]}
    tables["deductions"] = {kind: cost for kind, cost in tables["deductions"].items() if cost}
    flat: FlatSettings = {f"parts.{name}": True for name in tables["parts"]}

    def add(prefix: str, table: dict[str, Any]) -> None:
        for key, value in table.items():
            if isinstance(value, dict):
                add(f"{prefix}{key}.", value)
            elif f"{prefix}{key}" not in NOT_COMPARED and key != "data_from":
                flat[f"{prefix}{key}"] = value

    add("", tables)
    return flat


def _shown(value: object) -> str:
    if value is None or isinstance(value, bool):
        return tell({None: "grading.unset", True: "grading.on", False: "grading.off"}[value])
    if isinstance(value, float):
        return digits(f"{value:g}")
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"
