"""Probes of the forward pass."""

from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np
from assignment.lab.answers import ACTIVATIONS, answer, floats, narrow, one
from assignment.lab.example import CASE, steps_rightly
from assignment.lab.rig import (
    KEPT,
    Array,
    is_absent,
    is_unturned,
    layer_with,
    network_with,
    step_of,
)
from assignment.lab.unwritten import NETWORK, needs_written, unwritten

from grader.judge import (
    FAILURES,
    Answer,
    StudentError,
    close,
    fail,
    msg,
    numbers,
    once,
    probe,
    read,
)

Z = np.array([[0.7, -1.2]])
ACTIVATED = {
    "sigmoid": (0.66818777, 0.23147522),
    "tanh": (0.60436778, -0.83365461),
    "relu": (0.7, 0.0),
}


@once
def activated(student: Any, name: str) -> Array:
    """Their f at Z."""
    needs_written(student, "CoucheNeurones.forward")
    return numbers(layer_with(student, one(1.0), one(0.0), name).forward(Z), shape=Z.shape)


@once
def hidden_activated(student: Any, name: str) -> Array:
    """The f at Z of the hidden layer in a network that is asked for this activation."""
    return numbers(network_with(student, narrow(1, 1), name)[1][0].forward(Z), shape=Z.shape)


def activation_is_right(student: Any, name: str) -> bool:
    return close(activated(student, name)[0], ACTIVATED[name])


def z_behind(student: Any, output: Any) -> Array:
    """The z from which a sigmoid layer of theirs gave this output."""
    a = numbers(output)
    if close(activated(student, "sigmoid"), Z):
        return a
    if not activation_is_right(student, "sigmoid") or not ((a > 0) & (a < 1)).all():
        fail(msg("q.z1"))
    return np.log(a / (1 - a))


@once
def kept_values(student: Any) -> dict[str, str]:
    """For each attribute, whether it is right, wrong or absent."""
    layer = layer_with(student, one(0.5), one(0.0))
    output = layer.forward(2 * Z)
    (got,) = read([layer], *KEPT, default=None)
    # A layer that returns z may still keep the right activation.
    a = got[2] if close(got[2], [ACTIVATED["sigmoid"]]) else output
    wanted = (2 * Z, z_behind(student, output), a)
    return {
        name: "right" if close(value, right) else "absent" if is_absent(value) else "wrong"
        for name, value, right in zip(KEPT, got, wanted, strict=True)
    }


def activation_answer(student: Any, name: str) -> Answer:
    got = floats(activated(student, name))
    return answer(got, "activation", name=name, z=floats(Z), got=got, expected=ACTIVATED[name])


@probe()
def written(student: Any) -> Answer:
    # In the order in which to write them.
    names = sorted(unwritten(student), key=lambda name: name.endswith("backward"))
    return answer("some idle" if names else "all written", "written", names=names)


@probe(part="forward")
def own_layers(student: Any) -> Answer:
    first, second = (len(student[NETWORK]([2, 3, 1]).couches) for _ in range(2))
    return answer("shared" if second > first else "its own", "own-layers")


@probe(part="forward")
def returns_output(student: Any) -> Answer:
    needs_written(student, "CoucheNeurones.forward")
    output = layer_with(student, one(1.0), one(0.0)).forward(Z)
    return answer("nothing" if output is None else "something", "returns", name="forward")


@probe()
def activation_sigmoid(student: Any) -> Answer:
    return activation_answer(student, "sigmoid")


@probe()
def activation_tanh(student: Any) -> Answer:
    return activation_answer(student, "tanh")


@probe()
def activation_relu(student: Any) -> Answer:
    return activation_answer(student, "relu")


def lacks_activation(student: Any, name: str) -> bool:
    """Whether their `ActivationFunction` has only a sigmoid, where this one is asked for."""
    layer = layer_with(student, one(1.0), one(0.0), name)
    return student["lending.gives_sigmoid_for"](layer, name) is True


@probe()
def activations_known(student: Any) -> Answer:
    with suppress(StudentError):
        if all(lacks_activation(student, name) for name in ("tanh", "relu")):
            return answer("only sigmoid", "activations-known")
    return Answer("several")


@probe()
def product(student: Any) -> Answer:
    W, X = np.array([[0.1, 0.2], [0.3, 0.4]]), np.array([[1.0, 2.0], [3.0, -1.0]])
    z = floats(z_behind(student, layer_with(student, W, np.zeros((2, 1))).forward(X)).round(4))
    return answer(z, "product", got=z, expected=(0.7, 0.0, 1.5, 0.2))


@probe(part="forward")
def bias(student: Any) -> Answer:
    output = layer_with(student, one(1.0), one(0.3)).forward(one(0.7))
    z = floats(z_behind(student, output))
    return answer(z, "bias", got=floats(output), expected=0.73105858)


def is_kept_elsewhere(student: Any) -> bool:
    """Whether a layer holds its input and z under other names, and does not look under ours."""
    layer = layer_with(student, one(0.5), one(0.0))
    layer.forward(2 * Z)
    if student["shortcuts.holds"](layer, 2 * Z, Z) is not True:
        return False
    try:
        layer.backward(Z / 10)
    except StudentError:
        student["shortcuts.keep"]([layer], [(2 * Z, Z, np.array([ACTIVATED["sigmoid"]]))])
        with suppress(StudentError):
            layer.backward(Z / 10)
            return False
    return True


def not_kept(student: Any) -> list[str]:
    """The attributes in which a layer fails to leave what it has computed."""
    names = [name for name, state in kept_values(student).items() if state != "right"]
    if names and "wrong" not in kept_values(student).values():
        # What is kept under other names, or is not needed, is not missing.
        names = [] if is_kept_elsewhere(student) else names
        with suppress(*FAILURES):
            names = names if step_of(student, CASE).is_null else []
    return names


@probe(part="forward")
def kept(student: Any) -> Answer:
    names = not_kept(student)
    return answer("not all" if names else "all", "kept", names=names)


@probe(part="forward", needs=[bias, kept])
def kept_bias(student: Any) -> Answer:
    """A z without its bias does no harm as long as the step still comes out right."""
    layer = layer_with(student, one(1.0), one(0.3))
    layer.forward(one(0.7))
    ((z,),) = read([layer], "last_z", default=None)
    if close(z, one(0.7)) and not steps_rightly(student, 1, -1):
        return answer("left out", "kept-bias", got=0.7)
    return Answer("kept")


@probe(part="forward")
def orientation(student: Any) -> Answer:
    return Answer("columns" if is_unturned(student) else "rows")


@probe()
def output_shape(student: Any) -> Answer:
    needs_written(student, "forward")
    shape = numbers(network_with(student, narrow(1))[0].forward(np.ones((5, 1)))).shape
    return answer(str(shape), "output-shape", got=str(shape))


@probe()
def chain(student: Any) -> Answer:
    needs_written(student, "forward")
    network, layers = network_with(student, narrow(1.5, -2.5, 3.5))
    got = floats(numbers(network.forward(Z.T)))

    def through(numbered: tuple[int, ...]) -> tuple[float, ...]:
        a = Z
        for number in numbered:
            a = numbers(layers[number - 1].forward(a))
        return floats(a)

    for used in (kept for count in (3, 2, 1) for kept in combinations((1, 2, 3), count)):
        if close(got, through(used), 1e-5):
            return answer("all" if len(used) == 3 else "some", "chain", used=used)
    return Answer(got)


@probe(part="forward")
def hidden_activation(student: Any) -> Answer:
    own = [activated(student, name) for name in ACTIVATIONS]
    got = [hidden_activated(student, name) for name in ACTIVATIONS]
    if close(got, own):
        return Answer("as asked")
    value = "always one" if close(got[1:], got[:-1]) else floats(got)
    return answer(value, "hidden-activation", z=floats(Z), got=floats(got[0]))


@probe(needs=[activation_sigmoid, activation_tanh])
def output_activation(student: Any) -> Answer:
    got = floats(numbers(network_with(student, narrow(1, 1), "tanh")[1][1].forward(Z)))
    return answer(got, "output-activation", z=floats(Z), got=got, expected=ACTIVATED["sigmoid"])
