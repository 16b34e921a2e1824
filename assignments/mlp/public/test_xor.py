"""One XOR run, with the pictures of what the network learned."""

from contextlib import suppress

import numpy as np
from assignment.lab.example import scale_of
from assignment.lab.rig import first_weights, load, network_with
from assignment.lab.runs import TRAINING_CPU, XOR, XOR_X, XOR_Y, first_run, fitted, learn
from assignment.lab.unwritten import blanks
from assignment.public.test_forward import test_network_builds

from grader.judge import (
    FAILURES,
    Curve,
    Note,
    StudentError,
    Surface,
    check,
    close,
    fail,
    msg,
    numbers,
    rests_on,
    show,
)

SIDE = np.linspace(-0.25, 1.25, 25)
CURVE_POINTS = 60
BACKWARD_EXAMPLE = ("output_delta", "output_weights", "hidden_delta", "hidden_weights")


def predictions(student, weights, X):
    network, _ = network_with(student, weights)
    try:
        got = network.predict(X)
    except StudentError as error:
        try:  # it may insist on a `fit`, or use what that has noted
            network.fit(XOR_X, XOR_Y, epochs=100, verbose=False)
        except StudentError:
            raise error from None
        load(student, network, weights)
        got = network.predict(X)
    # The sheet gives `predict`: it may as well give classes, or a flat array.
    what = msg("q.predictions")
    if numbers(got, what).shape == (1, len(X)):
        numbers(got, what, (len(X), 1))  # but not a column for each sample
    return numbers(numbers(got, what).reshape(-1, 1), what, (len(X), 1))


def show_surface(student, weights, outputs):
    grid = np.stack(np.meshgrid(SIDE, SIDE), axis=-1).reshape(-1, 2)
    values = predictions(student, weights, grid).reshape(len(SIDE), -1).clip(0, 1).round(6)
    show(
        Surface(
            msg("mlp.surface"),
            tuple(map(tuple, values.tolist())),
            (float(SIDE[0]), float(SIDE[-1])) * 2,
            tuple((*map(float, x), int(y[0])) for x, y in zip(XOR_X, XOR_Y, strict=True)),
            msg("mlp.xor-outputs", outputs=outputs.ravel().round(3).tolist()),
        )
    )


def show_curve(history):
    losses = numbers(history)
    if losses.ndim == 1 and len(losses) > 1:
        epochs = np.linspace(0, len(losses) - 1, min(len(losses), CURVE_POINTS)).astype(int)
        show(
            Curve(
                msg("mlp.curve"),
                tuple((epochs + 1.0).tolist()),
                tuple(losses[epochs].tolist()),
                msg("mlp.epoch"),
                msg("mlp.loss"),
                msg("mlp.curve-ends", first=float(losses[0]), last=float(losses[-1])),
            )
        )


def is_xor(outputs):
    return ((outputs > 0.5) == XOR_Y).all() and np.abs(outputs - 0.5).min() >= 0.1


def not_learned(hand_in, outputs):
    """The backward pass is blamed only if it was seen to be wrong."""
    shown = outputs.ravel().round(3).tolist()
    verdicts = (hand_in.outcomes.get(f"example_{name}") for name in BACKWARD_EXAMPLE)
    if any(verdict and verdict.status == "failed" for verdict in verdicts):
        return msg("mlp.xor-not-learned", epochs=XOR.epochs, outputs=shown)
    return msg("mlp.xor-not-predicted", epochs=XOR.epochs, outputs=shown)


def explain_stalls(student):
    """Right code often fails at the sheet's own settings, and its author deserves to know why."""
    averages = scale_of(student, len(XOR_X)) < 0.75
    show(Note(msg("mlp.stall-averaged") if averages else msg("mlp.stall-summed")))
    spread = float(numbers(first_weights(student, 20, 30)).std())
    if 0 < spread < 0.03:
        show(Note(msg("mlp.stall-small-weights", spread=spread)))


@check(part="training", points=0, needs=[test_network_builds], fr="`fit` ne boucle pas sans fin.")
def test_fit_ends(student):
    """`fit` has no endless loop."""
    # An endless loop that is met here, under the short limit, is not waited for in the long runs.
    student["fits.briefly"](student.PerceptronMultiCouches, XOR_X, XOR_Y)


@check(
    part="xor",
    points=2,
    needs=[test_network_builds],
    cpu=TRAINING_CPU,
    fr="Après `fit`, un réseau [2, 8, 1] prédit les quatre cas du XOR.",
)
@rests_on(blanks("forward", "backward"))
def test_xor_predicted(student, hand_in):
    """After `fit`, a [2, 8, 1] network predicts all four cases of XOR."""
    run, seen = None, []

    def test(run):
        outputs = predictions(student, run.weights, XOR_X)
        if not is_xor(outputs) and (own := run.predict()) is not None and is_xor(own):
            return  # it needs what `fit` has noted, such as how it scaled the inputs
        seen.append((run, outputs))
        if not is_xor(outputs):
            fail(not_learned(hand_in, outputs))

    try:
        run = learn(student, XOR, test)
    finally:
        if run is None:
            with suppress(*FAILURES):
                first_run(student, XOR)  # if that was stopped, a longer one is not tried
                run = fitted(student, XOR)
        outputs = next((outputs for each, outputs in seen if each is run), None)
        if outputs is not None:
            with suppress(*FAILURES):
                show_surface(student, run.weights, outputs)
        with suppress(*FAILURES):
            is_first = run is first_run(student, XOR)
            show_curve((run if is_first else fitted(student, XOR)).losses)
    if outputs is not None and close(predictions(student, XOR.start, XOR_X), outputs):
        fail(msg("mlp.xor-not-from-weights"))
    with suppress(*FAILURES):
        explain_stalls(student)


@check(
    part="xor",
    points=1,
    needs=[test_xor_predicted],
    cpu=TRAINING_CPU,
    fr="`fit` va jusqu’au bout sans erreur.",
)
def test_fit_runs(student):
    """`fit` runs to its end with no error."""
    # The other checks let a network learn in spite of such an error: here alone it is paid for.
    student["fits.aloud"](student.PerceptronMultiCouches, XOR_X.astype(int), XOR_Y.astype(int))
