"""The backward pass on random networks.

Half of the part's points are for the form of the step, which a slip that still trains gets right.
The other half are for its exact value.
"""

from contextlib import suppress
from dataclasses import replace
from functools import wraps

import numpy as np
from assignment.hidden import maths
from assignment.hidden.trials import RATE, SQUARE, UNEQUAL, random_trial, trial_of
from assignment.lab.forward_probes import lacks_activation
from assignment.lab.nudges import replaced
from assignment.lab.rig import (
    as_rows,
    checked_weights,
    descend,
    forward_of,
    layer_with,
    load,
    moved,
    network_with,
    step_between,
    step_of,
    step_since,
)
from assignment.public.test_forward import test_network_builds

from grader.judge import (
    FAILURES,
    Failure,
    StudentError,
    check,
    close,
    expect,
    fail,
    msg,
    once,
    read,
    review,
)

NEEDS = [test_network_builds]
# With one neuron a layer, the form of the step shows in spite of any fault of shape.
NARROW = (3, 1, 1)


def trial_that_runs(student, hand_in, sizes, samples, activation="sigmoid"):
    """Code that is right only for one output pays for that in two checks, not in all."""
    trial = random_trial(student, hand_in, sizes, samples, activation)
    if trial.raises or trial.is_wrong_in_softmax:
        single = random_trial(student, hand_in, (*sizes[:-1], 1), samples, activation)
        return trial if single.raises else single
    return trial


def form_trial(student, hand_in):
    trial = trial_that_runs(student, hand_in, SQUARE, 1)
    if trial.raises:
        narrow = random_trial(student, hand_in, NARROW, 1, "sigmoid")
        return trial if narrow.raises else narrow
    return trial


@once
def lone_layer(student, hand_in):
    """Fails unless a layer on its own makes the right step. Gives what it returned, and should."""
    samples, rng = 7, hand_in.rng("lone layer")
    weights, X = maths.random_weights(rng, [4, 6]), maths.draw(rng, samples, 4)
    ((W, b),), (right,) = weights, maths.forward(weights, X)
    given = maths.draw(rng, 6, samples) / 4
    layer = layer_with(student, W, b, rate=RATE)
    try:
        output = layer.forward(X.T)
    except FAILURES:
        layer, output = layer_with(student, W, b, rate=RATE), None
    if not close(output, right[2]):
        student["lending.lend"]([layer], ["sigmoid"])
    student["shortcuts.keep"]([layer], [right])
    returned = layer.backward(given)
    step = step_between(weights, checked_weights(read([layer], "weights", "bias"), weights), RATE)

    delta = given * maths.SLOPES["sigmoid"](right[2])
    scale = min((1, 1 / samples), key=lambda s: np.abs(step.weights[0] - s * delta @ X).max())
    expect(step.weights[0], msg("q.dW-lone")).close_to(scale * delta @ X)
    expect(step.bias[0], msg("q.db-lone")).close_to(scale * delta.sum(axis=1, keepdims=True))
    return returned, W.T @ delta


@once
def has_network(student):
    with suppress(*FAILURES):
        test_network_builds(student)
        return True
    return False


def or_in_lone_layer(test):
    """What is a layer's work counts even if the network never gets as far as to use it."""

    @wraps(test)
    def either(student, hand_in, **fixtures):
        if not has_network(student):
            lone_layer(student, hand_in)
            return
        try:
            test(student, hand_in, **fixtures)
        except FAILURES as failure:
            try:
                lone_layer(student, hand_in)
            except FAILURES:
                raise failure from None

    return either


def on_one_neuron(rng, samples, judge):
    """Judge a lone neuron; or one after a hidden layer, which a network may insist on."""
    failures = []
    # With few inputs, a wrong step may point the right way by chance.
    for sizes in ([6, 1], [6, 6, 1], [1, 1, 1]):
        try:
            return judge(maths.random_case(rng, sizes, samples, RATE, "sigmoid"))
        except (Failure, StudentError) as failure:
            failures.append(failure)
        if len(failures) > 1 and not isinstance(failures[-1], StudentError):
            break  # the narrowest is only for code that raises on other shapes
    raise failures[0]


@once
def needs_error(student, hand_in):
    """A step that is random, or the same for any target, has no form to earn points for."""
    steps = []
    with suppress(*FAILURES):
        form_trial(student, hand_in).passes(lambda r: r.compare_layer(-1))
        return
    case = maths.random_case(hand_in.rng("targets"), [3, 3, 3], 1, RATE, "sigmoid")
    with suppress(*FAILURES):
        for target in (0.0, 0.0, 1.0):
            trial = trial_of(student, replace(case, y=np.full((1, 3), target)))
            steps.append(trial.passes(lambda r: layers_that_moved(r.step)).step.weights[-1])
    if len(steps) == 3 and (not close(steps[1], steps[0]) or close(steps[2], steps[0])):
        fail(msg("mlp.not-from-error"))


def is_exact(reading):
    for index in reversed(range(len(reading.inputs))):
        reading.compare_layer(index)


def compare_gradient(student, hand_in, activation):
    """The slope of their own forward pass will do, unless this activation was never written."""
    reading = trial_that_runs(student, hand_in, UNEQUAL, 7, activation).passes(is_exact)
    true = maths.gradient(
        reading.case, maths.forward(reading.case.weights, reading.case.X, activation)
    )
    if not close(reading.gradient.weights[0], true.weights[0]) and lacks_activation(
        student, activation
    ):
        fail(msg("mlp.activation-unwritten", name=activation))


def layers_that_moved(step):
    if not step.moved(-1):
        fail(msg("mlp.did-not-move", layer=len(step.weights)))
    return [index for index in range(len(step.weights)) if step.moved(index)]


def delta_in_weights(reading, index):
    """The δ for which δ·aᵀ is nearest to the step of the weights."""
    a = reading.inputs[index]
    return reading.step.weights[index] @ a / max((a**2).sum(), 1e-12)


def fitted(got, wanted):
    """`wanted`, times the positive factor that brings it nearest to `got`."""
    return wanted * abs((got * wanted).sum() / max((wanted**2).sum(), 1e-30))


@check(part="backward", points=3, needs=NEEDS, fr="La rétropropagation atteint chaque couche.")
def test_every_layer_learns(student, hand_in):
    """The backward pass reaches every layer."""

    def test(reading):
        for index in reversed(range(len(reading.inputs))):
            if not reading.step.moved(index):
                fail(msg("mlp.did-not-move", layer=index + 1))

    form_trial(student, hand_in).passes(test)
    needs_error(student, hand_in)


@check(part="backward", points=3, needs=NEEDS, fr="Un pas rapproche la sortie de sa cible.")
def test_step_descends(student, hand_in, rng):
    """A step brings the output nearer to its target."""

    def test(reading):
        layers_that_moved(reading.step)
        step, true = reading.step, reading.gradient
        if (step.weights[-1] * true.weights[-1]).min() <= 0 or step.bias[-1] * true.bias[-1] < 0:
            fail(msg("mlp.climbs"))

    def judge(case):
        *hidden, (W, b) = case.weights
        z = maths.forward(case.weights, case.X)[-1][1]
        # With z at 0.5, even a wrong derivative is positive: only the direction is judged.
        weights = [*hidden, (W, b + 0.5 - z)]
        for y in (np.zeros((1, 1)), np.ones((1, 1))):
            trial_of(student, replace(case, weights=weights, y=y)).passes(test)

    on_one_neuron(rng, 1, judge)
    needs_error(student, hand_in)


@check(
    part="backward",
    points=4,
    fr="Dans chaque couche, le gradient des poids a la forme δ·aᵀ, où a est l’entrée de la couche.",
)
@or_in_lone_layer
def test_weights_follow_inputs(student, hand_in):
    """In each layer, the gradient of the weights has the form δ·aᵀ, a being the layer's input."""

    def test(reading):
        for index in reversed(layers_that_moved(reading.step)):
            wanted = delta_in_weights(reading, index) @ reading.inputs[index].T
            what = msg("q.dW-own", layer=index + 1)
            expect(reading.step.weights[index], what).close_to(wanted)

    form_trial(student, hand_in).passes(test)
    needs_error(student, hand_in)


@check(
    part="backward",
    points=2,
    fr="Dans chaque couche, le biais suit le même δ que les poids.",
)
@or_in_lone_layer
def test_bias_follows_delta(student, hand_in):
    """In each layer, the bias follows the same δ as the weights."""

    def test(reading):
        for index in reversed(layers_that_moved(reading.step)):
            got = reading.step.bias[index]
            if not moved(got):
                fail(msg("mlp.bias-did-not-move", layer=index + 1))
            if reading.gradient.bias[index].any():
                wanted = delta_in_weights(reading, index)
                # A bias that the forward pass subtracts rightly moves the other way.
                true = reading.gradient
                wanted *= np.sign(true.bias[index] * (true.weights[index] @ reading.inputs[index]))
                expect(got, msg("q.db-own", layer=index + 1)).close_to(fitted(got, wanted), 5e-3)

    form_trial(student, hand_in).passes(test)
    needs_error(student, hand_in)


@check(
    part="backward",
    points=3,
    fr="Le pas sur un lot réunit les pas de chacun de ses exemples.",
)
@or_in_lone_layer
def test_batch_adds_samples(student, hand_in, rng):
    """The step on a batch combines the steps on each of its samples."""

    def judge(case):
        # Two errors of one sign cannot cancel out, and a wrong mix of unequal ones shows.
        a = maths.outputs(case.weights, case.X)
        case = replace(case, y=np.where(a == a.min(), 1, a + (1 - a) / 4))
        singles = [trial_of(student, replace(case, X=case.X[[i]], y=case.y[[i]])) for i in (0, 1)]
        total = sum(t.passes(lambda r: layers_that_moved(r.step)).step.weights[-1] for t in singles)

        def test(reading):
            layers_that_moved(reading.step)
            got = reading.step.weights[-1]
            expect(got, msg("q.dW-batch")).close_to(fitted(got, total))

        trial_of(student, case).passes(test)

    on_one_neuron(rng, 2, judge)
    needs_error(student, hand_in)


@check(
    part="backward",
    points=1,
    needs=NEEDS,
    fr="Sur un réseau tiré au hasard, la couche de sortie suit le vrai gradient.",
)
def test_output_gradient(student, hand_in):
    """On a random network, the output layer follows the true gradient."""
    form_trial(student, hand_in).passes(lambda r: r.compare_layer(-1))


@check(
    part="backward",
    points=1,
    needs=NEEDS,
    fr="Un réseau aux couches de même taille suit le vrai gradient.",
)
def test_gradient_square(student, hand_in):
    """A network with layers of one size follows the true gradient."""
    for samples in (1, 3):
        random_trial(student, hand_in, SQUARE, samples, "sigmoid").passes(is_exact)


@check(
    part="backward",
    points=2,
    needs=NEEDS,
    fr="Un réseau de sigmoïdes suit le vrai gradient sur un lot.",
)
def test_gradient_sigmoid(student, hand_in):
    """A network of sigmoids follows the true gradient on a batch."""
    random_trial(student, hand_in, UNEQUAL, 7, "sigmoid").passes(is_exact)


@check(
    part="backward",
    points=2,
    needs=NEEDS,
    fr="Un réseau à couches tanh suit le vrai gradient sur un lot.",
)
def test_gradient_tanh(student, hand_in):
    """A network with tanh layers follows the true gradient on a batch."""
    compare_gradient(student, hand_in, "tanh")


@check(
    part="backward",
    points=2,
    needs=NEEDS,
    fr="Un réseau à couches relu suit le vrai gradient sur un lot.",
)
def test_gradient_relu(student, hand_in):
    """A network with relu layers follows the true gradient on a batch."""
    compare_gradient(student, hand_in, "relu")


@check(
    part="backward",
    points=2,
    fr="Une couche se met à jour et renvoie le gradient pour la couche précédente.",
)
def test_layer_backward(student, hand_in):
    """A layer updates itself and returns the gradient for the layer before."""
    try:
        # How the work is shared between layer and network is the student's choice.
        trial_that_runs(student, hand_in, UNEQUAL, 7).passes(is_exact)
    except FAILURES:
        returned, wanted = lone_layer(student, hand_in)
        expect(returned, msg("q.returned")).close_to(wanted)


def steps_sample_by_sample(student, rng):
    """Whether the step on a batch is a step on one sample, then a step on the other."""
    case = maths.random_case(rng, [3, 3, 1], 2, RATE, "sigmoid")
    case = replace(case, y=np.ones((2, 1)))
    whole = step_of(student, case).weights[-1]
    singles = (step_of(student, replace(case, X=case.X[[i]], y=case.y[[i]])) for i in (0, 1))
    if close(whole, sum(single.weights[-1] for single in singles), 1e-5):
        return False  # a plain sum, which tiny steps in turn would match too
    for order in ((0, 1), (1, 0)):
        network, _ = network_with(student, case.weights, rate=RATE)
        for sample in order:
            X, y = case.X[[sample]], case.y[[sample]]
            network.backward(X, y, network.forward(X))
        if moved(whole) and close(whole, step_since(student, network, case).weights[-1], 1e-5):
            return True
    return False


@check(
    part="backward",
    points=0,
    needs=[test_step_descends],
    fr="Sans erreur, les poids ne bougent pas.",
)
def test_plain_descent(student, hand_in, rng):
    """With no error, the weights stay where they are."""
    if any(hand_in.outcomes[name].mismatch for name in ("gradient_square", "gradient_sigmoid")):
        # No probe knows every optimiser or penalty that a student may add.
        review(msg("mlp.other-step"), ["backward"], unless_explained=True)
    if hand_in.outcomes["gradient_square"].status != "passed":
        with suppress(*FAILURES):
            if steps_sample_by_sample(student, rng):
                review(msg("mlp.sample-by-sample"), ["backward"])
    case = maths.random_case(rng, [3, 3, 1], 1, RATE, "sigmoid")
    network, _, output = forward_of(student, case.weights, case.X, rate=RATE)
    first = descend(student, network, case, output)
    load(student, network, case.weights)
    output = expect(as_rows(network.forward(case.X))).has_shape((1, 1))
    if descend(student, network, replace(case, y=output), output, first.way + 1).moved(-1):
        if after := replaced(student):  # that is a mistake, and no addition
            fail(msg("evidence.update-base", weight=after[0], bias=after[1]))
        # Momentum or weight decay: more than the sheet asks, so not for a program to mark down.
        review(msg("mlp.changed-step"), ["backward", "training", "xor"])
        fail(msg("mlp.changed-step"))
