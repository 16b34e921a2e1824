"""The fairness rules, on solutions that `grader validate` does not have."""

import tomllib
from pathlib import Path

import pytest

from grader.assignment import read_folder
from grader.authoring.subjects import shares
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code, rubric_of
from grader.results import Curve, Note, Steps, Surface
from tests.support.assignments import CODE_PARTS, grader_of, judged

AFRESH = Path(__file__).with_name("afresh")
FULL = dict.fromkeys(CODE_PARTS, 1)
# Faults that were written as "not in the catalogue", which has these entries for them.
ADDED = {
    "bias-after-activation",
    "output-activation-changed",
    "activation-for-derivative",
    "gradient-not-chained",
    "weights-not-updated",
    "first-layer-skipped",
    "history-missing",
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


def grade(mlp, files):
    result = judged(mlp, files, CODE_PARTS)
    return shares(rubric_of(mlp.assignment, mlp.judge.suite), result), result


def changed(mlp, *ways):
    files = reference_code(mlp.assignment)
    for way in ways:
        files = mutant(files, "test", way)
    return grade(mlp, files)


def names(result):
    return {diagnosis.mistake for diagnosis in result.diagnoses}


def exhibits(result, kind):
    return [e for outcome in result.outcomes for e in outcome.exhibits if isinstance(e, kind)]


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
        reasons = [review.message.id for review in result.findings.reviews]
        assert (reasons, names(result)) == (["mlp.changed-step"], set()), case["name"]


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


def test_the_worked_example_is_shown_in_the_students_scale(mlp):
    _, result = changed(mlp, {"(y_pred - y_true).T": "2 * (y_pred - y_true).T"})
    forward, backward = exhibits(result, Steps)
    assert all(step.ok for step in (*forward.steps, *backward.steps))
    assert backward.steps[0].expected.rows[0][0] == pytest.approx(2 * -0.03725470)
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
