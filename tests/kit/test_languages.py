"""A starter in another language: in the kit, and when it is handed in."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from grader.assignment import load_assignment
from grader.authoring.starter import drift
from grader.errors import UserError
from grader.kit.contents import kit_files
from grader.kit.starter import starter_files
from grader.messages import Wording
from grader.pipeline.jobs import Job
from tests.support.assignments import grader_of, judged
from tests.support.kits import MLP, dates
from tests.support.packaging import write_folder

GIVEN = '''\
def greet(name):
    """Say hello."""
    assert name, "no name"
    print(f"Hello {name}")
    if name == "root":  # not a person
        raise ValueError("not you")
'''
TRANSLATED = '''\
"""Un salut."""
def greet(name):
    assert name, "pas de nom"
    print(f"Bonjour {name} !")
    if name == "root":  # ce n’est personne
        raise ValueError(f"pas {name}")
'''


def test_the_french_kit_has_the_french_starter_in_both_forms():
    english, french = (starter_files(MLP, Wording(language)) for language in ("en", "fr"))
    assert english.keys() == french.keys()
    assert all(english[name] != french[name] for name in english)
    cells = json.loads(french["mlp.ipynb"])["cells"]
    text = "".join(line for cell in cells for line in cell["source"])
    assert "l’erreur quadratique moyenne" in text
    assert "your code" not in text
    assert list(drift(MLP)) == []


def test_words_may_be_translated(tmp_path):
    files = {"starter/greet.py": GIVEN, "starter.fr/greet.py": TRANSLATED}
    assert list(drift(dates(tmp_path / "dates", files))) == []


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("greet.py", TRANSLATED.replace("greet", "saluer"), "has other code"),
        ("greet.py", TRANSLATED.replace('"root"', '"racine"'), "has other code"),
        ("greet.py", TRANSLATED.replace("(name):", "(name)"), "has other code"),
        ("saluer.py", TRANSLATED, "translates no file"),
    ],
)
def test_code_may_not_be_translated(tmp_path, name, text, words):
    assignment = dates(tmp_path / "dates", {"starter/greet.py": GIVEN, f"starter.fr/{name}": text})
    assert [words in problem for problem in drift(assignment)] == [True]
    with pytest.raises(UserError, match=words):
        kit_files(assignment, "fr")


def test_a_file_that_an_extension_replaces_loses_its_inherited_translation(tmp_path):
    files = {"assignment.toml": b'extends = "mlp"', "starter/REPORT.md": b"# Ours"}
    write_folder(tmp_path / "ours", files)
    french = starter_files(load_assignment(tmp_path / "ours"), Wording("fr"))
    assert french["REPORT.md"] == b"# Ours"
    assert french["couche.py"] == MLP.translations["fr"]["couche.py"]


@pytest.mark.slow
def test_work_from_either_starter_is_graded_alike_and_their_words_earn_nothing():
    french = MLP.translations["fr"]
    to_do = re.compile(rb"raise NotImplementedError.*")
    layer = b"self.last_input, self.last_z = X, self.weights @ X + self.bias; return %b"

    def begun(starter, output):
        return {**starter, "couche.py": to_do.sub(layer % output, starter["couche.py"], count=1)}

    with grader_of("mlp") as grader:

        def credits(files):
            result = judged(grader, files)
            assert not result.findings.reviews
            named = [diagnosis.mistake for diagnosis in result.diagnoses]
            return {o.check: (o.credit, o.nothing_handed_in) for o in result.outcomes}, named

        untouched = credits(french)
        assert untouched == credits(MLP.starter)
        worth = {name for name, check in grader.judge.suite.checks.items() if check.info.points}
        assert not any(untouched[0][name][0] for name in worth)
        for output in (b"self.activation_func.apply(self.last_z)", b"self.last_z"):
            assert credits(begun(french, output)) == credits(begun(MLP.starter, output))
            assert credits(begun(french, output)) != untouched


def test_a_kit_is_in_one_language_but_for_the_other_guide():
    french = re.compile(r"[àâçéèêîôùû«]|\b(?:votre|vos|ici|les?|la|des?|et|une?|avec|Noms)\b")
    shown = {
        name: data.decode()
        for name, data in kit_files(MLP, "en").items()
        if "/" not in name and name != "GUIDE.fr.md"
    }
    assert {"REPORT.md", "check.py", "couche.py", "mlp.ipynb", "requirements.txt"} < shown.keys()
    assert {name: found for name, text in shown.items() if (found := french.findall(text))} == {}


def test_a_french_kit_says_in_french_why_it_cannot_start(tmp_path):
    files = kit_files(dates(tmp_path / "dates"), "fr")
    assert files["check.py"].isascii() and files["requirements.txt"].isascii()
    (tmp_path / "check.py").write_bytes(files["check.py"])
    done = subprocess.run([sys.executable, tmp_path / "check.py"], capture_output=True, text=True)
    assert done.stderr.startswith("Il manque le dossier") and "Unzip" not in done.stderr


def test_the_prompts_of_every_edition_of_the_report_earn_nothing():
    bilingual = (Path(__file__).parent / "bilingual-report.md").read_bytes()
    reports = MLP.starter["REPORT.md"], MLP.translations["fr"]["REPORT.md"], bilingual
    with grader_of("mlp") as grader:
        for report in reports:
            job = Job({"REPORT.md": report + b"\n"}, b"", frozenset({"report", "questions"}))
            checks, outcomes = grader.judge.suite.checks, grader.grade(job).outcomes
            assert {o.credit for o in outcomes if checks[o.check].info.points} == {0}
