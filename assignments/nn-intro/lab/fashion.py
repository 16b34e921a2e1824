"""Reads the reports of guest/fashion.py. They come from the student's process: trust no shape."""

from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from grader.judge import Message, close, fail, msg, numbers, once

T = TypeVar("T")

CPU = 60
STAMP = 17
"""As in guest/fashion.py."""
LEAST_IMAGES = 1000


class Structure(msgspec.Struct):
    dense: list[tuple[int, str]]
    parameters: int
    takes_scores: bool
    rescales: bool

    @property
    def gives_probabilities(self) -> bool:
        """Raw scores are as good, if the loss applies the softmax itself."""
        last = self.dense[-1][1] if self.dense else ""
        return last == "softmax" or (last == "linear" and self.takes_scores)

    def __str__(self) -> str:
        return " → ".join(f"{units} {activation[:20]}" for units, activation in self.dense[:8])


class Images(NamedTuple):
    stamps: np.ndarray
    """Which image each one is."""
    pixels: np.ndarray
    labels: np.ndarray | None = None


class Sets(NamedTuple):
    given: Images
    train: Images
    valid: Images
    test: Images


def report(student: Any, name: str, form: type[T]) -> T:
    try:
        return msgspec.convert(student[f"fashion.{name}"](), form)
    except msgspec.ValidationError:
        fail(msg("fashion.unreadable"))


def classes_of(labels: Any, count: int) -> np.ndarray:
    """Integers, from integers or from one-hot rows."""
    array = numbers(labels, "y")
    if array.shape == (count, 10):
        return np.asarray(array.argmax(axis=1))
    if array.size != count:
        fail(msg("fashion.label-count", images=count, shape=str(array.shape)))
    return array.ravel()


def _images(pixels: Any, labels: Any = None) -> Images:
    pixels = numbers(pixels, "X")
    if pixels.ndim != 2 or pixels.shape[1] <= STAMP or len(pixels) < LEAST_IMAGES:
        fail(msg("fashion.too-few"))
    marks = pixels[:, :STAMP]
    white = marks > (marks.min(axis=0) + marks.max(axis=0)) / 2
    return Images(white @ 2 ** np.arange(STAMP), pixels[:, STAMP:], labels)


@once
def sets_of(student: Any) -> Sets:
    labelled = tuple[object, object]
    *pairs, test = report(student, "preparation", tuple[labelled, labelled, labelled, object])
    given, train, valid = (_images(*pair) for pair in pairs)
    return Sets(given, train, valid, _images(test))


@once
def structure_of(student: Any) -> Structure:
    return report(student, "structure", Structure)


def shared(one: Images, other: Images) -> tuple[np.ndarray, np.ndarray]:
    """The rows at which each of two sets has the images that both have."""
    return np.intersect1d(one.stamps, other.stamps, return_indices=True)[1:]


def overlap(student: Any) -> int:
    sets = sets_of(student)
    return len(shared(sets.train, sets.valid)[0])


def mislabelled(student: Any) -> int:
    sets, wrong = sets_of(student), 0
    truth = classes_of(sets.given.labels, len(sets.given.stamps))
    for images in (sets.train, sets.valid):
        ours, theirs = shared(sets.given, images)
        right = np.sum(classes_of(images.labels, len(images.stamps))[theirs] == truth[ours])
        wrong += len(np.unique(images.stamps)) - int(right)
    return wrong


def largest(images: Images) -> float:
    return float(np.abs(images.pixels).max())


def is_scaled(student: Any) -> bool:
    return largest(sets_of(student).train) <= 10 or structure_of(student).rescales


def scaled_alike(student: Any) -> bool:
    """Whether the same image comes out the same, in whichever set it is."""
    sets = sets_of(student)
    for images in (sets.train, sets.valid):
        here, there = shared(images, sets.test)
        if len(here) and not close(images.pixels[here], sets.test.pixels[there]):
            return False
    return bool(len(shared(sets.train, sets.test)[0]))


def unlike_scales(student: Any) -> Message:
    sets = sets_of(student)
    train, valid, test = map(largest, (sets.train, sets.valid, sets.test))
    return msg("fashion.unlike-scales", train=train, valid=valid, test=test)


def losses(student: Any) -> tuple[float, float]:
    """The model's loss on a batch, and the cross-entropy that is nearest to it."""
    given, labels, loss = report(student, "loss_of_a_batch", tuple[object, object, float])
    outputs = numbers(given, "model(X)")
    if outputs.ndim != 2 or outputs.shape[1] < 10 or not len(outputs):
        fail(msg("fashion.outputs", shape=str(outputs.shape)))
    right = classes_of(labels, len(outputs)).astype(int).clip(0, 9)
    readings = [outputs]
    if outputs.min() >= 0 and outputs.max() <= 1:  # a softmax's, or else a sigmoid's
        chances = outputs.clip(1e-7, 1 - 1e-7)
        readings = [np.log(chances), np.log(chances / (1 - chances))]
    entropies = [
        float(np.mean(np.logaddexp.reduce(scores, axis=1) - scores[np.arange(len(right)), right]))
        for scores in readings
    ]
    return loss, min(entropies, key=lambda entropy: abs(entropy - loss))


def is_cross_entropy(loss: float, entropy: float) -> bool:
    """The margin leaves room for label smoothing."""
    return close(loss, entropy, rel=0.1)
