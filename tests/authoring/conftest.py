import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.support.assignments import DATES


@pytest.fixture
def run():
    def invoke(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return invoke


@pytest.fixture
def folder(run, tmp_path):
    """A small assignment, to edit."""
    assert run("new", tmp_path / "dates", "--from", DATES, "--whole").exit_code == 0
    return tmp_path / "dates"


@pytest.fixture
def edit(folder):
    """Replaces text in one of its files, or appends if there is none. Gives the line."""

    def replace(name, old, new):
        text = (folder / name).read_text("utf-8")
        at = text.index(old) if old else len(text)
        (folder / name).write_text(text[:at] + new + text[at + len(old) :], "utf-8")
        return text.count("\n", 0, at) + 1

    return replace


@pytest.fixture
def validate(run, folder):
    def invoke(*options, seeds=1):
        return run("validate", folder, "--sandbox", "none", "-j", 1, "--seeds", seeds, *options)

    return invoke
