"""A renamed lab gives the grades of the original, and says them in the course's names."""

import json
import re

import lxml.html
import pytest

from grader.assignment import read_folder
from grader.authoring.demo import hand_ins
from grader.authoring.subjects import shares
from grader.authoring.unfinished import gains, unfinished
from grader.feedback.pages import student_page
from grader.judge.mistakes import load_mistakes, mutant
from grader.kit.writing import write_kit
from grader.messages import Wording
from grader.pipeline.catalogue import reference_code, rubric_of
from grader.pipeline.jobs import Job
from grader.results import Choice
from grader.scoring import score
from grader.settings import LANGUAGES
from tests.support.assignments import CODE_PARTS, grader_of
from tests.support.kits import check
from tests.support.names import ENGLISH, OLD_NAMES, TANGLED, in_english, lab
from tests.support.packaging import write_folder

pytestmark = pytest.mark.slow
PARTS = frozenset({*CODE_PARTS, "tests"})
VARIANTS = ["base_classes", "augmented_matrix", "layer_average", "separate_update", "exact_mse"]
MISTAKES = ["bias-missing", "transpose-missing", "update-before-propagate", "history-shared"]
SLIPS = [
    {"self.last_input.T": "self.last_inputs.T"},
    {"for couche in self.couches:": "for couche in self.couches"},
    {"self.weights.T @ delta": "self.weights @ delta"},
    {"self.bias = self.bias - self.learning_rate": "self.bias = self.bias - learning_rate"},
]


@pytest.fixture(scope="module")
def original():
    with grader_of("mlp") as grader:
        yield grader


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    with grader_of(lab(tmp_path_factory.mktemp("english"), ENGLISH).home) as grader:
        yield grader


@pytest.fixture(scope="module")
def tangled(tmp_path_factory):
    with grader_of(lab(tmp_path_factory.mktemp("tangled"), TANGLED).home) as grader:
        yield grader


def judged(grader, files, repair=False, **names):
    return grader.grade(Job(files, b"secret", PARTS, Choice(names=names), repair=repair))


def verdict(grader, files, repair=False, **names):
    result = judged(grader, files, repair, **names)
    return {
        "shares": shares(rubric_of(grader.assignment, grader.judge.suite), result),
        "checks": [outcome.check for outcome in result.outcomes],
        "mistakes": [diagnosis.mistake for diagnosis in result.diagnoses],
        "slips": [(slip.line, slip.kind) for slip in result.repair.slips] if result.repair else [],
        "doubts": [review.message.id for review in result.findings.reviews],
    }


def model(grader):
    files = read_folder(grader.assignment.reference)
    return {name: content for name, content in files.items() if name.endswith(".py")}


def with_mistake(grader, name):
    way = load_mistakes(grader.assignment)[name].ways[0]
    return mutant(reference_code(grader.assignment), name, way)


def test_the_docs_english_lab_is_under_20_lines():
    assert len(ENGLISH.splitlines()) < 20


def test_the_reference_and_its_own_tests_get_everything(original, english, tangled):
    expected = verdict(original, model(original))
    assert set(expected["shares"].values()) == {1}
    assert verdict(english, in_english(model(original))) == expected
    assert verdict(english, model(english)) == expected
    assert verdict(tangled, model(tangled)) == expected


@pytest.mark.parametrize("name", VARIANTS)
def test_variants(original, english, tangled, name):
    files = read_folder(original.assignment.folder / "variants" / name)
    expected = verdict(original, files)
    assert verdict(english, in_english(files)) == expected
    assert verdict(tangled, read_folder(tangled.assignment.folder / "variants" / name)) == expected


@pytest.mark.parametrize("name", MISTAKES)
def test_mistakes(original, english, tangled, name):
    expected = verdict(original, with_mistake(original, name))
    assert expected["mistakes"] == [name]
    assert verdict(english, in_english(with_mistake(original, name))) == expected
    assert verdict(tangled, with_mistake(tangled, name)) == expected


@pytest.mark.parametrize("way", SLIPS)
def test_slips(original, english, way):
    files = mutant(reference_code(original.assignment), "slip", way)
    expected = verdict(original, files, repair=True)
    assert len(expected["slips"]) == 1
    assert verdict(english, in_english(files), repair=True) == expected


def test_a_misspelt_name_of_the_courses_is_a_typing_slip(english):
    way = {"reversed(self.layers)": "reversed(self.layres)"}
    files = mutant(reference_code(english.assignment), "slip", way)
    (slip,) = judged(english, files, repair=True).repair.slips
    assert (slip.file, slip.kind) == ("mlp.py", "typing")


def test_a_forgotten_self_is_not_held_against_a_lab_whose_names_allow_it(tangled):
    assignment = tangled.assignment
    (half,) = (s for s in unfinished(assignment, CODE_PARTS) if "propagate in" in s.name)
    result = tangled.grade(Job(half.files, b"", CODE_PARTS, repair=True))
    assert [slip.change for slip in result.repair.slips].count("self") == 1
    assert list(gains(rubric_of(assignment, tangled.judge.suite), result)) == []


def test_a_plot_is_known_by_the_courses_name_in_its_code(original, english):
    def credit(grader, attribute):
        code = f"import matplotlib.pyplot as plt\nplt.imshow(layer.{attribute})\n".encode()
        result = grader.grade(Job({"plots.py": code}, b"", frozenset({"figures"})))
        return next(o.credit for o in result.outcomes if o.check == "figure_weights")

    assert credit(english, "W") == credit(original, "weights") > credit(original, "W")


def test_our_name_beside_the_courses_is_the_students_own_business(original, english):
    way = {"self.b = np.zeros": "self.weights = self.bias = 'mine'\n        self.b = np.zeros"}
    files = model(english) | mutant(reference_code(english.assignment), "own", way)
    assert verdict(english, files) == verdict(original, model(original))


def test_an_update_under_our_name_is_no_update(english):
    way = {"self.W = self.W -": "self.weights = self.W -"}
    assert verdict(english, mutant(model(english), "slip", way))["shares"]["backward"] < 0.5


def test_a_student_who_uses_our_names_gets_the_points_and_staff_are_asked(original, english):
    found = verdict(english, model(original))
    assert found["shares"] == verdict(original, model(original))["shares"]
    assert found["doubts"] == ["loading.other-interface"]
    mapped = {"Dense": "CoucheNeurones", "MLP": "PerceptronMultiCouches"}
    assert verdict(english, model(original), **mapped) == verdict(original, model(original))


def test_staff_map_the_courses_names_and_are_told_of_those(original, tangled):
    files = {n: text.replace(b"propagate", b"go") for n, text in model(tangled).items()}
    (review,) = judged(tangled, files).findings.reviews
    assert "Layer.propagate → go" in Wording("en")(review.message)
    mapped = verdict(tangled, files, **{"Layer.propagate": "go"})
    assert mapped == verdict(original, model(original))


def test_no_wording_holds_an_old_name(original, english):
    def wording(grader):
        rubric = rubric_of(grader.assignment, grader.judge.suite)
        return repr((rubric.checks, rubric.mistakes, [*rubric.messages.values()]))

    assert OLD_NAMES.search(wording(original))
    assert OLD_NAMES.findall(wording(english)) == []
    assert "The bias is left out" in wording(english)


@pytest.mark.parametrize("mistake", ["not-implemented", "bias-missing", "epochs-ignored"])
def test_a_page_holds_no_old_name(english, mistake):
    rubric = rubric_of(english.assignment, english.judge.suite)
    result = judged(english, with_mistake(english, mistake), repair=True)
    grade = score(rubric, result)
    for language in LANGUAGES:
        page = lxml.html.fromstring(student_page(rubric, grade, language))
        assert OLD_NAMES.findall(page.body.text_content()) == []
        assert not {"weights", "bias", "couches", "epochs"} & {*page.xpath("//code/text()")}


def test_what_a_check_names_in_a_message_is_renamed(tangled):
    way = {"        self.T = X\n": "", "        return a\n": ""}
    result = judged(tangled, mutant(reference_code(tangled.assignment), "slip", way))
    say = Wording("en", tangled.assignment.messages)
    said = " ".join(say(outcome.message) for outcome in result.outcomes if outcome.message)
    assert "`T` after" in said
    assert "last_input" not in said


def test_the_demos_class_is_renamed(english):
    for _, _, files in hand_ins(english.assignment):
        code = b"".join(content for name, content in files.items() if name.endswith(".py"))
        assert not re.search(rb"CoucheNeurones|self\.weights\b", code)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_kit_and_its_self_check(english, tmp_path, language):
    write_kit(english.assignment, kit := tmp_path / "kit", language)
    assert {"dense.py", "mlp.py"} <= {path.name for path in kit.iterdir()}
    for path in filter(lambda path: path.is_file(), kit.iterdir()):
        assert OLD_NAMES.findall(path.read_text("utf-8")) == [], path.name
    status, printed = check(kit)
    assert (status, OLD_NAMES.findall(printed)) == (1, [])
    write_folder(kit, read_folder(english.assignment.reference))
    assert check(kit)[0] == 0


def test_functions_and_variables_in_a_notebook(tmp_path):
    names = 'AND = "OR"\nOR = "AND"\nforward = "run"\nsigmoid = "logistic"\nnn_intro.ipynb = "one"'
    renamed = lab(
        tmp_path, f'extends = "nn-intro"\nparts.fashion.enabled = false\n[names]\n{names}'
    )
    assert "def run(" in str(json.loads(renamed.starter["one.ipynb"])["cells"])
    parts = renamed.settings.judged_parts
    with grader_of(tmp_path) as grader:
        rubric = rubric_of(renamed, grader.judge.suite)
        for files in (
            read_folder(renamed.reference),
            read_folder(renamed.folder / "variants/libraries"),
        ):
            result = grader.grade(Job(files, b"", parts))
            assert {outcome.status for outcome in result.outcomes} == {"passed"}
        # A check lends `run` a right sigmoid, through its globals.
        result = grader.grade(Job(with_mistake(grader, "sigmoid-mirrored"), b"", parts))
        assert [diagnosis.mistake for diagnosis in result.diagnoses] == ["sigmoid-mirrored"]
        assert shares(rubric, result)["forward"] == 1
