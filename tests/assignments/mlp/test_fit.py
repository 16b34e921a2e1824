"""What `fit` does besides learning: what it notes, prints and counts."""

import pytest

from grader.pipeline.catalogue import reference_code
from tests.support.assignments import grader_of
from tests.support.mlp import FULL, LOG, LOOP, PREDICT, STEP, before, changed, grade, names, reasons

NOTE = 'self.history["loss"].append(loss)'
UNIFORM = "np.random.uniform(-bound, bound,"


@pytest.fixture(scope="module")
def mlp():
    with grader_of("mlp") as grader:
        yield grader


@pytest.mark.slow
@pytest.mark.parametrize(
    ("way", "check"),
    [
        ({"{loss:.4f}": "{los:.4f}"}, "fit_runs"),
        ({"np.zeros((n_neurons, 1))": "np.zeros((n_neurons, 1, 1))"}, "fit_runs"),
        ({LOOP: "for epoch in range(1, epochs):"}, "fit_as_asked"),
        ({LOOP: "for epoch in range(epochs + 1):"}, "fit_as_asked"),
        (before(NOTE, "self.train_epoch(X, y)", 3), "fit_as_asked"),
        ({"self.compute_accuracy(y, y_pred)": "loss"}, "history"),
        ({"compute_accuracy(y_val, held_out)": "compute_accuracy(held_out, y_val)"}, "history"),
        ({"return loss, y_pred": "return loss, y"}, "history"),
        ({NOTE: 'self.history["loss"].append(loss * epoch**2)'}, "history"),
        ({"self.compute_loss(y, y_pred)": "self.compute_loss(y, y_pred.round())"}, "history"),
        ({"self.last_activation = a": "self.last_activation = z"}, "layer_keeps"),
        ({PREDICT: f"{PREDICT}.T"}, "xor_predicted"),
        ({UNIFORM: "np.random.uniform(0, bound,"}, "initial_weights"),
    ],
)
def test_a_fault_that_does_not_stop_the_learning_still_costs(mlp, way, check):
    earned, result = changed(mlp, way)
    assert check in [o.check for o in result.outcomes if o.status == "failed"]
    assert earned != FULL


@pytest.mark.parametrize(
    "way",
    [
        {NOTE: 'self.history["loss"].append(round(loss / 2, 3))'},
        {"self.compute_accuracy(y, y_pred)": "100 * self.compute_accuracy(y, y_pred)"},
        {"return loss, y_pred": "return self.compute_loss(y, self.forward(X)), self.forward(X)"},
        {"max(1, epochs // 10)": "(epochs // 20)"},
        before(LOG, "if epoch == 2 and epochs < 5:\n                break", 3),
        before(STEP, "X = X.astype(float)"),
        {"self.compute_loss(y, y_pred)": "self.compute_loss(y, y_pred * np.random.rand(*y.shape))"},
        {PREDICT: "return (self.forward(X) > 0.5) * 1"},
        {PREDICT: "return (self.forward(X) > 0.5).astype(int).ravel()"},
    ],
)
def test_other_ways_to_note_print_and_stop_cost_nothing(mlp, way):
    earned, result = changed(mlp, way)
    assert (earned, reasons(result)) == (FULL, [])


CURVES = {"loss": "perte", "accuracy": "juste", "val_loss": "perte_v", "val_accuracy": "juste_v"}
EMPTY = str({name: [] for name in CURVES.values()})
LAYOUTS = {
    "a dictionary": (f"self.suivi = {EMPTY}", "self.suivi['{}']"),
    "an object": (
        f"self.suivi = type('S', (), {{}})(); vars(self.suivi).update({EMPTY})",
        "self.suivi.{}",
    ),
    "a list each": (f"vars(self).update({EMPTY})", "self.{}"),
}


def noting_in(mlp, layout, curves=CURVES):
    """The model hand-in with no `history`. It notes these curves elsewhere, and drops the rest."""
    (made, place), files = LAYOUTS[layout], dict(reference_code(mlp.assignment))
    text = files["perceptron_multicouches.py"].decode()
    text = text.replace("self.history: dict", f"{made}\n        unused: dict")
    for ours, theirs in CURVES.items():
        text = text.replace(
            f'self.history["{ours}"]', place.format(theirs) if ours in curves else "[]"
        )
    return grade(mlp, files | {"perceptron_multicouches.py": text.encode()})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_curves_count_under_any_names_but_there_must_be_four(mlp, layout):
    earned, result = noting_in(mlp, layout)
    assert (earned, reasons(result)) == (FULL, [])
    earned, result = noting_in(mlp, layout, ("loss", "accuracy", "val_loss"))
    assert (earned, names(result)) == (FULL | {"training": 0.9}, {"history-missing"})


def test_an_input_that_is_kept_from_the_first_call_alone_is_seen_in_the_layer(mlp):
    stale = "self.last_input = self.last_input if self.last_input.size else X"
    _, result = changed(mlp, {"self.last_input = X": stale})
    assert next(o for o in result.outcomes if o.check == "layer_keeps").status == "failed"
