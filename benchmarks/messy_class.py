"""Grades the code of a messy class: python -m benchmarks.messy_class [SIZE [BACKEND]]

Prints the share in review, and each hand-in that got, with no review, other outcomes than the
same work handed in cleanly. Forms come at about their rates in nine public hand-ins of the lab.
"""

# mypy: allow-untyped-calls

import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from grader.assignment import load_assignment
from grader.pipeline.jobs import Job
from grader.pipeline.submission import Grader
from grader.results import Files, Result
from grader.sandbox import prepare
from tests.support import code_forms as forms
from tests.support import packaging

CODE_PARTS = frozenset({"forward", "backward", "training", "xor", "tests"})
EXTRAS = {
    "earlier-lab": 1.0,
    "demo": 5 / 8,
    "heavy-imports": 1 / 2,
    "todo": 1 / 3,
    "forgotten-import": 2 / 8,
    "starter-copy": 1 / 16,
    "old-version": 1 / 16,
    "syntax-error": 1 / 20,
}
# These call for a review. Only the first rate was observed; the others are assumed.
DOUBTS = {"other-interface": 1 / 9, "no-code": 1 / 60, "tie": 1 / 120}


class Student(NamedTuple):
    name: str
    work: forms.Work
    upload: Files
    doubt: str


class Tally(NamedTuple):
    in_review: Counter[str]
    """By the first reason."""
    needless: list[str]
    """In review, though their form leaves no doubt."""
    silent: list[str]
    """Not in review, though in doubt or with other outcomes than the clean work's."""
    silent_zeros: list[str]


def messy_class(size: int, seed: int = 0) -> Iterator[Student]:
    rng = random.Random(seed)
    doubts = [kind for kind, rate in DOUBTS.items() for _ in range(round(rate * size))]
    for number, doubt in enumerate(doubts + [""] * (size - len(doubts))):
        work = forms.Work()
        if not doubt and rng.random() < 0.4:
            work = work.edit(rng.choice(list(forms.SLIPS.values())))
        written = work
        if doubt == "other-interface":
            written = work.edit(*rng.choice(list(forms.INTERFACES.values())))
        files = forms.handed_in(
            written,
            layout=rng.choice(["one-file", "three-files", *forms.LAYOUTS]),
            activation=rng.choices(forms.ACTIVATIONS, weights=(1, 2, 1, 2, 3))[0],
            methods=rng.choices(forms.METHOD_NAMES, weights=(5, 1, 1, 1))[0],
            extras=[extra for extra, rate in EXTRAS.items() if rng.random() < rate],
            encoding=rng.choice(["utf-8", "crlf"] * 5 + list(forms.ENCODINGS)),
        )
        if doubt == "tie":
            other = work.edit(forms.SLIPS["bias-missing"])
            files = packaging.wrapped(forms.handed_in(work), "a")
            files |= packaging.wrapped(forms.handed_in(other), "b")
        if doubt == "no-code":
            files = {"RAPPORT.md": b"# Introduction\n"}
        pack: Any = rng.choice(list(packaging.FORMS.values()))
        yield Student(f"student-{number:03}", work, pack(files), doubt)


def tally(size: int, grade: Callable[[Files], Result], seed: int = 0) -> Tally:
    def credits(result: Result) -> dict[str, float]:
        return {outcome.check: outcome.credit for outcome in result.outcomes}

    found = Tally(Counter(), [], [], [])
    clean: dict[forms.Work, dict[str, float]] = {}
    for student in messy_class(size, seed):
        if student.work not in clean:
            clean[student.work] = credits(grade(forms.handed_in(student.work)))
        result = grade(student.upload)
        if reviews := result.findings.reviews:
            found.in_review[reviews[0].message.id] += 1
            found.needless.extend([student.name] * (not student.doubt))
        elif student.doubt or credits(result) != clean[student.work]:
            (found.silent if any(credits(result).values()) else found.silent_zeros).append(
                student.name
            )
    return found


def main(size: str = "120", backend: Any = "none") -> int:
    assignment = load_assignment("mlp")
    environment = prepare(backend, assignment.settings.sandbox, assignment.folder)
    with Grader(assignment, environment) as grader:
        found = tally(int(size), lambda files: grader.grade(Job(files, b"", CODE_PARTS)))
    share = found.in_review.total() / int(size)
    print(f"In review: {found.in_review.total()} of {size} ({share:.1%})")
    for reason, count in found.in_review.most_common():
        print(f"  {count:3} {reason}")
    print("Needless reviews:", *found.needless or ["none"])
    print("Silent zeros:", *found.silent_zeros or ["none"])
    print("Other silent differences:", *found.silent or ["none"])
    return int(share > 0.15 or bool(found.silent or found.silent_zeros))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
