"""Probes: fixed questions that earn no points. A hand-in's answers to them are its signature."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.judge.expectations import close
from grader.judge.verdicts import Failure
from grader.results import Message, Record
from grader.sandbox import Remote, Session, Stopped, StudentError

TOLERANCE = 5e-3


class Answer(Record, frozen=True):
    value: str | tuple[float, ...]
    """A word or some numbers, the same for every right solution."""
    evidence: Message | None = None
    """Says it in the student's own numbers, for when it is not the right answer."""

    @classmethod
    def of(cls, value: Any, evidence: Message | None = None) -> "Answer":
        """From any value of the student's. Values that `equals` finds equal give one answer."""
        return cls(_spelt(value), evidence)

    def agrees(self, other: "Answer") -> bool:
        if isinstance(self.value, str) or isinstance(other.value, str):
            return self.value == other.value
        return close(self.value, other.value, TOLERANCE, 1e-5)


def _spelt(value: Any) -> str:
    if isinstance(value, dict | set | frozenset):
        items = value.items() if isinstance(value, dict) else value
        return "{" + ", ".join(sorted(map(_spelt, items))) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_spelt, value)) + "]"
    if isinstance(value, np.ndarray):
        return _spelt(value.tolist())
    if isinstance(value, int | float):
        return f"{value + 0.0:.12g}"
    return "<object>" if isinstance(value, Remote) else repr(value)


Signature = dict[str, Answer]
"""By probe. One that could tell nothing is absent."""


@dataclass(frozen=True)
class Probe:
    name: str
    function: Callable[[Any], Answer | None]
    needs: tuple[str, ...]
    part: str = ""


def probe(
    *, needs: Sequence[Probe] = (), part: str = ""
) -> Callable[[Callable[[Any], Answer | None]], Probe]:
    """Make a probe of a function that takes `student` and gives an `Answer`.

    It is asked only if the probes that it `needs` got the right answer. If it gives None, or the
    student's code raises or returns something unusable, it tells nothing. With a `part`, it is
    asked only of hand-ins that lost points there.
    """
    return lambda function: Probe(function.__name__, function, tuple(p.name for p in needs), part)


def ask(probes: Sequence[Probe], session: Session, right: Signature | None) -> Signature:
    """`right` is the reference's signature, or None when this is the reference."""
    signature: Signature = {}

    def is_right(name: str) -> bool:
        return name in signature and (right is None or signature[name].agrees(right[name]))

    for each in probes:
        if not all(map(is_right, each.needs)) or (right is not None and each.name not in right):
            continue
        session.next_check()
        try:
            answer = each.function(session.student)
        except (Failure, StudentError):
            continue
        except Stopped:
            return {}  # code that hangs or crashes would do so again for each probe
        if answer is not None:
            signature[each.name] = answer
    return signature
