"""The three activations and their derivatives, on the worked example's weights with another input.

The hidden checks give the points for these. Here a student learns of a fault before handing in.
"""

import numpy as np
from assignment.lab.example import WEIGHTS, Y, column
from assignment.lab.readings import StepTrial
from assignment.lab.rig import Case, Update, as_rows, forward_of, layer_with, output_of
from assignment.public.test_backward import test_example_hidden_weights
from assignment.public.test_forward import test_example_hidden, test_example_output

from grader.judge import check, expect, msg, once

X, Z1 = np.array([[2.0, -2.0]]), column(-0.3, 0.8)
"""So that z has both signs."""
A1 = {
    "sigmoid": column(0.42555748, 0.68997448),
    "tanh": column(-0.29131261, 0.66403677),
    "relu": column(0.0, 0.8),
}
Z2 = {"tanh": column(0.27809956), "relu": column(0.55)}
A2 = {"tanh": column(0.56908024), "relu": column(0.63413559)}
GRADIENTS = {
    "tanh": Update(
        weights=[
            np.array([[-0.10396968, 0.10396968], [-0.04536776, 0.04536776]]),
            np.array([[0.02364024, -0.05388709]]),
        ],
        bias=[column(-0.05198484, -0.02268388), column(-0.08115076)],
    ),
    "relu": Update(
        weights=[np.array([[0.0, 0.0], [-0.06168257, 0.06168257]]), np.array([[0.0, -0.04934606]])],
        bias=[column(0.0, -0.03084129), column(-0.06168257)],
    ),
}


def compare_activation(student, name):
    output = output_of(layer_with(student, *WEIGHTS[0], name), X.T)
    expect(output, msg("at-home.activation", name=name)).close_to(A1[name])


@once
def trial_with(student, name):
    forward = [(X.T, Z1, A1[name]), (A1[name], Z2[name], A2[name])]
    return StepTrial(student, Case(WEIGHTS, X, Y, 0.8, name), forward, GRADIENTS[name])


def compare_derivative(student, name):
    """No method need give f′. It shows in the step of the hidden layer's weights."""

    def test(reading):
        got, wanted = reading.step.weights[0], reading.gradient.weights[0]
        reading.compare(got, wanted, msg("at-home.derivative", name=name))

    trial_with(student, name).passes(test)


@check(
    part="forward",
    points=0,
    required=True,
    needs=[test_example_hidden],
    fr="Une couche applique sigmoid, tanh ou relu, selon ce qu’on lui demande.",
)
def test_example_activations(student):
    """A layer applies sigmoid, tanh or relu, as it is asked."""
    for name in A1:
        compare_activation(student, name)


@check(
    part="forward",
    points=0,
    required=True,
    needs=[test_example_activations, test_example_output],
    fr="Un réseau met tanh ou relu dans sa couche cachée, et finit par une sigmoïde.",
)
def test_example_hidden_activation(student):
    """A network puts tanh or relu in its hidden layer, and ends with a sigmoid."""
    for name, wanted in A2.items():
        output = as_rows(forward_of(student, WEIGHTS, X, name)[2])
        expect(output, msg("at-home.network", name=name)).close_to(wanted)


@check(
    part="backward",
    points=0,
    required=True,
    needs=[test_example_hidden_activation, test_example_hidden_weights],
    fr="Le gradient est juste aussi avec la dérivée de tanh et celle de relu.",
)
def test_example_derivatives(student):
    """The gradient is right with the derivatives of tanh and relu too."""
    for name in GRADIENTS:
        compare_derivative(student, name)
