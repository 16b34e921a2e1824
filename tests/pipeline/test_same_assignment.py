"""An output folder stays with the assignment that graded it."""

import shutil

import msgspec
import pytest
from click.testing import CliRunner

from grader.assignment import load_assignment
from grader.cli import main
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.pipeline.classroom import open_gradebook
from grader.results import Rubric
from grader.settings import Settings
from tests.support.assignments import HIDDEN, SETTINGS, write_files, write_tiny
from tests.support.old_labs import old_copy, old_settings


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "out"


def scale_after(assignment, out):
    with open_gradebook(load_assignment(assignment), out) as book:
        return book.rubric.settings.scale


def refusal(assignment, out):
    with Gradebook.open(out) as book:
        before = book.rubric
    with pytest.raises(UserError) as refused:
        scale_after(assignment, out)
    with Gradebook.open(out) as book:
        assert book.rubric == before
    return str(refused.value)


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def small(folder, text=""):
    return write_files(folder, {"assignment.toml": f'extends = "mlp"\n{text}'})


def graded_by_the_first_release(out, tables):
    """It stored the rubric, and nothing of where that came from."""
    Gradebook.for_grading(out, Rubric(msgspec.convert(tables, Settings), (), {}, {})).close()


def test_the_bundled_lab_is_refused_after_an_own_folder_of_its_name(out, tmp_path):
    scale_after(small(tmp_path / "own", "scale = 20\nparts.figures.enabled = false"), out)
    shutil.rmtree(tmp_path / "own")
    said = refusal("mlp", out)
    assert "scale: 20 before, none now" in said and "parts.figures: none before, on now" in said
    assert "parts.figures.points" not in said and f"grader switch {out} mlp" in said


def test_a_folder_that_changes_nothing_may_take_over(out, tmp_path):
    scale_after("mlp", out)
    assert scale_after(small(tmp_path / "own", 'language = "fr"'), out) is None
    assert scale_after(small(tmp_path / "own", "scale = 20"), out) == 20


def test_another_folder_with_other_checks_is_refused(out, tmp_path):
    scale_after(write_tiny(tmp_path / "a"), out)
    assert "the checks" in refusal(write_tiny(tmp_path / "b", hidden=f"{HIDDEN}\n# easier"), out)


def test_its_own_folder_may_be_edited_and_moved_while_what_it_extends_is_upgraded(
    out, tmp_path, monkeypatch
):
    for module in ("folders", "layers"):
        monkeypatch.setattr(f"grader.assignment.{module}.bundled", lambda name: tmp_path / name)
    write_tiny(tmp_path / "assignments/mlp")
    scale_after(small(tmp_path / "own"), out)
    assert scale_after(small(tmp_path / "own", "scale = 20"), out) == 20
    write_tiny(tmp_path / "assignments/mlp", settings=SETTINGS.replace("= 6", "= 7"))
    assert scale_after((tmp_path / "own").rename(tmp_path / "moved"), out) == 20

    scale_after("mlp", tmp_path / "other")
    write_tiny(tmp_path / "assignments/mlp", settings=f"scale = 5\n{SETTINGS}")
    assert scale_after("mlp", tmp_path / "other") == 5


def test_staff_can_switch_on_purpose_but_not_to_another_lab(out, tmp_path):
    scale_after("mlp", out)
    own = small(tmp_path / "own", 'name = "tp2"\nscale = 20')
    assert "'mlp', not 'tp2'" in refusal(own, out)
    assert "scale: none before, 20 now" in run("switch", out, own).output
    assert scale_after(own, out) == 20
    assert "'tp2', not 'mlp'" in refusal("mlp", out)
    assert "no check in common" in run("switch", out, write_tiny(tmp_path / "tiny")).output


def test_the_first_releases_folder_goes_on_under_the_upgraded_lab_only(out, tmp_path):
    graded_by_the_first_release(out, old_settings("mlp", lambda t: t.update(language="fr")))
    assert "scale: none before, 20 now" in refusal(small(tmp_path / "own", "scale = 20"), out)
    namesake = write_tiny(tmp_path / "t", settings=SETTINGS.replace("tiny", "mlp"))
    assert "parts.xor: on before" in refusal(namesake, out)
    assert scale_after("mlp", out) is None


def test_the_folder_of_an_old_copy_goes_on_under_its_small_folder_only(out, tmp_path):
    def edit(tables):
        tables |= {"scale": 20, "reference": "reference"}
        del tables["parts"]["figures"]

    graded_by_the_first_release(out, old_settings("mlp", edit))
    said = refusal("mlp", out)
    assert said.count("\n    ") == 2 and "scale: 20 before" in said
    assert "scale: 20 before" in refusal(small(tmp_path / "bare"), out)
    run("new", "new", "--from", old_copy(tmp_path / "old", "mlp", edit=edit))
    assert scale_after("new", out) == 20


def test_an_own_assignment_that_graded_under_the_first_release_may_be_edited(out, tmp_path):
    graded_by_the_first_release(out, load_assignment(write_tiny(tmp_path / "a")).layers[0].own)
    assert scale_after(write_tiny(tmp_path / "a", settings=f"scale = 5\n{SETTINGS}"), out) == 5
