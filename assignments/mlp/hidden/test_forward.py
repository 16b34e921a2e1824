"""The forward pass on random weights. Most checks isolate one term, so a slip costs only those."""

from contextlib import suppress

import numpy as np
from assignment.hidden import maths
from assignment.hidden.maths import FUNCTIONS, draw, outputs, random_weights
from assignment.lab.rig import (
    KEPT,
    as_rows,
    descend,
    forward_of,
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
    msg,
    numbers,
    once,
    read,
    review,
)

NEEDS = [test_network_builds]


def compare_layer(student, rng, activation, inputs, neurons, samples, *, bias):
    W, X = draw(rng, neurons, inputs), draw(rng, inputs, samples)
    b = draw(rng, neurons, 1) if bias else np.zeros((neurons, 1))
    if activation == "relu":
        X[:, 0] = -X[:, 1]  # so that z has both signs
    what = msg("q.layer-values", activation=activation, inputs=inputs, neurons=neurons)
    got = output_of(layer_with(student, W, b, activation), X)
    expect(got, what).close_to(FUNCTIONS[activation](W @ X + b))


@once
def doubt_randomness(network, X, first):
    """Dropout is more than the sheet asks, so not for a program to mark down."""
    if not all(close(as_rows(network.forward(X)), first) for _ in range(3)):
        review(msg("mlp.random-forward"))


def compare_network(student, rng, activation, sizes, samples):
    weights, X = random_weights(rng, sizes), draw(rng, samples, sizes[0])
    network, _, output = forward_of(student, weights, X, activation)
    got = as_rows(output)
    # The sheet offers softmax where there are several outputs.
    if sizes[-1] == 1 or not close(got, outputs(weights, X, activation, last="softmax")):
        what = msg("q.network-values", activation=activation, sizes=str(sizes))
        wanted = outputs(weights, X, activation)
        if not close(got, wanted):
            doubt_randomness(network, X, numbers(got, what, wanted.shape))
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


def compare_kept(student, rng, activation):
    """A layer must hold its input, z and a by the sheet's names, or its input and z by any."""
    W, X = draw(rng, 3, 3), draw(rng, 3, 3)
    X[:, 0] = -X[:, 1]  # so that z has both signs
    layer = layer_with(student, W, np.zeros((3, 1)), activation)
    layer.forward(draw(rng, 3, 3))  # what is kept must be from the last call
    what = msg("q.layer-output", inputs=3, neurons=3, samples=3)
    right = X, W @ X, numbers(output_of(layer, X), what, (3, 3))
    (kept,) = read([layer], *KEPT, default=None)
    are_elsewhere = (
        any(map(is_absent, kept)) and student["shortcuts.holds"](layer, X, W @ X) is True
    )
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
    """Whether their step is as good as when it is handed the right values. None if unknown."""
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
    with suppress(*FAILURES):
        handed = step_after(student, case, right)
    if handed is None or handed.is_null:
        return None if own is None or own.is_null else True
    return own is not None and all(map(close, own.weights, handed.weights))


@check(
    part="forward",
    points=2,
    fr="Une couche garde son entrée, z et son activation pour la rétropropagation.",
)
def test_layer_keeps(student, rng):
    """A layer keeps its input, z and its activation for the backward pass."""
    try:
        compare_kept(student, rng, "sigmoid")
    except Failure:
        if keeps_z_as_activation(student, rng) or not is_kept_enough(student, rng, "sigmoid"):
            raise
    try:
        compare_kept(student, rng, "relu")  # it may write over z
    except Failure:
        # A relu that is wrong in itself is paid for in its own checks.
        if is_kept_enough(student, rng, "relu") is False:
            raise
    except StudentError:
        return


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
def test_network_values(student, rng):
    """A deep network of sigmoids gives the right outputs."""
    compare_network(student, rng, "sigmoid", [4, 6, 5, 2], 7)
    compare_network(student, rng, "sigmoid", [3, 5, 1], 1)


@check(
    part="forward",
    points=2,
    needs=NEEDS,
    fr="Les couches cachées prennent l’activation demandée, et la sortie reste une sigmoïde.",
)
def test_network_activations(student, rng):
    """Hidden layers take the activation that is asked for, and the output stays a sigmoid."""
    for activation in ("tanh", "relu"):
        compare_network(student, rng, activation, [4, 6, 5, 1], 7)
