"""A command speaks the language of its output folder, and no other."""

import re
import shlex

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.gradebook import Gradebook
from tests.support import lms_files
from tests.support.assignments import RIGHT, SETTINGS, SQUARES, write_files, write_tiny

ENGLISH = re.compile(
    r"(?<![\w`/.-])(the|is|are|was|has|and|of|to|in|with|for|from|by|no|not|it|this|that|there"
    r"|graded|judged|wrote|passed|failed|missing|students?|hand-in|left|open|see|set|reason)(?![\w`/.-])",
    re.IGNORECASE,
)
"""Words that no French sentence holds. Options, paths and commands are not sentences."""


@pytest.fixture
def grader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tiny(tmp_path / "tiny")

    def run(line, status=0):
        outcome = CliRunner().invoke(main, shlex.split(line))
        assert outcome.exit_code == status, outcome.output or outcome.exception
        return outcome.output

    return run


def test_the_common_commands_print_no_english_after_lang_fr(grader, tmp_path):
    students = lms_files.classroom(3)
    (tmp_path / "liste.csv").write_bytes(lms_files.moodle_worksheet(students, "fr"))
    paths = [path.rpartition("/")[0] for path in lms_files.moodle_download(students)]
    first, second, *_ = dict.fromkeys(paths)
    write_files(tmp_path / "rendus", {f"{first}/tp.py": RIGHT, f"{second}/tp.py": SQUARES})
    grade = "grade tiny rendus --out notes --sandbox none -j 1"
    for line, status in [
        (f"{grade} --roster liste.csv --lang fr", 0),
        ("adjust notes 4821 --points 7,5 --reason Relu --by Zoé", 0),
        ("adjust notes 4821 --points 70 --reason Relu", 2),
        ("adjust notes --close all --release", 0),
        ("adjust notes --comment Bien", 2),
        ("show notes 4821", 0),
        ("show notes personne", 2),
        ("export notes --to moodle --out envoi", 0),
        ("adjust notes 4821 --undo", 0),
        ("export notes --to moodle --out envoi", 0),
        ("export notes --to canvas --out envoi", 2),
        ("similar notes", 0),
        ("backup notes copie.sqlite", 0),
        ("backup notes copie.sqlite", 2),
        ("switch notes tiny", 0),
        ("forget notes 4822", 0),
        (f"{grade} --groups absent.csv", 2),
        ("sync tiny https://moodle.example.edu/ --out notes", 2),
    ]:
        said = grader(line, status)
        assert said and not ENGLISH.search(said), f"{line}\n{said}"
        assert not re.search(r"\{\w+\}|Message\(", said), f"{line}\n{said}"


def test_the_language_is_the_option_or_else_the_assignments(grader, tmp_path):
    line = "grade tiny absent --out notes"
    assert "there is no file or folder" in grader(line, 2)
    write_tiny(tmp_path / "tiny", settings='language = "fr"\n' + SETTINGS)
    assert "n’existe pas" in grader(line, 2)
    assert "there is no file or folder" in grader(f"{line} --lang en", 2)


def test_a_new_assignment_keeps_its_language_and_the_commands_on_it_speak_it(grader, tmp_path):
    write_files(tmp_path / "rendus", {"ada/tp.py": RIGHT})
    grader("grade tiny rendus --out notes --sandbox none -j 1 --lang fr")
    lines = ["new tp --from tiny --lang fr", "new suite --from tp", "new petit --lang fr"]
    said = [grader(line) for line in lines]
    said += grader("new tp --from tp", 2), grader("validate petit --sandbox none -j 1 --seeds 1")
    settings = tmp_path / "tp/assignment.toml"
    settings.write_text(settings.read_text().replace("# scale", "scale"))
    said += grader("switch notes tp"), grader("lti status notes", 2)
    assert "scale : sans valeur avant, 20 maintenant" in said[-2]
    with Gradebook.open(tmp_path / "notes") as book:
        book.put_blob("lti-address", b"https://grader.example.edu", personal=False)
    lines = ["add notes --client-id 1 --moodle https://m.example.edu", "key notes", "status notes"]
    said += (grader(f"lti {line}") for line in [*lines, "invite notes", "remove notes platform 1"])
    assert [text for text in said if ENGLISH.search(text) or not text] == []


def test_doctor_speaks_french(grader, monkeypatch):
    monkeypatch.setattr("grader.cli.doctor.try_backend", lambda *_: "démarre")
    said = grader("doctor tiny --lang fr")
    assert said.endswith("Cette machine peut corriger.\n") and not ENGLISH.search(said)
