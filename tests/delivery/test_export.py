"""From a download to the LMS's gradebook. Here `work = N` earns 100 − 7·N out of 100."""

import re
import zipfile
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.delivery.export.grade_file import grade_files
from grader.delivery.points import scaled
from grader.gradebook import Gradebook
from grader.gradebook.renaming import merge
from grader.intake.roster import read_roster
from grader.intake.tables import read_table
from grader.outputs import forget
from grader.results import Origin, Submission
from grader.scoring import Comment, CommentAt, FilePlace, SetPoints
from tests.support import lms_files as lms
from tests.support import lms_imports as imports
from tests.support.exports import Evening
from tests.support.lms_files import NOON, Student, as_csv, classroom


@pytest.fixture
def evening(tmp_path):
    return Evening(tmp_path)


THREE = {4821: 20, 4822: 18.6, 4823: 17.2}
PAIRS = {4821: 20, 4822: 20, 4823: 18.6, 4824: 18.6}
WHEN = pytest.mark.parametrize("early", [True, False], ids=["roster-at-grade", "roster-at-export"])


def through(evening, to, download, roster, early, groups=None):
    evening.grade(download, roster if early else None, groups)
    named = ["--column", "TP"] if to in ("canvas", "brightspace") else []
    return evening.export(to, None if early else roster, *named)


@WHEN
@pytest.mark.parametrize(("language", "blind"), [("en", False), ("fr", False), ("fr", True)])
def test_moodle_round_trip(evening, early, language, blind):
    students = classroom(3)
    worksheet = lms.moodle_worksheet(students, language, blind=blind)
    through(evening, "moodle", lms.moodle_download(students, blind=blind), worksheet, early)
    assert imports.moodle_import(evening.grades, students, language) == THREE
    pages = imports.moodle_feedback(evening.feedback, students)
    assert pages == {number: evening.page(number) for number in THREE}


@WHEN
def test_canvas_round_trip(evening, early):
    students = classroom(3)
    through(evening, "canvas", lms.canvas_download(students), lms.canvas_gradebook(students), early)
    assert imports.canvas_import(evening.grades, students) == THREE
    pages = imports.canvas_feedback(evening.feedback, students)
    assert pages == {number: evening.page(number) for number in THREE}


@WHEN
def test_brightspace_round_trip(evening, early):
    students = classroom(3)
    download = lms.brightspace_download(students)
    through(evening, "brightspace", download, lms.brightspace_grades(students), early)
    assert imports.brightspace_import(evening.grades, students) == THREE
    with zipfile.ZipFile(evening.out / "brightspace-feedback.zip") as archive:
        folder = next(path for path in download if path.startswith("4822")).partition("/")[0]
        assert archive.read(f"{folder}/feedback.html") == evening.page(4822)


@WHEN
@pytest.mark.parametrize("tabs", [False, True])
def test_blackboard_round_trip(evening, early, tabs):
    students = classroom(3)
    roster = lms.blackboard_grades(students, tabs=tabs)
    through(evening, "blackboard", lms.blackboard_download(students), roster, early)
    assert imports.blackboard_import(evening.grades, students, tabs=tabs) == THREE


def namesakes():
    return [replace(student, first="Zoé", last="Roux") for student in classroom(3)]


def test_trap_1_namesakes_get_their_own_grades(evening):
    through(
        evening,
        "moodle",
        lms.moodle_download(namesakes()),
        lms.moodle_worksheet(namesakes()[::-1]),
        False,
    )
    assert imports.moodle_import(evening.grades, namesakes()) == THREE


def test_trap_1_brightspace_stops_on_namesakes_until_their_numbers_are_given(evening):
    students = namesakes()
    evening.grade(lms.brightspace_download(students))
    roster = lms.brightspace_grades(students)
    assert "ambiguous" in evening.export("brightspace", roster, code=2)
    lines = zip(["User ID", *THREE], roster.decode("utf-8-sig").splitlines(), strict=True)
    numbered = "\n".join(f"{line},{id}" for id, line in lines).encode()
    evening.export("brightspace", numbered, "--column", "TP1")
    assert imports.brightspace_import(evening.grades, students) == THREE


@WHEN
@pytest.mark.parametrize("old", [False, True])
def test_traps_2_and_3_each_member_of_a_moodle_group_gets_its_grade_and_page(evening, early, old):
    students = classroom(4, pairs=True)
    for student, number in zip(students, (4823, 4823, 4821, 4821), strict=True):
        student.group_id = number
    download = lms.moodle_download(students, old_groups=old)
    through(evening, "moodle", download, lms.moodle_worksheet(students, "fr"), early)
    assert imports.moodle_import(evening.grades, students, "fr") == PAIRS
    pages = imports.moodle_feedback(evening.feedback, students, old=old)
    assert pages.keys() == PAIRS.keys()
    assert pages[4821] != pages[4823] and (old or pages[4821] == pages[4822])


def test_a_group_graded_again_with_its_worksheet_is_exported_once(evening):
    students = classroom(4, pairs=True)
    evening.grade(lms.moodle_download(students))
    evening.grade(lms.moodle_download(students), lms.moodle_worksheet(students))
    evening.decide("4821", SetPoints(50))
    evening.export("moodle")
    assert imports.moodle_import(evening.grades, students) == PAIRS | {4821: 10, 4822: 10}


@pytest.mark.parametrize("numbers", [(4823, 4821), (4824, 71), (70, 4822), (4821, 4823)])
def test_a_groups_marks_go_to_its_members_and_not_to_a_student_of_its_number(evening, numbers):
    students = classroom(4, pairs=True)
    for at, student in enumerate(students):
        student.group_id = numbers[at // 2]
    evening.grade(lms.moodle_download(students))
    evening.decide(str(numbers[0]), Comment("For the first pair"))
    evening.decide(str(numbers[1]), SetPoints(50))
    evening.grade(lms.moodle_download(students), lms.moodle_worksheet(students))
    with Gradebook.open(evening.book) as book:
        found = {g.student.id: (g.score, g.comment, g.final) for g in book.grades()}
    first, second = (100, "For the first pair", True), (50, "", True)
    assert found == {"4821": first, "4822": first, "4823": second, "4824": second}


@pytest.mark.parametrize("number", [70, 4821, 4823])
def test_a_groups_exported_grade_stays_frozen_when_its_members_take_its_place(evening, number):
    students = classroom(4, pairs=True)
    students[0].group_id = students[1].group_id = number
    download, worksheet = lms.moodle_download(students), lms.moodle_worksheet(students)
    through(evening, "moodle", download, worksheet, early=False)
    evening.grade(download, worksheet)
    evening.decide("4821", SetPoints(50))
    assert "Changed: Léo Lefèvre [4822] 100/100 -> 50/100" in evening.export(
        "moodle", None, "--again"
    )
    assert imports.moodle_import(evening.grades, students) == {4823: 18.6, 4824: 18.6}


@WHEN
def test_trap_3_each_member_of_a_canvas_group_gets_its_grade(evening, early):
    students = classroom(4, pairs=True)
    rows = [[f"{s.last}, {s.first}", s.number, s.code, s.group] for s in students]
    groups = as_csv([["name", "canvas_user_id", "user_id", "group_name"], *rows])
    download = lms.canvas_download(students)
    through(evening, "canvas", download, lms.canvas_gradebook(students), early, groups)
    assert imports.canvas_import(evening.grades, students) == PAIRS
    assert imports.canvas_feedback(evening.feedback, students).keys() == PAIRS.keys()


def test_canvas_is_first_told_to_grade_apart_the_members_whose_grades_differ(evening):
    students = classroom(4, pairs=True)
    download, roster = lms.canvas_download(students), lms.canvas_gradebook(students)
    evening.grade(download, roster, b"member1,member2\n4821,4822\n4823,4824\n")
    assert "individually" not in evening.export("canvas", None, "--column", "TP")
    evening.decide("4821", SetPoints(50), team=False)
    [first] = re.findall(r"  1\. .*", evening.export("canvas", None, "--accept-changes"))
    assert "individually" in first and "4821" in first and "4823" not in first


@pytest.mark.parametrize("member", ["4821", "4822"])
@pytest.mark.parametrize("words", [Comment("private"), CommentAt("private", FilePlace("tp.py"))])
def test_what_staff_wrote_to_one_member_does_not_go_to_the_group(evening, member, words):
    students = classroom(4, pairs=True)
    evening.grade(lms.moodle_download(students), lms.moodle_worksheet(students))
    evening.decide(member, words, team=False)
    evening.decide("4823", words)
    assert "No page in the archive" in evening.export("moodle")
    assert imports.moodle_feedback(evening.feedback, students).keys() == {4823, 4824}


def test_nor_does_what_they_wrote_to_one_member_about_earlier_work(evening):
    students = classroom(4, pairs=True)
    evening.grade(lms.moodle_download(students), lms.moodle_worksheet(students))
    evening.decide("4821", Comment("private"), team=False)
    for student in students[:2]:
        student.files, student.time = {"tp.py": b"work = 3"}, NOON + timedelta(1)
    evening.grade(lms.moodle_download(students), lms.moodle_worksheet(students))
    evening.close("4821")
    evening.export("moodle")
    assert b"private" in evening.page(4821)
    assert imports.moodle_import(evening.grades, students)[4821] == 15.8
    assert imports.moodle_feedback(evening.feedback, students).keys() == {4823, 4824}


def test_canvass_test_student_is_not_said_to_lack_a_hand_in(evening):
    students = classroom(3)
    gradebook = lms.canvas_gradebook(students) + b'"Student, Test",9,,abc,Groupe A,,,\r\n'
    said = through(evening, "canvas", lms.canvas_download(students[:2]), gradebook, True)
    assert "no hand-in (1)" in said and "Test" not in said


@pytest.mark.parametrize("keeps_address", [True, False])
def test_a_student_who_was_renamed_since_grading_is_known_by_her_address(evening, keeps_address):
    students = classroom(3)
    worksheet = lms.moodle_worksheet(students)
    evening.grade(lms.moodle_download(students), worksheet)
    worksheet = worksheet.replace(students[1].name.encode(), b"Zoe Married")
    if not keeps_address:
        worksheet = worksheet.replace(students[1].login.encode(), b"other")
    said = evening.export("moodle", worksheet)
    assert (4822 in imports.moodle_import(evening.grades, students)) == keeps_address
    assert ("has another name" in said) != keeps_address and "no hand-in" not in said


def test_trap_4_a_french_worksheet_reaches_students_who_have_a_grade_record(evening):
    students = [
        replace(student, graded_at=datetime(2024, 2, 14, 9, 30, 40)) for student in classroom(3)
    ]
    worksheet = lms.moodle_worksheet(students, "fr")
    said = through(evening, "moodle", lms.moodle_download(students), worksheet, True)
    students[2].graded_at = datetime(2024, 2, 15)  # graded in Moodle since: still protected
    assert imports.moodle_import(evening.grades, students, "fr") == {4821: 20, 4822: 18.6}
    steps = said[said.index("in this order") :]
    assert steps.index("moodle-grades.csv") < steps.index("moodle-feedback.zip")


def test_trap_5_the_teachers_own_cells_are_kept(evening):
    students = classroom(1)
    rows = lms.moodle_rows(students, "fr")
    said = through(
        evening, "moodle", lms.moodle_download(students), as_csv(rows, delimiter=";"), False
    )
    rows[1][4] = "20"
    assert evening.grades == as_csv(row[:-1] for row in rows)
    assert "Moodle in French" in said


def test_trap_6_numbers_have_a_dot_and_no_backslash_breaks_the_file(evening):
    students = classroom(3)
    rows = [[*row, 'print("\\"")\\'] for row in lms.moodle_rows(students)]
    rows[0][-1] = "Online text"
    through(evening, "moodle", lms.moodle_download(students), as_csv(rows), False)
    assert imports.moodle_import(evening.grades, students) == THREE


@given(
    st.floats(-10, 120),
    st.sampled_from(["20", "7.25", "100"]),
    st.sampled_from([0.01, 0.5, 1.0, 3.0]),
)
def test_trap_6_points_are_near_the_share_and_never_outside_the_range(score, maximum, step):
    points = float(scaled(score, 100, Decimal(maximum), step))
    assert 0 <= points <= float(maximum)
    assert abs(points - min(max(score, 0), 100) * float(maximum) / 100) <= step / 2 + 1e-3


def test_points_are_rounded_to_the_assignments_step_with_halves_up(evening):
    students = classroom(3)
    evening.grade(lms.moodle_download(students), round_to=0.5)
    evening.export("moodle", lms.moodle_worksheet(students, maximum=25))
    assert imports.moodle_import(evening.grades, students, maximum=25) == {
        4821: 25,
        4822: 23.5,
        4823: 21.5,
    }


def troubled():
    students = [replace(s, grade="12", comment="Well done") for s in classroom(4)]
    students[0].grade = ""
    students[1].files, students[2].files, students[3].files = (
        {"tp.py": b"fault"},
        {"tp.py": b"doubt"},
        {},
    )
    return students


def test_trap_7_moodle_keeps_its_comments_and_the_grades_of_those_left_out(evening):
    students = troubled()
    said = through(
        evening, "moodle", lms.moodle_download(students), lms.moodle_worksheet(students), True
    )
    assert imports.moodle_import(evening.grades, students) == {4821: 20}
    assert {student.comment for student in students} == {"Well done"}
    assert imports.moodle_feedback(evening.feedback, students).keys() == {4821}
    for reason, number in {"ungraded": 4822, "in review": 4823, "no hand-in": 4824}.items():
        assert any(reason in line and str(number) in line for line in said.splitlines())


def test_trap_7_canvas_keeps_other_columns_excuses_and_the_grades_of_those_left_out(evening):
    students = [*troubled(), Student(9, "Ex", "Cused", {"tp.py": b"1"}, grade="EX")]
    evening.grade(lms.canvas_download(students))
    roster = lms.canvas_gradebook(students, others=["Quiz (77)"])
    assert "--column" in evening.export("canvas", roster, code=2)
    evening.export("canvas", roster, "--column", "tp reseaux")
    assert imports.canvas_import(evening.grades, students) == {4821: 20}


LATENESS = {"due": "2024-03-12T12:00:00", "timezone": "Europe/Paris"}


def test_trap_11_lateness_costs_nothing_by_default(evening):
    students = [replace(student, late=True) for student in classroom(3)]
    evening.grade(lms.canvas_download(students), lms.canvas_gradebook(students), lateness=LATENESS)
    evening.export("canvas", None, "--column", "TP")
    assert imports.canvas_import(evening.grades, students) == THREE


def test_trap_11_the_penalty_heeds_extensions_and_the_courses_time_zone(evening):
    late, extended, prompt = students = classroom(3)
    late.late, extended.extension = True, datetime(2024, 3, 15)
    prompt.time = NOON.replace(hour=11, minute=30)  # half an hour late, if it were UTC
    lateness = LATENESS | {"percent_per_day": 10}
    evening.grade(lms.moodle_download(students), lms.moodle_worksheet(students), lateness=lateness)
    evening.export("moodle")
    assert imports.moodle_import(evening.grades, students) == THREE | {4821: 18}


def test_a_draft_a_newer_hand_in_or_a_locked_grade_seen_only_at_export_is_left_out(evening):
    students = classroom(4)
    evening.grade(lms.moodle_download(students), lms.moodle_worksheet(students))
    students[1].draft, students[2].time, students[3].locked = True, datetime(2024, 4, 1), True
    said = evening.export("moodle", lms.moodle_worksheet(students))
    assert imports.moodle_import(evening.grades, students) == {4821: 20}
    assert all(reason in said for reason in ("a draft", "handed in again", "locked"))


def test_an_exported_grade_changes_only_when_accepted(evening):
    students = classroom(3)
    through(evening, "moodle", lms.moodle_download(students), lms.moodle_worksheet(students), True)
    evening.decide("4822", SetPoints(50))
    assert "Changed: Léo Lefèvre [4822] 93/100 -> 50/100" in evening.export(
        "moodle", None, "--again"
    )
    assert imports.moodle_import(evening.grades, students) == {4821: 20, 4823: 17.2}
    for option, exported in (("--accept-changes", {}), ("--again", THREE)):
        evening.export("moodle", None, option)
        assert imports.moodle_import(evening.grades, students) == exported | {4822: 10}


def test_a_grade_corrected_in_the_lms_is_not_overwritten_by_the_next_export(evening):
    students = [replace(student, grade="5") for student in classroom(3)]
    evening.grade(lms.moodle_download(students))
    evening.export("moodle", lms.moodle_worksheet(students), "--overwrite")
    students[0].grade = "19"
    assert "19 there, 20 here" in evening.export("moodle", lms.moodle_worksheet(students))
    assert imports.moodle_import(evening.grades, students) == {4822: 18.6, 4823: 17.2}


@pytest.mark.parametrize("typed", ["12.00", "0", "60%", "B+", "incomplete"])
def test_a_grade_typed_in_the_lms_is_replaced_only_on_request(evening, typed):
    students = classroom(3)
    students[0].grade, students[1].grade = typed, "18.60"
    download, roster = lms.canvas_download(students), lms.canvas_gradebook(students)
    said = through(evening, "canvas", download, roster, True)
    assert imports.canvas_import(evening.grades, students) == {4822: 18.6, 4823: 17.2}
    assert f"[4821]: {typed} there, 20 here" in said
    for option, exported in (("--overwrite", {4821: 20}), ("--again", THREE)):
        evening.export("canvas", None, option)
        assert imports.canvas_import(evening.grades, students) == exported


@pytest.mark.parametrize("waiting", ["Needs Grading", "In Progress", "Nécessite une notation", "-"])
def test_words_typed_for_a_grade_are_kept_but_not_the_lmss_own_for_none(evening, waiting):
    students = classroom(3)
    students[0].grade, students[1].grade, students[2].grade = "EX", "abs", waiting
    download, roster = lms.blackboard_download(students), lms.blackboard_grades(students)
    assert "EX there, 20 here" in through(evening, "blackboard", download, roster, True)
    assert imports.blackboard_import(evening.grades, students) == {4823: 17.2}


def test_accepting_a_regrade_keeps_a_correction_made_in_the_lms(evening):
    students = classroom(2)
    through(evening, "canvas", lms.canvas_download(students), lms.canvas_gradebook(students), True)
    students[0].grade, students[1].grade = "20.00", "19.50"
    for student in students:
        evening.decide(str(student.number), SetPoints(50))
    # A copy of a file is no newer than the file, so it sends nothing twice unless asked to.
    for options, exported in (([], {4821: 10}), ([], {}), (["--again"], {4821: 10})):
        evening.export("canvas", lms.canvas_gradebook(students), "--accept-changes", *options)
        assert imports.canvas_import(evening.grades, students) == exported


SYSTEMS = pytest.mark.parametrize(
    ("to", "download", "grade_file", "imported"),
    [
        ("moodle", lms.moodle_download, lms.moodle_worksheet, imports.moodle_import),
        ("canvas", lms.canvas_download, lms.canvas_gradebook, imports.canvas_import),
        (
            "brightspace",
            lms.brightspace_download,
            lms.brightspace_grades,
            imports.brightspace_import,
        ),
        ("blackboard", lms.blackboard_download, lms.blackboard_grades, imports.blackboard_import),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)


@SYSTEMS
@WHEN
def test_a_second_export_from_the_same_file_holds_only_new_and_accepted_grades(
    evening, early, to, download, grade_file, imported
):
    students = classroom(4)
    students[3].files = {"tp.py": b"doubt"}
    through(evening, to, download(students), grade_file(students), early)
    _, second, third, fourth = (s.login if to == "blackboard" else str(s.number) for s in students)
    evening.decide(second, SetPoints(50))
    evening.decide(third, Comment("Well argued"))
    evening.close(fourth)
    same_file = [] if early else ["--roster", str(evening.folder / "worksheet")]
    assert "exported earlier: 1 grades" in evening.export(to, None, *same_file)
    assert imported(evening.grades, students) == {4824: 20}
    assert "older than the last export" in evening.export(to, None, *same_file, "--accept-changes")
    assert imported(evening.grades, students) == {4822: 10, 4823: 17.2}
    evening.export(to, None, *same_file)
    assert imported(evening.grades, students) == {}


@SYSTEMS
def test_a_fresh_file_shows_which_grades_arrived_were_lost_or_were_corrected(
    evening, to, download, grade_file, imported
):
    students = classroom(3)
    through(evening, to, download(students), grade_file(students), True)
    students[0].grade, students[2].grade = "20", "19"
    said = evening.export(to, grade_file(students))
    assert imported(evening.grades, students) == {4822: 18.6}
    assert "already in" in said and "Exported again" in said and "19 there, 17.2 here" in said


def test_a_correction_seen_in_one_export_is_kept_by_the_next_until_grade_gets_a_newer_file(evening):
    students = classroom(2)
    download = lms.canvas_download(students)
    through(evening, "canvas", download, lms.canvas_gradebook(students), True)
    students[0].grade = "19"
    evening.export("canvas", lms.canvas_gradebook(students))
    evening.decide("4821", SetPoints(50))
    assert "19 there, 10 here" in evening.export("canvas", None, "--accept-changes")
    students[0].grade = "20"
    evening.grade(download, lms.canvas_gradebook(students))
    evening.export("canvas")
    assert imports.canvas_import(evening.grades, students) == {4821: 10}


def test_a_grade_file_brings_no_forgotten_name_back_into_the_gradebook(evening):
    students = classroom(2)
    through(evening, "moodle", lms.moodle_download(students), lms.moodle_worksheet(students), False)
    with Gradebook.open(evening.book) as book:
        forget(book, book.find("4822"))
    evening.export("moodle", lms.moodle_worksheet(students))
    stored = b"".join(path.read_bytes() for path in evening.book.glob("gradebook.sqlite*"))
    assert ("Zoé".encode() in stored, "Léo".encode() in stored) == (True, False)


def test_an_exported_grade_stays_ours_and_frozen_when_its_student_gets_another_id(evening):
    student, other = students = classroom(2)
    rest = {f"{other.login}/tp.py": b"doubt"}
    evening.grade({f"{student.login}/tp.py": b"work = 1", **rest})
    evening.export("moodle", lms.moodle_worksheet(students))
    evening.grade({f"{student.name}/tp.py": b"work = 1", **rest})
    with Gradebook.open(evening.book) as book:
        merge(book, student.login, student.name)
    evening.decide(student.name, SetPoints(50))
    student.grade = "18.60"
    assert "Changed: " in evening.export("moodle", lms.moodle_worksheet(students))
    evening.export("moodle", None, "--accept-changes")
    assert imports.moodle_import(evening.grades, students) == {4821: 10}


def test_the_lms_gets_the_very_number_of_the_page_when_their_scales_agree(evening):
    students = classroom(3)
    evening.grade(lms.moodle_download(students), round_to=0.25, scale=20)
    evening.export("moodle", lms.moodle_worksheet(students))
    with Gradebook.open(evening.book) as book:
        scores = {int(grade.student.id): grade.score for grade in book.grades()}
    assert imports.moodle_import(evening.grades, students) == scores
    assert scores == {4821: 20, 4822: 18.5, 4823: 17.25}


@pytest.mark.parametrize(
    ("before", "after", "is_frozen"),
    [({}, {"scale": 7}, False), ({}, {"round_to": 2}, True), ({"round_to": 2}, {}, True)],
)
def test_another_scale_is_no_change_but_another_rounding_is(evening, before, after, is_frozen):
    students = classroom(2)
    evening.grade(lms.moodle_download(students), lms.moodle_worksheet(students), **before)
    evening.export("moodle")
    evening.grade(lms.moodle_download(students), lms.moodle_worksheet(students), **after)
    assert ("Changed: " in evening.export("moodle")) == is_frozen


def test_an_earlier_grade_of_ours_that_a_teacher_puts_back_is_theirs(evening):
    [student] = students = classroom(1)
    through(evening, "moodle", lms.moodle_download(students), lms.moodle_worksheet(students), True)
    evening.decide("4821", SetPoints(50))
    for student.grade in ("20.00", "10.00", "20.00"):
        said = evening.export("moodle", lms.moodle_worksheet(students), "--accept-changes")
    assert "20.00 there, 10 here" in said


@pytest.mark.parametrize(("maximum", "is_ours"), [("20", True), ("20.0", False), ("20.00", False)])
def test_a_grade_item_without_decimals_still_shows_our_grade(evening, maximum, is_ours):
    def worksheet():
        return lms.moodle_worksheet(students).replace(b"20.00", maximum.encode())

    students = classroom(2)
    evening.grade(lms.moodle_download(students))
    for student in students:
        evening.decide(str(student.number), SetPoints(51))
    students[1].grade = "10"
    assert "10 there, 10.2 here" in evening.export("moodle", worksheet())
    students[0].grade = "10"
    evening.decide("4821", SetPoints(60))
    evening.export("moodle", worksheet(), "--accept-changes")
    assert imports.moodle_import(evening.grades, students) == ({4821: 12} if is_ours else {})


@pytest.mark.parametrize(
    ("to", "download", "grade_file", "imported"),
    [
        ("moodle", lms.moodle_download, lms.moodle_worksheet, imports.moodle_import),
        ("blackboard", lms.blackboard_download, lms.blackboard_grades, imports.blackboard_import),
    ],
    ids=["moodle", "blackboard"],
)
def test_a_zero_for_missing_work_stays_back_once_the_work_has_come(
    evening, to, download, grade_file, imported
):
    students = classroom(3)
    students[1].files = students[2].files = {}
    evening.grade(download(students), grade_file(students))
    for name in ("Léo", "Aïcha"):
        evening.decide(name, SetPoints(0))
    students[1].files = {"tp.py": b"work = 1"}
    if to == "blackboard":
        students[1].grade, students[2].grade = "Needs Grading", "-"
    said = evening.export(to, grade_file(students))
    assert imported(evening.grades, students) == {4821: 20, 4823: 0}
    assert re.search(r"not graded here.*\(1\): Léo", said)
    evening.export(to, None, "--again")  # what that file showed is not forgotten
    assert imported(evening.grades, students) == {4821: 20, 4823: 0}


@WHEN
def test_no_grade_goes_for_work_that_was_handed_in_again_even_if_staff_set_it(evening, early):
    students = classroom(3)
    evening.grade(lms.moodle_download(students), (early and lms.moodle_worksheet(students)) or None)
    evening.decide("4821", SetPoints(50))
    students[0].time = students[1].time = datetime.now() + timedelta(days=1)
    said = evening.export("moodle", lms.moodle_worksheet(students))
    assert imports.moodle_import(evening.grades, students) == {4823: 17.2}
    assert re.search(r"handed in again since.*\(2\)", said)


def test_a_partner_who_has_handed_in_since_does_not_get_the_teams_old_grade(evening):
    students = classroom(2)
    students[1].files = {}
    groups = b"member1,member2\n4821,4822\n"
    evening.grade(lms.moodle_download(students), lms.moodle_worksheet(students), groups)
    students[1].files, students[1].time = {"tp.py": b"work = 1"}, datetime(2024, 4, 1)
    assert "handed in again since" in evening.export("moodle", lms.moodle_worksheet(students))
    assert imports.moodle_import(evening.grades, students) == {}


@pytest.mark.parametrize(
    ("language", "submitted", "reopened"),
    [("en", "Submitted for grading", "Reopened"), ("fr", "Remis pour évaluation", "Rouvert")],
)
def test_no_grade_is_put_on_an_attempt_that_moodle_has_reopened(
    evening, language, submitted, reopened
):
    students = classroom(2)
    worksheet = lms.moodle_worksheet(students, language)
    evening.grade(lms.moodle_download(students), worksheet)
    said = evening.export("moodle", worksheet.replace(submitted.encode(), reopened.encode(), 1))
    assert imports.moodle_import(evening.grades, students, language) == {4822: 18.6}
    assert re.search(r"reopened in Moodle.*\(1\): Zoé", said)


def test_a_change_that_an_old_worksheet_cannot_carry_goes_with_a_fresh_one(evening):
    students = classroom(1)
    through(evening, "moodle", lms.moodle_download(students), lms.moodle_worksheet(students), True)
    evening.decide("4821", SetPoints(50))
    assert "download it again" in evening.export("moodle", None, "--accept-changes")
    students[0].grade = "20"
    assert "download it again" not in evening.export("moodle", lms.moodle_worksheet(students))
    assert imports.moodle_import(evening.grades, students) == {4821: 10}


def test_those_left_out_are_listed_by_the_id_that_other_commands_take(evening):
    students = troubled()
    download, roster = lms.brightspace_download(students), lms.brightspace_grades(students)
    said = through(evening, "brightspace", download, roster, True)
    with Gradebook.open(evening.book) as book:
        found = [book.find(id).name for id in re.findall(r"\[(\w+)\]", said)]
    assert found == [student.name for student in students[1:]]


def test_blackboard_users_are_told_where_the_pages_are_and_not_of_an_archive(evening):
    students = classroom(2)
    download, roster = lms.blackboard_download(students), lms.blackboard_grades(students)
    said = through(evening, "blackboard", download, roster, True)
    assert str(evening.book / "feedback") in said and "archive" not in said


def test_a_name_stays_text(evening):
    students = [Student(1, "=1+1", "<b>_x", {"tp.py": b"0"})]
    through(evening, "moodle", lms.moodle_download(students), lms.moodle_worksheet(students), True)
    assert b",'=1+1 <b>_x," in evening.grades
    assert imports.moodle_feedback(evening.feedback, students).keys() == {1}


def test_a_plain_folder_goes_back_by_login(evening):
    students = classroom(3)
    evening.grade({f"{s.login}/tp.py": s.files["tp.py"] for s in students})
    evening.export("moodle", lms.moodle_worksheet(students))
    assert imports.moodle_import(evening.grades, students) == THREE


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        (None, "Download grading worksheet"),
        (b"id,name\n4821,Ann\n", "is not Moodle's own"),
        (lms.moodle_worksheet(classroom(3, start=9000)), "another assignment"),
        (lms.moodle_worksheet(classroom(3)).replace(b"Maximum Grade", b"Scale"), "no maximum"),
    ],
)
def test_a_wrong_worksheet_is_refused_and_nothing_is_written_or_frozen(evening, roster, cause):
    evening.grade(lms.moodle_download(classroom(3)))
    assert cause in evening.export("moodle", roster, code=2)
    assert not evening.out.exists()
    with Gradebook.open(evening.book) as book:
        assert not book.query("SELECT * FROM deliveries")


def test_blackboards_file_for_another_assignment_is_refused(evening):
    evening.grade(lms.blackboard_download(classroom(2)))
    other = lms.blackboard_grades(classroom(2), title="TP 10")
    assert "another assignment" in evening.export("blackboard", other, code=2)


UNTITLED = pytest.mark.parametrize(
    ("to", "download", "grade_file"),
    [
        ("canvas", lms.canvas_download, lms.canvas_gradebook),
        ("brightspace", lms.brightspace_download, lms.brightspace_grades),
    ],
)


@UNTITLED
def test_an_earlier_assignments_file_kept_as_the_class_list_is_not_filled(
    evening, to, download, grade_file
):
    students = classroom(3)
    evening.grade(download(students), grade_file(students))
    assert "--column" in evening.export(to, code=2)
    assert not evening.out.exists()
    assert "3 grades" in evening.export(to, None, "--column", "TP")
    assert "3 grades" in evening.export(to, None, "--again")


@pytest.mark.parametrize(
    ("to", "grade_file"),
    [
        ("canvas", lms.canvas_gradebook),
        ("brightspace", lms.brightspace_grades),
        ("blackboard", lms.blackboard_grades),
    ],
)
def test_an_only_column_under_another_title_is_not_filled_though_it_is_empty(
    evening, to, grade_file
):
    def titled(title):
        return re.sub(rb"TP(_?1| r\S+)", title, grade_file(students))

    students = classroom(2)
    evening.grade({f"{student.login}/tp.py": student.files["tp.py"] for student in students})
    assert "'Midterm exam" in evening.export(to, titled(b"Midterm exam"), code=2)
    assert not evening.out.exists()
    assert "2 grades" in evening.export(to, titled(b"Sums"))


@UNTITLED
@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_a_column_with_even_one_other_grade_is_filled_only_if_it_is_named(
    evening, to, download, grade_file, options
):
    students = classroom(3)
    students[0].grade = "12"
    evening.grade(download(students))
    assert "--column" in evening.export(to, grade_file(students), *options, code=2)
    assert not evening.out.exists()
    assert "12 there" in evening.export(to, grade_file(students), "--column", "TP", *options)


@UNTITLED
def test_a_later_export_does_not_move_to_another_column(evening, to, download, grade_file):
    students = classroom(3)
    through(evening, to, download(students), grade_file(students), early=False)
    other = grade_file(students).replace(b"TP", b"Quiz")
    assert "another assignment" in evening.export(to, other, code=2)


def test_someone_taken_out_of_a_team_after_an_export_is_listed_for_correction(evening):
    students = classroom(2)
    students[1].files = {}
    download, worksheet = lms.moodle_download(students), lms.moodle_worksheet(students)
    evening.grade(download, worksheet, b"member1,member2\n4821,4822\n")
    assert "Exported earlier" not in evening.export("moodle")
    evening.grade(download, worksheet)
    assert "correct their grade in Moodle (1): Léo Lefèvre [4822]" in evening.export("moodle")


@pytest.mark.parametrize(
    ("system", "file", "maximum"),
    [
        ("blackboard", "Username;TP [Total Pts: 1,000 Score] |1", 1000),
        ("blackboard", "Username;TP [Total des points : 1\xa0000 Note] |1", 1000),
        ("blackboard", "Username;TP [Total des points : 12,5 Note] |1", 12.5),
        ("brightspace", "Username;TP Points Grade <Numeric MaxPoints:1,000 Weight:5>", 1000),
        ("canvas", "Student;TP (1)\nPoints Possible;1,000.00", 1000),
        ("canvas", "Student;TP (1)\nPoints Possible;1\u202f000,00", 1000),
        (
            "moodle",
            "Identifiant;Note;Note maximale;Dernière modification (note)\n"
            "Participant1;;20,000;-\nTotal;;60;",
            20,
        ),
    ],
)
def test_a_mark_between_thousands_is_not_a_decimal_one(system, file, maximum):
    [column] = grade_files()[system].columns(read_table(file.encode(), "file"))
    assert column.maximum == maximum


@pytest.mark.parametrize(
    ("asked", "others", "chosen"),
    [
        ("Lab 1", ["Lab 10 (7)", "Lab 1 (8)", "Lab 1 quiz (9)"], "Lab 1 (8)"),
        ("Lab 1 (9)", ["Lab 1 (8)", "Lab 1 (9)"], "Lab 1 (9)"),
        ("Lab 1", ["Lab 10 (7)"], None),
        ("Lab 1", ["Lab (17)"], None),
    ],
)
def test_a_title_never_picks_the_column_of_a_longer_number(evening, asked, others, chosen):
    students = classroom(1)
    evening.grade(lms.canvas_download(students))
    roster = lms.canvas_gradebook(students, others=others)
    said = evening.export("canvas", roster, "--column", asked, code=0 if chosen else 2)
    assert (f"“{chosen}”" if chosen else "which column") in said


def test_a_pulled_hand_ins_page_gets_no_number_that_moodle_would_take_for_a_groups():
    roster = read_roster(lms.moodle_worksheet(classroom(2, pairs=True)), "file")
    pulled = Submission((), origin=Origin("moodle"))
    assert grade_files()["moodle"].page_name(roster, roster.people[0], pulled) is None
