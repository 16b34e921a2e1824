"""XOR, judged by what the learned weights compute: a truth table earns nothing."""

import numpy as np
from assignment.hidden.maths import learned_outputs
from assignment.lab.example import steps_rightly
from assignment.lab.runs import TRAINING_CPU, XOR, XOR_X, XOR_Y, TrainingTask, learn
from assignment.public.test_backward import trial
from assignment.public.test_forward import test_network_builds

from grader.judge import check, fail, msg, review

NEEDS = [test_network_builds]
INVERTED = TrainingTask("inverted", XOR_X, 1 - XOR_Y, seed=2, enough=100, haste=2)
# A network that learns can hardly fail these, unless the checks have misread it.
BASICS = {
    "forward": ("layer_shape", "layer_product"),
    "backward": ("every_layer_learns", "step_descends", "weights_follow_inputs"),
}


def compare(student, task):
    def error(outputs):
        return np.abs(outputs - task.y).max()

    def test(run):
        ours = learned_outputs(run.weights, task.X, trial(student).is_output_right)
        outputs = run.outputs(ours, lambda a: error(a) <= 0.4)
        got = min(outputs, key=error)
        if error(got) > 0.4:
            fail(
                msg(
                    "mlp.weights-not-learned",
                    epochs=task.epochs,
                    outputs=got.ravel().round(3).tolist(),
                    targets=task.y.ravel().astype(int).tolist(),
                )
            )

    learn(student, task, test)


@check(
    part="xor",
    points=4,
    needs=NEEDS,
    cpu=TRAINING_CPU,
    fr="Les poids appris calculent bien le XOR.",
)
def test_xor_learned(student):
    """The learned weights really compute XOR."""
    compare(student, XOR)


@check(
    part="xor",
    points=3,
    needs=NEEDS,
    cpu=TRAINING_CPU,
    fr="À partir d’autres poids, le réseau apprend aussi le contraire du XOR.",
)
def test_xor_inverted(student, hand_in):
    """From other starting weights, the network also learns the opposite of XOR."""
    compare(student, INVERTED)
    failed = {name for name, outcome in hand_in.outcomes.items() if outcome.status != "passed"}
    parts = [part for part, names in BASICS.items() if failed.intersection(names)]
    if "backward" in parts and steps_rightly(student, len(XOR_X), 0):
        parts.remove("backward")  # its step was read, and is right with one hidden layer, as here
    if parts and not hand_in.reviews:
        review(msg("mlp.learns-anyway"), parts)
