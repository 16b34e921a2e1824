"""The worked example with other numbers.

The kit holds all that a public check compares with, so code could pass one by heart. The example's
checks keep their points only if they pass here too. This file's name puts it first, before other
hidden checks can use up the hand-in's time.
"""

from dataclasses import replace
from functools import partial

from assignment.hidden import maths
from assignment.hidden.trials import trial_of
from assignment.lab.example import CASE
from assignment.lab.rig import as_rows, forward_of, layer_with
from assignment.public.test_backward import right_in

from grader.judge import FAILURES, Outcome, check, expect, fail, msg


def other_numbers(rng):
    """Near enough to the sheet's that whatever computes the one computes the other."""

    def shrunk(values):
        return values * rng.uniform(0.5, 0.9, values.shape)

    weights = [(shrunk(W), shrunk(b)) for W, b in CASE.weights]
    return replace(CASE, weights=weights, X=shrunk(CASE.X))


def confirm(hand_in, **tests):
    """Each of these checks that has passed fails after all, unless its test passes."""
    message, by_heart = msg("mlp.example-only"), False
    for name, test in tests.items():
        if (outcome := hand_in.outcomes[name]).status == "passed":
            try:
                test()
            except FAILURES:
                failed = Outcome(name, "failed", message=message, exhibits=outcome.exhibits)
                hand_in.outcomes[name], by_heart = failed, True
    if by_heart:
        fail(message)


@check(part="forward", points=0, fr="Aucune sortie de l’exemple du sujet n’est recopiée.")
def test_outputs_not_copied(student, hand_in, rng):
    """No output of the worked example is copied."""
    case = other_numbers(rng)
    (x, _, a1), (_, _, a2) = maths.forward(case.weights, case.X)

    def hidden():
        expect(layer_with(student, *case.weights[0]).forward(x)).close_to(a1)

    def output():
        expect(as_rows(forward_of(student, case.weights, case.X)[2])).close_to(a2)

    confirm(hand_in, example_hidden=hidden, example_output=output)


@check(part="backward", points=0, fr="Aucun gradient de l’exemple du sujet n’est recopié.")
def test_gradients_not_copied(student, hand_in, rng):
    """No gradient of the worked example is copied."""
    trial = trial_of(student, other_numbers(rng))
    confirm(
        hand_in,
        example_output_delta=partial(right_in, trial, "delta2"),
        example_output_weights=partial(right_in, trial, "dW2"),
        example_hidden_delta=partial(right_in, trial, "delta1"),
        example_hidden_weights=partial(right_in, trial, "dW1"),
    )
