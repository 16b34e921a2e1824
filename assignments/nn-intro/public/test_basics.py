"""Examples for the parts that need only NumPy. Their answers are stored numbers."""

import numpy as np
from assignment.lab import curves
from assignment.lab.gates import answer_of, expect_gate

from grader.judge import check, expect, fail, msg

Z = np.array([-2.0, 0.0, 1.0])


@check(
    part="gates",
    points=2,
    fr="Une unité répond 1 si sa somme est positive, 0 si elle est négative.",
)
def test_unit_examples(student):
    """A unit answers 1 if its sum is positive, and 0 if it is negative."""
    for inputs, answer in (([1, 0], 1), ([1, 1], 0), ([0, 0], 0)):
        call = f"threshold_unit({inputs}, [2, -3], -0.5)"
        expect(answer_of(student, inputs, [2, -3], -0.5), call).close_to(answer)


@check(part="gates", points=2, fr="AND a la table de vérité de ET.")
def test_and(student):
    """AND has the right truth table."""
    expect_gate(student, "AND")


@check(part="gates", points=2, fr="OR a la table de vérité de OU.")
def test_or(student):
    """OR has the right truth table."""
    expect_gate(student, "OR")


@check(part="gates", points=2, fr="NOT a la table de vérité de NON.")
def test_not(student):
    """NOT has the right truth table."""
    expect_gate(student, "NOT")


@check(part="gates", points=2, fr="NAND a la table de vérité de NON-ET.")
def test_nand(student):
    """NAND has the right truth table."""
    expect_gate(student, "NAND")


@check(part="gates", points=6, fr="Deux couches d’unités à seuil calculent XOR.")
def test_xor(student):
    """Two layers of threshold units compute XOR."""
    expect_gate(student, "XOR")


@check(part="activations", points=1, fr="La sigmoïde de −2, 0 et 1 est juste.")
def test_sigmoid_example(student):
    """The sigmoid of −2, 0 and 1 is right."""
    expect(student.sigmoid(Z), "sigmoid").close_to([0.1192, 0.5, 0.7311])


@check(part="activations", points=1, fr="La tangente hyperbolique de −2, 0 et 1 est juste.")
def test_tanh_example(student):
    """The tanh of −2, 0 and 1 is right."""
    expect(student["lending.call"]("tanh", Z), "tanh").close_to([-0.9640, 0, 0.7616])


@check(part="activations", points=1, fr="La ReLU de −2, 0 et 1 est juste.")
def test_relu_example(student):
    """The ReLU of −2, 0 and 1 is right."""
    expect(student.relu(Z), "relu").close_to([0, 0, 1])


@check(part="activations", points=1, fr="Le softmax de deux lignes de scores est juste.")
def test_softmax_example(student):
    """The softmax of two rows of scores is right."""
    got = student.softmax(np.array([Z, [3, 3, 3]]))
    expect(got, "softmax").close_to([[0.0351, 0.2595, 0.7054], [0.3333] * 3])


@check(
    part="forward",
    points=5,
    fr="Le réseau donne les sorties attendues pour un exemple, sans biais.",
)
def test_forward_example(student):
    """The network gives the right outputs for one example, with no bias."""
    W1 = np.array([[0.5, -1, 2], [1.5, 0.25, -0.5]])
    W2 = np.array([[1, -2], [-1.5, 0.5], [0.75, 1]])
    # Turning the output weights round mirrors the outputs, which copied numbers would not follow.
    for weights, outputs in ((W2, [0.6593, 0.307]), (-W2, [1 - 0.6593, 1 - 0.307])):
        network = W1, np.zeros(3), weights, np.zeros(2)
        got = student["lending.call"]("forward", np.array([[0.5, 0.9]]), *network)
        expect(got, "forward").close_to([outputs])


@check(part="curve", points=3, cpu=curves.CPU, fr="Le réseau a le nombre d’unités cachées demandé.")
def test_hidden_units(student):
    """The network has as many hidden units as were asked for."""
    for asked in (1, 5):
        if (got := len(curves.fitted(student, curves.CUBIC, asked)[0])) != asked:
            fail(msg("curve.size", asked=asked, got=got))


@check(part="curve", points=4, cpu=curves.CPU, fr="Avec 50 unités, le réseau suit la cubique.")
def test_cubic(student):
    """With 50 units, the network follows the cubic."""
    curves.expect_close_fit(student, curves.CUBIC)
