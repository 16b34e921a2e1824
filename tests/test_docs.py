"""The manual against the product."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from grader.assignment import load_assignment
from grader.cli import COMMANDS, main
from grader.judge.mistakes import load_mistakes
from grader.pipeline.catalogue import reference_code
from tests.support import lms_files
from tests.support.needs import require
from tests.support.packaging import zipped

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text(name):
    return (ROOT / name).read_text("utf-8")


def commands_in(page):
    blocks = "\n".join(re.findall(r"```sh\n(.*?)```", text(page), re.DOTALL)).replace("\\\n", " ")
    lines = re.findall(r"^(?:uv run |\w+=\S+ +)*grader (.*)", blocks, re.MULTILINE)
    return [shlex.split(line.removesuffix("&"), comments=True) for line in lines]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_shown_is_accepted_and_every_link_leads_somewhere(page):
    for words in commands_in(page):
        command = main
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        assert command is not None
        command.make_context("grader", words)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(file), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_lists_each_option(name):
    (row,) = re.findall(rf"^\| `grader {name}\b.*", text("docs/commands.md"), re.MULTILINE)
    listed = text("docs/gradebook.md") if name == "adjust" else row
    options = [
        p.opts[0] for p in main.get_command(None, name).params if isinstance(p, click.Option)
    ]
    assert [option for option in options if option not in listed] == []


def test_the_pages_list_the_catalogue_of_mistakes():
    mistakes = load_mistakes(load_assignment("mlp"))
    assert [name for name in mistakes if f"`{name}`" not in text("docs/mlp.md")] == []
    assert f"among {len(mistakes)}," in text("README.md")


def test_the_french_page_has_the_steps_of_the_english_one():
    def steps(page):
        return [
            [words[0], *(word for word in words if word.startswith("--") and word != "--lang")]
            for words in commands_in(page)
        ]

    assert steps("docs/instructors.fr.md") == steps("docs/instructors.md") != []


@pytest.mark.slow
def test_an_instructor_can_follow_their_page_from_top_to_bottom(tmp_path):
    require("docker")
    students = lms_files.classroom(3)
    code = reference_code(load_assignment("mlp"))
    for student in students:
        student.files = {**code, "name.txt": student.name.encode()}
    (tmp_path / "download.zip").write_bytes(zipped(lms_files.moodle_download(students)))
    (tmp_path / "worksheet.csv").write_bytes(lms_files.moodle_worksheet(students))

    for words in commands_in("docs/instructors.md"):
        command = [sys.executable, "-m", "grader", *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, (words, done.stdout, done.stderr)

    (exported,) = tmp_path.glob("to-import/*.csv")
    assert sorted(re.findall(r",(1[46][.\d]*),20", exported.read_text("utf-8-sig"))) == [
        "14",
        "14",
        "16.4",
    ]
    assert (tmp_path / "kit.zip").is_file()
    assert len(list(tmp_path.glob("marks/feedback/*.html"))) == 2
