"""Fixed questions whose answers tell the mistakes apart. They earn no points."""

from typing import Any

import numpy as np
from assignment.lab import curves, fashion
from assignment.lab.gates import TABLES, answer_of, layers_of, table_in, table_of

from grader.judge import Answer, Message, StudentError, expect, msg, probe

Z = np.array([[-2.0, 0.5, 1.0], [3.0, -1.0, 0.25]])


def values(got: Any, call: str) -> Answer:
    """The shape and the numbers, with the first of them as evidence."""
    array = np.nan_to_num(expect(got).array(), nan=-7, posinf=-7, neginf=-7)
    first = expect(got).array().ravel()[:3].tolist()
    evidence = msg("evidence.values", call=call, values=first)
    return Answer((*array.shape, *array.ravel()[:12].tolist()), evidence)


def verdict(right: bool | np.bool_, evidence: Message | None = None) -> Answer:
    return Answer("right" if right else "wrong", evidence)


@probe(part="gates")
def unit_bias(student: Any) -> Answer:
    answers = [answer_of(student, [1], [1], bias) for bias in (2, -2)]
    return values(
        np.ravel(answers[0]).tolist() + np.ravel(answers[1]).tolist(), "H(1 + 2), H(1 − 2)"
    )


@probe(part="gates")
def unit_at_zero(student: Any) -> Answer:
    return values(answer_of(student, [0], [1], 0), "threshold_unit([0], [1], 0)")


@probe(part="gates")
def gates(student: Any) -> Answer:
    wrong = [name for name in ("AND", "OR", "NAND") if table_in(student, name) != TABLES[name]]
    turned = {name: [layers_of(student, name)[0] * [1, 1, -1]] for name in wrong}
    if wrong and all(table_of(turned[name]) == TABLES[name] for name in wrong):
        return Answer("thresholds", msg("evidence.thresholds", names=wrong))
    return verdict(not wrong)


@probe(part="gates", needs=[gates])
def xor(student: Any) -> Answer:
    table = table_in(student, "XOR")
    return Answer(table, msg("evidence.xor", answers=list(table)))


@probe(part="activations")
def sigmoid(student: Any) -> Answer:
    return values(student.sigmoid(Z), "sigmoid([−2, 0.5, 1])")


@probe(part="activations")
def tanh(student: Any) -> Answer:
    return values(student["lending.call"]("tanh", Z), "tanh([−2, 0.5, 1])")


@probe(part="activations")
def relu(student: Any) -> Answer:
    got = expect(student.relu(Z)).array()
    if got.size < Z.size:
        return Answer("reduced", msg("evidence.shape", call="relu(z)", shape=str(got.shape)))
    return values(got, "relu([−2, 0.5, 1])")


@probe(part="activations")
def softmax(student: Any) -> Answer:
    got = expect(student.softmax(Z)).has_shape(Z.shape)
    evidence = msg("evidence.row-sums", sums=got.sum(axis=1).tolist())
    if np.allclose(got.sum(), 1) or np.allclose(got.sum(axis=0), 1):
        return Answer("not by row", evidence)
    return values(got, "softmax([[−2, 0.5, 1], …])")


@probe(part="activations", needs=[softmax])
def softmax_large(student: Any) -> Answer:
    got = expect(student.softmax(np.array([[0.0, 1.0], [1000.0, 1001.0]]))).array()
    call = "softmax([[0, 1], [1000, 1001]])"
    return verdict(
        np.isfinite(got).all(), msg("evidence.values", call=call, values=got.ravel()[:4])
    )


@probe(part="forward")
def forward(student: Any) -> Answer:
    X, b1, b2 = np.array([[0.5, -1.0]]), np.array([1.0, -0.5, 2.0]), np.array([-1.0, 0.5])
    return values(student["lending.call"]("forward", X, Z, b1, Z.T / 2, b2), "forward")


@probe(part="curve")
def curve(student: Any) -> Answer:
    slopes, biases, *_ = curves.fitted(student, curves.CUBIC, 3, 40)
    if len(slopes) != 3:
        return Answer("other size", msg("curve.size", asked=3, got=len(slopes)))
    return verdict(biases.any(), msg("evidence.no-bias"))


@probe(part="fashion")
def sets_apart(student: Any) -> Answer:
    count = fashion.overlap(student)
    return verdict(not count, msg("fashion.overlap", count=count))


@probe(part="fashion")
def scaling(student: Any) -> Answer:
    if not fashion.scaled_alike(student):
        return Answer("unlike", fashion.unlike_scales(student))
    largest = fashion.largest(fashion.sets_of(student).train)
    return verdict(fashion.is_scaled(student), msg("fashion.unscaled", largest=largest))


@probe(part="fashion")
def hidden_layers(student: Any) -> Answer:
    model = fashion.structure_of(student)
    linear = any(activation == "linear" for _, activation in model.dense[:-1])
    return verdict(not linear, msg("fashion.layers", got=str(model)))


@probe(part="fashion")
def output_layer(student: Any) -> Answer:
    model = fashion.structure_of(student)
    return verdict(model.gives_probabilities, msg("fashion.layers", got=str(model)))


@probe(part="fashion", needs=[output_layer])
def loss(student: Any) -> Answer | None:
    try:
        got, entropy = fashion.losses(student)
    except StudentError as error:
        # Keras's words for labels that have another shape than the loss reads.
        return verdict(False) if "`target`" in error.raised.text else None
    evidence = msg("fashion.loss", got=got, expected=entropy)
    return verdict(fashion.is_cross_entropy(got, entropy), evidence)


@probe(part="fashion")
def classes(student: Any) -> Answer:
    shape = expect(student["fashion.untrained_classes"]()).array().squeeze().shape
    evidence = msg("evidence.classes", shape=str(shape))
    return verdict(shape == (20,), evidence)
