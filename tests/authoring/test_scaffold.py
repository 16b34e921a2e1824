import pytest

from grader.assignment import load_assignment, read_folder


@pytest.mark.parametrize("name", ["mlp", "nn-intro"])
def test_a_copy_is_whole_and_has_its_own_reference(run, tmp_path, name):
    assert run("new", tmp_path / "mon « TP »", "--from", name, "--whole").exit_code == 0
    source, copy = load_assignment(name), load_assignment(tmp_path / "mon « TP »")
    assert (copy.settings.name, copy.reference) == ("mon « TP »", copy.folder / "reference")
    assert read_folder(copy.reference) == read_folder(source.reference)
    assert copy.settings.parts == source.settings.parts
    ours, theirs = read_folder(copy.folder), read_folder(source.folder)
    assert [path for path in theirs if ours[path] != theirs[path]] == ["assignment.toml"]


@pytest.mark.slow
def test_a_copy_of_a_bundled_assignment_validates(run, tmp_path):
    run("new", tmp_path / "intro", "--from", "nn-intro", "--whole")
    settings = tmp_path / "intro/assignment.toml"
    text = settings.read_text("utf-8").replace("[parts.fashion]", "[parts.fashion]\nenabled=false")
    settings.write_text(text, "utf-8")
    result = run("validate", tmp_path / "intro", "--sandbox", "none", "--seeds", 1, "-j", 1)
    assert result.exit_code == 0, result.output


def test_a_copy_of_settings_saved_on_windows_is_renamed_too(run, folder):
    settings = folder / "assignment.toml"
    text = settings.read_text("utf-8").partition("\n")[2]
    settings.write_text(text, "utf-8-sig", newline="\r\n")
    assert run("new", folder.with_name("again"), "--from", folder, "--whole").exit_code == 0
    assert load_assignment(folder.with_name("again")).settings.name == "again"


def test_nothing_is_overwritten(run, folder, edit):
    edit("probes.py", "", "# mine")
    before = read_folder(folder)
    for target in (folder, folder / "probes.py", folder / "probes.py/below"):
        result = run("new", target, "--from", "mlp")
        assert result.exit_code == 2
        assert "folder" in result.output
    assert read_folder(folder) == before


def test_an_empty_folder_is_used_and_an_unknown_source_leaves_nothing(run, tmp_path):
    assert run("new", tmp_path / "a", "--from", "nothing").exit_code == 2
    assert list(tmp_path.iterdir()) == []
    assert run("new", tmp_path).exit_code == 0
    assert load_assignment(tmp_path).starter
