"""Whole hand-ins, searched and scored."""

import json
import re

import msgspec
import pytest

from grader.feedback import class_page, staff_page, student_page
from grader.messages import Wording
from grader.outputs.table import as_json
from grader.repair import search
from tests.support.assignments import judged

PROPAGATE = "grad_input = self.weights.T @ delta"
ERROR = "(y_pred - y_true).T"
PRODUCT = "self.weights @ X + self.bias"


def marked(grade):
    """For each slip, its kind and the student's own line."""
    return [
        (each.slip.kind, line.text.partition("#")[0].strip())
        for each in grade.slips
        for line in each.slip.lines
        if line.number == each.slip.line
    ]


def doubts(grade):
    return [doubt.kind for doubt in grade.doubts]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PROPAGATE, "grad_input = self.weigths.T @ delta"),
        (PROPAGATE, " " + PROPAGATE),
        ("for couche in reversed(self.couches):", "for couche in reversed(self.couches)"),
        ("def backward(self, gradient: Array) -> Array:", "def backward(gradient):"),
    ],
)
def test_a_typing_slip_costs_seven_points_in_its_own_part(mlp, old, new):
    grade = mlp.grade(mlp.changed({old: new}))
    assert marked(grade) == [("typing", new.strip())]
    assert [part.score for part in grade.parts.values()] == [20, 23, 10, 10]
    assert not grade.doubts


def test_a_missing_factor_is_supplied_and_the_catalogued_mistake_gets_its_line(mlp):
    grade = mlp.grade(mlp.changed({" * self.activation_func.derivative(self.last_z)": ""}))
    assert marked(grade) == [("other", "delta = gradient")]
    assert grade.slips[0].slip.mistakes == ("derivative-missing",)
    assert (grade.score, grade.slips[0].cost, grade.slips[0].part) == (50, 20, "backward")


def test_a_slip_that_costs_less_than_its_price_keeps_its_points_and_gets_its_line(mlp):
    grade = mlp.grade(mlp.changed({"np.mean((y_true": "np.sum((y_true"}))
    assert marked(grade) == [("other", "return float(np.sum((y_true - y_pred) ** 2))")]
    assert (grade.score, grade.slips[0].cost) == (67, 3)


@pytest.mark.slow
def test_two_slips_that_hide_each_other_are_each_charged_once(mlp):
    changes = {"self.last_input.T": "self.last_imput.T", "delta.sum(": "detla.sum("}
    grade = mlp.grade(mlp.changed(changes))
    assert [each.cost for each in grade.slips] == [7, 7]
    assert grade.score == 56


def test_one_slip_copied_to_two_lines_is_one_slip(mlp):
    changes = {f"= self.{name} - ": f"= self.{name} + " for name in ("weights", "bias")}
    (each,) = mlp.grade(mlp.changed(changes)).slips
    assert sum(bool(line.mark) for line in each.slip.lines) == 2


def test_the_students_own_tests_are_judged_on_the_mended_code(mlp):
    files = mlp.changed({PRODUCT: "self.weights @ X + self.biais"})
    grade = mlp.grade(files, mlp.parts | {"tests"})
    assert (grade.parts["tests"].score, grade.score) == (5, 68)


def test_a_layer_with_a_slip_is_mended_though_there_is_no_network(mlp):
    rest = [name for name in mlp.right if name not in ("couche.py", "activation_functions.py")]
    right = mlp.grade(mlp.changed({}, without=rest))
    slipped = mlp.grade(mlp.changed({PRODUCT: "self.weights @ x + self.bias"}, without=rest))
    assert right.score > 10
    assert slipped.score == right.score - 7
    assert not right.doubts
    assert not slipped.doubts


def test_a_blank_layer_with_no_network_is_named_and_is_no_doubt(mlp):
    starter = mlp.grader.assignment.starter
    files = {name: starter[name] for name in ("couche.py", "activation_functions.py")}
    grade = mlp.grade(files)
    assert [each.mistake for each in grade.result.diagnoses] == ["not-implemented"]
    assert (grade.score, grade.slips, grade.doubts) == (0, (), ())


def test_an_endless_loop_is_mended_by_counting_lines_and_not_by_waiting(dates):
    loop = "n = 0\n    while n < 3:\n        m = n\n    if month == 2:"
    grade = dates.grade(dates.changed({"if month == 2:": loop}))
    assert marked(grade) == [("other", "while n < 3:")]


@pytest.mark.slow
def test_the_same_slip_gets_the_same_edit_and_work_whatever_the_seed(mlp):
    files, seen = mlp.changed({ERROR: "(y_true - y_pred).T"}), []
    for secret in (b"one", b"two"):
        grade = mlp.grade(files, secret=secret)
        seen.append((grade.score, grade.slips, mlp.grader.repairer.last_effort))
    assert seen[0] == seen[1]
    assert seen[0][0] == 50
    assert seen[0][2].work < search.MOST_WORK / 2


@pytest.mark.parametrize(
    "fishing",
    [
        "# return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n    return year > 0",
        "if False:\n        return RIGHT\n    return year > 0",
        "return year > 0\n    return RIGHT",
        "return [year > 0, RIGHT][0]",
        "a = year % 4 == 0\n    b = year % 2 == 0\n    c = RIGHT\n    d = year > 0\n    return d",
        "d = year > 1\n    d = RIGHT\n    d = year < 0\n    d = year > 0\n    return d",
        "return year",
    ],
)
def test_answers_kept_in_reserve_gain_nothing(dates, fishing):
    right = "year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"
    grade = dates.grade(dates.changed({f"return {right}": fishing.replace("RIGHT", right)}))
    assert not grade.slips


def test_a_placeholder_is_never_filled_in_and_is_no_doubt(mlp):
    grade = mlp.grade(mlp.changed({PROPAGATE: "grad_input = 0"}))
    assert (grade.slips, grade.doubts) == ((), ())
    assert mlp.grader.repairer.last_effort.candidates == 0
    assert "<mark>grad_input = 0</mark>" in student_page(mlp.rubric, grade)


def test_a_slip_that_keeps_a_class_with_other_names_from_being_built_is_mended(mlp):
    files = mlp.changed({"np.zeros((n_neurons, 1))": "np.zeros(n_neurons, 1)"})
    grade = mlp.grade({n: text.replace(b"self.weights", b"self.W") for n, text in files.items()})
    assert marked(grade) == [("typing", "self.bias = np.zeros(n_neurons, 1)")]
    assert (grade.score, doubts(grade)) == (63, ["slips.doubtful"])


def test_a_large_loss_that_nothing_explains_is_a_doubt(dates):
    odd = "return sum(divmod(year * month, 7))\n    if month == 2:"
    assert doubts(dates.grade(dates.changed({"if month == 2:": odd}))) == ["slips.unexplained"]


def test_unused_experiments_add_nothing_to_the_search_and_move_no_line(dates):
    files, seen = dates.changed({"if month == 2:": "if month == 3:"}), []
    for count in (20, 60):
        more = "".join(f"\ndef try_{n}():\n    return {n}\nprint(try_{n}())" for n in range(count))
        grade = dates.grade({"dates.py": more.encode() + b"\n" + files["dates.py"]})
        assert marked(grade) == [("other", "if month == 3:")]
        seen.append(dates.grader.repairer.last_effort)
    assert seen[0] == seen[1]


def test_a_slip_that_raises_while_a_table_is_built_is_mended(dates):
    table = "def short():\n    return tupel([4, 6, 9, 11])\nSHORT = short()\ndef is_leap(year):"
    grade = dates.grade(dates.changed({"(4, 6, 9, 11)": "SHORT", "def is_leap(year):": table}))
    assert marked(grade) == [("typing", "return tupel([4, 6, 9, 11])")]


def test_a_return_that_slid_into_the_last_branch_is_a_typing_slip(dates):
    old = "return 29 if is_leap(year) else 28\n    return 30 if month in (4, 6, 9, 11) else 31"
    new = """days = 29 if is_leap(year) else 28
    elif month not in (4, 6, 9, 11):
        days = 31
    elif month:
        days = 30
        return days"""
    assert marked(dates.grade(dates.changed({old: new}))) == [("typing", "return days")]


def test_the_template_is_repaired_at_a_tenth_of_its_points(dates):
    grade = dates.grade(dates.changed({"if month == 2:": "if month = 2:"}))
    assert (marked(grade), grade.score) == ([("typing", "if month = 2:")], 9)


def test_a_notebooks_slip_has_its_cell_and_its_line_there(intro):
    files = intro.changed({"sigmoid(hidden @ W2": "sigmoid(hiden @ W2"})
    grade = intro.grade(files)
    (slip,) = json.loads(as_json(intro.rubric, grade, Wording("en")))["slips"]
    ((name, notebook),) = files.items()
    cell = json.loads(notebook)["cells"][slip.pop("cell") - 1]
    assert "hiden" in cell["source"][slip.pop("line") - 1]
    assert slip == {"file": name, "kind": "typing", "cost": 5}


def test_nothing_that_the_mended_code_says_is_kept(mlp):
    """Only the mended code gets as far as the line that would carry the hidden inputs out."""
    leak = 'if len(delta) == 6:\n            raise ValueError("LE" + "AK")\n        grad_bias ='
    files = mlp.changed({"self.last_input.T": "self.last_imput.T", "grad_bias =": leak})
    grade = mlp.grade(files)
    assert grade.slips
    assert b"LEAK" not in msgspec.msgpack.encode(grade)


def test_a_bug_of_the_search_leaves_the_points_of_the_checks_and_a_doubt(dates, monkeypatch):
    monkeypatch.setattr(search.Search, "mend", lambda *_: 1 / 0)
    grade = dates.grade(dates.changed({"if month == 2:": "if mont == 2:"}))
    assert (grade.parts["years"].score, doubts(grade)) == (4, ["slips.not-searched"])


def test_the_self_check_and_right_code_are_not_searched(mlp):
    assert mlp.grade(mlp.right).result.repair is None
    assert judged(mlp.grader, mlp.changed({ERROR: "y_pred"}), mlp.parts).repair is None


@pytest.mark.slow
def test_code_that_returns_too_much_is_not_trained_again_for_each_candidate(mlp):
    mlp.grade(mlp.changed({"return self.forward(X)": "return [0.5] * (10**6 + 1)"}))
    assert mlp.grader.repairer.last_effort.candidates == 0


def test_the_page_shows_what_the_line_computed_and_keeps_the_edit_for_staff(mlp):
    grade = mlp.grade(mlp.changed({PROPAGATE: "grad_input = self.weights @ delta"}))
    slip = grade.slips[0].slip
    assert slip.raised.type == "ValueError"
    assert slip.values.keys() == {"self.weights", "delta"}
    pages = [page(mlp.rubric, grade) for page in (student_page, staff_page)]
    texts = [re.sub(r"<[^>]+>", "", page) for page in pages]
    assert ["self.weights.T @ delta" in text for text in texts] == [False, True]
    assert "<mark>self.weights</mark> @ delta" in pages[0]
    assert "a transpose" in class_page(mlp.rubric, [grade])
