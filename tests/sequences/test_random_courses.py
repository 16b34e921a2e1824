"""Random sequences on a course of two labs, against a small model of its totals.

SEQUENCES=200 plays more of them, and SEQUENCE_SEED other ones.
"""

import csv
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.marking import decide, regrades, release_class
from grader.marking.subjects import TOTAL
from grader.results import Author
from grader.scoring import Extend, SetPoints
from tests.support.gradebooks import hand_in, result
from tests.support.whole_courses import fill, grader, opened, write_course

NAMES = {"1": "Ann Lee", "2": "Bob Ray", "3": "Cy Roy"}
SCORES = {"": 100, "adds": 80, "sorts": 40}
TEACHERS_GRADE = "7.77"
"""No sequence gives this, so it can only be a teacher's."""

students, labs = st.sampled_from(list(NAMES)), st.sampled_from(["one", "two"])
work = st.sampled_from(list(SCORES))


@dataclass
class InLab:
    """One student in one lab."""

    earned: float | None = None
    mark: float | None = None
    """The total that staff have set."""
    is_outdated: bool = False
    """Work came after the mark."""
    released: bool = False
    extended: bool = False
    answers: list = field(default_factory=list)
    """To their regrade requests."""

    @property
    def score(self):
        return self.earned if self.mark is None else self.mark


class Term(RuleBasedStateMachine):
    """Staff release `one`. `two` is released by its due date, and numbers people its own way."""

    def __init__(self):
        super().__init__()
        self.folder, self.serial = Path(tempfile.mkdtemp()), 0
        self.model = {(student, lab): InLab() for student in NAMES for lab in ("one", "two")}
        self.weight, self.excused, self.in_lms = 1, set(), {}
        for lab in ("one", "two"):
            fill(self.folder, lab, {})

    def teardown(self):
        shutil.rmtree(self.folder)

    @initialize(first=st.lists(st.tuples(students, labs, work), min_size=3, max_size=8))
    def start(self, first):
        self.edit_the_file(1, set())
        for student, lab, failed in first:
            self.hand_in(student, lab, failed)

    def decide(self, student, lab, action):
        with opened(self.file) as book:
            own = book.table.columns[lab].own_id(student)
            decide(book.labs[lab], own, [action], by="Ada", reason="appeal")

    @rule(weight=st.sampled_from([0, 1, 2]), excused=st.sets(students, max_size=1))
    def edit_the_file(self, weight, excused):
        one = f'weight = {weight}\npolicy = {{ release = "staff" }}'
        two = f"due = 2024-03-01 20:00:00Z\nexcused = {sorted(excused)}"
        self.file = write_course(self.folder, one=one, two=two)
        self.weight, self.excused = weight, excused

    @rule(student=students, lab=labs, failed=work)
    def hand_in(self, student, lab, failed):
        self.serial += 1
        author = Author(student if lab == "one" else str(int(student) + 70), NAMES[student])
        with Gradebook.open(self.folder / f"out-{lab}") as book:
            hand_in(book, author, outcome=result(*failed.split()), content=b"%d" % self.serial)
        own = self.model[student, lab]
        own.earned, own.is_outdated = SCORES[failed], own.mark is not None

    @rule(student=students, lab=labs, points=st.sampled_from([10, 50, 90]))
    def set_total(self, student, lab, points):
        self.decide(student, lab, SetPoints(points))
        self.model[student, lab].mark, self.model[student, lab].is_outdated = points, False

    @rule(student=students)
    def extend(self, student):
        with opened(self.file) as book:
            later = book.table.columns["two"].due.replace(year=2200)
        self.decide(student, "two", Extend(later))
        self.model[student, "two"].extended = True

    @rule(lab=labs)
    def give_zeros(self, lab):
        grader("course", self.file, "--zero", lab)
        for student in NAMES:
            own, is_excused = self.model[student, lab], lab == "two" and student in self.excused
            if own.score is None and not own.extended and not is_excused:
                own.mark = 0

    @rule(lab=labs)
    def release(self, lab):
        with opened(self.file) as book:
            release_class(book.labs[lab], by="Ada")
        for student in NAMES:
            own = self.model[student, lab]
            own.released |= own.score is not None and not own.extended

    @rule(
        student=students, lab=labs, points=st.sampled_from(["", "15", "95"]), prepared=st.booleans()
    )
    def question_and_answer(self, student, lab, points, prepared):
        if prepared:
            self.release(lab)
        own, text = self.model[student, lab], f"Answer in {lab} for {student}"
        if own.earned is None:
            return
        is_shown = own.released or (lab == "two" and not own.extended)
        with opened(self.file) as course:
            book, own_id = course.labs[lab], course.table.columns[lab].own_id(student)
            request = book, own_id, book.grade(own_id).attempt, TOTAL.key, "Why?"
            if own.is_outdated or not is_shown or len(own.answers) == 3:
                with pytest.raises(UserError):
                    regrades.ask(*request)
                return
            regrades.answer(book, own_id, regrades.ask(*request), text, points, by="Ada")
        own.answers.append(text)
        own.mark = int(points) if points else own.mark

    @rule(student=students)
    def teacher_grades_in_the_lms(self, student):
        self.in_lms[student] = TEACHERS_GRADE

    @rule()
    def end_the_term(self):
        """The usual last steps, which single ones would seldom line up."""
        for lab in ("one", "two"):
            self.give_zeros(lab)
            self.release(lab)
        self.export(accept=False)

    @rule(accept=st.booleans())
    def export(self, accept):
        rows = [f"{name},50{s},{s},,A,{self.in_lms.get(s, '')}" for s, name in NAMES.items()]
        head = "Student,ID,SIS User ID,SIS Login ID,Section,Algebra (9)", "Points Possible,,,,,100"
        (sheet := self.folder / "canvas.csv").write_text("\n".join([*head, *rows]))
        options = "--to", "canvas", "--out", self.folder / "export", "--roster", sheet
        grader("export", self.file, *options, *["--accept-changes"] * accept)
        with (self.folder / "export/canvas-grades.csv").open() as file:
            sent = {r["SIS User ID"]: r["Algebra (9)"] for r in csv.DictReader(file) if r["ID"]}
        for student in NAMES:
            total, before = self.total(student), self.in_lms.get(student)
            if student in sent:
                assert float(sent[student]) == total, "it is not the final total"
                assert before != TEACHERS_GRADE, "it went over a teacher's grade"
                assert not before or accept or float(before) == total, "it changed unaccepted"
                self.in_lms[student] = sent[student]
            elif total is not None and before != TEACHERS_GRADE:
                assert before, "a final total stayed behind"
                assert not accept or float(before) == total, "an accepted change stayed behind"

    def total(self, student):
        """None unless it is final."""
        one, two = self.model[student, "one"], self.model[student, "two"]
        counting = [(self.weight, one, one.released)] if self.weight else []
        if student not in self.excused:
            counting.append((3, two, two.released or not two.extended))
        if not counting or any(o.score is None or o.is_outdated or not s for _, o, s in counting):
            return None
        return round(sum(w * own.score for w, own, _ in counting) / sum(c[0] for c in counting), 2)

    @invariant()
    def the_table_and_the_ledger_have_the_models_totals(self):
        expected = {student: self.total(student) for student in NAMES}
        with opened(self.file) as book:
            rows = book.table.rows()
            assert {r.student.id: r.total if r.final else None for r in rows} == expected
            assert {grade.student.id: grade.score for grade in book.grades()} == expected
            for row in rows:
                for lab, entry in row.entries.items():
                    own, grade = (
                        self.model[row.student.id, lab],
                        book.labs[lab].grade(entry.cell.student),
                    )
                    assert entry.cell.score == own.score
                    assert [request.answer.text for request in grade.requests] == own.answers


@pytest.mark.slow
def test_any_sequence_keeps_the_totals_right():
    chosen = settings(
        max_examples=int(os.environ.get("SEQUENCES", "5")),
        stateful_step_count=15,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(
        seed(int(os.environ.get("SEQUENCE_SEED", "1")))(Term), settings=chosen
    )
