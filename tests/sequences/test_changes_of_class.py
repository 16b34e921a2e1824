"""What staff decided, when ids, teams, files and parts change under it."""

import os
import shutil
from contextlib import closing
from datetime import datetime

import pytest
from openpyxl import load_workbook

from tests.support import lms_files
from tests.support.packaging import write_folder, zipped
from tests.support.servers import RIGHT, WRONG
from tests.support.terms import Term


@pytest.fixture
def term(lab, tmp_path):
    write_folder(tmp_path / "in/Ann Lee", WRONG)
    (tmp_path / "roster.csv").write_text("id,name\n1,Ann Lee\n2,Bob Li\n3,Cy Roe\n")
    with closing(Term(tmp_path, *lab)) as opened:
        yield opened


def grade(term, team=()):
    rows = "".join(f"A,{student}\n" for student in team)
    (term.folder / "groups.csv").write_text(f"team,student\n{rows}")
    lists = "--roster", term.folder / "roster.csv", "--groups", term.folder / "groups.csv"
    return term.run("grade", term.folder / "in", *lists)


def test_decisions_follow_a_student_from_the_rosters_id_to_that_of_their_hand_in(term):
    grade(term)
    term.run("adjust", "2", "--extend", "2200-01-01", "--add", 3, "--reason", "talk")
    write_folder(term.folder / "in/Bob Li", WRONG)
    grade(term)
    grades = term.grades()
    assert sorted(grades) == ["3", "Ann Lee", "Bob Li"]
    assert (grades["Bob Li"].score, grades["Bob Li"].due.year) == (63, 2200)


def test_a_sheet_from_before_a_change_of_team_marks_no_newcomer(term):
    grade(term, "12")
    workbook = load_workbook(term.out / "grades.xlsx")
    grade(term, "13")
    workbook.save(term.out / "grades.xlsx")
    with pytest.raises(AssertionError, match="new partner"):
        term.type("Ann Lee", comment="Ann and Bob copied")
    assert {grade.comment for grade in term.grades().values()} == {""}


def test_closing_all_leaves_the_total_of_someone_who_has_lost_their_hand_in(term):
    grade(term, "12")
    term.run("adjust", "Ann Lee", "--points", 9, "--reason", "read")
    grade(term, "13")
    assert "Bob Li [2]" in term.run("adjust", "--close", "all")
    assert not term.grades()["2"].final


def test_someone_who_was_forgotten_stays_gone_under_another_id(term):
    write_folder(term.folder / "in/Bob Li", RIGHT)
    grade(term)
    term.run("forget", "Ann Lee")
    shutil.move(term.folder / "in/Ann Lee", term.folder / "in/1")
    assert "erased" in grade(term)
    assert sorted(term.grades()) == ["3", "Bob Li"]
    assert not [p for p in term.out.rglob("*") if p.is_file() and b"Ann Lee" in p.read_bytes()]


def test_forgetting_the_uploader_of_a_canvas_team_leaves_no_trace_of_their_name(term):
    students = lms_files.classroom(2)
    students[0].files, students[1].files = RIGHT, {}
    files = {
        "submissions.zip": zipped(lms_files.canvas_download(students)),
        "canvas.csv": lms_files.canvas_gradebook(students),
        "groups.csv": b"team,student\nA,4821\nA,4822\n",
    }
    download, roster, groups = (write_folder(term.folder, files) / name for name in files)
    term.run("grade", download, "--roster", roster, "--groups", groups)
    workbook = load_workbook(term.out / "grades.xlsx")
    workbook.create_sheet("mine")["A1"] = f"Ask {students[0].name}"
    workbook.save(term.out / "grades.xlsx")
    term.run("forget", "4821")
    term.run("grade", download, "--roster", roster, "--groups", groups)
    assert {student: grade.score for student, grade in term.grades().items()} == {"4822": 120}
    stored = (term.out / "gradebook.sqlite").read_bytes().lower()
    assert b"zoe" not in stored and "zoé".encode() not in stored
    [kept] = map(load_workbook, term.out.glob("grades-yours-*.xlsx"))
    assert not [c for sheet in kept for row in sheet.values for c in row if "Zoé" in str(c)]


def test_an_old_grade_file_does_not_hide_a_teachers_grade_that_a_newer_one_showed(term):
    students = lms_files.classroom(2)
    for student in students:
        student.files = RIGHT
    files = {"old.csv": lms_files.moodle_worksheet(students)}
    students[0].grade = "9.50"
    files["new.csv"] = lms_files.moodle_worksheet(students)
    files["download.zip"] = zipped(lms_files.moodle_download(students))
    old, new, download = (write_folder(term.folder, files) / name for name in files)
    os.utime(old, (0, 0))
    term.run("grade", download)
    term.run("adjust", "--confirm", "all", "--close", "all")
    for roster in (new, old):
        said = term.run("export", "--to", "moodle", "--out", term.folder / "up", "--roster", roster)
        assert "9.50 there" in said
        assert "4821" not in (term.folder / "up/moodle-grades.csv").read_text("utf-8")


@pytest.mark.parametrize(
    "steps",
    [
        "grade:new export:old export:",
        "grade:old export:new grade:between export:",
        "grade:old export:new grade:between export:between",
    ],
)
def test_grade_and_export_agree_on_which_grade_file_is_the_newest(term, steps):
    students = lms_files.classroom(2)
    for day, name in enumerate(["old", "between", "new"], 1):
        for student in students:
            student.files, student.extension = RIGHT, datetime(2024, 4, day)
        students[0].grade = "9.50" if name == "new" else ""
        (term.folder / name).write_bytes(lms_files.moodle_worksheet(students))
        os.utime(term.folder / name, (86_400 * day,) * 2)
    (download := term.folder / "in.zip").write_bytes(zipped(lms_files.moodle_download(students)))
    for command, name in (step.split(":") for step in steps.split()):
        roster = ["--roster", term.folder / name] if name else []
        if command == "grade":
            term.run("grade", download, *roster)
            term.run("adjust", "--confirm", "all", "--close", "all")
            continue
        said = term.run("export", "--to", "moodle", "--out", term.folder / "up", *roster)
        assert "9.50 there" in said
        assert "4821" not in (term.folder / "up/moodle-grades.csv").read_text("utf-8")


def test_grading_one_student_leaves_nobody_else_final_on_outdated_work(term):
    for name in ("Bob Li", "Cy Roe"):
        write_folder(term.folder / "in" / name, WRONG)
    grade(term)
    write_folder(term.folder / "in/Bob Li", RIGHT)
    assert "Bob Li" in term.run("grade", term.folder / "in", "--only", "Ann Lee")
    assert [grade.score for grade in term.grades().values()] == [60, None, 60]


def test_recalling_an_old_command_keeps_what_a_newer_worksheet_showed(term):
    ann, bob = students = lms_files.classroom(2)
    ann.files, ann.late, bob.files = RIGHT, True, WRONG
    for day in ("old", "new"):
        files = {
            f"{day}.zip": zipped(lms_files.moodle_download(students)),
            f"{day}.csv": lms_files.moodle_worksheet(students),
        }
        write_folder(term.folder, files)
        ann.extension = bob.extension = datetime(2024, 4, 1)
        bob.files, bob.time = RIGHT, datetime(2024, 3, 20)
    os.utime(term.folder / "old.csv", (0, 0))
    for day in ("old", "new", "old"):
        said = term.run("grade", term.folder / f"{day}.zip", "--roster", term.folder / f"{day}.csv")
    assert "old.csv is older" in said
    assert [(grade.score, grade.doubts) for grade in term.grades().values()] == [(120, ())] * 2


def test_a_former_id_is_named_in_an_old_sheet_and_is_forgotten_with_its_student(term):
    write_folder(term.folder / "first/ada", WRONG)
    write_folder(term.folder / "second/lovelace", WRONG)
    term.run("grade", term.folder / "first")
    sheet = (term.out / "grades.xlsx").read_bytes()
    term.run("grade", term.folder / "second")
    term.run("adjust", "lovelace", "--was", "ada")
    (term.out / "grades.xlsx").write_bytes(sheet)
    with pytest.raises(AssertionError, match="ada has another id"):
        term.type("ada", manual_style=3)
    (term.out / "grades.xlsx").unlink()
    term.run("forget", "lovelace")
    assert "erased" in term.run("grade", term.folder / "first")
    assert term.grades() == {}


def test_an_old_sheet_does_not_bring_a_forgotten_name_back(term):
    grade(term)
    workbook = load_workbook(term.out / "grades.xlsx")
    workbook.create_sheet("mine")["A1"] = "Lee, Ann"
    term.run("forget", "Ann Lee")
    workbook.save(term.out / "grades.xlsx")
    term.run("adjust")
    [kept] = map(load_workbook, term.out.glob("grades-yours-*.xlsx"))
    assert not [c for sheet in kept for row in sheet.values for c in row if "Lee" in str(c)]
