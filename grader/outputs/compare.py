"""Whose grade moved between two gradebooks, and why."""

from collections.abc import Iterator

from grader.gradebook import Gradebook
from grader.gradebook.statements import batches
from grader.messages import digits, label, msg, tell
from grader.outputs.table import shown
from grader.results import Author, Record
from grader.scoring import Grade

LINES = {
    "deduction": msg("compare.deductions"),
    "late": msg("compare.late"),
    "staff": msg("compare.by-staff"),
}


class Move(Record, frozen=True):
    student: Author
    old: float | None
    new: float | None
    reasons: tuple[str, ...]

    def __str__(self) -> str:
        return tell(
            "compare.move",
            student=label(self.student),
            change=_change(self.old, self.new),
            reasons=tell("compare.separator").join(self.reasons),
        )


def compare(old_book: Gradebook, new_book: Gradebook) -> Iterator[Move]:
    """By name; then those who are only in the old one."""
    ids = [person.id for person in new_book.people()]
    for batch in batches(ids):
        earlier = {grade.student.id: grade for grade in old_book.grades(batch)}
        for new in new_book.grades(batch):
            old = earlier.get(new.student.id)
            if old is None:
                yield Move(new.student, None, new.score, (tell("compare.not-in-old"),))
            elif _points(old) != _points(new):
                was, now = old_book.attempt(old.attempt), new_book.attempt(new.attempt)
                other = (
                    [tell("compare.another-hand-in")]
                    if was and now and was.graded_digest != now.graded_digest
                    else []
                )
                yield Move(new.student, old.score, new.score, (*other, *_reasons(old, new)))
    present = set(ids)
    for old in old_book.grades(p.id for p in old_book.people() if p.id not in present):
        yield Move(old.student, old.score, None, (tell("compare.not-in-new"),))


def _points(grade: Grade) -> list[float | None]:
    return [shown(grade.score), shown(grade.max_score) if grade.score else None]


def _change(old: float | None, new: float | None) -> str:
    return " → ".join(
        tell("compare.no-score") if points is None else digits(shown(points))
        for points in (old, new)
    )


def _reasons(old: Grade, new: Grade) -> Iterator[str]:
    if old.state != new.state:
        yield tell("compare.state", old=msg(f"state.{old.state}"), new=msg(f"state.{new.state}"))
        return
    if old.max_score != new.max_score:
        yield tell("compare.maximum", change=_change(old.max_score, new.max_score))
    for name in {**old.parts, **new.parts}:
        was, now = old.parts.get(name), new.parts.get(name)
        if was is None or now is None:
            yield tell("compare.counts" if now else "compare.no-longer-counts", part=name)
        elif shown(was.score) != shown(now.score):
            if was.by_staff or now.by_staff:
                why = (
                    tell("compare.set-by-staff") if now.by_staff else tell("compare.no-longer-set")
                )
            elif was.mode != now.mode:
                why = tell("compare.mode", mode=msg(f"mode.{now.mode}"))
            else:
                why = ", ".join(_checks(old, new, name)) or tell("compare.other-weights")
            yield f"{name} {_change(was.score, now.score)} ({why})"
    for kind, title in LINES.items():
        before, after = (sum(x.points for x in g.lines if x.kind == kind) for g in (old, new))
        if shown(before) != shown(after):
            yield f"{tell(title)} {_change(before, after)}"


def _checks(old: Grade, new: Grade, part: str) -> Iterator[str]:
    before, after = (
        {k: c.score / c.max_score for k, c in g.checks.items() if c.part == part and c.max_score}
        for g in (old, new)
    )
    for check in {**before, **after}:
        if check not in before or check not in after:
            yield tell("compare.new" if check in after else "compare.gone", check=check)
        elif abs(before[check] - after[check]) > 1e-4:
            verdicts = {0.0: "compare.fails", 1.0: "compare.passes"}
            verdict = verdicts.get(after[check], "compare.earns")
            yield tell(verdict, check=check, percent=f"{100 * after[check]:.0f}")
