"""The questions behind a diagnosis, in the order of the computation.

Each isolates one quantity, mostly on layers of one neuron where no shape can go wrong, and measures
it against the student's own earlier values. So it has one right answer in every batch scale, and
two mistakes show in different probes.
"""

from assignment.lab.backward_probes import (
    batch_bias,
    batch_depth,
    batch_scale,
    bias_shape,
    bias_step,
    derivative_relu,
    derivative_sigmoid,
    derivative_tanh,
    direction,
    error_orientation,
    handed_back,
    output_derivative,
    rate,
    reach,
    several_outputs,
    timing,
    transposition,
    weights_step,
)
from assignment.lab.forward_probes import (
    activation_relu,
    activation_sigmoid,
    activation_tanh,
    bias,
    chain,
    hidden_activation,
    kept,
    output_activation,
    output_shape,
    product,
    written,
)
from assignment.lab.training_probes import accuracy, history, initial_weights, loss_error, loss_mean

PROBES = [
    written,
    activation_sigmoid,
    activation_tanh,
    activation_relu,
    product,
    bias,
    kept,
    output_shape,
    chain,
    hidden_activation,
    output_activation,
    derivative_sigmoid,
    derivative_tanh,
    derivative_relu,
    weights_step,
    direction,
    rate,
    output_derivative,
    bias_step,
    reach,
    handed_back,
    transposition,
    error_orientation,
    several_outputs,
    timing,
    bias_shape,
    batch_depth,
    batch_scale,
    batch_bias,
    loss_error,
    loss_mean,
    accuracy,
    history,
    initial_weights,
]
