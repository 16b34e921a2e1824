"""One slip of each kind that needs more than an edit of one expression."""

import pytest

pytestmark = pytest.mark.slow

PROPAGATE = "grad_input = self.weights.T @ delta"
MOVE_B = "self.bias = self.bias - self.learning_rate * grad_bias"
BACKWARDS = "for couche in reversed(self.couches):"
NOTE = 'self.history["loss"].append(loss)'
VALIDATES = "if X_val is not None and y_val is not None:"
PRINT = 'print(f"epoch {epoch}/{epochs}: loss {loss:.4f}")'
NEXT = "\n        "


def only_slip(lab, changes):
    """Its kind, and the student's line at which it points."""
    grade = lab.grade(lab.changed(changes))
    (each,) = grade.slips
    line = next(line for line in each.slip.lines if line.number == each.slip.line)
    return each.slip.kind, line.text.partition("#")[0].strip()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (BACKWARDS, "for couche in reversed(self.layers):"),
        ("return s * (1.0 - s)", "return s ** (1.0 - s)"),
        ("gradient = (y_pred - y_true).T", "gradient = y_pred - y_true.T"),
        ("verbose: bool = True,", "verbose: bool = true,"),
        ("class CoucheNeurones:", "class CoucheNeurone:"),
        ("def train_epoch(self, X: Array, y: Array)", "def train_epcoh(self, X: Array, y: Array)"),
        (MOVE_B, "self.bias == self.learning_rate * grad_bias"),
        (MOVE_B, "self.bias = self.learning_rate * grad_bias"),
        (PRINT, PRINT[:-1]),
        (PRINT, PRINT.replace(".4f}", ".4f")),
    ],
)
def test_a_typing_slip_is_priced_as_one(mlp, old, new):
    kind, line = only_slip(mlp, {old: new})
    assert (kind, line[: len(new)]) == ("typing", new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (NOTE, 'self.history["loss"].append(epoch)'),
        (VALIDATES, "if X_val and y_val:"),
        (
            "self.activation_func = ActivationFunction(activation)",
            "self.activation_func = activation",
        ),
        ("grad_bias = delta.sum(axis=1, keepdims=True)", "grad_bias = delta"),
        ("held_out = self.predict(X_val)", "_, held_out = self.train_epoch(X_val, y_val)"),
        ("for epoch in range(1, epochs + 1):", "for epoch in range(1, epochs):"),
    ],
)
def test_another_slip_gets_its_line(mlp, old, new):
    assert only_slip(mlp, {old: new}) == ("other", new)


def test_a_term_on_a_line_of_its_own_is_a_typing_slip(mlp):
    broken = {"self.weights @ X + self.bias": f"self.weights @ X{NEXT}+ self.bias"}
    assert only_slip(mlp, broken) == ("typing", "z = self.weights @ X")


def test_a_method_that_was_written_and_never_called_is_called(mlp):
    moves = f"self.weights = self.weights - self.learning_rate * grad_weights{NEXT}{MOVE_B}"
    apart = f"return grad_input\n\n    def move(self, grad_weights, grad_bias):{NEXT}{moves}"
    assert only_slip(mlp, {f"{moves}{NEXT}return grad_input": apart}) == ("other", PROPAGATE)


def test_two_edits_of_one_line_are_one_slip(mlp):
    both = "grad_input = self.weigths.T @ detla"
    assert only_slip(mlp, {PROPAGATE: both}) == ("typing", both)


def test_a_counter_that_slid_out_of_its_loop_is_a_typing_slip(dates):
    loop = "n = 0\n    while n < 3:\n        m = n\n    n += 1\n    if month == 2:"
    assert only_slip(dates, {"if month == 2:": loop}) == ("typing", "n += 1")


def test_an_edit_that_only_keeps_a_failing_line_from_running_is_refused(mlp):
    kind, line = only_slip(mlp, {"{loss:.4f}": "{loss:.4d}"})
    assert (kind, line[:5]) == ("other", "print")


def test_code_that_is_indented_with_tabs_is_mended_alike(mlp):
    files = mlp.changed({f"{NEXT}return a.T": f"{NEXT}    return a.T"})
    (each,) = mlp.grade({n: text.replace(b"    ", b"\t") for n, text in files.items()}).slips
    assert (each.slip.change, each.cost) == ("level", 7)


def test_a_helper_that_ignores_an_argument_gets_the_statement_for_it(mlp):
    move_w = "self.weights -= self.learning_rate * dW"
    moves = f"self.weights = self.weights - self.learning_rate * grad_weights{NEXT}{MOVE_B}"
    helper = f"def move(self, dW, db):{NEXT}{move_w}"
    apart = f"self.move(grad_weights, grad_bias){NEXT}return grad_input\n\n    {helper}"
    assert only_slip(mlp, {f"{moves}{NEXT}return grad_input": apart}) == ("other", move_w)


def test_a_class_that_their_own_code_calls_by_its_right_name_is_misspelt(mlp):
    files = mlp.changed({"class PerceptronMultiCouches:": "class PerceptronMulticouches:"})
    grade = mlp.grade(files)
    assert (grade.score, grade.slips[0].slip.change, grade.doubts) == (63, "name", ())


def test_an_edit_that_ends_a_loop_by_an_error_is_refused(mlp):
    loop = {"for epoch in range(1, epochs + 1):": f"epoch = 1{NEXT}while epoch <= epochs:"}
    assert only_slip(mlp, loop) == ("other", "while epoch <= epochs:")
