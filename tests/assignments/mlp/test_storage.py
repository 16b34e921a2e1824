"""Weights and layers are found wherever a student's classes keep them."""

import pytest

from tests.support.assignments import grader_of, judged
from tests.support.mlp import FULL, grade, names, reasons

TEMPLATE = """
import copy, ctypes, decimal, functools, pickle, types
import numpy as np
from activation_functions import ActivationFunction

class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.f, self.rate = ActivationFunction(activation), learning_rate
        self.store(np.random.uniform(-1, 1, (n_neurons, n_input)), np.zeros((n_neurons, 1)))
    def store(self, W, b):
        {store}
    def _fetch(self):
        return {fetch}
    def forward(self, X):
        {wake}
        W, b = self._fetch()
        self.memo = X, W @ X + b
        return self.f.apply(self.memo[1])
    def backward(self, gradient):
        (W, b), (X, z) = self._fetch(), self.memo
        delta = gradient * self.f.derivative(z)
        back = W.T @ delta
        self.store(W - self.rate * delta @ X.T, b - self.rate * delta.sum(1, keepdims=True))
        return back
    {member}

class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        kinds = [activation] * (len(architecture) - 2) + ["sigmoid"]
        rows = zip(architecture, architecture[1:], kinds)
        made = [CoucheNeurones(*row, learning_rate) for row in rows]
        {hold}
        self.history = dict(loss=[], val_loss=[], accuracy=[], val_accuracy=[])
    def forward(self, X):
        a = X.T
        for couche in {layers}:
            a = couche.forward(a)
        self.given = a.T
        return self.given
    predict = forward
    def backward(self, X, y_true, y_pred):
        {prepare}
        gradient = (y_pred - y_true).T
        for couche in list({layers})[::-1]:
            gradient = couche.backward(gradient)
    def train_epoch(self, X, y):
        self.backward(X, y, self.forward(X))
    def compute_loss(self, y_true, y_pred):
        return np.mean((y_true - y_pred) ** 2)
    def compute_accuracy(self, y_true, y_pred):
        return np.mean((y_pred > 0.5) == y_true)
    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for _ in range(epochs):
            self.train_epoch(X, y)
            for side, inputs, labels in [("val_", X_val, y_val), ("", X, y)][X_val is None :]:
                outputs = self.forward(inputs)
                self.history[side + "loss"].append(self.compute_loss(labels, outputs))
                self.history[side + "accuracy"].append(self.compute_accuracy(labels, outputs))
        {finish}
"""
USUAL = {
    "store": "self.weights, self.bias = W, b",
    "fetch": "self.weights, self.bias",
    "hold": "self.couches = made",
    "layers": "self.couches",
    **dict.fromkeys(("member", "wake", "prepare", "finish"), "pass"),
}
# These keep the sheet's names.
QUIET = {
    "lists": {
        "store": "self.weights, self.bias = W.tolist(), b.ravel().tolist()",
        "fetch": "np.array(self.weights + []), np.array([self.bias + []]).T",
    },
    "wrapped": {
        "store": "self.weights, self.bias = (types.SimpleNamespace(v=v) for v in (W, b))",
        "fetch": "self.weights.v, self.bias.v",
    },
    "through __getattr__": {
        "store": "self.p = dict(weights=W, bias=b)",
        "fetch": "self.p['weights'], self.p['bias']",
        "member": "def __getattr__(self, n): return getattr(types.SimpleNamespace(**self.p), n)",
    },
    "a copy for the forward pass": {
        "store": "self.weights, self.bias, self.turned = W, b, W.T.copy()",
        "fetch": "self.turned.T, self.bias",
    },
    "drawn on first use": {
        "store": "self.weights, self.bias = (W, b) if 'first' in vars(self) else (None, None)\n"
        "        vars(self).setdefault('first', (W, b))",
        "wake": "if not hasattr(self, 'memo'): self.store(*self.first)",
    },
    "long floats": {"store": "self.weights, self.bias = np.longdouble(W), np.longdouble(b)"},
    "decimals": {
        "store": "self.weights, self.bias = map(np.frompyfunc(decimal.Decimal, 1, 1), (W, b))",
        "fetch": "np.float64(self.weights + decimal.Decimal()), self.bias.astype(float)",
    },
    "layers made on first use": {
        "hold": "self.couches, self.late = [], lambda: [CoucheNeurones(*r) for r in plans]\n"
        "        plans = [(*c.weights.shape[::-1], c.f.name, c.rate) for c in made]",
        "layers": "self.couches or self.couches.extend(self.late()) or self.couches",
    },
    "a step makes new layers": {"prepare": "self.couches = [*map(copy.copy, self.couches)]"},
    "backward insists on its own output": {"prepare": "assert y_pred is self.given"},
    "fit pickles the layers": {
        "member": "def __getstate__(self): return self.weights",
        "finish": "self.saved = pickle.dumps(self.couches)",
    },
}
ELSEWHERE = {
    "one matrix": {"store": "self.M = np.c_[b, W].T", "fetch": "self.M[1:].T, self.M[:1].T"},
    "a tuple for each neuron": {
        "store": "self.units = tuple((list(w), float(c)) for w, (c,) in zip(W, b))",
        "fetch": "np.array([w for w, _ in self.units]), np.array([[c] for _, c in self.units])",
    },
    "a start and a scaled offset": {
        "store": "self.start = vars(self).get('start', W); "
        "self.moved, self.b = (W - self.start) / 3, b",
        "fetch": "self.start + 3 * self.moved, self.b",
    },
    "a partial call": {
        "store": "self.get = functools.partial(lambda W, b: (W, b), W, b=b)",
        "fetch": "self.get()",
    },
    "C's arrays": {
        "store": "self.n, self.c = len(b), (ctypes.c_double * (W.size + b.size))(*b.flat, *W.flat)",
        "fetch": "np.reshape(self.c[self.n :], (self.n, -1)), np.c_[self.c[: self.n]]",
    },
    "drawn on first use, under other names": {
        "store": "self.p = (W, b) if 'size' in vars(self) else None; self.size = W.shape",
        "wake": "self.p = self.p or (np.random.randn(*self.size), np.zeros((self.size[0], 1)))",
        "fetch": "self.p",
    },
    "a closure": {"store": "self.get = lambda: (W, b)", "fetch": "self.get()"},
    "a threshold": {
        "store": "self.weights, self.theta = W, -b",
        "fetch": "self.weights, -self.theta",
    },
    "the last layer apart": {
        "hold": "self.out, self.inner = made[-1], made[:-1]",
        "layers": "[*self.inner, self.out]",
    },
    "layers from the output": {"hold": "self.couches = made[::-1]", "layers": "self.couches[::-1]"},
    "layers counted from 1": {"hold": "self.couches = [None, *made]", "layers": "self.couches[1:]"},
}


@pytest.fixture(scope="module")
def mlp():
    with grader_of("mlp") as grader:
        yield grader


def written(way):
    return TEMPLATE.format(**USUAL | way)


@pytest.mark.slow
@pytest.mark.parametrize("name", QUIET)
def test_another_storage_under_the_sheets_names_gets_full_marks_and_no_review(mlp, name):
    earned, result = grade(mlp, written(QUIET[name]))
    assert (earned, reasons(result)) == (FULL, [])


@pytest.mark.slow
@pytest.mark.parametrize("name", ELSEWHERE)
def test_weights_and_layers_that_are_kept_elsewhere_get_full_marks(mlp, name):
    earned, result = grade(mlp, written(ELSEWHERE[name]))
    assert (earned, set(reasons(result)) - {"loading.other-interface"}) == (FULL, set())


def test_a_mistake_costs_the_same_and_is_named_wherever_the_weights_are(mlp):
    usual, other = (
        grade(mlp, written(way).replace("W.T @ delta", "W.T @ gradient"))
        for way in ({}, ELSEWHERE["one matrix"])
    )
    assert (other[0], names(other[1])) == (usual[0], {"delta-not-propagated"})


def test_tests_of_a_layer_with_its_own_storage_catch_a_missing_bias_and_activation(mlp):
    test = """
def test():
    c = CoucheNeurones(2, 3)
    c.M[:] = 1
    assert np.allclose(c.forward(np.ones((2, 1))), 0.95257)
"""
    result = judged(mlp, written(ELSEWHERE["one matrix"]) + test, frozenset({"tests"}))
    caught = [outcome.check for outcome in result.outcomes if outcome.credit]
    assert caught == ["own_tests_found", "catches_no_bias", "catches_no_activation"]


@pytest.mark.slow
def test_a_network_without_layer_objects_goes_to_review_and_is_given_no_mistake(mlp):
    own_lists = {
        "hold": "self.plans = [(c.weights, c.bias, c.f) for c in made]",
        "layers": "(types.SimpleNamespace(forward=lambda a: f.apply(W @ a + b)) "
        "for W, b, f in self.plans)",
    }
    result = judged(mlp, written(own_lists), frozenset({"forward", "training"}), repair=True)
    assert ("loading.not-found" in reasons(result), names(result)) == (True, set())
