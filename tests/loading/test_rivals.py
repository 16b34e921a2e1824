"""A copy that was set aside, and would earn more, is a doubt."""

import pytest

from grader.pipeline.catalogue import reference_files
from grader.results import Choice
from tests.support.kits import MLP

RIGHT = {name: data.decode() for name, data in reference_files(MLP).items() if name.endswith(".py")}
LAYER, NETWORK = RIGHT["couche.py"], RIGHT["perceptron_multicouches.py"]
CLIMBING = LAYER.replace("self.weights - ", "self.weights + ")
NO_BIAS = LAYER.replace("self.bias - ", "self.bias + ")
OFF_LOSS = NETWORK.replace("float(np.mean((", "float(np.sum((")


def test_a_right_copy_beside_the_wrong_one_that_is_imported_is_a_doubt_until_staff_choose(grade):
    files = RIGHT | {"couche.py": CLIMBING, "couche_v2.py": LAYER}
    graded = grade(files)
    (doubt,) = graded.result.findings.reviews
    said = graded.reviews["better-copy"]
    assert (said["names"], said["others"]) == (["CoucheNeurones"], ["couche_v2.py"])
    assert said["after"] == said["count"] > said["before"]
    assert "backward" in doubt.parts and "forward" not in doubt.parts
    assert "couche.py" in graded.result.graded_files and graded.failed

    other = grade(files, Choice(("couche_v2.py",)))
    assert (other.failed, other.reviews) == ({}, {})
    kept = grade(files, Choice(("couche.py",)))
    assert (kept.credits, kept.reviews) == (graded.credits, {})


def test_the_copies_of_two_names_are_offered_together(grade):
    wrong = {"couche.py": CLIMBING, "perceptron_multicouches.py": OFF_LOSS}
    files = RIGHT | wrong | {"couche_v2.py": LAYER, "reseau_v2.py": NETWORK}
    said = grade(files).reviews["better-copy"]
    assert said["others"] == ["couche_v2.py", "reseau_v2.py"]
    assert not grade(files, Choice(tuple(said["others"]))).failed


@pytest.mark.parametrize(
    ("imported", "other"),
    [
        (LAYER, CLIMBING),
        (CLIMBING, MLP.starter["couche.py"]),
        (CLIMBING, f"# Saved on Monday\n{CLIMBING}"),
        (NO_BIAS, NO_BIAS.replace("self.weights - ", "self.weights + ")),
    ],
    ids=["full marks", "the starter", "the same code", "a worse copy"],
)
def test_a_copy_that_cannot_raise_the_grade_is_no_doubt(grade, imported, other):
    graded = grade(RIGHT | {"couche.py": imported, "couche_v2.py": other})
    assert bool(graded.failed) == (imported != LAYER)
    named = graded.notes.get("chosen", {}).get("others")
    assert named == (None if other == MLP.starter["couche.py"] else ["couche_v2.py"])
    assert graded.reviews == {}


@pytest.mark.parametrize(
    ("right", "typed"),
    [("self.weights @", "self.weigths @"), ("self.weights @", "self.weights @ (")],
)
def test_a_better_copy_with_a_fatal_typing_slip_is_a_doubt_too(grade, right, typed):
    assert right in LAYER
    files = RIGHT | {"couche.py": CLIMBING, "couche_v2.py": LAYER.replace(right, typed, 1)}
    said = grade(files, repair=True).reviews["better-copy"]
    assert (said["others"], said["typos"], said["after"]) == (["couche_v2.py"], 1, said["count"])
