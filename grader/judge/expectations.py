"""Comparisons that take anything a student may return, and say how it differs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grader.judge.verdicts import Failure
from grader.results import Message, Mismatch, Value, msg
from grader.sandbox import Remote, StudentError

Array = NDArray[np.float64]

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_CHARACTERS = 4, 4, 200
MOST_WRITTEN_CELLS = 200_000
RESULT = msg("judge.the-result")


def as_array(value: Any) -> Array | None:
    """Real numbers as an array, or None if the value is anything else."""
    if _holds(value, (Remote, str, bytes)):  # numpy would pad every text to the longest
        return None
    try:
        array = np.asarray(value)
    except ValueError:  # rows of different lengths
        return None
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def close(value: Any, expected: ArrayLike, rel: float = 1e-3, tiny: float = 5e-7) -> bool:
    """Whether the shapes agree and max|error| ≤ rel · max|expected| + tiny. NaN is never close."""
    got, wanted = as_array(value), np.asarray(expected, dtype=float)
    if got is None or got.shape != wanted.shape:
        return False
    with np.errstate(all="ignore"):
        limit = rel * np.abs(wanted).max(initial=0) + tiny
        return bool(np.abs(got - wanted).max(initial=0) <= limit < np.inf)


def numbers(
    value: Any, what: Message | str | None = None, shape: tuple[int, ...] | None = None
) -> Array:
    """A student's value as finite numbers to compute with. The check fails if it is not."""
    expectation = expect(value, what)
    array = expectation.array() if shape is None else expectation.has_shape(shape)
    if not np.isfinite(array).all():
        expectation.differs("judge.not-finite")
    return array


def shown(value: Any, around: tuple[int, int] = (0, 0)) -> Value:
    """A value cut down for the page: the part of an array that holds one cell, or some text."""
    array = as_array(value)
    if array is None or array.size == 0:
        return _written(_text(value))
    table = _table(array)
    top, left = max(0, around[0] - SHOWN_ROWS + 1), max(0, around[1] - SHOWN_COLUMNS + 1)
    rows = table[top : top + SHOWN_ROWS, left : left + SHOWN_COLUMNS].tolist()
    return Value(shape=array.shape, rows=tuple(map(tuple, rows)), corner=(top, left))


@dataclass(frozen=True)
class Expectation:
    value: Any
    what: Message | None

    def array(self) -> Array:
        array = as_array(self.value)
        if array is None:
            self.differs("judge.not-numbers", got=shown(self.value).text)
        return array

    def has_shape(self, shape: tuple[int, ...]) -> Array:
        array = self.array()
        if shape and not array.shape:
            self.differs("judge.single-number", expected=str(tuple(shape)), got=f"{array:g}")
        if array.shape != tuple(shape):
            self.differs("judge.wrong-shape", expected=str(tuple(shape)), got=str(array.shape))
        return array

    def close_to(self, expected: Any, rel: float = 1e-3, tiny: float = 5e-7) -> None:
        try:
            wanted = np.asarray(expected, dtype=float)
        except (TypeError, ValueError):
            if not isinstance(expected, dict | list | tuple):
                raise
            self._close_in_each(expected, rel, tiny)
            return
        got = self.has_shape(wanted.shape)
        if close(got, wanted, rel, tiny):
            return
        with np.errstate(all="ignore"):
            errors = _table(np.abs(got - wanted))
        row, column = divmod(int(errors.argmax()), errors.shape[1])
        ours, theirs = shown(wanted, (row, column)), shown(got, (row, column))
        self.differs(
            "judge.wrong-values" if np.isfinite(got).all() else "judge.not-finite",
            Mismatch(ours, theirs, (row - ours.corner[0], column - ours.corner[1])),
        )

    def _close_in_each(self, expected: Any, rel: float, tiny: float) -> None:
        """For what is no one array: a dict, or several results such as `(centres, labels)`."""
        value, is_dict = self.value, isinstance(expected, dict)
        if is_dict:
            is_alike = isinstance(value, dict) and value.keys() == expected.keys()
        else:
            is_alike = isinstance(value, list | tuple) and len(value) == len(expected)
        if not is_alike:
            self.differs("judge.wrong-values", _mismatch(expected, value))
        for key in expected if is_dict else range(len(expected)):
            item = Expectation(
                value[key], msg("judge.item", what=self.what or RESULT, key=repr(key))
            )
            if expected[key] is None or isinstance(expected[key], str):
                item.equals(expected[key])
            else:
                item.close_to(expected[key], rel, tiny)

    def at_least(self, minimum: float) -> None:
        got = float(numbers(self.value, self.what, ()))
        if got < minimum:
            self.differs("judge.too-low", minimum=float(minimum), got=got)

    def at_most(self, maximum: float) -> None:
        got = float(numbers(self.value, self.what, ()))
        if got > maximum:
            self.differs("judge.too-high", maximum=float(maximum), got=got)

    def equals(self, expected: Any) -> None:
        if not _equal(self.value, expected):
            self.differs("judge.wrong-values", _mismatch(expected, self.value))

    def differs(self, message_id: str, mismatch: Mismatch | None = None, **args: Any) -> NoReturn:
        message = msg(message_id, what=self.what or RESULT, **args)
        raise Failure(message, mismatch=mismatch, quantity=self.what, seen=(self.value,))


def expect(value: Any, what: Message | str | None = None) -> Expectation:
    """Start a comparison. `what` names the quantity: a message, or code such as `f(2)`."""
    return Expectation(value, msg("judge.code", code=what) if isinstance(what, str) else what)


@contextmanager
def raises(kind: type[Exception] | str, what: Message | str | None = None) -> Iterator[None]:
    """The student's code must raise this exception, or one derived from it, within the block."""
    name = kind if isinstance(kind, str) else kind.__name__
    try:
        yield
    except StudentError as error:
        if name not in (error.raised.type, *error.bases):
            raise
    else:
        expect(None, what or msg("judge.this-call")).differs("judge.not-raised", error=name)


def _mismatch(expected: Any, value: Any) -> Mismatch:
    """Both as Python writes them. Of long ones, the place where they differ."""
    if isinstance(expected, np.ndarray):
        return Mismatch(shown(expected), shown(value))
    texts = [_text(expected), _text(value)]
    if max(map(len, texts)) <= SHOWN_CHARACTERS:
        return Mismatch(_written(texts[0]), _written(texts[1]))
    if isinstance(expected, dict) and isinstance(value, dict) and not _holds(value, Remote):
        same = {key for key in expected if key in value and _equal(value[key], expected[key])}
        rests = [{k: v for k, v in each.items() if k not in same} for each in (expected, value)]
        texts = [_text(rest)[:-1] + (", …}" if rest else "…}") for rest in rests] if same else texts
    unequal = (at for at, (a, b) in enumerate(zip(*texts, strict=False)) if a != b)
    start = max(0, next(unequal, min(map(len, texts))) - SHOWN_CHARACTERS // 4)
    ours, theirs = (_written("…" * bool(start) + text[start:]) for text in texts)
    return Mismatch(ours, theirs)


def _text(value: Any) -> str:
    if _holds(value, Remote) or _cells(value) > MOST_WRITTEN_CELLS:
        return "<object>"
    with np.printoptions(legacy="1.21"):  # 3 rather than np.int64(3)
        return repr(value)


def _cells(value: Any) -> int:
    """What writing its arrays would cost. numpy abridges a long side, but not many short ones."""
    if isinstance(value, np.ndarray):
        return 20 + min(value.size, max(1000, 1 << 3 * value.ndim))
    if isinstance(value, dict):
        return sum(map(_cells, value.values()))
    return sum(map(_cells, value)) if isinstance(value, list | tuple) else 0


def _written(text: str) -> Value:
    return Value(text=text if len(text) <= SHOWN_CHARACTERS else text[: SHOWN_CHARACTERS - 1] + "…")


def _holds(value: Any, kinds: type | tuple[type, ...]) -> bool:
    if isinstance(value, dict):
        value = (*value, *value.values())
    if isinstance(value, (list, tuple, set, frozenset)):
        return any(map(_holds, value, repeat(kinds)))
    return isinstance(value, kinds)


def _equal(value: Any, expected: Any) -> bool:
    if _holds(value, Remote):  # a student's object answers to nothing on this side
        return False
    if isinstance(value, np.ndarray) or isinstance(expected, np.ndarray):
        return close(value, expected, 0, 0) if as_array(expected) is not None else False
    if isinstance(expected, dict) and isinstance(value, dict):
        return value.keys() == expected.keys() and all(_equal(value[k], expected[k]) for k in value)
    if isinstance(expected, list | tuple) and isinstance(value, list | tuple):
        return len(value) == len(expected) and all(map(_equal, value, expected))
    if isinstance(expected, np.generic):  # which would try to make an array of the value
        expected = expected.item()
    same = value == expected
    return same is True or same is np.True_


def _table(array: Array) -> Array:
    return array.reshape(-1, array.shape[-1]) if array.ndim > 1 else array.reshape(1, -1)
