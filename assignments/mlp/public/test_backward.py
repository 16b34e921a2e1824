"""The worked example backwards, one equation at a time."""

from assignment.lab import example
from assignment.lab.readings import StepTrial
from assignment.lab.rig import layer_with, moved
from assignment.lab.table import row
from assignment.lab.unwritten import blanks
from assignment.public.test_forward import test_network_builds

from grader.judge import (
    FAILURES,
    Failure,
    Steps,
    StudentError,
    check,
    close,
    expect,
    fail,
    msg,
    numbers,
    once,
    rests_on,
    show,
)

NEEDS = [test_network_builds]


@once
def trial(student):
    return StepTrial(student, example.CASE, example.FORWARD, example.GRADIENT)


def delta(step, inputs, layer):
    """No method gives δ. It is the bias's step, or failing that it is in the weights' step."""
    if moved(step.bias[layer]):
        return step.bias[layer]
    a = inputs[layer]
    return step.weights[layer] @ a / max((a**2).sum(), 1e-12)


def quantities(reading):
    """Each as the student's value and the right one, in the order of the computation."""
    both, found = (reading.step, reading.gradient), {}
    for layer, number in ((1, 2), (0, 1)):
        got, wanted = (step.weights[layer] for step in both)
        deltas = [delta(step, reading.inputs, layer) for step in both]
        # Where the weights' step shows a right δ, it is the bias's step that is wrong.
        only_bias = close(got, reading.scale * wanted) and not close(
            deltas[0], reading.scale * deltas[1]
        )
        found[f"delta{number}"] = (msg(f"q.{'db' if only_bias else 'delta'}{number}"), *deltas)
        found[f"dW{number}"] = (msg(f"q.dW{number}"), got, wanted)
    return found


def in_sheets_scale(reading):
    """The quantities, with the student's halved if their loss has no ½, and whether they were."""
    found = quantities(reading)
    if reading.scale == 2 and any(close(got, 2 * wanted) for _, got, wanted in found.values()):
        halved = {
            name: (msg("q.halved", what=what), got / 2, wanted)
            for name, (what, got, wanted) in found.items()
        }
        return halved, True
    return found, False


def right_in(trial, *names):
    def test(reading):
        found, _ = in_sheets_scale(reading)
        for what, got, wanted in map(found.get, names):
            expect(got, what).close_to(wanted, tiny=reading.tiny)

    return trial.passes(test)


def show_table(student):
    try:
        reading = right_in(trial(student), "delta2", "dW2", "delta1", "dW1")
    except FAILURES:
        reading = trial(student).passes(lambda _: None)
    found, is_halved = in_sheets_scale(reading)
    caption = msg("mlp.example-halved") if is_halved else msg("mlp.example-read")
    show(Steps(msg("mlp.example-backward"), tuple(row(*each) for each in found.values()), caption))


@check(
    part="backward",
    points=1.5,
    needs=NEEDS,
    fr="Exemple du sujet : δ⁽²⁾, l’erreur de la couche de sortie.",
)
@rests_on(blanks("forward", "backward"))
def test_example_output_delta(student):
    """Worked example: δ⁽²⁾, the error of the output layer."""
    show_table(student)
    right_in(trial(student), "delta2")


@check(part="backward", points=1, needs=NEEDS, fr="Exemple du sujet : le gradient de W⁽²⁾.")
@rests_on(blanks("forward", "backward"))
def test_example_output_weights(student):
    """Worked example: the gradient of W⁽²⁾."""
    right_in(trial(student), "dW2")


@check(
    part="backward",
    points=1.5,
    needs=NEEDS,
    fr="Exemple du sujet : δ⁽¹⁾, l’erreur de la couche cachée.",
)
@rests_on(blanks("forward", "backward"))
def test_example_hidden_delta(student):
    """Worked example: δ⁽¹⁾, the error of the hidden layer."""
    right_in(trial(student), "delta1")


@check(part="backward", points=1, needs=NEEDS, fr="Exemple du sujet : le gradient de W⁽¹⁾.")
@rests_on(blanks("forward", "backward"))
def test_example_hidden_weights(student):
    """Worked example: the gradient of W⁽¹⁾."""
    right_in(trial(student), "dW1")


def step_output_layer_alone(student):
    (W, b), rate = example.WEIGHTS[1], example.CASE.rate
    layer = layer_with(student, W, b, rate=rate)
    layer.forward(example.A1)
    returned = layer.backward(example.ERROR)
    step = (W - numbers(layer.weights, msg("q.weights", layer=2), W.shape)) / rate
    expect(step, msg("q.dW2")).close_to(example.GRADIENT.weights[1])
    expect(returned, msg("q.returned")).close_to(example.HANDED_BACK)


@check(
    part="backward",
    points=0,
    required=True,
    needs=NEEDS,
    fr="Exemple du sujet : la couche de sortie fait son pas et renvoie le gradient.",
)
@rests_on(blanks("CoucheNeurones.forward", "CoucheNeurones.backward"))
def test_example_layer_backward(student, hand_in):
    """Worked example: the output layer takes its step and hands the gradient back."""
    try:
        right_in(trial(student), "dW2", "delta1")
    except (Failure, StudentError) as error:
        is_blank = isinstance(error, StudentError) and error.raised.is_unwritten
        if not (is_blank or (hand_in.self_check and blanks("forward", "backward")(student))):
            raise
        step_output_layer_alone(student)  # it is written before the network's `backward`


@check(
    part="backward",
    points=0,
    required=True,
    needs=[test_example_hidden_weights],
    fr="Exemple du sujet : les biais font eux aussi leur pas.",
)
def test_example_biases(student):
    """Worked example: the biases take their step too."""

    def test(reading):
        for layer in (1, 0):
            if not moved(reading.step.bias[layer]):
                fail(msg("mlp.bias-did-not-move", layer=layer + 1))

    trial(student).passes(test)
