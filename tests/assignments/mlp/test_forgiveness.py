"""What one part forgives because the fault is another part's must be charged in that other part."""

import pytest

from tests.support.assignments import grader_of
from tests.support.mlp import ERROR, FULL, before, changed, names, reasons

KEEP_Z, SLOPE = "self.last_z = z", "derivative(self.last_z)"
Z_WITHOUT_BIAS = {KEEP_Z: "self.last_z = self.weights @ X"}
OUTPUT, THROUGH = "return a.T", "a = couche.forward(a)"
LOSS = "return float(np.mean((y_true - y_pred) ** 2))"
SOFTMAX = before(
    OUTPUT, "if len(a) > 1: a = np.exp(couche.last_z) / np.exp(couche.last_z).sum(axis=0)"
)


@pytest.fixture(scope="module")
def mlp():
    with grader_of("mlp") as grader:
        yield grader


def failed(result):
    """The failed checks, but for those on learning and the public ones on other activations."""
    public = ("example_derivatives", "example_hidden_activation", "example_activations")
    training = ("learns_ring", "xor_predicted", "xor_learned", "xor_inverted")
    return {o.check for o in result.outcomes if o.status == "failed"} - {*public, *training}


WRONGLY_KEPT = {
    "z lacks the bias": Z_WITHOUT_BIAS,
    "z is kept under a mistyped name": {KEEP_Z: "self.last_Z = z"},
    "z has the bias twice": {KEEP_Z: "self.last_z = z + self.bias"},
    "z lacks the bias with relu alone": {
        KEEP_Z: "self.last_z = z - self.bias * (self.activation_func.name == 'relu')"
    },
    "tanh writes over z": {"return np.tanh(z)": "return np.tanh(z, out=z)"},
    "the input is reshaped": {
        "self.last_input = X": "self.last_input = X if len(X) == len(X.T) else X.T.reshape(X.shape)"
    },
    "the network writes over z": {THROUGH: f"{THROUGH}; couche.last_z = a"},
    "the network keeps each output as the input": {
        THROUGH: f"{THROUGH}; couche.last_input = couche.last_input * 0 + a.mean()"
    },
    "the network goes round its layers": {
        THROUGH: "a = couche.activation_func.apply(couche.weights @ a + couche.bias)"
    },
}
HARMLESS_IN_THE_EXAMPLE = ("z lacks the bias with relu alone", "the input is reshaped")
"""The student's own step is right there, so the public checks have nothing to forgive."""


@pytest.mark.parametrize("name", WRONGLY_KEPT)
def test_a_kept_value_that_spoils_the_step_costs_in_forward_alone(mlp, name):
    earned, result = changed(mlp, WRONGLY_KEPT[name])
    assert (earned["forward"], earned["backward"]) == (0.9, 1)
    assert "layer_keeps" in failed(result)
    assert ("example_keeps" in failed(result)) == (name not in HARMLESS_IN_THE_EXAMPLE)


def test_a_z_kept_without_its_bias_is_named(mlp):
    assert names(changed(mlp, Z_WITHOUT_BIAS)[1]) == {"z-kept-without-bias"}


@pytest.mark.parametrize(
    "other", [{OUTPUT: "return a"}, {"self.couches = [": "self.couches = 0 * ["}]
)
def test_it_costs_even_where_the_network_cannot_show_it(mlp, other):
    assert "layer_keeps" not in failed(changed(mlp, other)[1])
    assert "layer_keeps" in failed(changed(mlp, other, Z_WITHOUT_BIAS)[1])


@pytest.mark.parametrize(
    "way",
    [
        {SLOPE: "derivative(self.last_z + self.bias)"},
        {SLOPE: "derivative(self.z)", "return a\n": "self.z = z; return a\n"},
    ],
)
def test_it_costs_nothing_where_the_step_is_right(mlp, way):
    earned, result = changed(mlp, Z_WITHOUT_BIAS, way)
    assert (earned, reasons(result)) == (FULL, [])


@pytest.mark.parametrize("z", ["self.weights @ X", "self.weights @ X - self.bias"])
def test_a_wrong_bias_in_the_output_is_not_charged_again_as_a_kept_value(mlp, z):
    earned, result = changed(mlp, {"self.weights @ X + self.bias": z})
    assert (earned["backward"], "layer_keeps" in failed(result)) == (1, False)


@pytest.mark.parametrize(
    "output",
    [
        "a if a.shape == (3, 3) else a.T",
        "a.T[:, ::-1] if self.activation == 'tanh' else a.T",
    ],
)
def test_an_output_that_is_wrong_only_on_the_networks_of_backward_costs_in_forward(mlp, output):
    earned, _ = changed(mlp, {OUTPUT: f"return {output}"})
    assert (earned["forward"] < 1, earned["backward"]) == (True, 1)


def test_no_activation_is_lent_to_a_layer_whose_output_is_right(mlp):
    apart = {
        "self.activation_func.apply(z)": "1 / (1 + np.exp(-z)) "
        "if self.activation_func.name == 'sigmoid' else self.activation_func.apply(z)",
        "self.last_activation = a": "pass",
        "0.5 * (1.0 + np.tanh(0.5 * z))": "0.5 * (1.0 + np.tanh(z))",
    }
    earned, _ = changed(mlp, apart)
    assert (earned["forward"], earned["backward"] < 0.7) == (1, True)


def test_softmax_excuses_no_wrong_gradient_and_costs_as_code_for_one_output_does(mlp):
    earned, result = changed(mlp, SOFTMAX)
    assert earned == FULL | {"backward": 0.9}
    assert failed(result) == {"gradient_square", "gradient_sigmoid"}


def through_softmax(delta):
    """Makes `delta` the δ of the last layer, whose own activation is still a sigmoid."""
    last = "self.couches[-1].last_activation"
    line = f"if len(gradient) > 1: gradient = ({delta}).T / ({last} * (1 - {last}))"
    return {ERROR: f"{ERROR}\n        {line}"}


ENTROPIES = [
    "-np.mean(np.sum(y_true * np.log(y_pred + 1e-12), axis=1))",
    "-np.mean(y_true * np.log(y_pred))",
    "-np.log(y_pred[range(len(y_true)), y_true.argmax(axis=1)]).mean()",
]


def entropy_on_several(loss):
    return before(LOSS, f"if y_true.shape[1] > 1: return {loss}")


@pytest.mark.parametrize("loss", ENTROPIES)
@pytest.mark.parametrize("delta", ["y_pred - y_true", "y_pred * y_true.sum(1)[:, None] - y_true"])
def test_softmax_may_have_the_cross_entropy_as_its_loss(mlp, loss, delta):
    earned, result = changed(mlp, SOFTMAX, through_softmax(delta), entropy_on_several(loss))
    assert (earned, reasons(result), failed(result)) == (FULL, [], set())


@pytest.mark.parametrize(
    "ways",
    [
        [entropy_on_several(ENTROPIES[0])],
        [SOFTMAX, through_softmax("y_pred - y_true"), entropy_on_several(f"-{ENTROPIES[0]}")],
    ],
)
def test_a_cross_entropy_that_is_wrong_or_has_no_softmax_still_costs(mlp, ways):
    assert failed(changed(mlp, *ways)[1]) == {"example_loss", "loss_outputs"}
