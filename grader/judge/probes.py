"""Probes: fixed questions that earn no points. A hand-in's answers to them are its signature.

Each probe measures one quantity against the student's own earlier values, and is not asked when
what it rests on is wrong. Mistakes therefore show in separate probes, and a pair of them needs no
signature of its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from grader.judge.expectations import close
from grader.judge.unusable import is_about_a_value
from grader.judge.verdicts import Failure
from grader.results import Message, Record
from grader.sandbox import Remote, Session, Stopped, StudentError

TOLERANCE = 5e-3, 1e-5
CHECK_TOLERANCE = 2e-5, 1e-9
"""Relative and absolute. Two mistakes may be as near to each other as a check can tell."""


class Answer(Record, frozen=True):
    value: str | tuple[float, ...]
    """A word or some numbers, the same for every right solution."""
    evidence: Message | None = None
    """Says it in the student's own numbers, for when it is not the right answer."""
    case: str = ""
    """Only in a check's answer: how it failed, and all of what it saw but the numbers."""

    @classmethod
    def of(cls, value: Any, evidence: Message | None = None) -> "Answer":
        """From any value of the student's. Values that `equals` finds equal give one answer."""
        return cls(_spelt(value), evidence)

    def agrees(self, other: "Answer") -> bool:
        if self.case != other.case:
            return False
        if isinstance(self.value, str) or isinstance(other.value, str):
            return self.value == other.value
        return close(self.value, other.value, *(CHECK_TOLERANCE if self.case else TOLERANCE))

    @property
    def is_telling(self) -> bool:
        """Whether a check saw numbers that other wrong code would hardly give by chance."""
        if not self.case or isinstance(self.value, str):
            return False
        return len(set(self.value)) > 2 or any(number * 1000 % 1 for number in self.value)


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


Question = Callable[[Any], Answer | None]


@overload
def probe(function: Question, /) -> Probe: ...
@overload
def probe(*, needs: Sequence[Probe] = (), part: str = "") -> Callable[[Question], Probe]: ...
def probe(
    function: Question | None = None, /, *, needs: Sequence[Probe] = (), part: str = ""
) -> Probe | Callable[[Question], Probe]:
    """Make a probe of a function that takes `student` and gives an `Answer`.

    It is asked only if the probes that it `needs` got the right answer. If it gives None, or the
    student's code raises or returns something unusable, it tells nothing. With a `part`, it is
    asked only of hand-ins that lost points there.
    """

    def mark(function: Question) -> Probe:
        return Probe(function.__name__, function, tuple(p.name for p in needs), part)

    return mark(function) if function else mark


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
        except Exception as error:
            if right is None or not is_about_a_value(error):
                raise
            continue  # it tripped over their value. The points are known, and must not be lost
        if answer is not None:
            signature[each.name] = answer
    return signature
