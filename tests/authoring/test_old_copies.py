"""Whole copies of a bundled lab that another version made."""

import pytest

from grader.assignment import copies, load_assignment, read_folder
from grader.assignment.folders import bundled_names
from grader.errors import UserError
from tests.support.assignments import write_files
from tests.support.old_labs import old_copy


@pytest.mark.parametrize("lab", ["mlp", "nn-intro"])
@pytest.mark.parametrize("top", ["", 'extends = "{}"\n'])
def test_an_old_copy_is_refused_with_the_step_even_if_every_file_was_edited(tmp_path, lab, top):
    old = old_copy(tmp_path / "old", lab, top.format(lab))
    with pytest.raises(UserError, match=rf'(?s)extends = "{lab}".*grader new NEW --from .*old'):
        load_assignment(old)
    write_files(tmp_path / "on", {"assignment.toml": 'extends = "../old"'})
    with pytest.raises(UserError, match="whole copy"):
        load_assignment(tmp_path / "on")


def test_an_assignment_on_documented_names_is_no_copy_whatever_its_files_are_called(tmp_path):
    own = old_copy(tmp_path, "nn-intro", source="from grader.judge import check\n")
    assert load_assignment(own).settings.name == "nn-intro"


def test_a_folder_may_override_files_that_use_internals(tmp_path):
    rig = read_folder(load_assignment("mlp").folder)["lab/rig.py"].decode()
    write_files(tmp_path, {"assignment.toml": 'extends = "mlp"', "lab/rig.py": f"{rig}# mine\n"})
    assert read_folder(load_assignment(tmp_path).folder)["lab/rig.py"].endswith(b"# mine\n")


@pytest.mark.parametrize("lab", bundled_names())
def test_todays_copy_is_no_old_one_even_if_its_author_imports_internals(run, tmp_path, lab):
    run("new", tmp_path, "--from", lab, "--whole")
    with (tmp_path / "probes.py").open("a", encoding="utf-8") as probes:
        probes.write("from grader.results import Note\n")
    assert load_assignment(tmp_path).settings.parts == load_assignment(lab).settings.parts


def test_the_step_keeps_what_the_instructor_set_and_added_and_lists_the_rest(
    run, tmp_path, monkeypatch
):
    def edit(tables):
        tables |= {"name": "tp2", "scale": 20, "deductions": {}}
        tables["parts"]["xor"]["points"] = 3
        del tables["parts"]["figures"]

    old = old_copy(tmp_path / "old", "mlp", edit=edit)
    released = copies.released_labs()["mlp"].files
    for name in released:  # as if these were the files of that version
        monkeypatch.setitem(released, name, copies.short_digest(old / name))
    write_files(old, {"prose/ours.ngrams": "1", "hidden/test_xor.py": "# easier"})

    result = run("new", tmp_path / "new", "--from", old)
    assert [name for name in released if f"    {name}\n" in result.output] == ["hidden/test_xor.py"]
    assert list(read_folder(tmp_path / "new")) == ["assignment.toml", "prose/ours.ngrams"]
    assert load_assignment(tmp_path / "new").layers[0].own == {
        "extends": "mlp",
        "name": "tp2",
        "scale": 20,
        "parts": {"xor": {"points": 3}, "figures": {"enabled": False}},
        "deductions": {"missing-import": 0},
    }
