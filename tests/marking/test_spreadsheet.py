import shutil
import subprocess
import zipfile
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from grader.errors import UserError
from grader.gradebook import Gradebook, history
from grader.marking import decide, undo
from grader.marking.spreadsheet.cells import Typed, points_in
from grader.outputs import forget, read_back, write_outputs
from grader.results import Author
from grader.scoring import Comment, SetPoints
from tests.support.gradebooks import change_rubric, hand_in, rubric, scores
from tests.support.needs import require

UNTOUCHED = {"007": 100, "b": 100, "c": 100}


@pytest.fixture
def sheet(book):
    """grades.xlsx, open in a spreadsheet. Rows 2 to 4 are 007, and the partners b and c."""
    hand_in(book, Author("007", "=Ann"))
    hand_in(book, Author("b", "Bob"), Author("c", "Cy"))
    write_outputs(book)
    return Spreadsheet(book.folder / "grades.xlsx")


class Spreadsheet:
    def __init__(self, path):
        self.path, self.workbook = path, load_workbook(path)
        self.cells = self.workbook["grades"]
        self.columns = {cell.value: cell.column_letter for cell in self.cells[1]}

    def type(self, row, **values):
        for heading, value in values.items():
            self.cells[f"{self.columns[heading]}{row}"] = value
        self.save()

    def save(self):
        self.workbook.save(self.path)


def adjust(book, points):
    decide(book, "007", [SetPoints(points, "essay")], by="ada", reason="why")


def test_what_is_typed_counts_once_and_is_still_there_afterwards(book, sheet):
    sheet.type(2, manual_essay=12.5, comment="Très bien\nmerci", reason="read by hand")
    write_outputs(book, [])
    Spreadsheet(sheet.path).save()
    write_outputs(book)
    assert (book.grade("007").score, book.grade("007").comment) == (92.5, "Très bien\nmerci")
    assert sum("read by hand" in event.text for event in history(book, "007")) == 2
    assert [c.value for c in Spreadsheet(sheet.path).cells[2]][-4:-1] == [
        12.5,
        None,
        "Très bien\nmerci",
    ]
    assert "Très bien" in (book.folder / "feedback/007.html").read_text("utf-8")


def test_a_sheet_that_libreoffice_saved_is_read_with_its_formulas(book, sheet, tmp_path):
    require("soffice")
    decide(book, "b", [Comment("=a _x000D_ b\r\n  c"), SetPoints(1 / 3)], by="ada", reason="why")
    write_outputs(book)
    sheet = Spreadsheet(sheet.path)
    sheet.type(2, manual_essay="=4+3.5", comment="Déjà vu")
    sheet.type(4, manual_essay='=IF(1>2,5,"")')
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path]
    subprocess.run([*command, sheet.path], check=True, capture_output=True)
    shutil.copy(tmp_path / "grades.xlsx", sheet.path)
    assert write_outputs(book) == ["Read from grades.xlsx: 2 cell(s), for 1 student(s)."]
    assert (book.grade("007").score, book.grade("007").comment) == (87.5, "Déjà vu")


def test_a_formula_that_gives_an_error_is_named_with_it(book, sheet):
    sheet.type(2, manual_essay="#DIV/0!")
    with zipfile.ZipFile(sheet.path) as saved:
        members = {name: saved.read(name) for name in saved.namelist()}
    with zipfile.ZipFile(sheet.path, "w") as computed:
        for name, data in members.items():
            computed.writestr(name, data.replace(b"<v>#DIV", b"<f>1/0</f><v>#DIV"))
    with pytest.raises(UserError, match="I2: this formula gives the error #DIV/0!"):
        read_back(book)


def test_a_sheet_as_people_leave_it_reads_like_a_clean_one(book, sheet):
    sheet.type(2, student=7, manual_essay=" 12,5 / 20")
    sheet.type(3, name="Robert")
    sheet.type(5, student="Moyenne", manual_essay="=AVERAGE(I2:I4)")
    sheet.type(1, manual_essay="Manual Essay ")
    sheet.cells.move_range("A2:Z2", rows=5)
    sheet.cells.delete_cols(3)
    sheet.cells.insert_rows(1, 2)
    sheet.cells["A1"] = "Grades of the lab"
    sheet.save()
    write_outputs(book)
    assert scores(book) == UNTOUCHED | {"007": 92.5}


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ({"manual_essay": "good"}, "I3: 'good' is not a number"),
        ({"manual_essay": 21}, "I3: 21 is not possible"),
        ({"manual_essay": "8/10"}, "I3: '8/10' is out of 10"),
        ({"manual_essay": "=1+1"}, "I3: this formula was saved without its result: open"),
        ({"manual_essay": True}, "I3: 'True' is not a number"),
        ({"essay": 3}, "F3: the column essay is computed.*manual_essay"),
        ({"student": "nobody", "comment": "Hi"}, "A3: 'nobody' is not"),
        ({"student": None, "comment": "Hi"}, "A3: the student's id is missing"),
        ({"student": "c"}, "B3: this is not the name of c"),
    ],
)
def test_a_bad_cell_is_named_and_the_sheet_is_left_as_saved(book, sheet, typed, complaint):
    sheet.type(2, manual_total=50)
    sheet.type(3, **typed)
    saved = sheet.path.read_bytes()
    with pytest.raises(UserError, match=complaint):
        write_outputs(book)
    assert (sheet.path.read_bytes(), scores(book)) == (saved, UNTOUCHED)


def test_a_file_that_is_no_workbook_is_not_overwritten(book, sheet):
    sheet.path.write_bytes(b"student;score")
    with pytest.raises(UserError, match="cannot be read"):
        write_outputs(book)
    assert sheet.path.read_bytes() == b"student;score"


def test_a_stale_sheet_does_not_undo_a_later_decision(book, sheet):
    adjust(book, 5)
    write_outputs(book)
    sheet.type(3, manual_total=50)
    write_outputs(book)
    assert scores(book) == {"007": 85, "b": 50, "c": 50}


def test_a_sheet_that_stays_open_is_heard_once_for_each_change(book, sheet):
    (book.folder / "~$grades.xlsx").touch()
    for points in (12, 13):
        sheet.type(2, manual_essay=points)
        write_outputs(book)
        assert book.grade("007").score == 80 + points
    undo(book, "007", by="ada")
    sheet.save()
    write_outputs(book)
    assert book.grade("007").score == 92


def test_two_answers_for_one_cell_stop_until_they_agree(book, sheet):
    adjust(book, 5)
    sheet.type(2, manual_essay=12)
    with pytest.raises(UserError, match=r"I2: manual_essay of =Ann \[007\] became 5"):
        write_outputs(book)
    adjust(book, 12)
    write_outputs(book)
    assert book.grade("007").score == 92


def test_emptying_a_cell_removes_the_mark(book, sheet):
    adjust(book, 0)
    write_outputs(book)
    Spreadsheet(sheet.path).type(2, manual_essay=None)
    write_outputs(book)
    assert scores(book) == UNTOUCHED


def test_partners_typed_apart_stay_apart(book, sheet):
    sheet.type(3, manual_total=50)
    sheet.type(4, manual_total=60)
    write_outputs(book)
    Spreadsheet(sheet.path).type(3, manual_total=55)
    write_outputs(book)
    assert scores(book) == {"007": 100, "b": 55, "c": 60}


def test_a_mark_is_for_the_scale_and_the_hand_in_that_the_sheet_showed(book, sheet):
    sheet.type(2, manual_essay=10)
    change_rubric(book, scale=20)
    hand_in(book, "007", content=b"newer")
    write_outputs(book)
    grade = book.grade("007")
    assert (grade.score, [r.kind for r in grade.reviews]) == (18, ["scoring.part-outdated"])


def test_a_sheet_that_lost_its_hidden_note_is_still_read(book, sheet):
    del sheet.workbook["as written"]
    sheet.type(2, manual_essay=10)
    read_back(book)
    assert scores(book) == UNTOUCHED | {"007": 90}


@pytest.mark.parametrize("where", ["grades", "mine"])
def test_the_users_own_columns_and_sheets_are_kept_in_a_copy(book, sheet, where):
    sheet.workbook.create_sheet("mine")
    sheet.workbook[where]["Z2"] = "ask about this"
    sheet.save()
    [note] = write_outputs(book)
    [copy] = book.folder.glob("grades-yours-*.xlsx")
    assert copy.name in note and load_workbook(copy)[where]["Z2"].value == "ask about this"


@pytest.mark.parametrize("saved", ["before", "after"])
@pytest.mark.parametrize("other", ["Léa Martin", "Léa Martin-Roux"])
def test_forgetting_someone_leaves_a_namesakes_name_in_the_kept_copy(book, saved, other):
    hand_in(book, Author("4802", other))
    hand_in(book, gone := Author("4803", "Léa Martin"))
    write_outputs(book)
    sheet = Spreadsheet(book.folder / "grades.xlsx")
    sheet.cells["Z9"] = "Léa Martin"
    if saved == "before":
        sheet.save()
    forget(book, gone)
    if saved == "after":
        sheet.save()
        write_outputs(book)
    [copy] = book.folder.glob("grades-yours-*.xlsx")
    kept = load_workbook(copy)["grades"]
    assert [row[:2] for row in kept.values if row[0] or row[1]][1:] == [("4802", other)]
    assert kept["Z9"].value is None


def test_a_sheet_that_is_open_is_read_but_not_replaced(book, sheet):
    sheet.type(2, manual_essay=10)
    saved = sheet.path.read_bytes()
    (book.folder / "~$grades.xlsx").touch()
    assert "is open in a spreadsheet" in write_outputs(book)[-1]
    assert (sheet.path.read_bytes(), book.grade("007").score) == (saved, 90)


def test_the_sheet_of_another_gradebook_is_refused(sheet, tmp_path):
    sheet.type(2, manual_essay=10)
    with Gradebook.for_grading(tmp_path / "other", rubric()) as other:
        hand_in(other, "007")
        shutil.copy(sheet.path, other.folder)
        with pytest.raises(UserError, match="another gradebook"):
            write_outputs(other)


@settings(max_examples=200)
@given(st.text("0123456789.,/ -+e%", max_size=8) | st.floats() | st.datetimes() | st.text())
def test_a_cell_gives_points_in_range_or_a_complaint(value):
    try:
        assert 0 <= points_in(Typed("A1", value), 20) <= 20
    except UserError as error:
        assert "points" in str(error)


@pytest.mark.parametrize(
    ("date", "shown_as", "most", "points"),
    [
        (datetime(2027, 12, 15), "mm/dd/yy", 15, 12),
        (datetime(2027, 3, 5), "d-mmm", 5, 3),
        (datetime(2027, 5, 3), "dd/mm/yy", 5, 3),
        (datetime(2027, 10, 8), "d-mmm", 10, 8),
        (datetime(2015, 12, 1), "mmm-yy", 15, 12),
        (datetime(2027, 5, 5), "dd/mm/yy", 5, 5),
        (datetime(2027, 12, 15), "mm/dd/yy", 20, None),
        (datetime(2027, 5, 2), "dd. mmm", 5, None),  # 2.5, in German
    ],
)
def test_points_that_became_a_date_are_read_as_typed(date, shown_as, most, points):
    if points is None:
        with pytest.raises(UserError, match="made a date of it"):
            points_in(Typed("A1", date, shown_as), most)
    else:
        assert points_in(Typed("A1", date, shown_as), most) == points


@pytest.mark.parametrize("row", [3, 4], ids=["the same row", "a partner's row"])
def test_two_copies_that_fill_one_cell_are_a_conflict_until_staff_settle_it(book, sheet, row):
    second = Spreadsheet(sheet.path)
    sheet.type(3, manual_essay=12)
    write_outputs(book)
    second.type(row, manual_essay=7)
    with pytest.raises(UserError, match=r"manual_essay of \w+ \[.\] became 12 .* another copy"):
        write_outputs(book)
    assert scores(book) == {"007": 100, "b": 92, "c": 92}
    decide(book, "b", [SetPoints(7, "essay")], by="ada", reason="the second marker is right")
    write_outputs(book)
    assert scores(book) == {"007": 100, "b": 87, "c": 87}


def test_a_second_markers_copy_does_not_erase_the_marks_of_the_first(book, sheet):
    second = Spreadsheet(sheet.path)
    sheet.type(2, manual_essay=10, comment="Good")
    write_outputs(book)
    second.type(3, manual_essay=15)
    assert "without 2 cell(s)" in write_outputs(book)[-1]
    assert (scores(book), book.grade("007").comment) == ({"007": 90, "b": 95, "c": 95}, "Good")


def test_a_mark_can_be_taken_back_in_a_sheet_that_stays_open(book, sheet):
    (book.folder / "~$grades.xlsx").touch()
    for points in (10, None):
        sheet.type(2, manual_essay=points)
        write_outputs(book)
    assert scores(book) == UNTOUCHED


@pytest.mark.parametrize("text", ["<r><t>a</t></r>", "<r>&</r>", "{=1+1}", "a_x0041_b", "http://a"])
def test_text_that_a_spreadsheet_could_act_on_comes_back_unchanged(book, text):
    hand_in(book, Author("a", text))
    decide(book, "a", [Comment(text)], by="ada")
    write_outputs(book)
    cells = Spreadsheet(book.folder / "grades.xlsx").cells
    assert [(c.value, c.data_type) for c in (cells["B2"], cells["K2"])] == [(text, "s")] * 2
