"""Probes of the loss, the accuracy and the initial weights."""

from typing import Any

import numpy as np
from assignment.lab import fitting
from assignment.lab.answers import answer, label
from assignment.lab.unwritten import needs_written

from grader.judge import Answer, close, numbers, once, probe

TARGETS, OUTPUTS = np.array([[1.0], [0.0], [1.0]]), np.array([[0.7], [0.1], [0.5]])
ERRORS = TARGETS - OUTPUTS


def scalar(value: Any) -> float:
    return float(numbers(numbers(value).squeeze(), shape=()))


@once
def loss(student: Any, copies: int) -> float:
    needs_written(student, "compute_loss")
    network = student.PerceptronMultiCouches([2, 2, 1])
    return scalar(network.compute_loss(TARGETS.repeat(copies, 0), OUTPUTS.repeat(copies, 0)))


@probe(part="training")
def loss_error(student: Any) -> Answer:
    got = loss(student, 1)
    mean = abs(got) / (len(ERRORS) if close(loss(student, 2), 2 * got) else 1)
    squared, plain = np.mean(ERRORS**2), np.array([np.abs(ERRORS).mean(), ERRORS.mean()])
    choices = {"squared": [squared, squared / 2], "not squared": [*plain, *plain / 2, 2 * plain[1]]}
    choices["not squared"] += [plain[1] ** 2, plain[1] ** 2 / 2]  # the mean is, in their place
    choices["cross-entropy"] = [-np.log(1 - np.abs(ERRORS)).mean()]
    return answer(label(mean, choices), "loss-error", got=got, expected=float(squared))


@probe(part="training")
def loss_mean(student: Any) -> Answer | None:
    single, double = loss(student, 1), loss(student, 2)
    if single == 0:
        return None
    value = label(double / single, {"mean": 1.0, "sum": 2.0})
    return answer(value, "loss-mean", single=single, double=double)


@probe(part="training")
def accuracy(student: Any) -> Answer:
    network = student.PerceptronMultiCouches([2, 2, 1])
    outputs = np.linspace(0.0025, 0.9975, 200).reshape(-1, 1)
    ones, zeros = (
        scalar(network.compute_accuracy(np.full_like(outputs, y), outputs)) for y in (1.0, 0.0)
    )
    if max(ones, zeros) > 1:  # a percentage
        ones, zeros = ones / 100, zeros / 100
    if close([ones, zeros], [0.5, 0.5]):
        return Answer("at one half")
    by_threshold = close(ones + zeros, 1.0) or ones + zeros < 1
    return answer(
        "elsewhere" if by_threshold else (ones, zeros), "accuracy", ones=ones, zeros=zeros
    )


@probe(part="training")
def fit_epochs(student: Any) -> Answer:
    needs_written(student, "forward", "backward")
    return answer("ignored" if fitting.ignores_epochs(student) else "as asked", "fit-epochs")


@probe(part="training")
def fit_samples(student: Any) -> Answer:
    needs_written(student, "forward", "backward")
    return answer("all" if fitting.learns_from_validation(student) else "training", "fit-samples")


@probe(part="training", needs=[fit_epochs])
def history(student: Any) -> Answer:
    needs_written(student, "forward", "backward", "compute_loss")
    lengths = fitting.curve_lengths(student)
    value = "kept" if fitting.keeps_history(lengths) else "not kept"
    return answer(value, "history", lengths=lengths)


@probe(part="training", needs=[history])
def history_lists(student: Any) -> Answer:
    return answer("shared" if fitting.shares_a_list(student) else "apart", "history-lists")


@probe(part="training", needs=[history_lists])
def history_validation(student: Any) -> Answer:
    value = "training" if fitting.ignores_validation(student) else "validation"
    return answer(value, "history-validation")


@probe(part="training")
def initial_weights(student: Any) -> Answer:
    weights = numbers(student.CoucheNeurones(3, 4).weights, shape=(4, 3))
    value = "equal" if np.ptp(weights, axis=0).max() == 0 else "different"
    return answer(value, "initial-weights", got=tuple(weights[0].tolist()))
