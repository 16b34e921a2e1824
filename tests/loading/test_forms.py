"""However the code is handed in, it gets the outcomes of the same work handed in cleanly."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.results import Choice
from tests.support import packaging
from tests.support.code_forms import (
    ACTIVATION,
    ACTIVATIONS,
    ENCODINGS,
    EXTRAS,
    INNER_IMPORT,
    LAYER,
    LAYOUTS,
    METHOD_NAMES,
    NETWORK,
    NUMPY,
    SLIPS,
    TESTS,
    Work,
    body_replaced,
    handed_in,
    notebook,
)

WHOLE = NUMPY + LAYER + NETWORK + TESTS
WRONG = WHOLE.replace(*SLIPS["gradient-sign"])
FORMS = [
    *({"layout": layout} for layout in LAYOUTS),
    *({"activation": place} for place in ACTIVATIONS),
    *({"methods": names, "activation": "absent"} for names in METHOD_NAMES),
    {"methods": METHOD_NAMES[-1]},
    *({"extras": [extra]} for extra in EXTRAS),
    *({"encoding": encoding} for encoding in ENCODINGS),
]


def assert_full_marks(graded):
    assert graded.result.outcomes
    assert (graded.failed, graded.reviews) == ({}, {})


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_right_work_gets_full_marks_in_each_form(grade, form):
    graded = grade(handed_in(**form))
    assert_full_marks(graded)
    charged = "forgotten-import" in form.get("extras", ())
    assert graded.result.findings.deductions == ("missing-import",) * charged


@pytest.fixture(scope="module")
def clean(grade):
    works = [Work(), *(Work().edit(slip) for slip in SLIPS.values())]
    return [(work, grade(handed_in(work)).credits) for work in works]


@pytest.mark.slow
@settings(max_examples=30)
@given(
    which=st.integers(0, len(SLIPS)),
    form=st.fixed_dictionaries(
        {
            "layout": st.sampled_from(list(LAYOUTS)),
            "activation": st.sampled_from(ACTIVATIONS),
            "methods": st.sampled_from(METHOD_NAMES),
            "extras": st.sets(st.sampled_from(EXTRAS)),
            "encoding": st.sampled_from(list(ENCODINGS)),
        }
    ),
    wrappings=st.lists(st.sampled_from(list(packaging.FORMS)), max_size=2),
)
def test_forms_and_packagings_combined_change_no_outcome(grade, clean, which, form, wrappings):
    work, credits = clean[which]
    upload = handed_in(work, **form)
    for wrapping in wrappings:
        upload = packaging.FORMS[wrapping](upload)
    graded = grade(upload)
    assert (graded.credits, graded.reviews) == (credits, {})
    assert (min(credits.values()) == 1) == (which == 0)


def test_the_page_says_which_files_were_graded_and_which_were_set_aside(grade):
    graded = grade(handed_in(extras=["starter-copy", "old-version", "earlier-lab"]))
    assert graded.notes["graded"] == {"files": ["activation_functions.py", "couche.py", "mlp.py"]}
    assert graded.notes["chosen"]["others"] == ["mlp_old.py"]


def test_what_is_supplied_or_found_elsewhere_is_said(grade):
    assert "supplied" in grade(handed_in(activation="absent"), parts=["forward"]).notes
    notes = grade(handed_in(activation="elsewhere"), parts=["forward"]).notes
    assert notes["found-elsewhere"]["file"] == "tp1/fonctions.py"
    assert "supplied" not in notes


def test_a_class_used_without_its_import_is_charged_once_with_numpy(grade):
    graded = grade({"a.py": LAYER, "b.py": NETWORK + TESTS})
    assert_full_marks(graded)
    assert graded.result.findings.deductions == ("missing-import",)


def test_an_import_forgotten_outside_the_graded_code_is_free(grade):
    plot = "\n    def tracer(self):\n        plt.plot(self.history['loss'])\n"
    graded = grade({"a.py": NUMPY + LAYER + NETWORK + plot + TESTS + "pd.DataFrame()"})
    assert_full_marks(graded)
    assert graded.result.findings.deductions == ()


@pytest.mark.parametrize("called", [False, True])
def test_an_import_forgotten_in_the_layer_costs_the_same_in_one_file_or_two(grade, called):
    layer = NUMPY + LAYER + "\n    def tracer(self):\n        plt.imshow(self.weights)\n"
    network = NETWORK + "            if verbose: self.couches[0].tracer()\n" * called
    split = {"a.py": layer, "b.py": "from a import *\n" + network}
    for files in ({"a.py": layer + network}, split):
        assert grade(files, parts=[]).result.findings.deductions == ("missing-import",) * called


def test_a_missing_package_that_the_graded_code_uses_goes_to_review(grade):
    source = WHOLE.replace("np.mean((y_true - y_pred) ** 2)", "mse(y_true, y_pred)")
    graded = grade({"a.py": "from absent.metrics import mse\n" + source})
    assert graded.reviews["needs-more"]["cause"].args["line"] == 1
    assert graded.credits["layer_product"] == 1


def test_the_supplied_class_takes_the_derivative_of_an_activation_too(grade):
    work = Work().edit(("derivative(self.last_z)", "derivative(self.last_activation)"))
    assert_full_marks(grade(handed_in(work, activation="absent")))


@pytest.mark.parametrize("place", ["file", "inline", "elsewhere"])
def test_with_their_own_class_the_derivative_of_an_activation_stays_a_mistake(grade, place):
    work = Work().edit(("derivative(self.last_z)", "derivative(self.last_activation)"))
    assert grade(handed_in(work, activation=place), parts=["backward"]).failed


def test_a_method_that_the_supplied_class_lacks_goes_to_review(grade):
    graded = grade({"a.py": WHOLE.replace("f.derivative", "f.pente")})
    assert "needs-more" in graded.reviews


def test_their_fallback_for_a_missing_module_is_used_and_not_ours(grade):
    fallback = "".join("    " + line for line in ACTIVATION.splitlines(True))
    head = f"try:\n{INNER_IMPORT[4:]}except ImportError:{fallback.replace('1 / (1', '2 / (1')}"
    graded = grade({"a.py": head + WHOLE.replace(INNER_IMPORT, "")}, parts=["forward"])
    assert "layer_product" in graded.failed


def test_of_two_activation_files_the_one_beside_the_layer_is_used(grade):
    files = {"tp2/mlp.py": WHOLE, "tp2/activation_functions.py": NUMPY + ACTIVATION}
    files["tp1/activation_functions.py"] = NUMPY + ACTIVATION.replace("1 / (1", "2 / (1")
    assert_full_marks(grade(files))


def test_our_starter_beside_the_work_is_set_aside(grade, mlp):
    graded = grade({**mlp.starter, "travail.py": WHOLE})
    assert_full_marks(graded)
    assert graded.result.graded_files == ("activation_functions.py", "travail.py")


def test_a_starter_pasted_after_the_work_is_set_aside(grade):
    blank = Work().blank()
    assert_full_marks(grade({"a.ipynb": notebook(WHOLE, blank.layer, blank.network)}))


def test_an_untouched_starter_earns_nothing_and_needs_no_review(grade, mlp):
    sheet = handed_in(Work().blank(), "one-file", "absent", extras=["demo", "earlier-lab"])
    for files in (mlp.starter, sheet):
        graded = grade(files)
        assert graded.reviews == {}
        assert {"layer_product", "catches_layer_shape"} <= graded.failed.keys()


def test_work_done_beside_an_untouched_starter_in_functions_goes_to_review(grade):
    files = handed_in(Work().blank()) | {"fait.py": "def forward_pass(W, x):\n    return W @ x\n"}
    assert grade(files, parts=["forward"]).reviews == {
        "work-elsewhere": {"names": ["forward_pass"]}
    }


@pytest.mark.parametrize("old", ["ancien/mlp.py", "mlp - Copie.py", "mlpOld.py", "backup.py"])
def test_a_version_named_as_old_is_set_aside(grade, old):
    assert_full_marks(grade({old: WRONG, "zz/travail.py": WHOLE}))


def test_the_version_that_their_scripts_import_is_graded(grade):
    files = {"a.py": WHOLE, "b2.py": WRONG, "main.py": "from a import PerceptronMultiCouches"}
    assert_full_marks(grade(files))


def test_copies_that_differ_only_in_comments_and_prints_are_no_tie(grade):
    copy = WHOLE.replace("signal = X.T", "print(X)\n        signal = X.T  # colonnes")
    assert_full_marks(grade({"a.py": WHOLE, "b.ipynb": notebook(copy)}))


def test_a_real_tie_goes_to_review_until_staff_choose(grade):
    files = {"v1.py": WHOLE, "v2.py": WRONG}
    assert grade(files, parts=["forward"]).reviews["tie"]["others"] == ["v1.py"]
    assert_full_marks(grade(files, Choice(files=("v1.py",))))
    chosen = grade(files, Choice(files=("v2.py",)))
    assert chosen.failed
    assert "tie" not in chosen.reviews


@pytest.mark.parametrize(
    ("first", "spec", "graded", "reviews"),
    [
        ("old", "couche", "src", []),
        ("a", "couche", "a", ["tie"]),
        ("a", "src.couche", "src", []),
        ("a", "a.couche", "a", []),
    ],
)
def test_an_import_that_could_mean_either_folder_chooses_neither(
    grade, first, spec, graded, reviews
):
    files = {
        "mlp.py": f"{NUMPY}from {spec} import CoucheNeurones\n{NETWORK}",
        f"{first}/couche.py": NUMPY + LAYER.replace(*SLIPS["bias-missing"]),
        "src/couche.py": NUMPY + LAYER,
    }
    found = grade(files, parts=[])
    assert (found.notes["chosen"]["file"], list(found.reviews)) == (f"{graded}/couche.py", reviews)


@pytest.mark.parametrize(
    ("above", "inside"),
    [
        ("", "from activation_functions import ActivationFunction"),
        ("from activation_functions import *\n", "pass"),
        ("import activation_functions as af\n", "ActivationFunction = af.ActivationFunction"),
        ("", "from between import ActivationFunction"),
    ],
)
def test_a_helper_that_could_come_from_either_folder_is_chosen_like_a_graded_class(
    grade, above, inside
):
    code = above + WHOLE.replace("from activation_functions import ActivationFunction", inside)
    wrong = NUMPY + ACTIVATION.replace("1 / (1", "2 / (1")
    files = {"mlp.py": code, "src/activation_functions.py": NUMPY + ACTIVATION}
    files["between.py"] = "from activation_functions import ActivationFunction"
    assert_full_marks(grade(files | {"old/activation_functions.py": wrong}, parts=["forward"]))
    files["a/activation_functions.py"] = wrong
    assert list(grade(files, parts=[]).reviews) == ["tie"]
    assert_full_marks(grade(files, Choice(files=("src/activation_functions.py",)), ["forward"]))


@pytest.mark.parametrize(
    "choice",
    [
        Choice(files=("typo.py",)),
        Choice(names={"CoucheNeurones": "Typo"}),
        Choice(names={"CoucheNeurones.forward": "typo"}),
    ],
)
def test_a_choice_that_points_at_nothing_goes_to_review(grade, choice):
    assert "unmet-choice" in grade({"a.py": WHOLE}, choice, ["forward"]).reviews


def test_methods_attached_afterwards_count_even_from_another_file(grade):
    layer = body_replaced(LAYER, "backward", "        pass")
    function = LAYER[LAYER.index("    def backward") :].replace("\n    ", "\n").strip()
    attach = f"\n{function}\nCoucheNeurones.backward = backward\n"
    assert_full_marks(grade({"a.py": NUMPY + layer + attach + NETWORK + TESTS}))
    files = {"a.py": NUMPY + layer + NETWORK + TESTS, "b.py": "from a import *\n" + attach}
    assert_full_marks(grade(files))


def test_a_syntax_error_in_one_method_costs_only_that_method(grade):
    source = WHOLE.replace("y_pred > 0.5) ==", "y_pred > 0.5 ==")
    line = source[: source.index("y_pred > 0.5")].count("\n") + 1
    graded = grade({"a.ipynb": notebook("x = 1", source)})
    place = {"file": "a.ipynb (cell 2)", "line": line}
    assert place.items() <= graded.notes["syntax-error"].items()
    raised = {outcome.raised for outcome in graded.failed.values() if outcome.raised}
    assert {(each.type, each.file, each.line) for each in raised} == {
        ("SyntaxError", *place.values())
    }
    assert not grade({"a.py": source}, parts=["forward", "backward", "tests"]).failed


@pytest.mark.parametrize(
    ("files", "review"),
    [
        ({"a.py": WHOLE.replace("class CoucheNeurones:", "class CoucheNeurones")}, "unloadable"),
        ({"a.py": WHOLE.replace("np.sqrt", "racine")}, "unloadable"),
        ({"a.py": WHOLE.replace("signal = X.T", "break")}, "unloadable"),
        ({"a.py": "print('bonjour')"}, "not-found"),
        ({"a.ipynb": notebook(WHOLE)[:-30]}, "damaged-notebook"),
        ({"a.py": WHOLE, "b.py": "è = 1".encode("mac-roman")}, "not-text"),
        ({"a.py": WHOLE, "b.py": "x = 1".encode("utf-16-le")}, "not-text"),
        ({"a.py": WHOLE, "b.py": bytes(4096)}, "not-text"),
        ({"a.py": WHOLE + "#" * 600_000}, "too-large"),
        ({"rapport.md": "# Introduction"}, "no-code"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_code_that_cannot_be_graded_is_never_a_silent_zero(grade, files, review):
    assert review in grade(files, parts=["forward"]).reviews


@pytest.mark.parametrize("slip", [SLIPS["bias-missing"], ("1 / (1", "2 / (1")])
def test_two_folders_that_differ_only_in_the_layer_or_a_helper_are_a_tie(grade, slip):
    files = packaging.wrapped(handed_in(), "a")
    files |= packaging.wrapped(handed_in(Work().edit(slip)), "b")
    assert list(grade(files, parts=[]).reviews) == ["tie"]


def test_an_abstract_activation_class_is_not_taken_for_a_blank(grade):
    base = "class ActivationFunction:\n    def apply(self, z):\n        raise NotImplementedError\n"
    usual = ACTIVATION.replace("ActivationFunction:", "Usuelle(ActivationFunction):")
    source = WHOLE.replace(INNER_IMPORT, "").replace("= ActivationFunction(", "= Usuelle(")
    graded = grade({"a.py": base + usual + source})
    assert_full_marks(graded)
    assert "supplied" not in graded.notes


def test_a_syntax_error_does_not_make_an_old_version_the_work(grade):
    files = {"mlp.py": WHOLE.replace("gradient * self", "gradient * * self"), "old.py": WRONG}
    graded = grade(files, parts=[])
    assert (graded.result.graded_files, graded.reviews) == (("mlp.py",), {})


def test_a_draft_that_is_more_complete_than_the_work_goes_to_review(grade):
    half = NUMPY + LAYER + body_replaced(NETWORK, "backward", "        pass")
    graded = grade({"mlp.py": half, "brouillon.py": WHOLE}, parts=[])
    assert graded.reviews["tie"]["file"] == "brouillon.py"


def test_a_progress_bar_for_notebooks_works_without_jupyter(grade):
    source = WHOLE.replace("range(epochs)", "tqdm(range(epochs))")
    assert_full_marks(grade({"a.py": "from tqdm.notebook import tqdm\n" + source}))


@pytest.mark.parametrize("error", ["ValueError(self.name)", "NotImplementedError"])
def test_an_activation_class_that_refuses_other_names_is_theirs_with_its_mistakes(grade, error):
    own = ACTIVATION.replace("\n        return ", "\n        if self.name:\n            return ")
    own = own.replace("\n\n    def derivative", f"\n        raise {error}\n\n    def derivative")
    own += f"        raise {error}\n"
    assert_full_marks(grade({"a.py": WHOLE, "activation_functions.py": NUMPY + own}))
    files = {"a.py": WHOLE, "activation_functions.py": NUMPY + own.replace("1 / (1", "2 / (1")}
    graded = grade(files, parts=["forward"])
    assert "layer_product" in graded.failed
    assert "supplied" not in graded.notes


def test_an_f_string_of_a_newer_python_costs_nothing(grade):
    log = """            log = f"{self.history["loss"][-1]:.{3}f}" + f'{{{', '.join('ab')}'\n"""
    graded = grade({"a.py": WHOLE.replace("            if X_val", log + "            if X_val")})
    assert_full_marks(graded)
    assert "syntax-error" not in graded.notes


@pytest.mark.parametrize("value", ["np.float(1)", "np.Inf", r"""f"{'\n'.join('ab')}" """])
def test_code_for_another_version_is_never_a_silent_loss(grade, value):
    loop = "        for _ in range(epochs)"
    graded = grade({"a.py": WHOLE.replace(loop, f"        best = {value}\n{loop}")})
    assert ("other-version" in graded.reviews) == bool(graded.failed)
