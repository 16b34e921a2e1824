"""The loss on stored numbers. The hidden checks give the points for it."""

from functools import partial

import numpy as np
from assignment.lab.losses import squared_or_entropy
from assignment.lab.unwritten import blanks
from assignment.public.test_forward import test_network_builds

from grader.judge import check, close, expect, msg, numbers, rests_on

TARGETS = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
OUTPUTS = np.array([[0.7, 0.4], [0.1, 0.8], [0.5, 0.4]])
LOSSES = {1: (0.11666667, 0.05833333), 2: (0.15166667, 0.07583333, 0.30333333)}
"""By the number of outputs: the usual one, then with the factor ½ or a sum over the outputs."""
CLASSES = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 0.0]])
SHARES = np.array([[0.7, 0.3], [0.2, 0.8], [0.4, 0.6]])
ENTROPIES = (0.49870308, 0.24935154)
"""For a network that ends in softmax: averaged over the samples, then over all values."""


def compare_loss(student, y, predicted, accepted):
    what = msg("at-home.loss", y=str(y.tolist()), predicted=str(predicted.tolist()))
    network = student.PerceptronMultiCouches([2, 3, y.shape[1]])
    got = numbers(network.compute_loss(y, predicted), what).squeeze()
    if not any(close(got, loss, tiny=5e-5) for loss in accepted):  # it may be rounded
        expect(got, what).close_to(accepted[0])


@check(
    part="training",
    points=0,
    required=True,
    needs=[test_network_builds],
    fr="`compute_loss` donne l’erreur quadratique moyenne sur un petit exemple.",
)
@rests_on(blanks("compute_loss"))
def test_example_loss(student):
    """`compute_loss` gives the mean squared error on a small example."""
    for outputs, accepted in LOSSES.items():
        squared_or_entropy(
            student,
            outputs,
            partial(compare_loss, student, TARGETS[:, :outputs], OUTPUTS[:, :outputs], accepted),
            partial(compare_loss, student, CLASSES, SHARES, ENTROPIES),
        )
