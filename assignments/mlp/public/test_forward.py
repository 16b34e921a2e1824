"""The code loads, gives the right shapes, and follows the worked example forwards."""

from contextlib import suppress
from itertools import pairwise

import numpy as np
from assignment.lab import example
from assignment.lab.rig import (
    as_rows,
    checked_layers,
    first_weights,
    forward_of,
    is_absent,
    is_unturned,
    layer_with,
)
from assignment.lab.table import row
from assignment.lab.unwritten import blanks

from grader.judge import (
    Steps,
    StudentError,
    check,
    expect,
    fail,
    msg,
    numbers,
    read,
    rests_on,
    show,
)


def needs_variety(outputs):
    """`outputs` has a row for each of several inputs. A constant is no forward pass."""
    if not np.ptp(outputs, axis=0).any():
        fail(msg("mlp.constant"))


def needs_rows(student):
    if is_unturned(student):
        fail(msg("unturned.network"))


@check(part="forward", points=0, fr="On peut créer une couche.")
def test_layer_builds(student):
    """A layer can be created."""
    expect(first_weights(student, 3, 4), msg("q.new-weights")).has_shape((4, 3))


@check(part="forward", points=0, fr="On peut créer un réseau.")
def test_network_builds(student):
    """A network can be created."""
    layers = student.PerceptronMultiCouches([3, 4, 2]).couches
    checked_layers(
        layers if isinstance(layers, list) else student["building.listed"](layers), [3, 4, 2]
    )


@check(
    part="forward",
    points=2,
    fr="Une couche donne une ligne par neurone et une colonne par exemple.",
)
@rests_on(blanks("CoucheNeurones.forward"))
def test_layer_shape(student, rng):
    """A layer gives a row for each neuron and a column for each sample."""
    layer, columns = student.CoucheNeurones(3, 4), []
    with suppress(StudentError):  # its own weights may show as much
        student["holdings.put"](layer, "weights", rng.normal(size=(4, 3)))
    for samples in (5, 1):
        what = msg("q.layer-output", inputs=3, neurons=4, samples=samples)
        columns += [*numbers(layer.forward(rng.normal(size=(3, samples))), what, (4, samples)).T]
    needs_variety(columns)


@check(
    part="forward",
    points=2,
    needs=[test_network_builds],
    fr="Le réseau donne une ligne par exemple et une colonne par sortie.",
)
@rests_on(blanks("forward"))
def test_network_shape(student, rng):
    """The network gives a row for each sample and a column for each output."""
    needs_rows(student)
    for sizes, samples in (([3, 4, 2], 5), ([2, 5, 3, 1], 4), ([3, 4, 2], 1)):
        # Small, so that not even a wrong sigmoid overflows.
        weights = [(rng.uniform(-0.2, 0.2, (n, m)), np.zeros((n, 1))) for m, n in pairwise(sizes)]
        X = rng.normal(size=(samples, sizes[0]))
        what = msg("q.network-output", sizes=str(sizes), samples=samples)
        outputs = numbers(forward_of(student, weights, X)[2], what, (samples, sizes[-1]))
        if samples == 5:
            needs_variety(outputs)
    # With the weights that it draws itself, which must fit from one layer to the next.
    what = msg("q.network-output", sizes="[2, 5, 3, 1]", samples=4)
    outputs = student.PerceptronMultiCouches([2, 5, 3, 1]).forward(rng.normal(size=(4, 2)) / 10)
    if np.shape(outputs) != (4, 1):
        numbers(outputs, what, (4, 1))


@check(part="forward", points=1.5, fr="Exemple du sujet : la couche cachée donne a⁽¹⁾.")
@rests_on(blanks("CoucheNeurones.forward"))
def test_example_hidden(student):
    """Worked example: the hidden layer gives a⁽¹⁾."""
    output = layer_with(student, *example.WEIGHTS[0]).forward(example.X.T)
    expect(output, msg("q.a1")).close_to(example.A1)


@check(
    part="forward",
    points=1.5,
    needs=[test_network_builds],
    fr="Exemple du sujet : le réseau donne a⁽²⁾.",
)
@rests_on(blanks("forward"))
def test_example_output(student):
    """Worked example: the network gives a⁽²⁾."""
    needs_rows(student)
    _, layers, output = forward_of(student, example.WEIGHTS, example.X)
    output = as_rows(output)
    (z1, a1), (z2, _) = read(layers, "last_z", "last_activation", default=None)
    rows = [
        row(msg("q.z1"), z1, example.Z1),
        row(msg("q.a1"), a1, example.A1),
        row(msg("q.z2"), z2, example.Z2),
    ]
    last = row(msg("q.a2"), output, example.A2)
    if last.ok:  # a value that is kept elsewhere, or not at all, is then no fault
        rows = [each for each, kept in zip(rows, (z1, a1, z2), strict=True) if not is_absent(kept)]
    show(Steps(msg("mlp.example-forward"), (*rows, last), msg("mlp.example-given")))
    expect(output, msg("q.a2")).close_to(example.A2)
