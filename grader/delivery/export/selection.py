"""Decides which grades an export holds, and notes them in the ledger.

An export is a send that never gets an answer: we do not see the file imported. So, as for any lost
answer, a grade goes again only once we have looked and it is not there. The look is a grade file
saved since. An older one says nothing of what the LMS holds now.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from grader.delivery.export.grade_file import FilledRow, GradeColumn, GradeFile, number_in
from grader.delivery.export.placing import NOT_GRADED_HERE, LeftOut, Placed
from grader.delivery.ownership import ShownGrade, has_points, is_ours, trace_of
from grader.delivery.points import scaled
from grader.gradebook import Gradebook, record_sent
from grader.gradebook.ledger import GradeTrace, LedgerEntry, entries_of, save_entry
from grader.intake.tables import Table, squashed
from grader.messages import tell


@dataclass
class ExportRows:
    book: Gradebook
    lms: str
    form: GradeFile
    table: Table
    column: GradeColumn
    saved: datetime | None
    """When the grade file was saved. None if that is not known."""
    now: datetime
    overwrite: bool
    again: bool

    going: list[Placed] = field(default_factory=list)
    filled: list[FilledRow] = field(default_factory=list)
    """The rows of those who are going."""
    arrived: list[Placed] = field(default_factory=list)
    """The file shows their grade."""
    earlier: list[Placed] = field(default_factory=list)
    """Exported since the file was saved."""
    repeated: list[Placed] = field(default_factory=list)
    """Going again, since the file shows that they have not arrived."""
    changed_unseen: list[Placed] = field(default_factory=list)
    """Going with a change, though the file is too old to show what it replaces."""
    disputed: list[str] = field(default_factory=list)
    """A line for each grade in the file that a person put there."""
    _entries: dict[str, LedgerEntry] = field(default_factory=dict)

    def choose(self, placed: Sequence[Placed], left_out: LeftOut) -> None:
        students = (row.student for row in placed)
        stored = entries_of(self.book, self.lms, students)
        for row in placed:
            assert row.person.row
            cell = row.person.row.cells[self.column.at]
            if reason := self.form.closed(self.table, self.column, row.person.row):
                left_out[reason].append(row.label)
            elif squashed(cell) in self.form.awaiting and not row.sending.grade.submission:
                left_out[tell(NOT_GRADED_HERE)].append(row.label)
            else:
                self._choose(row, cell, stored.get(row.student, LedgerEntry()))

    def record(self, by: str) -> None:
        """Freeze the grades that are going, and note what the LMS may hold from now on."""
        fresh = {r.student: r.sending.grade for r in self.going if r.sending.status != "same"}
        record_sent(self.book, self.lms, fresh.values(), by)
        for student, entry in self._entries.items():
            save_entry(self.book, self.lms, student, entry)

    def _choose(self, row: Placed, cell: str, entry: LedgerEntry) -> None:
        grade, sent, step = row.sending.grade, row.sending.sent, self.book.rubric.settings.round_to
        assert row.person.row and self.column.maximum and grade.score is not None
        frozen = sent if row.sending.status == "same" else None
        score, out_of = (
            (frozen.score, frozen.max_score) if frozen else (grade.score, grade.max_score)
        )
        points = scaled(score, out_of, self.column.maximum, step)
        going, shown = GradeTrace(float(points), row=row.person.id), self._shown(cell)
        traces = [trace for trace in entry.traces if trace.row in ("", row.person.id)]
        is_old = sent and not (self.saved and self.saved > (entry.left or sent.at))

        if frozen and not self.again:
            if is_old:
                self.earlier.append(row)
                return
            if has_points(shown, going):
                self.arrived.append(row)
                self._note(row, entry, [going])
                return
        if not is_ours(shown, traces, last=sent, going=going, step=step):
            self.disputed.append(tell("export.disputed", label=row.label, cell=cell, points=points))
            if not self.overwrite:
                return
        elif frozen and not self.again:
            self.repeated.append(row)

        held = [going] if shown.blank else [replace(trace_of(shown), row=row.person.id), going]
        if sent and is_old:
            held += [*traces, GradeTrace(sent.score, sent.max_score, row=row.person.id)]
            self.changed_unseen += [] if frozen else [row]
        self._note(row, entry, held, left=self.now)
        self.going.append(row)
        self.filled.append(FilledRow(row.person, row.person.row, points))

    def _shown(self, cell: str) -> ShownGrade:
        """Any word but the LMS's own for work that awaits a grade may be a teacher's."""
        number, blank = number_in(cell), squashed(cell) in ("", *self.form.awaiting)
        return ShownGrade(
            points=None if number is None else float(number),
            word=cell if number is None and not blank else "",
            blank=blank,
            out_of=float(self.column.maximum or 0),
            decimals=self.column.decimals,
        )

    def _note(
        self,
        row: Placed,
        stored: LedgerEntry,
        traces: list[GradeTrace],
        left: datetime | None = None,
    ) -> None:
        entry = self._entries.get(row.student, stored)
        others = (trace for trace in entry.traces if trace.row != row.person.id)
        kept = tuple(dict.fromkeys((*others, *traces)))
        self._entries[row.student] = replace(entry, traces=kept, left=left or entry.left)
