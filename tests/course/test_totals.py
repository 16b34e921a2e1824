import csv
from datetime import UTC, datetime
from fractions import Fraction
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.column import Cell, Standing
from grader.course.staff import appoint
from grader.course.total import Entry, as_grade, row_of
from grader.gradebook import Gradebook
from grader.gradebook.shares import share_of
from grader.marking import decide, regrades, release_class, sharing
from grader.marking.sharing import SharedLab
from grader.results import Author
from grader.scoring import Extend, SetPoints
from grader.settings import Part, Settings, Text
from tests.support import lms_files, lms_imports
from tests.support.gradebooks import hand_in, result, rubric
from tests.support.staff import add_member
from tests.support.whole_courses import (
    ANN,
    BOB,
    CY,
    ROSTER,
    fill,
    grader,
    in_days,
    opened,
    totals,
    write_course,
)

LABS = st.lists(
    st.tuples(
        st.integers(0, 5),
        st.sampled_from([*get_args(Standing), "final", "final", "final"]),
        st.integers(0, 20),
        st.sampled_from([20, 65, 100]),
        st.sampled_from([True, True, True, False]),
        st.sampled_from([False, False, False, True]),
    ),
    min_size=1,
    max_size=4,
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(LABS)
def test_a_total_leaves_only_when_all_that_counts_is_final_and_released(labs):
    title = Text(en="")
    parts = {str(n): Part(title=title, points=lab[0]) for n, lab in enumerate(labs)}
    course = Settings(name="c", title=title, parts=parts, scale=20)
    entries = {}
    for n, (_, standing, score, most, shown, excused) in enumerate(labs):
        score = None if standing in ("missing", "ungraded") else score
        entries[str(n)] = Entry(Cell("1", 0, 1, standing, score, most, None, False), shown, excused)
    grade = as_grade(course, row_of(course, ANN, entries))

    counting = [lab for lab in labs if lab[0] and not lab[5]]
    if counting and all(lab[1] == "final" and lab[4] for lab in counting):
        exact = sum(Fraction(weight * score, most) for weight, _, score, most, *_ in counting)
        assert grade.final
        assert abs(grade.score - 20 * exact / sum(lab[0] for lab in counting)) <= 0.005001
    else:
        assert (grade.final, grade.score, grade.parts) == (False, None, {})
        assert grade.doubts


@pytest.fixture
def folder(tmp_path):
    """Ann has 100 and 40, Bob 80 and 100, and Cy 100 in the first lab only."""
    fill(tmp_path, "one", {ANN: "", BOB: "adds", CY: ""}, scale=20)
    fill(tmp_path, "two", {ANN: "sorts", BOB: ""})
    return tmp_path


def test_labs_count_by_their_weight_whatever_their_maximum(folder):
    assert totals(write_course(folder)) == {"1": 55, "2": 95, "3": "missing two"}
    assert totals(write_course(folder, "scale = 20\nround_to = 2"))["1"] == 12


def test_an_excused_lab_and_one_without_weight_hold_nothing_back(folder):
    assert totals(write_course(folder, two='excused = ["cy@example.edu"]'))["3"] == 100
    assert totals(write_course(folder, one="weight = 0", two="excused = [3]")) == {
        "1": 40,
        "2": 100,
        "3": "all-excused",
    }


def test_a_total_waits_for_each_students_own_release(folder):
    file = write_course(folder, two=f"due = {in_days(-1)}")
    with opened(file) as book:
        later = Extend(book.labs["two"].grade("2").due.replace(year=2999))
        decide(book.labs["two"], "2", [later], by="Ada", reason="ill")
    assert [totals(file)[id] for id in "12"] == [55, "unreleased two"]
    file = write_course(folder, end='[labs.one.policy]\nrelease = "staff"')
    assert totals(file)["1"] == "unreleased one"
    with opened(file) as book:
        release_class(book.labs["one"], by="Ada")
    assert totals(file)["1"] == 55


def test_a_kept_table_follows_a_decision_a_new_hand_in_and_a_new_scale(folder):
    file = write_course(folder)
    totals(file)
    with Gradebook.open(folder / "out-two") as lab:
        decide(lab, "1", [SetPoints(80)], by="Ada", reason="appeal")
        hand_in(lab, BOB, outcome=result("sorts"), content=b"worse")
    assert [totals(file)[id] for id in "12"] == [85, 50]
    fill(folder, "one", {}, code_points=20)
    assert totals(file)["2"] == 51.88


def test_zero_is_a_decision_for_those_whose_time_is_up(folder):
    early = write_course(folder, two=f"due = {in_days(1)}")
    assert "Nobody in two" in grader("course", early, "--zero", "two")
    file = write_course(folder, two=f"due = {in_days(-1)}")
    assert "Given 0 in two (1): Cy Roy [3]" in grader("course", file, "--zero", "two")
    assert totals(file) == {"1": 55, "2": 95, "3": 25}
    with Gradebook.open(folder / "out-two") as lab:
        hand_in(lab, CY)
    assert totals(file)["3"] == "review two"


def test_no_zero_is_given_while_a_hand_in_has_no_owner(folder):
    fill(folder, "two", {Author("tp2_final"): ""})
    said = grader("course", write_course(folder), "--zero", "two", status=2)
    assert "it may be one of theirs: tp2_final" in said
    assert totals(folder / "course.toml")["tp2_final"] == "stranger, missing one"
    placed = totals(write_course(folder, two="aliases = { tp2_final = 3 }"))
    assert placed == {"1": 55, "2": 95, "3": 100}


def test_a_zero_is_held_once_a_hand_in_without_an_owner_comes(folder):
    grader("course", file := write_course(folder), "--zero", "two")
    fill(folder, "two", {Author("tp2_final"): ""})
    assert [totals(file)[id] for id in "13"] == [55, "unowned two"]
    assert totals(write_course(folder, "aliases = { tp2_final = 3 }"))["3"] == "review two"


@pytest.mark.parametrize(
    "author",
    [Author("cy"), Author("cy@example.edu"), Author("Roy_Cy"), Author("9912", "Cy Roy")],
)
def test_a_student_is_found_under_the_id_that_a_lab_has_for_them(folder, author):
    fill(folder, "two", {author: "explains"})
    assert totals(write_course(folder)) == {"1": 55, "2": 95, "3": 85}


@pytest.mark.parametrize(
    "author",
    [Author("3", "Dee Fox"), Author("3", "Participant"), Author("lti-0a-77", "Cy Roy")],
)
def test_someone_elses_number_or_a_chosen_name_takes_no_students_place(folder, author):
    fill(folder, "two", {author: ""})
    found = totals(write_course(folder))
    assert found.pop("3") == "missing two"
    assert list(found.values()).count("stranger, missing one") == 1


def test_namesakes_are_told_apart_by_the_labs_own_roster(folder):
    fill(folder, "two", {Author("71", "Cy Roy"): ""})
    file = write_course(folder, roster=ROSTER + "4,Cy Roy,cy2@example.edu,B\n")
    assert totals(file)["71"].startswith("stranger")
    with Gradebook.open(folder / "out-two") as lab:
        lab.put_blob("roster", b"id,name,email\n71,Cy Roy,cy@example.edu\n")
    found = totals(file)
    assert (found["3"], found["4"]) == (100, "missing one, missing two")


def test_two_grades_of_one_student_hold_the_total(folder):
    fill(folder, "two", {Author("ann"): ""})
    assert totals(write_course(folder))["1"] == "two-rows two"


def test_without_a_roster_one_id_needs_one_name(folder):
    fill(folder, "two", {Author("3", "Dee Fox"): ""})
    assert totals(write_course(folder, roster="")) == {"1": 55, "2": 95, "3": "two-names two"}


def test_an_extension_follows_a_student_to_the_id_of_their_hand_in(folder):
    file = write_course(folder, two=f"due = {in_days(-1)}")
    with opened(file) as book:
        later = book.labs["two"].grade("3").due.replace(year=2999)
        decide(book.labs["two"], "3", [Extend(later)], by="Ada", reason="ill")
        hand_in(book.labs["two"], Author("9912", "Cy Roy"))
    with opened(file) as book:
        assert [person.id for person in book.labs["two"].people()] == ["1", "2", "9912"]
        assert book.labs["two"].grade("9912").due == later


def test_teams_are_formed_only_where_nobody_has_handed_in(tmp_path):
    fill(tmp_path, "one", {ANN: ""})
    fill(tmp_path, "two", {})
    (tmp_path / "teams.csv").write_text("team,student\nx,1\nx,bob\n")
    with opened(write_course(tmp_path, 'teams = "teams.csv"')) as book:
        assert book.labs["one"].grade("2").state == "missing"
        assert "Ann Lee [1] + Bob Ray [2]" in book.notes[0]
        assert book.labs["two"].teams(["1"]) == {"1": ["1", "2"]}
    # The small groups of the roster are the markers', and no teams.
    with opened(write_course(tmp_path)) as book:
        assert book.labs["two"].teams(["1"]) == {"1": ["1"]}


def test_someone_who_left_the_roster_goes_unless_they_handed_in(folder):
    totals(write_course(folder, roster=ROSTER + "4,Dee Fox,dee@example.edu,B\n"))
    file = write_course(folder, roster=ROSTER.replace("3,Cy Roy,cy@example.edu,B\n", ""))
    assert totals(file) == {"1": 55, "2": 95, "3": "stranger, missing two"}


def test_the_command_prints_the_table_and_writes_it(folder):
    said = grader("course", write_course(folder, roster=ROSTER + "4,=SUM(A1) <b>,d@example.edu,B"))
    assert "Ann Lee [1] 20 40 55" in " ".join(said.split())
    assert "Final totals: 2 of 4." in said
    with (folder / "course/grades.csv").open() as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert (rows["1"]["score"], rows["1"]["one /20"], rows["1"]["needs_review"]) == ("55", "20", "")
    assert (rows["3"]["score"], rows["3"]["so_far"]) == ("", "25")
    assert rows["3"]["needs_review"] == "nothing handed in for two"
    assert rows["4"]["name"].startswith("'=")
    page = (folder / "course/index.html").read_text()
    assert 'href="../out-two/staff/1.html"' in page
    assert "&lt;b&gt;" in page


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Algebra (90),one (91)
    Points Possible,,,,,20,20
"Lee, Ann",501,,ann@example.edu,A,{},
"Ray, Bob",502,,bob@example.edu,A,,
"Roy, Cy",503,,cy@example.edu,B,,
"""


def exported(folder, *options, ann=""):
    (folder / "canvas.csv").write_text(CANVAS.format(ann))
    places = "--out", folder / "export", "--roster", folder / "canvas.csv"
    said = grader("export", folder / "course.toml", "--to", "canvas", *places, *options)
    with (folder / "export/canvas-grades.csv").open() as file:
        return {row["ID"]: row["Algebra (90)"] for row in csv.DictReader(file) if row["ID"]}, said


def test_totals_are_exported_and_frozen_as_any_grade(folder):
    write_course(folder)
    grades, said = exported(folder)
    assert {id: float(points) for id, points in grades.items()} == {"501": 11, "502": 19}
    assert "Left out, nothing handed in for two (1): Roy, Cy [3]" in said
    with Gradebook.open(folder / "out-two") as lab:
        decide(lab, "1", [SetPoints(80)], by="Ada", reason="appeal")
    grades, said = exported(folder, ann="11")
    assert "501" not in grades
    assert "55/100 -> 85/100" in said
    assert "501" not in exported(folder, "--accept-changes", ann="14")[0]  # a teacher's own grade
    assert float(exported(folder, ann="11")[0]["501"]) == 17


def test_an_unreleased_lab_leaves_in_no_total_and_on_no_page(folder):
    write_course(folder, two=f"due = {in_days(1)}")
    grades, said = exported(folder)
    assert grades == {}
    assert "two is not released (2)" in said
    assert not list(folder.glob("course/feedback/*"))


def test_totals_do_not_go_into_a_labs_worksheet(folder):
    head = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\n"
    sheet, out = folder / "sheet.csv", folder / "export"
    command = "export", write_course(folder), "--to", "moodle", "--out", out, "--roster", sheet
    sheet.write_text(head + "Participant 2,Ann Lee,Submitted for grading,,20.00,-\n")
    assert "would replace a lab’s grades" in grader(*command, status=2)
    sheet.write_text(head + "Participant 2,Ann Lee,No submission,,20.00,-\n")
    assert "1 page" in grader(*command)
    assert "Ann Lee,No submission,11" in (out / "moodle-grades.csv").read_text()


def test_forgetting_reaches_every_lab_and_lasts(folder):
    fill(folder, "two", {Author("cy"): ""})
    file = write_course(folder)
    exported(folder)
    grader("forget", file, "Cy Roy")
    assert totals(file) == {"1": 55, "2": 95}
    with opened(write_course(folder, end='[[staff]]\nname = "Max"\ngroups = ["A"]')) as book:
        appoint(book)
    kept = [
        path for name in ("course", "out-one", "out-two") for path in (folder / name).rglob("*")
    ]
    assert [path for path in kept if path.is_file() and b"Cy Roy" in path.read_bytes()] == []


def test_a_backup_of_a_course_has_all_its_gradebooks(folder):
    grader("backup", write_course(folder), folder / "saved")
    restored = folder / "restored.toml"
    restored.write_text('title = "A"\nout = "saved"\n[labs.one]\n[labs.two]\nweight = 3\n')
    assert totals(restored) == {"1": 55, "2": 95, "3": "missing two"}


def test_a_folder_joins_with_its_marks_shares_and_requests_and_names_who_is_left_out(folder):
    with Gradebook.open(folder / "out-one") as book:
        ada, _ = add_member(book, "Ada"), add_member(book, "Max")
        sharing.give(SharedLab(book, book), "1", ada)
        decide(book, "1", [SetPoints(16)], by="Ada", reason="read")
        regrades.ask(book, "1", book.grade("1").attempt, "total:", "Why?")
    file = write_course(folder, end='[[staff]]\nname = "Ada"\nemail = "Ada@example.org"')
    said = grader("staff", "list", file)
    assert "same address: Max [max@example.org]." in said
    assert "Ada: 1 of 1 final, requests waiting: 1" in said
    assert totals(file)["1"] == 50


def test_a_student_is_given_to_a_marker_under_the_id_that_each_lab_has(tmp_path):
    fill(tmp_path, "one", {Author("2", "Ann Lee"): "", Author("1", "Bob Ray"): ""})
    fill(tmp_path, "two", {ANN: "", BOB: ""})
    file = write_course(tmp_path, end='[[staff]]\nname = "Ada"')
    grader("staff", "give", file, "1", "Ada")
    with opened(file) as book:
        assert [share_of(lab, "ada") for lab in book.labs.values()] == [{"2"}, {"1"}]


@pytest.mark.parametrize("words", ["show 1", "adjust 1 --release", "similar", "switch mlp"])
def test_a_labs_command_on_a_course_file_names_the_labs_folders(folder, words):
    command, *rest = words.split()
    assert str(folder / "out-two") in grader(command, write_course(folder), *rest, status=2)


@pytest.mark.parametrize("system", ["moodle", "canvas", "brightspace", "blackboard"])
def test_totals_reach_each_lms_in_its_own_file(tmp_path, system):
    students = lms_files.classroom(3)
    rows = [(s.code, s.name, f"{s.login}@example.edu") for s in students]
    roster = lms_files.as_csv([("id", "name", "email"), *rows]).decode("utf-8-sig")
    first, second, _ = (Author(s.code, s.name) for s in students)
    fill(tmp_path, "one", {first: "", second: "adds"})
    fill(tmp_path, "two", {first: "sorts", second: ""})
    for student in students:
        student.files = {}
    write, read = {
        "moodle": (lms_files.moodle_worksheet, lms_imports.moodle_import),
        "canvas": (lms_files.canvas_gradebook, lms_imports.canvas_import),
        "brightspace": (lms_files.brightspace_grades, lms_imports.brightspace_import),
        "blackboard": (lms_files.blackboard_grades, lms_imports.blackboard_import),
    }[system]
    (tmp_path / "given").write_bytes(write(students).replace(b"Needs Grading", b""))
    options = ["--to", system, "--roster", tmp_path / "given", "--out", tmp_path / "up"]
    options += ["--column", "TP"] * (system != "moodle")
    grader("export", write_course(tmp_path, roster=roster), *options)
    [written] = (tmp_path / "up").glob("*-grades.*")
    assert read(written.read_bytes(), students) == {4821: 11, 4822: 19}


def test_a_row_with_no_name_takes_the_rosters_and_follows_its_corrections(tmp_path):
    fill(tmp_path, "one", {Author("ann@example.edu"): ""})
    fill(tmp_path, "two", {ANN: "sorts", BOB: "sorts"})
    assert totals(write_course(tmp_path))["1"] == 55
    for student in ("Ann Lee", "1", "ann"):
        assert "Ann Lee [ann@example.edu]" in grader("show", tmp_path / "out-one", student)
    grader("show", tmp_path / "out-one", "9", status=2)

    swapped = ROSTER.replace("ann@", "x@").replace("bob@", "ann@")
    found = totals(write_course(tmp_path, roster=swapped))
    assert (found["1"], found["2"]) == ("missing one", 55)
    assert "Bob Ray [ann@example.edu]" in grader("show", tmp_path / "out-one", "2")


def test_someone_who_has_left_is_excused_everywhere_and_holds_nobody_back(folder):
    file = write_course(folder, 'excused = ["Cy Roy"]')
    assert "Nobody in two" in grader("course", file, "--zero", "two")
    assert totals(file) == {"1": 55, "2": 95, "3": "all-excused"}


def test_forgetting_someone_off_the_roster_names_the_rows_that_may_be_theirs(tmp_path):
    fill(tmp_path, "one", {Author("dee", "Dee Fox"): "", Author("eve"): ""})
    fill(tmp_path, "two", {Author("dee@example.edu"): ""})
    said = grader("forget", write_course(tmp_path), "Dee Fox")
    assert "erase each by its id (1): dee@example.edu." in said


def test_a_labs_counts_tell_what_is_not_released_and_leave_out_other_labs_strangers(folder):
    fill(folder, "one", {Author("tp2_final"): ""}, scale=20)
    said = grader("course", write_course(folder, two='policy = { release = "staff" }'))
    assert "two: 1 without a hand-in, 2 marked but not released" in said


def test_without_a_roster_zeros_name_those_whom_the_lab_does_not_know(folder):
    said = grader("course", write_course(folder, roster=""), "--zero", "two")
    assert "to get a zero (1): Cy Roy [3]" in said


def test_a_labs_pages_show_times_on_the_courses_clocks(tmp_path):
    with Gradebook.for_grading(tmp_path / "out-one", rubric()) as book:
        hand_in(book, ANN, time=datetime(2024, 3, 2, 12, tzinfo=UTC))
    fill(tmp_path, "two", {})
    totals(write_course(tmp_path, 'timezone = "Europe/Paris"', "due = 2024-03-01 23:59:00"))
    grader("adjust", tmp_path / "out-one")
    for page in ("feedback", "staff"):
        text = (tmp_path / "out-one" / page / "1.html").read_text("utf-8")
        assert "2024-03-02 13:00 CET" in text and "2024-03-01 23:59 CET" in text
