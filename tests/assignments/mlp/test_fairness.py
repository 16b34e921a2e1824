"""The fairness rules, on solutions that `grader validate` does not have."""

import tomllib
from pathlib import Path

import pytest

from grader.assignment import read_folder
from grader.authoring.subjects import shares
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code, rubric_of
from grader.pipeline.jobs import Job
from grader.results import Curve, Note, Steps, Surface
from tests.support.assignments import CODE_PARTS, grader_of, judged, statuses
from tests.support.mlp import (
    ACCURACY,
    BUILD,
    ERROR,
    FULL,
    GRAD_B,
    GRAD_W,
    LOG,
    LOOP,
    MEAN_ERROR,
    PREDICT,
    STEP,
    before,
    changed,
    exhibits,
    grade,
    names,
    reasons,
)

pytestmark = pytest.mark.slow

AFRESH = Path(__file__).with_name("afresh")
# Faults that were written as "not in the catalogue", which has these entries for them.
ADDED = {
    "bias-after-activation",
    "output-activation-changed",
    "activation-for-derivative",
    "gradient-not-chained",
    "weights-not-updated",
    "update-replaces",
    "first-layer-skipped",
    "history-missing",
    "output-derivative-twice",
    "sigmoid-wrong",
}
# Like the sheet's skeleton: it runs, and gives zeros where the work is left to do.
ZEROS = {
    "z = self.weights @ X + self.bias": "z = 0",
    "a = self.activation_func.apply(z)": "a = 0",
    "gradient * self.activation_func.derivative(self.last_z)": "0",
    "delta @ self.last_input.T": "0",
    "delta.sum(axis=1, keepdims=True)": "0",
    "self.weights.T @ delta": "0",
    "a = couche.forward(a)": "pass",
    "gradient = (y_pred - y_true).T": "return",
    "float(np.mean((y_true - y_pred) ** 2))": "0",
}


@pytest.fixture(scope="module")
def mlp():
    with grader_of("mlp") as grader:
        yield grader


def cases(mlp, name, bases=None):
    for case in tomllib.loads((AFRESH / f"{name}.toml").read_text("utf-8"))["case"]:
        files = read_folder((bases or mlp.assignment.folder / "variants") / case["base"])
        for edit in case["edits"]:
            source = files[edit["file"]].decode()
            assert source.count(edit["old"]) == 1
            files[edit["file"]] = source.replace(edit["old"], edit["new"]).encode()
        yield case, *grade(mlp, files)


def test_a_skeleton_that_gives_zeros_earns_nothing_and_is_named(mlp):
    earned, result = changed(mlp, ZEROS)
    assert set(earned.values()) == {0}
    assert (names(result), result.findings.reviews) == ({"not-implemented"}, ())


def test_the_starter_is_named_not_implemented(mlp):
    assert names(grade(mlp, mlp.assignment.starter)[1]) == {"not-implemented"}


def test_right_solutions_written_afresh_get_full_marks_and_no_diagnosis(mlp):
    for folder in sorted(AFRESH.glob("right/*/")):
        earned, result = grade(mlp, read_folder(folder))
        assert (earned, names(result), result.findings.reviews) == (FULL, set(), ()), folder.name


def test_wrong_solutions_written_afresh_are_named_and_pay_only_in_their_parts(mlp):
    catalogue, count = load_mistakes(mlp.assignment), 0
    for case, earned, result in (*cases(mlp, "wrong", AFRESH / "right"), *cases(mlp, "tricky")):
        made, lost = set(case["mistakes"]), {part for part in earned if earned[part] < 1}
        assert lost, case["name"]
        if made:
            assert names(result) == made, case["name"]
            assert lost <= {part for name in made for part in catalogue[name].parts}, case["name"]
        else:
            assert names(result) <= ADDED, case["name"]
        count += len(made)
    assert count > 125


def test_momentum_and_weight_decay_go_to_review_with_that_reason(mlp):
    for case, _, result in cases(mlp, "reviews"):
        assert (reasons(result), names(result)) == (["mlp.changed-step"], set()), case["name"]


def test_a_step_that_replaces_the_weights_is_not_taken_for_weight_decay(mlp):
    _, result = changed(mlp, {"self.weights - self.learning_rate": "-self.learning_rate"})
    assert (reasons(result), names(result)) == ([], {"update-replaces"})


def test_a_predict_that_knows_the_truth_table_earns_nothing(mlp):
    table = "return (X[:, :1] != X[:, 1:2]) * 1.0"
    lazy = {"return self.forward(X)": table, "self.backward(X, y, y_pred)": "pass"}
    assert changed(mlp, lazy)[0]["xor"] == 0


def test_an_update_left_to_train_epoch_gets_full_marks(mlp):
    apart = {
        "self.weights = self.weights - self.learning_rate * grad_weights": "self.dW = grad_weights",
        "self.bias = self.bias - self.learning_rate * grad_bias": "self.db = grad_bias",
        "self.backward(X, y, y_pred)": "self.backward(X, y, y_pred)\n"
        "        for c in self.couches:\n"
        "            c.weights -= c.learning_rate * c.dW\n"
        "            c.bias -= c.learning_rate * c.db",
    }
    assert changed(mlp, apart)[0] == FULL


def test_softmax_with_the_cross_entropy_shortcut_gets_full_marks(mlp):
    softmax = {
        "return a.T": "if len(a) > 1:\n"
        "            a = np.exp(couche.last_z) / np.exp(couche.last_z).sum(axis=0)\n"
        "        return a.T",
        "gradient = (y_pred - y_true).T": "gradient = (y_pred - y_true).T\n"
        "        if len(gradient) > 1:\n"
        "            last = self.couches[-1].last_activation\n"
        "            gradient = gradient / (last * (1 - last))",
    }
    assert changed(mlp, softmax)[0] == FULL


def test_the_worked_example_is_shown_with_the_sheets_numbers_and_the_students_factor(mlp):
    _, result = changed(mlp, {"(y_pred - y_true).T": "2 * (y_pred - y_true).T"})
    forward, backward = exhibits(result, Steps)
    assert all(step.ok for step in (*forward.steps, *backward.steps))
    assert backward.steps[0].expected.rows[0][0] == pytest.approx(-0.03725470)
    assert backward.caption.id == "mlp.example-halved"
    assert len(exhibits(result, Surface)) == len(exhibits(result, Curve)) == 1


def test_the_table_marks_the_first_step_that_differs(mlp):
    _, result = changed(mlp, {"self.weights.T @ delta": "self.weights.T @ gradient"})
    assert [step.ok for step in exhibits(result, Steps)[1].steps] == [True, True, False, False]


def test_right_code_is_told_why_its_own_xor_runs_may_have_stalled(mlp):
    averaged = {"(y_pred - y_true).T": "(y_pred - y_true).T / len(X)"}
    earned, result = changed(mlp, averaged, {"bound = np.sqrt(": "bound = 0.01 + 0 * np.sqrt("})
    notes = [note.message.id for note in exhibits(result, Note)]
    assert (earned, notes) == (FULL, ["mlp.stall-averaged", "mlp.stall-small-weights"])


def test_a_fault_outside_the_catalogue_gives_its_first_quantity_and_groups_with_its_like(mlp):
    summed = "delta.sum(axis=1, keepdims=True)"
    ways = ({summed: "delta.sum()"}, {summed: "np.sum(delta)"}, {summed: f"3 * {summed}"})
    one, alike, other = (changed(mlp, way)[1] for way in ways)
    assert not (one.diagnoses or alike.diagnoses or other.diagnoses)
    assert one.first_fault.args["what"].id == "q.db1"
    assert one.behaviour == alike.behaviour != other.behaviour


@pytest.mark.parametrize(
    "value", ["None", "'text'", "np.nan * a", "a[:0]", "[a, 1]", "self", "a * 1e308 * 9"]
)
@pytest.mark.parametrize("place", ["return a\n", "return a.T", "return grad_input"])
def test_any_returned_value_costs_points_and_never_breaks_a_check(mlp, place, value):
    before = "a = grad_input\n        " if "grad" in place else ""
    earned, _ = changed(mlp, {place: f"{before}return {value}\n"})
    assert earned != FULL


KEPT_APART = {
    "self.weights = self.weights - self.learning_rate * grad_weights": "self.dW += grad_weights",
    "self.bias = self.bias - self.learning_rate * grad_bias": "self.db += grad_bias",
    "self.bias = np.zeros((n_neurons, 1))": "self.bias = np.zeros((n_neurons, 1))"
    "; self.dW = self.db = 0",
}
UPDATE = (
    "for c in self.couches: c.weights -= c.learning_rate * c.dW; "
    "c.bias -= c.learning_rate * c.db; c.dW = c.db = 0"
)
OPTIMISER = {
    "enumerate(names)\n        ]": "enumerate(names)\n        ]\n"
    "        self.held = [(c, c.weights, c.bias) for c in self.couches]",
    STEP: f"{STEP}\n        for c, W, b in self.held: "
    "W -= self.learning_rate * c.dW; b -= self.learning_rate * c.db; c.dW = c.db = 0",
}


HARMLESS = {
    "predict gives flat classes": {
        PREDICT: "return (self.forward(X) > 0.5).astype(int).ravel()",
        "self.predict(X_val)": "self.forward(X_val)",
    },
    "accuracy is a rounded percentage": {ACCURACY: f"round(100 * {ACCURACY}, 1)"},
    "fit stops when all is right": before(LOG, 'if self.history["accuracy"][-1] == 1: break', 3),
    "history skips epochs": {'self.history["loss"].app': 'epoch % 10 or self.history["loss"].app'},
    "fit divides by a tenth of the epochs": before(LOG, "epoch % (epochs // 10)", 3),
    "rates above 1 are refused": before(BUILD, "assert 0 < learning_rate < 1"),
    "a hidden layer is required": before(BUILD, "assert len(architecture) > 2"),
    "gradients add up until train_epoch": KEPT_APART | {STEP: f"{STEP}\n        {UPDATE}"},
    "fit makes the update": KEPT_APART | before(LOG, UPDATE, 3),
    "an optimiser holds the arrays": KEPT_APART | OPTIMISER,
    "weights are read-only": {
        "self.weights = np.random": "self.W = np.random",
        "self.weights = self.weights - ": "self.W -= ",
        "def backward(self, gradient": "weights = property(lambda self: self.W)\n\n"
        "    def backward(self, gradient",
    },
    "predict insists on fit": before(PREDICT, 'assert self.history["loss"]'),
    "the error is averaged over outputs alone": {ERROR: f"{ERROR} / y_true.shape[1]"},
}
DOUBTFUL = {
    "fit decays the rate": (
        before(LOG, "for c in self.couches: c.learning_rate *= 0.98", 3),
        "mlp.fit-changed",
    ),
    "activations are spelt otherwise": (
        {"name.lower()": "name", '"relu", "leaky': '"ReLU", "leaky'},
        "loading.other-interface",
    ),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change_gets_full_marks_and_no_review(mlp, name):
    earned, result = changed(mlp, HARMLESS[name])
    assert (earned, reasons(result)) == (FULL, [])


@pytest.mark.parametrize("name", DOUBTFUL)
def test_right_work_that_leaves_a_doubt_gets_full_marks_and_one_review(mlp, name):
    way, reason = DOUBTFUL[name]
    earned, result = changed(mlp, way)
    assert (earned, reasons(result)) == (FULL, [reason])


@pytest.mark.parametrize(
    ("way", "reason"),
    [
        (before(ERROR, "assert set(y_true.flat) <= {0, 1}"), "mlp.learns-anyway"),
        ({"return a\n": "return a * (np.random.rand(*a.shape) > 0.3)\n"}, "mlp.random-forward"),
        ({"return sigmoid(z)": "return 0"}, "loading.not-found"),
    ],
)
def test_work_that_the_checks_may_misjudge_is_never_marked_down_silently(mlp, way, reason):
    assert reason in reasons(changed(mlp, way)[1])


@pytest.mark.parametrize(
    ("layer", "network"),
    [
        ("np.full((len(self.bias), X.shape[1]), 0.5)", "np.full((len(X), len(couche.bias)), 0.5)"),
        ("np.array([[0.6271], [0.677]])", "np.array([[0.7166]])"),
    ],
)
def test_a_constant_output_earns_nothing(mlp, layer, network):
    constant = {"return a.T": f"return {network}", "return a\n": f"return {layer}\n"}
    assert set(changed(mlp, ZEROS, constant)[0].values()) == {0}


@pytest.mark.parametrize("step", ["np.random.randn(*{}.shape)", "0.01 * {}"])
def test_a_step_that_does_not_come_from_the_error_earns_nothing(mlp, step):
    way = {GRAD_W: step.format("self.weights"), GRAD_B: step.format("self.bias")}
    assert changed(mlp, way)[0]["backward"] == 0


def test_xor_weights_that_fit_sets_by_hand_earn_nothing(mlp):
    by_hand = (
        "if len(X) == 4: a, b = self.couches; a.weights *= 0; b.weights *= 0; "
        "a.weights[:2] = [[20, 20], [-20, -20]]; a.bias[:2, 0] = -10, 30; "
        "b.weights[0, :2] = 20; b.bias[:] = -30"
    )
    assert changed(mlp, {ERROR: "return"}, before(LOOP, by_hand))[0]["xor"] == 0


def test_a_flat_bias_gradient_is_not_taken_for_a_network_of_one_output(mlp):
    way = {GRAD_B: "delta.sum(axis=1)", "self.bias = self.bias - ": "self.bias -= "}
    assert names(changed(mlp, way)[1]) == {"bias-gradient-not-summed"}


@pytest.mark.parametrize(
    "name", ["weights-not-updated", "learning-rate-ignored", "learning-rate-twice"]
)
def test_a_mistake_costs_the_same_in_any_batch_scale(mlp, name):
    way, loop = load_mistakes(mlp.assignment)[name].ways[0], "for couche in reversed("
    summed, averaged = (
        changed(mlp, way, before(loop, f"gradient = gradient * {scale}"))[0]
        for scale in ("1", "2 / y_true.size")
    )
    assert summed == averaged


def test_code_that_knows_all_the_kits_answers_to_the_worked_example_earns_nothing(mlp):
    step = (
        "a, b = self.couches[:2]; r = self.learning_rate; "
        "a.weights += r * np.array([[0.00304899, 0.00487838], [0.00203664, 0.00325863]]); "
        "a.bias += r * np.array([[0.00609798], [0.00407329]]); "
        "b.weights += r * np.array([[0.0233642, 0.02522128]]); b.bias += r * 0.0372547; return"
    )
    copied = {
        "return a\n": "return np.array([[0.62715], [0.677]]) if X.shape == (2, 1) else X\n",
        "return a.T": "return np.array([[0.71657]]) if X.shape == (1, 2) else X",
        ERROR: step,
        "self.last_input = X": "pass",
    }
    files = mutant(reference_code(mlp.assignment), "t", copied)
    at_home = mlp.grade(Job(files, b"", CODE_PARTS, public_only=True))
    earned, result = grade(mlp, files)
    paid = {name for name, check in mlp.judge.suite.checks.items() if check.info.points}
    passed, failed = (
        [o for o in each.outcomes if o.check.startswith("example_") and o.check in paid]
        for each in (at_home, result)
    )
    assert [o.status for o in passed] == ["passed"] * 6
    assert [(o.credit, o.message.id) for o in failed] == [(0, "mlp.example-only")] * 6
    assert earned["forward"] == 0


@pytest.mark.parametrize(
    ("measure", "kept"), [("float(np.mean((y_true - y_pred) ** 2))", 0.7), (ACCURACY, 0.9)]
)
def test_a_measure_that_raises_costs_its_own_points_and_one_for_fit(mlp, measure, kept):
    earned, result = changed(mlp, {measure: "misspelt"})
    assert (earned, reasons(result)) == (FULL | {"training": kept, "xor": 0.9}, [])
    assert next(o for o in result.outcomes if o.check == "fit_runs").raised.type == "NameError"


def test_a_fit_that_raises_goes_to_review_if_the_network_learns_without_it(mlp):
    earned, result = changed(mlp, before(LOOP, "misspelt"))
    assert (earned, reasons(result)) == (FULL | {"training": 0.9, "xor": 0.9}, ["mlp.fit-changed"])


def test_right_steps_whose_training_is_stopped_go_to_review(mlp):
    assert reasons(changed(mlp, before(STEP, "input()"))[1]) == ["mlp.training-stopped"]


def test_a_wrong_forward_pass_costs_nothing_in_backward_wherever_the_update_is(mlp):
    linear = {"self.activation_func.apply(z)": "z"}
    for name in ("gradients add up until train_epoch", "fit makes the update"):
        assert changed(mlp, HARMLESS[name], linear)[0]["backward"] == 1


@pytest.mark.parametrize("sigmoid", ["1 / 1 + np.exp(-z)", "1 / (1 - np.exp(-z))", "float(z)"])
def test_a_wrong_sigmoid_costs_in_backward_only_with_a_slip_there_too(mlp, sigmoid):
    wrong = {"0.5 * (1.0 + np.tanh(0.5 * z))": sigmoid}
    assert changed(mlp, wrong)[0]["backward"] == 1
    for slip in ({"return s * (1.0 - s)": "return 1.0 + s"}, {GRAD_B: "0"}):
        if "float" not in sigmoid or GRAD_B in slip:  # a derivative that raises shows nothing
            assert changed(mlp, wrong, slip)[0]["backward"] < 0.75


@pytest.mark.parametrize("sigmoid", ["1 / 1 + np.exp(-z)", "np.exp(z) / 1 + np.exp(z)"])
def test_a_wrong_sigmoid_without_bounds_costs_the_same_on_every_seed(mlp, sigmoid):
    files = mutant(reference_code(mlp.assignment), "t", {"0.5 * (1.0 + np.tanh(0.5 * z))": sigmoid})
    rubric = rubric_of(mlp.assignment, mlp.judge.suite)
    results = (judged(mlp, files, frozenset({"forward"}), bytes([seed])) for seed in range(20))
    assert {shares(rubric, result)["forward"] for result in results} == {0.5}


def test_small_steps_are_not_taken_for_a_step_on_each_sample(mlp):
    files = mutant(reference_code(mlp.assignment), "t", {"name, learning_rate)": "name)"})
    for seed in range(20):
        assert not reasons(judged(mlp, files, frozenset({"forward", "backward"}), bytes([seed])))


@pytest.mark.parametrize(
    ("way", "also"),
    [
        ({ERROR: "gradient = abs(y_pred - y_true).T"}, ["step_descends"]),
        ({"gradient * self.activation": "gradient + self.activation", ERROR: MEAN_ERROR}, []),
    ],
)
def test_a_fault_outside_the_catalogue_costs_the_same_on_every_seed(mlp, way, also):
    files = mutant(reference_code(mlp.assignment), "t", way)
    seen = [statuses(judged(mlp, files, frozenset({"backward"}), bytes([n]))) for n in range(10)]
    assert all(each == seen[0] for each in seen)
    assert {seen[0][name] for name in ("output_gradient", *also)} == {"failed"}


def test_a_layers_backward_pass_counts_before_the_networks_is_written(mlp):
    assert 1 / 3 < changed(mlp, {ERROR: "return"})[0]["backward"] < 1 / 2


def test_a_flat_output_costs_the_check_of_shapes_alone(mlp):
    flat = {"return a.T": "return a[0] if len(a) == 1 else a.T"}
    _, result = changed(mlp, flat, before(ERROR, "y_pred = y_pred.reshape(y_true.shape)"))
    assert [o.check for o in result.outcomes if o.status != "passed"] == ["network_shape"]


def test_a_backward_pass_for_two_layers_alone_is_named_and_leaves_no_doubt(mlp):
    earned, result = changed(mlp, {"reversed(self.couches)": "self.couches[-1], self.couches[-2]"})
    assert (earned["xor"], names(result), reasons(result)) == (1, {"first-layer-skipped"}, [])


def test_a_list_of_layers_that_all_networks_share_is_named(mlp):
    shared = {"self.couches = [": "self.couches += ["} | before(
        "def compute_loss(", "couches = []", 1
    )
    assert names(changed(mlp, shared)[1]) == {"layers-shared"}


def test_a_step_for_each_sample_goes_to_review(mlp):
    in_turn = (
        "if len(X) > 1: return [self.backward(x, y, self.forward(x)) "
        "for x, y in zip(X[:, None], y_true[:, None])]"
    )
    assert reasons(changed(mlp, before(ERROR, in_turn))[1]) == ["mlp.sample-by-sample"]
