"""`grader grade` on a lab of a course."""

import pytest

from grader.assignment import load_assignment, write_folder
from grader.authoring import demo_course
from grader.authoring.demo import hand_ins
from grader.course.file import read_course
from grader.course.register import Register
from grader.gradebook import Gradebook
from grader.pipeline.same_assignment import assignment_of
from tests.support.servers import RIGHT, WRONG, write_assignment
from tests.support.whole_courses import grader, in_days, totals, write_course

OPTIONS = "--sandbox", "none", "--jobs", "1"


@pytest.fixture
def folder(tmp_path):
    for lab in ("one", "two"):
        write_assignment(tmp_path / lab)
    write_folder(tmp_path / "in/ann", RIGHT)
    write_folder(tmp_path / "in/Cy Roy", WRONG)
    (tmp_path / "teams.csv").write_text("team,student\nx,1\nx,2\n")
    return tmp_path


def grade(folder, lab):
    return grader("grade", folder / "course.toml", folder / "in", "--lab", lab, *OPTIONS)


@pytest.mark.slow
def test_a_lab_takes_the_roster_and_the_teams_and_keeps_them(folder):
    file = write_course(folder, 'teams = "teams.csv"', one="teams = false")
    assert "No hand-in: 1 (Bob Ray)" in grade(folder, "one")
    grade(folder, "two")
    assert totals(file) == {"1": 100, "2": "missing one", "3": 40}
    (folder / "teams.csv").write_text("team,student\nx,3\nx,2\n")
    assert "keeps the teams with which it was graded" in grade(folder, "two")
    with Gradebook.open(folder / "out-two") as book:
        assert book.grade("2").score == 100
    grader("forget", file, "Cy Roy")
    assert "Graded 1 of 2 students" in grade(folder, "one")


@pytest.mark.slow
def test_a_folder_keeps_its_own_commands_and_its_courses_dates(folder):
    alone = "grade", folder / "one", folder / "in", "--out", folder / "out-one", *OPTIONS
    grader(*alone)
    file = write_course(folder, 'teams = "teams.csv"', one=f"due = {in_days(1)}")
    assert totals(file)["1"] == "unreleased one, missing two"
    grader(*alone)
    assert totals(file)["1"] == "unreleased one, missing two"
    assert totals(file)["2"] == "missing one, missing two"  # it was graded before any team
    with Gradebook.open(folder / "out-one") as book:
        assert assignment_of(book).home == folder / "one"

    file.rename(folder / "away")
    assert "keeps the dates of its course" in grader(*alone)
    file.write_text('title = "Algebra"\n[labs.two]\n')
    assert "goes back to its assignment’s own dates" in grader(*alone)
    with Gradebook.open(folder / "out-one") as book:
        assert book.rubric.settings.lateness.due is None


def test_the_demos_course_has_both_labs_and_all_who_hand_in(tmp_path):
    course = read_course(demo_course.write_course(tmp_path, "fr"))
    names = {person.name for person in Register(course).people.values()}
    for lab in course.labs.values():
        assignment = load_assignment(lab.assignment)
        assert not assignment.settings.requirements  # so that it runs on any machine
        assert {name for name, _, _ in hand_ins(assignment)} <= names
    assert list(course.labs) == ["nn-intro", "mlp"]


def test_the_options_say_which_lab_and_where(folder):
    file, source = write_course(folder), folder / "in"
    assert "--lab: one, two" in grader("grade", file, source, status=2)
    assert "leave out --out" in grader("grade", file, source, "--out", "x", status=2)
    assert "--out" in grader("grade", folder / "one", source, status=2)
    assert "goes with a course file" in grader("grade", "mlp", source, "--lab", "one", status=2)
