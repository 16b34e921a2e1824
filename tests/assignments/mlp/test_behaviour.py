"""Code is judged by what it does, whatever way it has of being called."""

import pytest

from grader.assignment import read_folder
from grader.judge.mistakes import mutant
from grader.pipeline.catalogue import reference_code
from grader.results import Steps
from tests.support.assignments import grader_of, judged
from tests.support.mlp import (
    BUILD,
    CODE_PARTS,
    ERROR,
    FULL,
    GRAD_W,
    LOG,
    LOOP,
    PREDICT,
    STEP,
    before,
    changed,
    exhibits,
    grade,
    names,
    reasons,
)

LAYER_ARGUMENTS = 'activation: str = "sigmoid", learning_rate: float = 0.01'
NETWORK_ARGUMENTS = 'learning_rate: float = 0.01, activation: str = "sigmoid"'
NEW_LAYER, LAYER_STEP = "bound = np.sqrt(", "grad_input = self.weights.T @ delta"
LOSS = "return float(np.mean((y_true - y_pred) ** 2))"
MOVE_W = "self.weights = self.weights - self.learning_rate * grad_weights"
MOVE_B = "self.bias = self.bias - self.learning_rate * grad_bias"
LAYER_METHOD = "def backward(self, gradient"
KEEP = "self.last_input = X\n        self.last_z = z\n        self.last_activation = a"
DECLARE = "self.last_input = self.last_z = self.last_activation = np.empty((0, 0))"


@pytest.fixture(scope="module")
def mlp():
    with grader_of("mlp") as grader:
        yield grader


def layer_option(name, default, statement):
    """An argument of the layer's constructor, and a statement of `backward` that uses it."""
    return [
        {LAYER_ARGUMENTS: f"{LAYER_ARGUMENTS}, {name}={default!r}"},
        before(NEW_LAYER, f"self.{name}, self.past = {name}, 0"),
        before(LAYER_STEP, statement),
    ]


def network_option(name, default):
    return [
        {NETWORK_ARGUMENTS: f"{NETWORK_ARGUMENTS}, *, {name}={default!r}"},
        before(BUILD, f"self.{name} = {name}"),
    ]


ELAN = layer_option("elan", 0.8, "grad_weights = self.past = self.elan * self.past + grad_weights")
RIDGE = layer_option("ridge", 1e-3, "grad_weights = grad_weights + self.ridge * self.weights")
LASSO = layer_option("lasso", 1e-3, "grad_weights += self.lasso * np.sign(self.weights)")
ENTROPY = [
    *network_option("cout", "entropie"),
    before(LOSS, "if self.cout != 'carres': return -np.log(1 - abs(y_true - y_pred)).mean()"),
    before(
        "for couche in reversed(", "if self.cout != 'carres': gradient /= (y_pred - y_pred**2).T"
    ),
]
OPTIONS = {
    "momentum": (ELAN, ["elan=0.0"]),
    "two penalties and momentum": (
        [*ELAN, *RIDGE, *LASSO],
        ["elan=0.0", "lasso=0.0", "ridge=0.0"],
    ),
    "an optimiser by name": (
        layer_option(
            "regle", "signe", "if self.regle != 'simple': grad_weights = np.sign(grad_weights)"
        ),
        None,
    ),
    "another loss": (ENTROPY, ["cout='carres'"]),
    "tight clipping": (
        layer_option("borne", 0.01, "grad_weights = grad_weights.clip(-self.borne, self.borne)"),
        None,
    ),
    "dropout": (
        [
            *layer_option("garde", 0.8, "pass"),
            {"return a\n": "return a * (np.random.rand(*a.shape) < self.garde) / self.garde\n"},
        ],
        ["garde=1.0"],
    ),
    "dropout in training alone": (
        [
            *network_option("oubli", 0.2),
            before("y_pred = self.forward(X)", "X = X * (np.random.rand(*X.shape) >= self.oubli)"),
        ],
        ["oubli=0.0"],
    ),
    **{
        f"a share to keep in training alone{scale}": (
            [
                *network_option("garde", 0.9),
                before(
                    "y_pred = self.forward(X)",
                    f"X = X * (np.random.rand(*X.shape) < self.garde){scale}",
                ),
            ],
            ["garde=1.0"],
        )
        for scale in ("", " / self.garde")
    },
}


def options_off(result):
    notes = [note for note in result.findings.notes if note.id == "loading.options-off"]
    return sorted(option for note in notes for option in note.args["options"])


@pytest.mark.parametrize("name", OPTIONS)
def test_an_addition_that_an_argument_switches_off_costs_nothing_and_is_noted(mlp, name):
    ways, expected = OPTIONS[name]
    earned, result = changed(mlp, *ways)
    assert (earned, reasons(result)) == (FULL, [])
    assert options_off(result) == expected if expected else len(options_off(result)) == 1


def test_an_argument_that_changes_nothing_is_left_alone(mlp):
    assert options_off(changed(mlp, *network_option("graine", 7))[1]) == []


@pytest.mark.slow
@pytest.mark.parametrize("slip", [{"@ delta\n": "@ gradient\n"}, {" + self.bias": ""}])
def test_a_mistake_costs_the_same_beside_an_option(mlp, slip):
    (alone, told), (beside, also_told) = changed(mlp, slip), changed(mlp, *ELAN, slip)
    assert (beside, names(also_told)) == (alone, names(told))


def test_an_optimiser_that_no_argument_removes_is_not_half_switched_off(mlp):
    signs = "grad_weights = self.past = np.sign(grad_weights) + self.elan * self.past"
    _, result = changed(mlp, *layer_option("elan", 0.8, signs))
    assert (options_off(result), "mlp.changed-step" in reasons(result)) == ([], True)


def reasons_once_repaired(mlp, way):
    files = mutant(reference_code(mlp.assignment), "test", way)
    result = judged(mlp, files, CODE_PARTS, repair=True)
    assert any(outcome.mismatch for outcome in result.outcomes)
    return reasons(result)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("addition", "doubt"),
    [
        ("grad_weights = grad_weights + 1e-4 * self.weights", "changed-step"),
        ("grad_weights = grad_weights / (np.abs(grad_weights) + 1e-8)", "learns-anyway"),
        ("grad_bias = grad_bias * 1.5", "other-step"),
        ("grad_weights += 1e-2 * self.weights", "changed-step"),
    ],
)
def test_an_addition_with_no_switch_is_a_doubt_even_if_an_edit_removes_it(mlp, addition, doubt):
    assert reasons_once_repaired(mlp, before(LAYER_STEP, addition)) == [f"mlp.{doubt}"]


@pytest.mark.slow
def test_a_step_that_a_named_mistake_explains_is_no_doubt(mlp):
    assert reasons_once_repaired(mlp, {"@ delta\n": "@ gradient\n"}) == []


def member(text):
    return {LAYER_METHOD: f"{text}\n    {LAYER_METHOD}"}


def stored_as(making, weights, bias):
    """Weights that are read through copies, and moved in place behind them."""
    return [
        {"self.weights = np.random": "W = np.random"},
        {"self.bias = np.zeros((n_neurons, 1))": making},
        {MOVE_W: f"self.{weights} -= self.learning_rate * grad_weights"},
        {MOVE_B: f"self.{bias} -= self.learning_rate * grad_bias"},
        member(f"weights = property(lambda self: self.{weights}.copy())"),
        member(f"bias = property(lambda self: self.{bias}.copy())"),
    ]


SLOPES_AT_A = "dict(sigmoid=a - a * a, tanh=1 - a * a, relu=a > 0)"
LEARNS_ONLY = "self.last_input = X if self.learns else None"
OWN_WAYS = {
    "weights are copies of a dictionary's": stored_as(
        "self._p = {'W': W, 'b': np.zeros((n_neurons, 1))}", "_p['W']", "_p['b']"
    ),
    "weights are copies of a transposed matrix's parts": stored_as(
        "self._all = np.vstack([W.T, np.zeros(n_neurons)])", "_all.T[:, :-1]", "_all.T[:, -1:]"
    ),
    "fit gives the layers their rate": [
        {"name, learning_rate)": "name)"},
        before(LOOP, "for c in self.couches: c.learning_rate = self.learning_rate"),
    ],
    "values are kept only while training": [
        {"self.last_input = X": LEARNS_ONLY},
        member("learns = False"),
        before("y_pred = self.forward(X)", "for c in self.couches: c.learns = True"),
    ],
    "values are kept in a tuple, in slots": [
        {KEEP: "self.memo = X, z", DECLARE: "self.memo = None"},
        {"(self.last_z)": "(self.memo[1])", "self.last_input.T": "self.memo[0].T"},
        member("__slots__ = 'learning_rate activation_func weights bias memo'.split()"),
    ],
    "z is not kept, and not needed": [
        {"self.last_z = z": "self.name = self.activation_func.name"},
        {"self.activation_func.derivative(self.last_z)": f"{SLOPES_AT_A}[self.name]"},
        before("delta = gradient", "a = self.last_activation"),
    ],
    "z is computed again": [
        {KEEP: "self.last_input = X"},
        {"(self.last_z)": "(self.weights @ self.last_input + self.bias)"},
    ],
    "relu works in place": [{"np.maximum(0.0, z)": "np.maximum(0.0, z, out=z)"}],
    "backward takes the gradient": [
        {"X: Array, y_true: Array, y_pred: Array) -> None": "gradient)", ERROR: "pass"},
        {STEP: "self.backward((y_pred - y).T)"},
    ],
    "backward takes columns": [
        {ERROR: "gradient = y_pred - y_true", STEP: "self.backward(X.T, y.T, y_pred.T)"}
    ],
    "an optimiser holds a rate, which must be under 1": [
        before(NEW_LAYER, "assert learning_rate < 1; self.optimiser = {'pas': learning_rate}"),
        {"self.learning_rate * grad_w": "self.optimiser['pas'] * grad_w"},
        {"self.learning_rate * grad_b": "self.optimiser['pas'] * grad_b"},
    ],
    "the layers are in a deque": [
        {
            "enumerate(names)\n        ]": "enumerate(names)\n        ]\n        import collections"
            "\n        self.couches = collections.deque(self.couches)"
        }
    ],
    "fit scales the inputs, and predict remembers how": [
        before(BUILD, "self.centre = 0"),
        before(LOOP, "self.centre = X.mean(axis=0) + 0.25; X = X - self.centre"),
        {PREDICT: "return self.forward(X - self.centre)"},
    ],
    "history is an object": [
        before(
            LOOP,
            "import types; kept = self.history",
        ),
        before(LOG, "self.history = types.SimpleNamespace(**kept) if epoch == epochs else kept", 3),
    ],
    "fit keeps the weights that did best in validation": [
        before(LOOP, "best = np.inf, []"),
        before(
            LOG,
            "if X_val is not None and self.history['val_loss'][-1] < best[0]: "
            "best = self.history['val_loss'][-1], [(c, c.weights) for c in self.couches]",
            3,
        ),
        before(LOG, "for c, W in best[1] * (epoch == epochs): c.weights = W", 3),
    ],
}


@pytest.mark.parametrize("name", OWN_WAYS)
def test_right_code_with_its_own_ways_gets_full_marks_and_no_review(mlp, name):
    earned, result = changed(mlp, *OWN_WAYS[name])
    assert (earned, reasons(result), names(result)) == (FULL, [], set())
    assert all(step.ok for table in exhibits(result, Steps) for step in table.steps)


@pytest.mark.slow
@pytest.mark.parametrize("name", [*OWN_WAYS][:6])
def test_a_mistake_in_the_backward_pass_costs_the_same_with_those_ways(mlp, name):
    slip = {"@ delta\n": "@ gradient\n"}
    assert changed(mlp, *OWN_WAYS[name], slip)[0] == changed(mlp, slip)[0]


def test_weights_that_cannot_be_set_go_to_review(mlp):
    ways = stored_as("self._b = np.zeros((n_neurons, 1)); self._W = W.tobytes()", "_W", "_b")
    ways[4] = member("weights = property(lambda s: np.frombuffer(s._W).reshape(len(s._b), -1) + 0)")
    assert "loading.not-found" in reasons(changed(mlp, *ways)[1])


def test_a_step_made_inside_a_training_method_of_its_own_gets_full_marks(mlp):
    in_columns = {
        "a = X.T": "a = X",
        "return a.T": "return a",
        "X: Array, y_true: Array, y_pred: Array) -> None": "gradient)",
        ERROR: "pass",
        "def train_epoch": "def _unused",
        "def fit(": "def apprendre(",
        "loss, y_pred = self.train_epoch(X, y)": "y_pred = self.forward(X); "
        "loss = self.compute_loss(y, y_pred); self.backward(y_pred - y)",
    }
    earned, result = changed(mlp, in_columns)
    assert (earned, reasons(result)) == (FULL, ["loading.other-interface"])


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_hidden_layers_of_one_fixed_activation_cost_in_forward_alone(mlp, activation):
    earned, result = changed(mlp, {"[activation] * (len": f"[{activation!r}] * (len"})
    assert {part for part in earned if earned[part] < 1} == {"forward"}
    assert reasons(result) == []


def test_a_forward_pass_that_recites_what_fit_was_shown_earns_nothing(mlp):
    recites = [
        before(LOOP, "type(self).seen = {x.tobytes(): .1 + .8 * t for x, t in zip(X, y)}"),
        before("a = X.T", "known = getattr(self, 'seen', {})"),
        {"return a.T": "return np.array([known.get(x.tobytes(), o) for x, o in zip(X, a.T)])"},
        {ERROR: "return"},
    ]
    assert changed(mlp, *recites)[0]["xor"] == 0


FIT_FAULTS = {
    "validation-learned": before(
        LOOP, "if X_val is not None: X, y = np.vstack([X, X_val]), np.vstack([y, y_val])"
    ),
    "validation-not-measured": {
        "(y_val, held_out))\n                self": "(y, self.predict(X)))\n                self"
    },
    "history-shared": {
        "self.history: dict[str, list[float]] = {": "self.history = vars(np).setdefault('h', {",
        '"val_accuracy")\n        }': '"val_accuracy")\n        })',
    },
    "epochs-ignored": before(LOOP, "epochs = 700"),
}


@pytest.mark.parametrize("name", FIT_FAULTS)
def test_a_fit_that_learns_but_misleads_loses_a_point_and_is_named(mlp, name):
    earned, result = changed(mlp, FIT_FAULTS[name])
    assert (earned, names(result)) == (FULL | {"training": 0.9}, {name})


def test_a_doubled_step_that_is_wrong_further_on_is_compared_with_the_sheets_numbers(mlp):
    _, result = changed(mlp, {ERROR: f"{ERROR} * 2", "@ delta\n": "@ gradient\n"})
    failed = next(o for o in result.outcomes if o.check == "example_hidden_delta")
    assert failed.mismatch.expected.rows[0][0] == pytest.approx(-0.00609798)
    assert exhibits(result, Steps)[1].caption.id == "mlp.example-halved"


def test_a_step_that_is_only_too_large_is_not_called_doubled(mlp):
    table = exhibits(changed(mlp, {ERROR: f"{ERROR} * 5"})[1], Steps)[1]
    assert table.steps[0].expected.rows[0][0] == pytest.approx(-0.03725470)
    assert table.caption.id == "mlp.example-read"


@pytest.mark.parametrize(
    ("way", "message"),
    [
        ({PREDICT: "return 1 - self.forward(X)"}, "mlp.xor-not-predicted"),
        ({GRAD_W: f"-{GRAD_W}"}, "mlp.xor-not-learned"),
    ],
)
def test_xor_blames_the_backward_pass_only_when_that_is_wrong(mlp, way, message):
    outcomes = {outcome.check: outcome for outcome in changed(mlp, way)[1].outcomes}
    assert outcomes["xor_predicted"].message.id == message


@pytest.mark.parametrize(
    ("way", "mistake"),
    [
        ({}, set()),
        ({" + self.bias": ""}, {"bias-missing"}),
        ({"return grad_input": "return grad_input", KEEP: "return None"}, {"output-not-returned"}),
    ],
)
def test_a_layer_is_judged_and_explained_without_a_network(mlp, way, mistake):
    files = dict(mutant(reference_code(mlp.assignment), "t", way))
    del files["perceptron_multicouches.py"]
    earned, result = grade(mlp, files)
    assert (names(result), reasons(result)) == ({"not-implemented", *mistake}, [])
    assert earned["backward"] > 1 / 3


@pytest.mark.parametrize(
    "slip", [{" + self.bias": ""}, {"weights @ X": "weights.T @ X"}, {GRAD_W: "0"}]
)
def test_a_mistake_costs_the_same_and_is_named_when_everything_is_renamed(mlp, slip):
    files = mutant(reference_code(mlp.assignment), "t", slip)
    renamed = dict(files)
    pairs = "CoucheNeurones Dense PerceptronMultiCouches Net .weights .W .bias .b couches layers"
    pairs += " forward( avant( backward( arriere( last_input x_in last_z z_in"
    for ours, theirs in zip(pairs.split()[::2], pairs.split()[1::2], strict=True):
        renamed = {p: text.replace(ours.encode(), theirs.encode()) for p, text in renamed.items()}
    (earned, result), (as_renamed, told) = grade(mlp, files), grade(mlp, renamed)
    assert (as_renamed, names(told)) == (earned, names(result))


def test_the_starter_gives_the_earlier_labs_activations_written(mlp):
    name = "activation_functions.py"
    assert mlp.assignment.starter[name] == read_folder(mlp.assignment.reference)[name]


def test_activations_that_an_older_starter_left_blank_are_supplied(mlp):
    files = dict(reference_code(mlp.assignment))
    text = files["activation_functions.py"].decode()
    written = text[text.index('if self.name == "sigmoid"') : text.index("\n\n    def derivative")]
    text = text.replace(written, "raise NotImplementedError")
    text = text[: text.index('if self.name == "sigmoid"')] + "raise NotImplementedError"
    assert grade(mlp, files | {"activation_functions.py": text.encode()})[0] == FULL
