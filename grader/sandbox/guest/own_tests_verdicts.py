"""Runs one case of a student's test, and reads its verdict: raised, printed or returned."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any, NamedTuple

import numpy as np

MAX_SAID = 100_000
"""Characters that are read of what one run prints."""

_WORD = re.compile(r"[^\W\d_]{2,}|[\u2600-\u27bf\U0001f300-\U0001faff]")
_TALLY = re.compile(r"(?<!\d)\d++ ?(?:/|sur|(?:out )?of) ?\d+|(?<=^returns )\d+", re.M)
_PART_OF_A_NUMBER = frozenset({"nan", "inf", "array", "dtype", "float", "int", "np", "shape"})
_NONE_OF_THEM = re.compile(r"\b0 +(?:tests? +)?\w+|\b\w++ *[:=] *0(?![.,\d])")
_FAILURE = re.compile(r"False|[Ff]aux|(?i:fail|[eé]ch(?:ec|ou)|incorrect|\bKO\b)|[❌✗✘]")


class Enough(BaseException):
    """Raised by a module of faults to end a test that has become a long training run."""


class Verdict(NamedTuple):
    error: BaseException | None
    said: str
    """What it printed and returned, until it was cut short."""
    cut_short: bool

    @property
    def words(self) -> set[str]:
        """With tallies such as "3/4". Other numbers change with any fault, noticed or not."""
        return {*_WORD.findall(self.said), *_TALLY.findall(self.said)} - _PART_OF_A_NUMBER

    @property
    def says_failure(self) -> bool:
        return bool(self._failures)

    def says_otherwise(self, other: "Verdict") -> bool:
        """Whether its words or its exit status differ, and not just because it crashed."""
        if self.error is not None:
            return isinstance(self.error, SystemExit)
        return self.words != other.words or self._failures != other._failures

    @property
    def _failures(self) -> int:
        return len(_FAILURE.findall(_NONE_OF_THEM.sub("", self.said)))

    def fails(self, asserts: bool, is_script: bool) -> bool:
        """Whether a case fails with no fault. A script's case is one of its top-level checks."""
        # What a test asserts after its training was cut short need not hold.
        raises = self.error is not None and (is_script or not self.cut_short)
        return raises or (self.says_failure and not asserts)

    def is_worse_than(self, without_fault: "Verdict", asserts: bool) -> bool:
        """Whether a case now raises an error, or says other words than it does with no fault."""
        counts_to_the_end = asserts and without_fault.error is None
        if self.error and (counts_to_the_end or not self.cut_short):
            return True
        differs = self.says_failure or self.words != without_fault.words
        return differs and not without_fault.says_failure


class _Said(io.StringIO):
    def __init__(self, run: Any) -> None:
        super().__init__()
        self._run = run

    def write(self, text: str) -> int:
        if not self._run.cut_short and self.tell() < MAX_SAID:
            super().write(text)
        return len(text)


@contextmanager
def _listening(said: _Said) -> Iterator[None]:
    """Keep what is printed, and what is logged, wherever the student's settings would send it."""
    import logging

    root, handler = logging.getLogger(), logging.StreamHandler(said)
    level = root.level
    root.addHandler(handler)
    root.setLevel(logging.INFO)
    try:
        with redirect_stdout(said):
            yield
    finally:
        root.removeHandler(handler)
        root.setLevel(level)


def verdict_of(case: Callable[[], object], run: Any, listens: bool) -> Verdict:
    """`run` is what the module of faults gave. With `listens`, prints and results are kept."""
    said, error = _Said(run), None
    try:
        with _listening(said) if listens else nullcontext():
            returned = case()
        if listens and isinstance(returned, bool | np.bool_ | str | tuple | list | np.ndarray):
            said.write(f"\n{returned}")
        elif listens and isinstance(returned, int | np.integer):  # a count of errors, or of passes
            said.write(f"\nreturns {returned}")
    except Enough:
        pass  # all that it has checked so far holds
    except MemoryError:
        raise
    except BaseException as raised:  # pytest's failures are no `Exception`
        error = None if isinstance(raised, SystemExit) and not raised.code else raised
    return Verdict(error, said.getvalue(), bool(run.cut_short))
