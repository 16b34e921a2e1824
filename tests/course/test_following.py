"""No file keeps a grade that a command on one lab, or an edit of its settings, has outdated."""

import csv
import shutil

import pytest

from grader.assignment import write_folder
from tests.support import lms_files
from tests.support.servers import RIGHT, WRONG, write_assignment
from tests.support.whole_courses import ANN, BOB, CY, fill, grader, in_days, totals, write_course

OPTIONS = "--sandbox", "none", "--jobs", "1"


def rows(folder):
    lines = (folder / "grades.csv").read_text("utf-8-sig").splitlines()
    return {row["student"]: row for row in csv.DictReader(lines)}


@pytest.fixture
def file(tmp_path):
    """Ann has 100 and 40, Bob 80 and 100, and Cy 100 in the first lab only."""
    fill(tmp_path, "one", {ANN: "", BOB: "adds", CY: ""})
    fill(tmp_path, "two", {ANN: "sorts", BOB: ""})
    grader("course", write_course(tmp_path))
    return tmp_path / "course.toml"


def test_the_table_follows_a_decision_in_one_lab(file):
    assert rows(file.parent / "course")["1"]["score"] == "55"
    grader("adjust", file.parent / "out-two", "1", "--points", "80", "--reason", "Appeal")
    assert rows(file.parent / "course")["1"]["score"] == "85"


def test_the_table_loses_the_points_of_someone_whom_one_lab_forgets(file):
    grader("forget", file.parent / "out-two", "2")
    assert rows(file.parent / "course")["2"]["score"] == ""


def test_a_course_that_cannot_be_opened_costs_the_decision_nothing_and_is_named(file):
    (file.parent / "roster.csv").write_text("id,name\n1,Ann Lee\n1,Bob Ray\n")
    said = grader("adjust", file.parent / "out-two", "1", "--points", "80", "--reason", "Appeal")
    assert "grades.csv may now be out of date" in said
    assert rows(file.parent / "out-two")["1"]["score"] == "80"


@pytest.mark.parametrize("command", [("course", "course.toml"), ("adjust", "out-two")])
def test_a_labs_files_follow_a_new_date_in_the_course_file(file, command):
    grader("adjust", file.parent / "out-two")
    assert not rows(file.parent / "out-two")["2"]["needs_review"]
    late = f"due = {in_days(-3)}\nlateness.percent_per_day = 10"
    write_course(file.parent, 'timezone = "UTC"', two=late)
    grader(command[0], file.parent / command[1])
    assert rows(file.parent / "out-two")["2"]["needs_review"]  # nothing says when it came


def test_a_restored_backup_is_not_passed_over_for_a_lab_with_a_folder_of_its_own(file):
    home, before = file.parent, totals(file)
    assert "put a copy of this folder in the place of" in grader("backup", file, home / "saved")
    for lost in ("course", "out-one", "out-two"):
        shutil.rmtree(home / lost)
    shutil.copytree(home / "saved", home / "course")
    for lab in ("one", "two"):
        assert f"The gradebook of {lab} is in" in grader("course", file, status=2)
        shutil.move(home / "course/labs" / lab, home / f"out-{lab}")
    assert totals(file) == before


@pytest.mark.slow
def test_the_table_follows_a_hand_in_that_comes_after_its_zero(tmp_path):
    for lab in ("one", "two"):
        write_assignment(tmp_path / lab)
    file = write_course(tmp_path, one=f"due = {in_days(-3)}")
    write_folder(tmp_path / "in/Ann Lee", RIGHT)
    grade = "grade", file, tmp_path / "in", "--lab", "one", *OPTIONS
    grader(*grade)
    grader("course", file, "--zero", "one")
    before = rows(tmp_path / "course")["3"]["needs_review"]
    write_folder(tmp_path / "in/Cy Roy", RIGHT)
    grader(*grade)
    assert "one" not in before and "one" in rows(tmp_path / "course")["3"]["needs_review"]


@pytest.mark.slow
def test_grades_are_not_exported_with_points_that_were_edited_since(tmp_path):
    write_assignment(tmp_path / "one")
    student = lms_files.classroom(1)
    write_folder(tmp_path / "in" / student[0].name, WRONG)
    (sheet := tmp_path / "canvas.csv").write_bytes(lms_files.canvas_gradebook(student))
    out, settings = tmp_path / "out-one", tmp_path / "one/assignment.toml"
    grade = "grade", tmp_path / "one", tmp_path / "in", "--out", out, *OPTIONS
    options = "--to", "canvas", "--out", tmp_path / "up", "--roster", sheet, "--column", "TP"
    grader(*grade)
    settings.write_text(settings.read_text() + "# A remark changes no grade.\n")
    assert "edited" not in grader("adjust", out)

    settings.write_text(settings.read_text().replace("points = 60", "points = 10"))
    assert "parts.signs.points" in grader("adjust", out)
    assert "parts.signs.points" in grader("export", out, *options, status=2)
    (course := tmp_path / "course.toml").write_text('title = "A"\nlabs.one.out = "out-one"\n')
    assert "parts.signs.points" in grader("course", course)
    assert "--as-graded" in grader("export", course, *options, status=2)
    assert not (tmp_path / "up").exists()

    grader("export", out, *options, "--as-graded")
    assert b",8," in (tmp_path / "up/canvas-grades.csv").read_bytes().replace(b"\r", b",")
    grader(*grade)
    assert "40/100 -> 40/50" in grader("export", out, *options, "--accept-changes")
