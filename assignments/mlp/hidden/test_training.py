"""The loss, and learning a ring. What the sheet gives counts only once the network learns."""

from contextlib import suppress
from functools import partial

import numpy as np
from assignment.hidden.maths import learned_outputs
from assignment.lab import fitting
from assignment.lab.losses import squared_or_entropy
from assignment.lab.rig import first_weights
from assignment.lab.runs import TRAINING_CPU, TrainingTask, learn
from assignment.public.test_backward import trial
from assignment.public.test_forward import test_network_builds

from grader.judge import Stopped, StudentError, check, expect, fail, msg, numbers

NEEDS = [test_network_builds]


def disc_and_ring(count, turn):
    """`count` points near the origin, labelled 1, and as many around them."""
    angles = 2 * np.pi * (np.arange(count) + turn) / count
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    radii = np.resize([0.3, 0.6, 0.9], (count, 1))
    X = np.vstack([radii * circle, (2 + radii) * circle])
    return X, np.repeat([[1.0], [0.0]], count, axis=0)


def compare_loss(student, y, predicted, totals):
    """Their loss must be one of these totals, averaged over the samples or over all values."""
    samples, outputs = y.shape
    network = student.PerceptronMultiCouches([2, 3, outputs])
    what = msg("q.loss", samples=samples, outputs=outputs)
    got = numbers(network.compute_loss(y, predicted), what).squeeze()
    accepted = [total / count for total in totals for count in (y.size, samples)]
    nearest = min(accepted, key=lambda loss: np.abs(got - loss).sum())
    expect(got, what).close_to(nearest, tiny=5e-5)  # it may be rounded for display


def compare_squared_error(student, rng, outputs):
    for samples in (7, 11, 5):
        y = rng.integers(0, 2, (samples, outputs)).astype(float)
        y[:2, 0] = 0, 1
        predicted = np.abs(y - rng.integers(20, 100, y.shape) / 256)
        squares = float(np.sum((y - predicted) ** 2))
        compare_loss(student, y, predicted, (squares, squares / 2))


def compare_cross_entropy(student, rng, outputs):
    for samples in (7, 11, 5):
        y = np.eye(outputs)[rng.permutation(samples) % outputs]
        predicted = rng.uniform(0.2, 1, y.shape)
        predicted /= predicted.sum(axis=1, keepdims=True)
        compare_loss(student, y, predicted, (-float(np.sum(y * np.log(predicted))),))


@check(part="training", points=2, needs=NEEDS, fr="Le coût est l’erreur quadratique moyenne.")
def test_loss(student, rng):
    """The loss is the mean squared error."""
    compare_squared_error(student, rng, 1)


@check(part="training", points=1, needs=NEEDS, fr="Le coût est juste aussi avec plusieurs sorties.")
def test_loss_outputs(student, rng):
    """The loss is right with several outputs too."""
    squared_or_entropy(
        student,
        3,
        partial(compare_squared_error, student, rng, 3),
        partial(compare_cross_entropy, student, rng, 3),
    )


@check(
    part="training",
    points=3,
    needs=NEEDS,
    cpu=TRAINING_CPU,
    fr="Le réseau apprend à séparer un disque de l’anneau qui l’entoure.",
)
def test_learns_ring(student):
    """The network learns to tell a disc from the ring around it."""
    X, y = disc_and_ring(50, 0.5)
    task = TrainingTask("ring", *disc_and_ring(16, 0), 1, rate=0.5, epochs=200, enough=60, asked=X)

    def accuracy(outputs):
        return np.mean((outputs > 0.5) == y)

    def test(run):
        ours = learned_outputs(run.weights, X, trial(student).is_output_right)
        outputs = run.outputs(ours, lambda a: accuracy(a) >= 0.95)
        best = max(map(accuracy, outputs))
        expect(best, msg("q.ring-accuracy", epochs=task.epochs)).at_least(0.95)

    learn(student, task, test)


@check(
    part="training",
    points=1,
    needs=[test_learns_ring],
    fr="L’exactitude compte les sorties qui sont du bon côté de 0,5.",
)
def test_accuracy(student, rng):
    """Accuracy counts the outputs that are on the right side of 0.5."""
    network = student.PerceptronMultiCouches([2, 3, 1])
    for wrong in rng.permutation(np.arange(1, 6))[:2]:
        predicted = np.array([0.49, 0.51, 0.3, 0.7, *rng.uniform(0.02, 0.45, 9)]).reshape(-1, 1)
        y = (predicted > 0.5) * 1.0
        predicted[-wrong:] = 0.99
        got = numbers(network.compute_accuracy(y, predicted), msg("q.accuracy")).squeeze()
        whole = 100 if (got > 1).any() else 1  # it may be a percentage, and rounded
        expect(got, msg("q.accuracy")).close_to(whole * (1 - wrong / len(y)), tiny=whole / 200)


@check(
    part="training",
    points=1,
    needs=[test_learns_ring],
    cpu=TRAINING_CPU,
    fr="`history` note le coût et l’exactitude au fil des époques, sur la validation aussi.",
)
def test_history(student):
    """`history` notes the loss and the accuracy over the epochs, for validation too."""
    if not fitting.keeps_history(lengths := fitting.curve_lengths(student)):
        fail(msg("evidence.history", lengths=lengths))
    if fitting.shares_a_list(student):
        fail(msg("evidence.history-lists"))
    if fitting.ignores_validation(student):
        fail(msg("evidence.history-validation"))
    # Learning from the validation data shows in the curves too, and has a check of its own.
    if (name := fitting.misnoted_curve(student)) and not fitting.learns_from_validation(student):
        fail(msg("evidence.history-values", name=name))


@check(
    part="training",
    points=1,
    needs=[test_learns_ring],
    cpu=TRAINING_CPU,
    fr="`fit` apprend pendant le nombre d’époques demandé, sur les seules données d’entraînement.",
)
def test_fit_as_asked(student):
    """`fit` learns for the number of epochs that is asked, from the training data alone."""
    with suppress(StudentError, Stopped):  # a `fit` that does not end is paid for in other checks
        if fitting.ignores_epochs(student):
            fail(msg("evidence.fit-epochs"))
        if counts := fitting.miscounted_steps(student):
            fail(msg("evidence.fit-steps", epochs=counts[0], steps=counts[1]))
        if fitting.learns_from_validation(student):
            fail(msg("evidence.fit-samples"))


@check(
    part="training",
    points=1,
    needs=[test_learns_ring],
    fr="Les neurones d’une couche partent de poids différents et modérés.",
)
def test_initial_weights(student):
    """The neurons of a layer start with different, moderate weights."""
    weights = numbers(first_weights(student, 20, 30), msg("q.new-weights"), (30, 20))
    if len(set(map(tuple, weights.tolist()))) < len(weights):
        fail(msg("mlp.equal-neurons"))
    if abs(weights.mean()) > weights.std():
        fail(msg("evidence.one-sign"))
    # Twice that of plain normal weights: beyond it, sigmoids start saturated.
    expect(weights.std(), msg("q.spread")).at_most(2)
