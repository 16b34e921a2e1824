"""Turns what was typed in grades.xlsx into decisions: all of it, or none if a cell is wrong.

A cell is compared with what the sheet was written with and with what the gradebook has now.
Only a cell that a person changed counts, so an old sheet never undoes a later decision.
"""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.stamps import cells_read, note_cells_read
from grader.marking.deciding import MAX_TEXT, current_user, decide
from grader.marking.spreadsheet.cells import Saved, Typed, key_of, parse, points_in
from grader.marking.spreadsheet.layout import (
    COMMENT,
    LAST_EDITION,
    REASON,
    SHEET,
    Edition,
    Written,
    gist,
    manual_heading,
    new_edition,
    part_heading,
)
from grader.marking.typed import maximum_of
from grader.messages import label, msg, tell
from grader.results import Record
from grader.scoring import Action, ClearPoints, Comment, Grade, SetPoints

LISTED = 10
SUMMARY_ROWS = ("total", "sum", "mean", "average", "somme", "moyenne")


class Edit(Record, frozen=True):
    heading: str
    value: str
    """The `gist` of what was typed."""
    action: Action | None
    """None when the gradebook agrees already."""
    reason: str
    seen: int | None
    """The attempt that the sheet showed."""


class Taken(Record, frozen=True):
    students: set[str]
    count: int
    extras: bool
    """The sheet holds things of the user's that writing it again would drop."""
    lacking: int = 0
    """How many cells were typed in another copy of it, and are as written in this one."""


def take_in(book: Gradebook, content: bytes) -> Taken:
    saved, current = parse(content), new_edition(book)
    # Without the hidden note, a cell that is filled counts as typed and an empty one as untouched.
    edition = saved.edition or replace(current, id="")
    to_type = {key_of(h) for h in (*map(manual_heading, edition.maxima), COMMENT, REASON)}
    filled = {key for row in saved.rows for key, cell in row.items() if cell.value is not None}
    computed = (
        "student",
        "name",
        "score",
        "max_score",
        "needs_review",
        *map(part_heading, edition.maxima),
    )
    extras = saved.extras or bool(filled - to_type - {key_of(h) for h in computed})
    if edition.book != current.book:
        if filled & to_type:
            raise UserError(
                msg("spreadsheet.of-another-gradebook", sheet=SHEET, folder=book.folder)
            )
        return Taken(set(), 0, extras)

    with book.transaction():
        reader = Reader(book, saved, edition)
        edits = reader.edits()
        if problems := reader.problems:
            more = (
                tell("spreadsheet.more-problems", n=len(problems) - LISTED)
                if len(problems) > LISTED
                else ""
            )
            raise UserError(
                msg(
                    "spreadsheet.wrong-cells",
                    path=book.folder / SHEET,
                    cells="\n  ".join(problems[:LISTED]),
                    more=more,
                )
            )
        changed, by = set(), current_user()
        for (student, heading), edit in edits.items():
            if edit.action:
                team = reader.speaks_for_team(student, heading, edits)
                changed.update(
                    decide(
                        book,
                        student,
                        [edit.action],
                        by=by,
                        reason=edit.reason or tell("spreadsheet.typed-in", sheet=SHEET),
                        team=team,
                        seen=edit.seen,
                    )
                )
        # The sheet may stay open and be saved again: these cells have then been heard already.
        if edition.id:
            note_cells_read(book, edition.id, ((*cell, e.value) for cell, e in edits.items()))
    count = sum(edit.action is not None for edit in edits.values())
    return Taken(changed, count, extras or reader.unread, reader.lacking)


class Reader:
    def __init__(self, book: Gradebook, saved: Saved, edition: Edition) -> None:
        self.book, self.saved, self.edition = book, saved, edition
        self.problems: list[str] = []
        self.unread = False
        self.lacking = 0
        self.is_last = edition.id.encode() == book.blob(LAST_EDITION)
        self.parts = {manual_heading(part): part for part in edition.maxima}
        self.grades = {g.student.id: replace(g, result=None, checks={}) for g in book.grades()}
        self.names = {row.cells["name"] for row in saved.written.values() if "name" in row.cells}
        self.heard = cells_read(book, edition.id)
        # A spreadsheet turns 007 into 7 as soon as its cell is no longer text.
        self.loosely: dict[str, list[str]] = defaultdict(list)
        for student in {*self.grades, *saved.written}:
            self.loosely[_loose(student)].append(student)

    def edits(self) -> dict[tuple[str, str], Edit]:
        found: dict[tuple[str, str], Edit] = {}
        for row in self.saved.rows:
            student = self._student(row)
            if student is None:
                continue
            written = self.saved.written.get(student) or Written(student, None, {})
            if written.cells:
                self._check_computed(row, written)
            edits = list(self._edits(row, self.grades[student], written))
            self.unread |= not edits and bool(_text(row.get(REASON)))
            for cell, edit in edits:
                if found.setdefault((student, edit.heading), edit).value != edit.value:
                    who = label(self.grades[student].student)
                    self._complain(cell, tell("spreadsheet.two-values", student=who))
        return found

    def speaks_for_team(
        self, student: str, heading: str, edits: dict[tuple[str, str], Edit]
    ) -> bool:
        """Not when a partner's cell was typed in too, or already set them apart."""
        grade = self.grades[student]
        return all(
            (partner.id, heading) not in edits
            and gist(self._now(self.grades[partner.id], heading)) == gist(self._now(grade, heading))
            for partner in grade.partners
        )

    def _student(self, row: dict[str, Typed]) -> str | None:
        text = "" if row["student"].value is None else str(row["student"].value)
        fits = [text] if text in self.grades else self.loosely.get(_loose(text), [])
        if len(fits) == 1 and fits[0] in self.grades:
            return fits[0]
        if len(fits) == 1:  # forgotten since, renamed, or a group that its members have replaced
            before = self.saved.written[fits[0]].cells
            cells = ((h, row.get(key_of(h))) for h in (*self.parts, COMMENT))
            if any(c and gist(c.value) != before.get(h, "") for h, c in cells):
                self.unread = True
                # The last edition was read before the id changed, and its marks went along.
                if not self.is_last and not self.book.forgotten(fits):
                    self._complain(row["student"], tell("spreadsheet.id-gone", text=text))
            return None
        if (
            text
            and key_of(text) not in SUMMARY_ROWS
            and any(_text(row.get(key_of(h))) for h in (*self.parts, COMMENT))
        ):
            self._complain(row["student"], tell("spreadsheet.not-an-id", text=text))
        elif _text(row.get("name")) and not text:
            self._complain(row["student"], tell("spreadsheet.id-missing"))
        self.unread = True
        return None

    def _check_computed(self, row: dict[str, Typed], written: Written) -> None:
        name = row.get("name")
        if name and name.value and gist(name.value) != written.cells.get("name"):
            self.unread = True
            if gist(name.value) in self.names:
                advice = tell("spreadsheet.sort-whole-rows")
                self._complain(
                    name, tell("spreadsheet.other-name", student=written.student, advice=advice)
                )
        for part, most in self.edition.maxima.items():
            heading = part_heading(part) or "score"
            cell, before = row.get(key_of(heading)), written.cells.get(heading, "")
            if cell is None or cell.value is None or gist(cell.value) == before:
                continue
            try:
                if gist(points_in(cell, most)) == before:
                    continue
            except UserError:
                pass
            advice = tell("spreadsheet.type-under", heading=manual_heading(part))
            self._complain(cell, tell("spreadsheet.computed", heading=heading, advice=advice))

    def _edits(
        self, row: dict[str, Typed], grade: Grade, written: Written
    ) -> Iterator[tuple[Typed, Edit]]:
        for heading in (*self.parts, COMMENT):
            if (cell := row.get(key_of(heading))) is None:
                continue
            as_written = written.cells.get(heading, "")
            before = self.heard.get((written.student, heading), as_written)
            try:
                value = self._value(cell, heading)
                if gist(value) == before:
                    continue
                if not self.is_last:
                    # The sheet was written again since, so this is another marker's copy. It
                    # takes nothing back, and where it fills a cell it knows only what was written.
                    before = as_written
                    if gist(value) == as_written:
                        self.lacking += gist(self._now(grade, heading)) != as_written
                        continue
                action = self._action(grade, heading, value, before)
                if action and _has_new_partner(grade, written):
                    raise UserError(msg("marking.new-partner", student=label(grade.student)))
            except UserError as error:
                self._complain(cell, str(error))
            else:
                reason = _text(row.get(REASON))[:MAX_TEXT]
                yield cell, Edit(heading, gist(value), action, reason, written.attempt)

    def _value(self, cell: Typed, heading: str) -> str | float | None:
        if heading != COMMENT:
            return points_in(cell, self.edition.maxima[self.parts[heading]])
        if len(_text(cell)) > MAX_TEXT:
            raise UserError(msg("marking.too-long", most=f"{MAX_TEXT:,}"))
        return _text(cell)

    def _action(
        self, grade: Grade, heading: str, value: str | float | None, before: str
    ) -> Action | None:
        now = self._now(grade, heading)
        if gist(value) == gist(now):
            return None
        if gist(now) != before:
            stored = f"{now:g}" if isinstance(now, float) else f"'{now or ''}'"
            raise UserError(
                msg("spreadsheet.conflict", heading=heading, id=label(grade.student), stored=stored)
            )
        if isinstance(value, str):
            return Comment(value)
        part = self.parts[heading]
        if value is None:
            return ClearPoints(part)
        if part and part not in grade.parts:
            raise UserError(msg("spreadsheet.part-gone", part=part))
        # The points or the scale may have changed since the sheet was written.
        most, then = maximum_of(grade, part), self.edition.maxima[part]
        return SetPoints(min(most, value * most / then) if then else 0.0, part)

    def _now(self, grade: Grade, heading: str) -> str | float | None:
        """What the gradebook has, on the sheet's scale."""
        if heading == COMMENT:
            return grade.comment
        part = self.parts[heading]
        mark = grade.marks.get(part)
        return mark and round(mark * (self.edition.maxima[part] / maximum_of(grade, part)), 4)

    def _complain(self, cell: Typed, problem: str) -> None:
        self.problems.append(
            tell("spreadsheet.problem", cell=cell.address, problem=problem.removesuffix("."))
        )


def _has_new_partner(grade: Grade, written: Written) -> bool:
    known = written.partners
    return known is not None and any(partner.id not in known for partner in grade.partners)


def _text(cell: Typed | None) -> str:
    return "" if cell is None or cell.value is None else str(cell.value).strip()


def _loose(student: str) -> str:
    return student.strip().casefold().removesuffix(".0").lstrip("0") or student
