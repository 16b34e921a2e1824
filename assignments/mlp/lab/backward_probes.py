"""Probes of the backward pass."""

from typing import Any

import numpy as np
from assignment.lab.answers import answer, floats, label, narrow, one
from assignment.lab.forward_probes import (
    ACTIVATED,
    Z,
    activated,
    activation_is_right,
    chain,
    hidden_activated,
    kept_values,
    output_activation,
    output_shape,
    product,
)
from assignment.lab.nudges import (
    FIRST_WEIGHT,
    SINGLE_ERROR,
    SINGLE_INPUT,
    SLOPES,
    SMALL_ERROR,
    lone_step,
    nudge,
    pair,
    reordered,
    replaced,
    single,
    slopes,
)
from assignment.lab.rig import checked_weights, layer_with, network_with
from assignment.lab.unwritten import needs_written

from grader.judge import Answer, Failure, StudentError, close, numbers, once, probe, read

LOWER_RATE = 0.3
# Unequal, so that taking one sample does not pass for taking the mean.
BATCH = tuple(SMALL_ERROR * share for share in (2, 0.5, 0.5, 0.75, 1.25))
M = len(BATCH)


@once
def layer_ignores_rate(student: Any) -> bool:
    """Then the size of its step says nothing about f′."""
    full, lower = (lone_step(student, "sigmoid", 1.4, 0.1, rate) for rate in (1.0, LOWER_RATE))
    return full == lower != 0


def derivative_answer(student: Any, name: str) -> Answer | None:
    found = slopes(student)
    if name not in found or not np.any(list(found.values())):
        return None
    if not activation_is_right(student, name):
        return None
    if not any(close(found[n], SLOPES[n]) for n in found) and layer_ignores_rate(student):
        return None
    got = found[name]
    return answer(got, "derivative", name=name, z=floats(Z), got=got, expected=SLOPES[name])


def sigmoid_slopes(student: Any) -> tuple[float, float] | None:
    """Their σ′ at the z of each layer of a `pair`."""
    first, second = slopes(student).get("sigmoid", (0.0, 0.0))
    return (first, second) if first and second else None


@probe(part="backward")
def update_base(student: Any) -> Answer:
    if after := replaced(student):
        return answer("replaces", "update-base", weight=after[0], bias=after[1])
    return Answer("adjusts")


@probe(part="backward")
def layer_order(student: Any) -> Answer:
    if (order := reordered(student)) is not None:
        return answer("changed", "layer-order", order=str(order))
    return Answer("as it was")


@probe(part="backward")
def derivative_sigmoid(student: Any) -> Answer | None:
    return derivative_answer(student, "sigmoid")


@probe(part="backward")
def derivative_tanh(student: Any) -> Answer | None:
    return derivative_answer(student, "tanh")


@probe(part="backward")
def derivative_relu(student: Any) -> Answer | None:
    return derivative_answer(student, "relu")


@probe(part="forward")
def relu_keeps_z(student: Any) -> Answer | None:
    """Writing over z does no harm as long as the derivative still comes out right."""
    layer = layer_with(student, one(1.0), one(0.0), "relu")
    layer.forward(Z)
    ((z,),) = read([layer], "last_z", default=None)
    if not close(z, [ACTIVATED["relu"]]) or kept_values(student)["last_z"] != "right":
        return Answer("kept")
    harmless = close(slopes(student).get("relu"), SLOPES["relu"])
    return answer("kept" if harmless else "overwritten", "relu-keeps-z", z=floats(Z), got=floats(z))


@probe(part="backward")
def weights_step(student: Any) -> Answer | None:
    found = slopes(student)
    if not found:
        return None
    return answer("moves" if np.any(list(found.values())) else "stays", "weights-step")


@probe(part="backward")
def direction(student: Any) -> Answer | None:
    if not (own := sigmoid_slopes(student)):
        return None
    delta, bias_change = single(student)
    weight = delta * SINGLE_INPUT
    if weight == 0:
        return None
    # A bias that the forward pass subtracts rightly moves the other way.
    adds_bias = close(layer_with(student, one(1.0), one(0.3)).forward(one(0.7)), one(0.73105858))
    climbs = weight * own[0] < 0 or (adds_bias and bias_change * own[0] < 0)
    return answer("up" if climbs else "down", "direction", weight=-weight, bias=-bias_change)


@probe(part="backward", needs=[chain])
def rate(student: Any) -> Answer:
    full, lower = pair(student), pair(student, rate=LOWER_RATE)
    names = [name for name in ("second", "second_bias", "first") if getattr(full, name)]
    ratios = [getattr(lower, name) / getattr(full, name) for name in names]
    ratio = next((r for r in ratios if not close(r, LOWER_RATE, 0.02)), LOWER_RATE)
    choices = {"in proportion": LOWER_RATE, "ignored": 1.0, "squared": LOWER_RATE**2}
    return answer(label(ratio, choices), "rate", got=ratio)


@probe(part="backward", needs=[rate, output_activation])
def output_derivative(student: Any) -> Answer | None:
    if not (own := sigmoid_slopes(student)):
        return None
    got, with_it = abs(single(student)[0]), SINGLE_ERROR * abs(own[0])
    choices = {"with": [with_it, 2 * with_it], "without": [SINGLE_ERROR, 2 * SINGLE_ERROR]}
    choices["twice"] = [each * SLOPES["sigmoid"][0] for each in choices["with"]]
    return answer(label(got, choices), "output-derivative", got=got, expected=with_it)


@probe(part="backward")
def bias_step(student: Any) -> Answer | None:
    delta, got = single(student)
    if delta == 0:
        return None
    value = label(abs(got / delta), {"moves": 1.0, "stays": 0.0})
    return answer(value, "bias-step", got=-got, expected=-delta)


@probe(part="backward")
def returns_gradient(student: Any) -> Answer | None:
    """A layer need not return it if the network does without, so both must be seen."""
    needs_written(student, "forward", "backward")
    layer = layer_with(student, one(0.5), one(0.0))
    layer.forward(one(1.4))
    if layer.backward(one(0.1)) is not None:
        return Answer("something")
    try:
        nudge(student, narrow(0.5, 0.75), one(1.4), one(0.25))
    except StudentError as error:
        if "NoneType" in error.raised.text:
            return answer("nothing", "returns", name="backward")
    return None


@probe(part="backward", needs=[chain])
def reach(student: Any) -> Answer | None:
    step = nudge(student, narrow(0.5, 0.75, 1.25), one(1.4), one(0.25))
    moved = [number for number, change in enumerate(step.weights, 1) if change.any()]
    return answer(str(moved), "reach", moved=moved) if 3 in moved else None


@probe(part="backward", needs=[reach])
def handed_back(student: Any) -> Answer | None:
    if not (own := sigmoid_slopes(student)) or layer_ignores_rate(student):
        return None
    if not close(hidden_activated(student, "sigmoid"), activated(student, "sigmoid")):
        return None
    step, (first, second) = pair(student), own
    choices = {
        "through δ": abs(step.second_weight * first),
        "without f′": abs(step.second_weight * first / second),
        "first layer first": abs(1 / (FIRST_WEIGHT * second)),
        "the same to all": abs(first / second),
    }
    got, expected = abs(step.first / step.second), choices["through δ"]
    return answer(label(got, choices), "handed-back", got=got, expected=expected)


@probe(part="backward", needs=[reach, output_shape])
def transposition(student: Any) -> Answer | None:
    if (order := handed_back.function(student)) and order.value not in ("through δ", "without f′"):
        return None
    # Output 1 listens to hidden neuron 2 alone, and only output 1 is wrong.
    listens = 0.5 * np.roll(np.eye(3), 1, axis=1)
    weights = [(np.full((3, 3), 0.25), np.zeros((3, 1))), (listens, np.zeros((3, 1)))]
    step = nudge(student, weights, np.ones((1, 3)), np.array([[SMALL_ERROR, 0, 0]]))
    neuron = int(np.abs(step.weights[0]).sum(axis=1).argmax()) + 1
    return answer(f"neuron {neuron}", "transposition", got=neuron)


@probe(part="backward", needs=[reach, output_shape])
def error_orientation(student: Any) -> Answer:
    X, weights = np.linspace(0.5, 1, M).reshape(-1, 1), narrow(0.5)
    try:
        nudge(student, weights, X, X / 10)
    except (Failure, StudentError):
        # If this raises too, the fault is another one and the probe tells nothing.
        network, layers = network_with(student, weights)
        output = numbers(network.forward(X), shape=X.shape)
        network.backward(X, 0 * output.T, output.T)
        checked_weights(read(layers, "weights", "bias"), weights)
        return answer("samples as rows", "error-orientation")
    return Answer("samples as columns")


@probe(part="backward", needs=[error_orientation, product])
def several_outputs(student: Any) -> Answer:
    def step(outputs: int) -> None:
        weights = [(np.eye(n, 2), np.zeros((n, 1))) for n in (2, outputs)]
        nudge(student, weights, np.ones((1, 2)), np.full((1, outputs), 0.1))

    step(1)
    try:
        step(2)
    except StudentError as error:
        return answer("raises", "several-outputs", error=error.raised.type)
    return Answer("steps")


@probe(part="backward", needs=[reach])
def timing(student: Any) -> Answer:
    # δ⁽¹⁾/δ⁽²⁾ can depend on the size of the error only through a weight that has already moved.
    small, large = (s.first / s.second for s in (pair(student), pair(student, (0.2,))))
    value = "before" if close(large, small, 2e-3) else "after"
    return answer(value, "timing", small=small, large=large)


@probe(part="backward")
def bias_shape(student: Any) -> Answer | None:
    needs_written(student, "forward", "backward")
    X = np.linspace(-1, 1, 9).reshape(3, 3)

    def shape_after(columns: int) -> tuple[int, ...]:
        network, (layer,) = network_with(student, [(X / 2, np.zeros((3, columns)))])
        network.backward(X, np.eye(3), network.forward(X))
        if close(layer.weights, X / 2, 0, 0):
            network.train_epoch(X, np.eye(3))
        return numbers(layer.bias).shape

    try:
        shape = shape_after(1)
    except StudentError:
        # An update in place refuses to make the bias grow. It works on one that already has.
        shape = shape_after(3)
    return answer("one column" if shape == (3, 1) else "grows", "bias-shape", got=str(shape))


def batch_ratios(student: Any) -> dict[str, float]:
    """The step on M copies of a sample, over the step on one."""
    alone, batch = pair(student), pair(student, BATCH)
    names = [name for name in ("first", "second", "second_bias") if getattr(alone, name)]
    return {name: getattr(batch, name) / getattr(alone, name) for name in names}


@probe(part="backward", needs=[reach, output_shape, bias_shape])
def batch_depth(student: Any) -> Answer:
    ratios = batch_ratios(student)
    shrinks = ratios["first"] / ratios["second"] if ratios["second"] else 0.0
    value = label(shrinks, {"alike": 1.0, "shrinks": [1 / M, M]})
    return answer(value, "batch-depth", last=ratios["second"], before=ratios["first"])


@probe(part="backward", needs=[chain, output_shape, bias_shape])
def batch_scale(student: Any) -> Answer | None:
    ratios = batch_ratios(student)
    if not close(ratios.get("first", ratios["second"]), ratios["second"], 0.02):
        return None
    got = max(ratios["second"], ratios.get("second_bias", 0))
    return answer(label(got, {"sum or mean": [M, 1], "twice": 1 / M}), "batch-scale", got=got)


@probe(part="backward", needs=[chain, output_shape, bias_shape, bias_step])
def batch_bias(student: Any) -> Answer | None:
    ratios = batch_ratios(student)
    weights, biases = ratios["second"], ratios.get("second_bias", 0)
    value = label(biases / weights if weights else 0, {"alike": 1.0, "apart": [M, 1 / M]})
    return answer(value, "batch-bias", weights=weights, bias=biases)
