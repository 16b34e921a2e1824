"""Another interface is adapted and reviewed. A mistake is never taken for one."""

import pytest

from grader.assignment import read_folder
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code
from grader.results import Choice
from tests.support.code_forms import INTERFACES, NETWORK, RENAMED, SLIPS, Work, handed_in

MISTAKES = {
    "weights-transposed": [("self.weights @ X", "self.weights.T @ X")],
    "transposed-and-no-bias": [("self.weights @ X + self.bias", "self.weights.T @ X")],
    "elementwise-product": [("self.weights @ X", "self.weights * X")],
    "output-not-transposed": [("return signal.T", "return signal")],
    "input-not-transposed": [("signal = X.T", "signal = X")],
    "layer-output-transposed": [("return self.last_activation", "return self.last_activation.T")],
    "cache-missing": [("        self.last_input = X\n", "")],
    "cache-never-declared": [("self.last_z = self.last_a", "self.last_a"), ("self.last_z", "z")],
    "flat-bias": [("np.zeros((n_neurons, 1))", "np.zeros(n_neurons)")],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", INTERFACES)
def test_another_interface_gets_full_marks_and_goes_to_review(grade, name):
    graded = grade(handed_in(Work().edit(*INTERFACES[name]), extras=["earlier-lab", "demo"]))
    assert (graded.failed, list(graded.reviews)) == ({}, ["other-interface"])
    assert "mlp.py" in graded.result.graded_files


@pytest.mark.slow
@pytest.mark.parametrize("slip", SLIPS.values(), ids=list(SLIPS))
def test_a_mistake_under_other_names_costs_what_it_always_does(grade, slip):
    work = Work().edit(slip)
    renamed = grade(handed_in(work.edit(*RENAMED[:4], *RENAMED[6:])))
    assert renamed.credits == grade(handed_in(work)).credits


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_not_repaired(grade, name):
    graded = grade(handed_in(Work().edit(*MISTAKES[name])), parts=["forward"])
    assert graded.failed
    assert graded.reviews == {}


def test_renamed_work_wins_over_an_untouched_starter(grade):
    graded = grade(handed_in(Work().edit(*RENAMED), extras=["starter-copy"]))
    assert (graded.failed, list(graded.reviews)) == ({}, ["other-interface"])


def test_two_classes_that_could_both_be_the_network_are_not_guessed_between(grade):
    work = Work().edit(RENAMED[1])
    twin = Work(network=work.network + work.network.replace("Reseau", "Autre"), tests="")
    graded = grade(handed_in(twin, "one-file"), parts=["forward"])
    assert graded.reviews == {"not-found": {"names": ["PerceptronMultiCouches"]}}
    assert graded.credits["layer_product"] == 1


def test_names_mapped_by_staff_leave_nothing_to_review(grade):
    names = dict(RENAMED[:2]) | {"CoucheNeurones.weights": "W"}
    for cls in dict(RENAMED[:2]):
        names |= {f"{cls}.forward": "propager", f"{cls}.backward": "corriger"}
    graded = grade(handed_in(Work().edit(*RENAMED[:5])), Choice(names=names))
    assert (graded.failed, graded.reviews) == ({}, {})


def test_no_right_solution_is_taken_for_another_interface_or_charged(grade, mlp):
    for folder in (mlp.reference, *(mlp.folder / "variants").iterdir()):
        files = {path: text for path, text in read_folder(folder).items() if path.endswith(".py")}
        graded = grade(files, parts=[])
        assert (graded.reviews, graded.result.findings.deductions) == ({}, ()), folder.name


def test_no_catalogued_mistake_is_taken_for_another_interface(grade, mlp):
    code = reference_code(mlp)
    mistakes = load_mistakes(mlp)
    assert "weights-transposed" in mistakes
    for name, mistake in mistakes.items():
        for way in mistake.ways:
            assert grade(mutant(code, name, way), parts=[]).reviews == {}, name


def test_work_done_in_a_subclass_is_graded_and_reviewed(grade):
    methods = NETWORK[NETWORK.index("    def forward") :]
    network = Work().blank().network + "class Complet(PerceptronMultiCouches):\n" + methods
    graded = grade(handed_in(Work(network=network), "one-file"), parts=["backward", "xor"])
    assert (graded.failed, list(graded.reviews)) == ({}, ["other-interface"])
