"""The forward pass on random weights. Most checks isolate one term, so a slip costs only those."""

from contextlib import suppress

import numpy as np
from assignment.hidden import maths
from assignment.hidden.maths import FUNCTIONS, draw, random_weights
from assignment.hidden.trials import EXACT_ON, drawn_case, random_trial
from assignment.lab.readings import Reading, are_kept, pass_behind
from assignment.lab.rig import (
    KEPT,
    as_rows,
    descend,
    forward_of,
    forwards_of,
    is_absent,
    layer_with,
    network_with,
    output_of,
    step_after,
)
from assignment.public.test_forward import needs_variety, test_network_builds

from grader.judge import (
    FAILURES,
    Failure,
    StudentError,
    check,
    close,
    expect,
    fail,
    msg,
    numbers,
    once,
    read,
    review,
)

NEEDS = [test_network_builds]
ONE_OUTPUT = {"sigmoid": ((3, 5, 1), 1), "tanh": ((4, 6, 5, 1), 7), "relu": ((4, 6, 5, 1), 7)}
"""The sizes and the number of samples of a network to try besides those of `backward`."""


def compare_layer(student, rng, activation, inputs, neurons, samples, *, bias):
    W, X = draw(rng, neurons, inputs), draw(rng, inputs, samples)
    b = draw(rng, neurons, 1) if bias else np.zeros((neurons, 1))
    if activation == "relu":
        X[:, 0] = -X[:, 1]  # so that z has both signs
    what = msg("q.layer-values", activation=activation, inputs=inputs, neurons=neurons)
    got = output_of(layer_with(student, W, b, activation), X)
    expect(got, what).close_to(FUNCTIONS[activation](W @ X + b))


@once
def doubt_randomness(student, case):
    """Dropout is more than the sheet asks, so not for a program to mark down."""
    network, _, first = forward_of(student, case.weights, case.X, case.activation)
    first = numbers(first)
    if not all(close(network.forward(case.X), first) for _ in range(3)):
        review(msg("mlp.random-forward"))


@once
def network_passes(student, hand_in, activation):
    """By sizes and number of samples: a case, their output for it, and what their layers keep."""
    shapes = [*EXACT_ON[activation], ONE_OUTPUT[activation]]
    cases = [drawn_case(hand_in, *shape, activation) for shape in shapes]
    found = forwards_of(student, [(case.weights, case.X) for case in cases], activation)
    return {
        shape: (case, as_rows(output), kept)
        for shape, case, (output, kept) in zip(shapes, cases, found, strict=True)
    }


def compare_networks(student, hand_in, activation):
    for (sizes, _), (case, got, _) in network_passes(student, hand_in, activation).items():
        passes = maths.right_passes(case.weights, case.X, activation)
        if not pass_behind(got, passes):
            what = msg("q.network-values", activation=activation, sizes=str(list(sizes)))
            wanted = passes[0][-1][2].T
            numbers(got, what, wanted.shape)
            doubt_randomness(student, case)
            expect(got, what).close_to(wanted)


@check(
    part="forward",
    points=2,
    fr="Sans biais, une couche calcule σ(W·X), pour un exemple ou pour un lot.",
)
def test_layer_product(student, rng):
    """With no bias, a layer computes σ(W·X), for one sample or a batch."""
    for inputs, neurons, samples in ((4, 6, 7), (5, 2, 1), (3, 3, 3)):
        compare_layer(student, rng, "sigmoid", inputs, neurons, samples, bias=False)


@check(part="forward", points=2, fr="Une couche ajoute son biais à chaque exemple.")
def test_layer_bias(student, rng):
    """A layer adds its bias to each sample."""
    for inputs, neurons, samples in ((4, 6, 7), (3, 3, 3)):
        compare_layer(student, rng, "sigmoid", inputs, neurons, samples, bias=True)


@check(part="forward", points=1, fr="Une couche applique tanh quand on le lui demande.")
def test_layer_tanh(student, rng):
    """A layer applies tanh when it is asked to."""
    compare_layer(student, rng, "tanh", 4, 6, 7, bias=False)


@check(part="forward", points=1, fr="Une couche applique relu quand on le lui demande.")
def test_layer_relu(student, rng):
    """A layer applies relu when it is asked to."""
    compare_layer(student, rng, "relu", 4, 6, 7, bias=False)


def compare_kept(student, rng, activation, *, bias):
    """A layer must hold its input, z and a by the sheet's names, or its input and z by any."""
    W, X = draw(rng, 3, 3), draw(rng, 3, 3)
    b = draw(rng, 3, 1) if bias else np.zeros((3, 1))
    X[:, 0] = -X[:, 1]  # so that W·X has both signs
    layer, z = layer_with(student, W, b, activation), W @ X + b
    layer.forward(draw(rng, 3, 3))  # what is kept must be from the last call
    what = msg("q.layer-output", inputs=3, neurons=3, samples=3)
    right = X, z, numbers(output_of(layer, X), what, (3, 3))
    if bias and not close(right[2], FUNCTIONS[activation](z)):
        # A bias that is wrong in the output is paid for in its own check.
        compare_kept(student, rng, activation, bias=False)
        return
    (kept,) = read([layer], *KEPT, default=None)
    are_elsewhere = any(map(is_absent, kept)) and student["shortcuts.holds"](layer, X, z) is True
    for name, got, wanted in zip(KEPT, kept, right, strict=True):
        if not (are_elsewhere and is_absent(got)):
            expect(got, msg("q.kept", name=name)).close_to(wanted)


def keeps_z_as_activation(student, rng):
    """A value that nothing needs may be left out, but the sheet's name may not hold another."""
    W, X = draw(rng, 4, 3), draw(rng, 3, 2)
    layer = layer_with(student, W, np.zeros((4, 1)))
    output = output_of(layer, X)
    ((kept,),) = read([layer], "last_activation", default=None)
    return close(kept, W @ X) and not close(output, W @ X)


def is_kept_enough(student, rng, activation):
    """Whether their step is right, or as good as from the right values. None if unknown."""
    case = maths.random_case(rng, [3, 3, 1], 3, 0.8, activation)
    right = maths.forward(case.weights, case.X, activation)
    own = handed = None
    with suppress(*FAILURES):
        # What the step uses must be from the last call.
        network = forward_of(student, case.weights, -case.X, activation, case.rate)[0]
        output = network.forward(case.X)
        if not close(as_rows(output), right[-1][2].T):
            return None
        own = descend(student, network, case, output)
        if not Reading(case, own, maths.gradient(case, right), []).faults:
            return True
    with suppress(*FAILURES):
        handed = step_after(student, case, right, lends=False)
    if handed is None or handed.is_null:
        return None if own is None or own.is_null else True
    return own is not None and all(map(close, own.weights, handed.weights))


def compare_kept_in_networks(student, hand_in, activation):
    """Where the output is right, fail if `backward` is forgiven because of what the layers keep."""
    try:
        found = network_passes(student, hand_in, activation)
    except FAILURES:
        return  # the checks of the network's outputs charge for it
    for sizes, samples in EXACT_ON[activation]:
        case, output, kept = found[sizes, samples]
        followed = pass_behind(output, maths.right_passes(case.weights, case.X, activation))
        if (
            followed
            and not are_kept(kept, followed)
            and random_trial(student, hand_in, sizes, samples, activation).needs_handing
        ):
            fail(msg("mlp.wrongly-kept", sizes=str(list(sizes)), activation=activation))


@check(
    part="forward",
    points=2,
    fr="Une couche garde son entrée, z et son activation pour la rétropropagation.",
)
def test_layer_keeps(student, hand_in, rng):
    """A layer keeps its input, z and its activation for the backward pass."""
    try:
        compare_kept(student, rng, "sigmoid", bias=True)
    except Failure:
        if keeps_z_as_activation(student, rng) or not is_kept_enough(student, rng, "sigmoid"):
            raise
    try:
        compare_kept(student, rng, "relu", bias=False)  # it may write over z
    except Failure:
        # A relu that is wrong in itself is paid for in its own checks.
        if is_kept_enough(student, rng, "relu") is False:
            raise
    except StudentError:
        pass
    for activation in EXACT_ON:
        compare_kept_in_networks(student, hand_in, activation)


@check(
    part="forward",
    points=2,
    needs=NEEDS,
    fr="Le réseau fait passer les données par chacune de ses couches, dans l’ordre.",
)
def test_network_chains(student, rng):
    """The network passes the data through each of its layers, in order."""
    for sizes, samples in (([3, 3, 3, 1], 3), ([4, 6, 5, 3, 1], 7)):
        weights, X = random_weights(rng, sizes), draw(rng, samples, sizes[0])
        a = X.T
        for layer, (W, _) in zip(network_with(student, weights)[1], weights, strict=True):
            if (size := np.abs(a).max()) > 1:
                # A wrong sigmoid is paid for elsewhere: keep it from overflowing on the way.
                W /= size
                student["holdings.put"](layer, "weights", W)
            what = msg("q.layer-output", inputs=len(a), neurons=len(W), samples=samples)
            a = numbers(output_of(layer, a), what, (len(W), samples))
        got = as_rows(forward_of(student, weights, X)[2])
        expect(got, msg("q.chained", sizes=str(sizes))).close_to(a.T, rel=1e-5)
        needs_variety(a.T)


@check(
    part="forward",
    points=1,
    needs=NEEDS,
    fr="Un réseau profond de sigmoïdes donne les bonnes sorties.",
)
def test_network_values(student, hand_in):
    """A deep network of sigmoids gives the right outputs."""
    compare_networks(student, hand_in, "sigmoid")


@check(
    part="forward",
    points=2,
    needs=NEEDS,
    fr="Les couches cachées prennent l’activation demandée, et la sortie reste une sigmoïde.",
)
def test_network_activations(student, hand_in):
    """Hidden layers take the activation that is asked for, and the output stays a sigmoid."""
    for activation in ("tanh", "relu"):
        compare_networks(student, hand_in, activation)
