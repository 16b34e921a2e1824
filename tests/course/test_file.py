import shutil
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.file import read_course
from grader.errors import UserError
from grader.gradebook import Gradebook
from tests.support.whole_courses import ANN, fill, grader, opened, totals, write_course

PARIS = 'timezone = "Europe/Paris"'


def test_the_smallest_course_is_a_title_and_a_lab(tmp_path):
    (tmp_path / "nets.toml").write_text('title = "Nets"\n[labs.mlp]\n')
    lab = read_course(tmp_path / "nets.toml").labs["mlp"]
    assert (lab.assignment, lab.weight) == ("mlp", 1)
    assert lab.folder == tmp_path / "nets-grades/labs/mlp"


@pytest.mark.parametrize(
    ("texts", "said"),
    [
        ({"one": "wieght = 2"}, r"line 7: .*wieght"),
        ({"one": "weight = -1"}, r"line 7: .*weight"),
        ({"one": "weight = nan"}, r"line 7: .*weight"),
        ({"one": "due = 2027-03-01 23:59:00"}, "line 7: this date needs a time zone"),
        ({"top": 'timezone = "Paris"'}, "line 3: .*Europe/Paris"),
        (
            {"top": PARIS, "one": "opens = 2027-03-02 08:00:00\ndue = 2027-03-01 23:59:00"},
            "line 7: the lab opens after it is due",
        ),
        ({"end": "[labs.total]"}, "'total' cannot be a lab’s id"),
        ({"end": '[labs."../up"]'}, "cannot be a lab’s id"),
        ({"end": '[labs.three]\nout = "out-one/../out-one"'}, "already the folder"),
        ({"end": '[labs.three]\nout = "course"'}, "already the folder"),
        ({"end": '[policy]\nrelease = "never"'}, "line 13: .*`release`"),
        ({"end": "[labs.two.lateness]\npercent = 10"}, "line 13: .*`percent`"),
        ({"end": "[lateness]\ndue = 2027-03-01 23:59:00Z"}, "does not go in this table"),
        ({"end": "[labs.two.lateness]\nextensions.1 = 2027-03-01 23:59:00Z"}, "--extend"),
        ({"end": "[lateness]\npercent_per_day = 10"}, "lab one: .*needs a `due` date"),
        ({"top": 'teams = "teams.csv"', "roster": ""}, "Add `roster`"),
        ({"top": 'teams = "teams.csv"'}, "teams.csv"),
        ({"one": 'excused = ["Zed"]'}, "'Zed', who is not exactly one person"),
        (
            {"roster": "Identifier,Full name,Status\nParticipant 5,Ann Lee,No submission\n"},
            "worksheet of one assignment",
        ),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, texts, said):
    fill(tmp_path, "one", {})
    fill(tmp_path, "two", {})
    with pytest.raises(UserError, match=said):
        totals(write_course(tmp_path, **texts))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    file = write_course(tmp_path, PARIS, "due = 2027-03-01 23:59:00")
    clean = read_course(file)
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    assert read_course(file) == clean


VALUES = st.sampled_from(["1", "-1", "true", '""', '"x"', "[]", "[1]", "{}", "{a=1}", "2027-03-01"])
KEYS = "weight assignment out opens due teams excused aliases lateness policy scale title staff"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["top", "two"]), st.sampled_from(KEYS.split()), VALUES)
def test_any_value_is_read_or_refused_in_words(tmp_path_factory, where, key, value):
    file = write_course(tmp_path_factory.mktemp("any"), **{where: f"{key} = {value}"})
    try:
        assert list(read_course(file).labs) == ["one", "two"]
    except UserError as error:
        assert "course.toml" in str(error)


def test_the_dates_of_the_file_hold_in_the_lab_until_it_gives_none(tmp_path):
    fill(tmp_path, "one", {ANN: ""}, lateness={"due": "2027-01-01T00:00:00Z"})
    fill(tmp_path, "two", {})
    file = write_course(tmp_path, PARIS, "due = 2027-03-01 12:00:00")
    with opened(file) as book:
        assert book.labs["one"].grade("1").due == datetime(2027, 3, 1, 11, tzinfo=UTC)
        assert "one now has the dates" in book.notes[0]
    with opened(write_course(tmp_path)) as book:
        assert book.labs["one"].grade("1").due == datetime(2027, 1, 1, tzinfo=UTC)


def test_dates_do_not_change_under_a_grader_at_work(tmp_path):
    fill(tmp_path, "one", {})
    fill(tmp_path, "two", {})
    totals(write_course(tmp_path))
    with Gradebook.for_grading(tmp_path / "out-one", None):
        assert totals(tmp_path / "course.toml")
        with pytest.raises(UserError, match="Stop it, and start it again"):
            totals(write_course(tmp_path, one="due = 2027-03-01 12:00:00Z"))


def test_a_folder_is_in_one_course_and_moves_with_it(tmp_path):
    first = tmp_path / "first"
    fill(first, "one", {ANN: ""})
    fill(first, "two", {ANN: ""})
    totals(write_course(first))
    shutil.copy(first / "course.toml", first / "other.toml")
    with pytest.raises(UserError, match="Take it out of that course first"):
        totals(first / "other.toml")
    shutil.copytree(first, tmp_path / "copy")
    assert totals(tmp_path / "copy/course.toml")["1"] == 100


def test_a_courses_folder_and_a_labs_are_never_taken_for_each_other(tmp_path):
    for lab in ("one", "two", "three"):
        fill(tmp_path, lab, {ANN: ""})
    totals(file := write_course(tmp_path))
    assert "a course’s own folder" in grader("adjust", tmp_path / "course", status=2)
    file.write_text(file.read_text().replace('"course"', '"out-three"'))
    assert "holds a lab’s gradebook" in grader("course", file, status=2)
