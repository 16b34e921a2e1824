"""`extends`: a small folder inherits an assignment, and its own settings and files go on top."""

import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment import load_assignment, read_folder
from grader.assignment.layers import on_top
from grader.errors import UserError
from grader.judge.suite import load_suite
from grader.pipeline.cluster import bundle
from tests.support.assignments import write_files

EXTRA = '''
from grader.judge import check, expect

@check(part="years", points=1, fr="2400 est bissextile.")
def test_2400(student):
    """2400 is a leap year."""
    expect(student.is_leap(2400)).equals(True)
'''


@pytest.fixture
def child(folder):
    """Writes a folder beside the example, with these settings and files."""

    def write(text="", files=(), name="child", parent="../dates"):
        toml = {"assignment.toml": f'extends = "{parent}"\n{text}'}
        return write_files(folder.with_name(name), toml | dict(files))

    return write


def refusal(folder):
    with pytest.raises(UserError) as refused:
        load_assignment(folder)
    return str(refused.value)


@pytest.mark.parametrize("name", ["mlp", "nn-intro"])
def test_a_new_folder_is_one_file_and_inherits_everything(run, tmp_path, name):
    assert run("new", tmp_path / "mine", "--from", name).exit_code == 0
    assert list(read_folder(tmp_path / "mine")) == ["assignment.toml"]
    ours, theirs = load_assignment(name), load_assignment(tmp_path / "mine")
    assert (theirs.settings.name, theirs.settings.parts) == ("mine", ours.settings.parts)
    for what in ("fingerprint", "given", "guest", "messages", "sandbox"):
        assert getattr(theirs, what) == getattr(ours, what), what
    assert read_folder(theirs.reference) == read_folder(ours.reference)


def test_each_setting_that_a_new_folder_offers_can_be_switched_on(run, tmp_path):
    run("new", tmp_path / "mine", "--from", "mlp")
    file = tmp_path / "mine/assignment.toml"
    lines = file.read_text("utf-8").splitlines()
    file.write_text("\n".join(line.lstrip("# ") if " = " in line else line for line in lines))
    found = load_assignment(file.parent).settings
    assert (found.scale, found.lateness.percent_per_day, found.policy.attempts) == (20, 10, 3)
    assert found.parts == load_assignment("mlp").settings.parts


def test_tables_are_merged_along_a_chain_and_lists_are_replaced(child):
    child('scale = 20\nparts.years.points = 1\nsandbox.preload = ["json"]\nsandbox.cpu = 2')
    last = child('scale = 10\nsandbox.preload = ["re"]', name="last", parent="../child")
    found = load_assignment(last).settings
    assert (found.name, found.scale, found.sandbox.cpu) == ("dates", 10, 2)
    assert found.sandbox.preload == ("re",)
    assert [(part.title.en, part.points) for part in found.parts.values()] == [
        ("Leap years", 1),
        ("The length of a month", 6),
    ]


TABLES = st.dictionaries(
    st.sampled_from("abc"),
    st.recursive(st.integers(), lambda inner: st.dictionaries(st.sampled_from("abc"), inner)),
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(TABLES, TABLES)
def test_own_values_always_win_and_nothing_inherited_is_changed(inherited, own):
    before = json.dumps(inherited)
    merged = on_top(inherited, own)
    assert on_top(merged, own) == merged and merged.keys() == inherited.keys() | own.keys()
    assert json.dumps(inherited) == before


def test_a_file_adds_replaces_or_if_empty_removes(child, folder):
    def checks(files):
        shutil.rmtree(folder.with_name("child"), ignore_errors=True)
        return set(load_suite(load_assignment(child(files=files))).checks)

    inherited, public = checks({}), checks({"hidden/test_rules.py": ""})
    assert public < inherited
    assert checks({"hidden/test_more.py": EXTRA}) == inherited | {"2400"}
    assert checks({"hidden/test_rules.py": EXTRA}) == public | {"2400"}


@pytest.mark.parametrize("file", ["a.toml", "feedback.toml"])
def test_own_messages_win_one_by_one_whatever_their_file(child, folder, file):
    write_files(folder, {"messages/z.toml": 'kept.en = "Kept"\nmine.en = "Ours"'})
    inherited = load_assignment(folder).messages
    found = load_assignment(child(files={f"messages/{file}": 'mine.en = "Mine"'})).messages
    assert found.keys() == inherited.keys() and found["mine"].en == "Mine"


def test_a_reference_folder_goes_on_top_and_the_setting_replaces_it_whole(child):
    def reference(*arguments, **options):
        return set(read_folder(load_assignment(child(*arguments, **options)).reference))

    assert reference(files={"reference/b.py": "b = 1"}) == {"dates.py", "b.py"}
    assert reference('reference = "mine"', {"mine/c.py": "c = 1"}, name="other") == {"c.py"}


def test_a_change_to_the_parent_reaches_the_child_and_a_due_date_runs_no_code(child, edit):
    before = load_assignment(child()).fingerprint
    assert load_assignment(child("lateness.due = 2030-01-01T00:00:00Z")).fingerprint == before
    edit("hidden/test_rules.py", "", "# a fix\n")
    assert load_assignment(child()).fingerprint != before


def test_an_output_folder_inside_it_is_no_part_of_it(child):
    before = load_assignment(child()).fingerprint
    graded = child(files={"marks/gradebook.sqlite": "x", "marks/feedback/ada.html": "x"})
    assert load_assignment(graded).fingerprint == before


def test_a_merged_folder_that_was_damaged_is_made_again(child):
    merged = load_assignment(child()).folder
    whole = read_folder(merged)
    (merged / "hidden/test_rules.py").unlink()
    assert read_folder(load_assignment(child()).folder) == whole


def test_a_circle_or_an_unknown_parent_is_refused_with_its_line(child):
    assert "line 1: there is no assignment 'mpl'" in refusal(child(parent="mpl"))
    assert "circle" in refusal(child(parent="."))
    child(name="b", parent="../child")
    assert "child extends" in refusal(child(parent="../b"))


def test_an_error_names_the_authors_file_and_not_the_merged_copy(run, child, folder, edit):
    own = child("\nparts.years.pionts = 3")
    assert refusal(own).startswith(f"{own / 'assignment.toml'}, line 3")
    assert refusal(child("\n\ndeductions.typo = 1")).startswith(f"{own}/assignment.toml, line 4")
    child(files={"hidden/test_more.py": EXTRA.replace("years", "ages")})
    assert f"{own}/hidden/test_more.py, line 4" in run("validate", own).output
    line = edit("public/test_examples.py", "", "import nothing_such\n")
    assert f"{folder}/public/test_examples.py, line {line}" in run("validate", own).output


def test_data_is_found_from_the_folder_that_names_it_even_on_a_cluster(child, edit, tmp_path):
    write_files(tmp_path, {"shared/a.csv": "1", "dates/data/b.csv": "2", "deep/c/data/b.csv": "3"})
    edit("assignment.toml", "data = []", 'data = ["../shared", "data"]')
    write_files(tmp_path, {"deep/c/assignment.toml": 'extends = "../../dates"'})
    packed = bundle.pack(load_assignment(tmp_path / "deep/c"), "none")
    (tmp_path / "worker").mkdir()
    there, _ = bundle.unpack(packed, tmp_path / "worker")
    data = [read_folder(there.folder / entry) for entry in there.settings.sandbox.data]
    assert data == [{"a.csv": b"1"}, {"b.csv": b"3"}]
    assert "dates.py" in read_folder(there.reference) and load_suite(there).checks


@pytest.mark.parametrize("entry", ["../dates/hidden", "..", "reference", "links", "."])
def test_data_may_not_lead_to_what_is_secret_in_any_of_the_folders(child, folder, entry):
    own = child(f'sandbox.data = ["{entry}"]')
    (own / "links").mkdir()
    (own / "links/notes.txt").symlink_to(folder / "hidden/test_rules.py")
    assert "students could read" in refusal(own)


@pytest.mark.slow
def test_it_validates_grades_and_gives_a_kit_that_runs_alone(run, child, folder, tmp_path):
    solution = (folder / "reference/dates.py").read_text("utf-8")
    own = child("scale = 20", {"hidden/test_more.py": EXTRA, "mistakes.toml": ""})
    write_files(own, {"reference/dates.py": f"# Our course\n{solution}"})
    local = ("--sandbox", "none", "-j", 1)
    result = run("validate", own, "--write-starter", "--seeds", 1, *local)
    assert result.exit_code == 0, result.output
    assert "Our course" in (own / "starter/dates.py").read_text("utf-8")
    assert "Our course" not in (folder / "starter/dates.py").read_text("utf-8")

    run("grade", own, folder / "variants", "--out", tmp_path / "marks", *local)
    assert json.loads((tmp_path / "marks/results/by_table.json").read_bytes())["score"] == 20
    assert run("check", own, folder / "reference").exit_code == 0

    assert run("kit", own, "--out", own / "kit").exit_code == 2
    assert run("kit", own, "--out", tmp_path / "kit").exit_code == 0
    assert not any(b"test_2400" in data for data in read_folder(tmp_path / "kit").values())
    shutil.rmtree(load_assignment(own).folder)
    command = [sys.executable, tmp_path / "kit/check.py", folder / "reference"]
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_a_whole_copy_of_it_stands_alone(run, child, folder, tmp_path):
    own = child("lateness.due = 2030-01-01T00:00:00Z", {"hidden/test_more.py": EXTRA})
    before = load_assignment(own)
    assert run("new", tmp_path / "whole", "--from", own, "--whole").exit_code == 0
    shutil.rmtree(folder)
    copy = load_assignment(tmp_path / "whole")
    assert copy.fingerprint == before.fingerprint
    assert copy.settings.lateness == before.settings.lateness
