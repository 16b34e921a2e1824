"""XOR, judged from the learned weights: a `predict` that knows the truth table earns nothing."""

import numpy as np
from assignment.hidden.maths import learned_outputs
from assignment.lab.runs import (
    XOR_EPOCHS,
    XOR_RATE,
    XOR_X,
    XOR_Y,
    starting_weights,
    train,
    xor_run,
)
from assignment.public.test_forward import test_network_builds

from grader.judge import check, fail, msg

NEEDS = [test_network_builds]


def compare(run, targets):
    got = min(learned_outputs(run.weights, XOR_X), key=lambda a: np.abs(a - targets).max())
    if np.abs(got - targets).max() > 0.4:
        fail(
            msg(
                "mlp.weights-not-learned",
                epochs=XOR_EPOCHS,
                outputs=got.ravel().round(3).tolist(),
                targets=targets.ravel().astype(int).tolist(),
            )
        )


@check(part="xor", points=4, needs=NEEDS, fr="Les poids appris calculent bien le XOR.")
def test_xor_learned(student):
    """The learned weights really compute XOR."""
    compare(xor_run(student), XOR_Y)


@check(
    part="xor",
    points=3,
    needs=NEEDS,
    fr="À partir d’autres poids, le réseau apprend aussi le contraire du XOR.",
)
def test_xor_inverted(student):
    """From other starting weights, the network also learns the opposite of XOR."""
    run = train(student, XOR_X, 1 - XOR_Y, starting_weights(2), XOR_RATE, XOR_EPOCHS)
    compare(run, 1 - XOR_Y)
