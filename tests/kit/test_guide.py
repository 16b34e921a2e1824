"""What the guide takes from the assignment's settings."""

from grader.assignment import load_assignment
from grader.feedback.guide import guide
from tests.support.kits import MLP
from tests.support.packaging import write_folder

OURS = """
extends = "mlp"
scale = 19
parts.figures.enabled = false
parts.xor = { mode = "manual", title = { en = "A | B" } }
slips.typing = 2.5
deductions.missing-import = 0
sandbox.packages = ["scipy>=1.11", "Some_Package[fast]"]
"""


def test_it_gives_the_mark_scheme_and_the_packages():
    text = guide(MLP, MLP.starter, "en")
    assert "| Backward pass | 30 | the grader |" in text
    assert "| Report | 15 | a teacher, from what the grader finds |" in text
    assert "| **Total** | **100** |" in text
    assert "A forgotten `import` costs 1." in text
    assert "`matplotlib`, `numpy`, `pandas`" in text


def test_they_follow_the_settings(tmp_path):
    write_folder(tmp_path, {"assignment.toml": OURS.encode()})
    text = guide(load_assignment(tmp_path), MLP.starter, "fr")
    assert "| Rétropropagation | 6 |" in text
    assert "| 2 | un enseignant |" in text
    assert "| **Total** | **19** |" in text
    assert "coûte au plus 0,5." in text
    assert "ces paquets : `numpy`, `scipy`, `some-package`." in text
    assert "| Figures" not in text
    assert "`import` oublié" not in text
    assert r"| A \| B |" in guide(load_assignment(tmp_path), MLP.starter, "en")
