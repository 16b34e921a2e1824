from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from grader.feedback import check_summary, class_page, staff_page, student_page
from grader.results import Author, CodeLine, Diagnosis, Findings, Raised, Repair, Slip, Value, msg
from grader.scoring import score_public
from tests.support.feedback import RUBRIC, failed, graded, result, texts

SLIP = Slip(
    "line.py",
    7,
    "typing",
    "name",
    (CodeLine(6, "def predict(x):"), CodeLine(7, "    return slpoe * x < 1", (11, 16))),
    (CodeLine(7, "    return slope * x < 1", (11, 16)),),
    {"values": 0.0, "learns": 0.0},
    function="predict",
    values={"x": Value(shape=(), rows=((2.5,),))},
)
BLANK = Raised("NotImplementedError", "", "line.py", 3)


def slipped(slip=SLIP, student=None, **details):
    repair = Repair(("values", "learns"), (slip,), {"values": 1.0, "learns": 1.0})
    return graded(result(failed("values"), failed("learns"), repair=repair, **details), student)


def test_the_page_marks_the_place_and_adds_up_to_the_parts_points():
    page = student_page(RUBRIC, slipped())
    assert texts(page, "//section[contains(@class, 'lead')]//mark") == ["slpoe"]
    assert "* x &lt; 1" in page
    assert texts(page, "//*[@id='part-code']//dd") == ["15", "−1"]
    assert texts(page, "//*[@id='part-code']/div/span") == ["14 / 15"]


def test_a_student_sees_the_edit_only_after_the_due_date_or_a_release():
    grade, past = slipped(), datetime(2020, 1, 1, tzinfo=UTC)
    assert "slope" not in student_page(RUBRIC, grade)
    assert "slope" not in student_page(RUBRIC, replace(grade, due=past.replace(year=2999)))
    assert "slope" in student_page(RUBRIC, replace(grade, due=past))
    assert "slope" in student_page(RUBRIC, replace(grade, released=True))
    assert "slope" not in student_page(RUBRIC, replace(grade, released=True), self_check=True)
    assert "slope" in staff_page(RUBRIC, grade)


def test_a_catalogued_mistake_is_told_once_with_its_line():
    grade = slipped(replace(SLIP, mistakes=("sign",)), diagnoses=(Diagnosis("sign"),))
    page = student_page(RUBRIC, grade)
    assert texts(page, "//h2").count("The step climbs") == 1
    assert texts(page, "//section[h2='The step climbs']//mark") == ["slpoe"]


def test_the_class_page_groups_students_by_slip():
    slips = {"a": SLIP, "b": replace(SLIP, line=9), "c": replace(SLIP, change="colon")}
    page = class_page(RUBRIC, [slipped(slip, Author(name)) for name, slip in slips.items()])
    assert texts(page, "//section[h2/@id='slips']//ul[@class='who']/li") == [
        "a line 7",
        "b line 9",
        "c line 7",
    ]
    assert texts(page, "//section[h2/@id='slips']//p/b") == ["2 students", "1 student"]


@pytest.mark.parametrize("is_reached", [True, False])
def test_a_syntax_error_comes_before_a_method_that_is_not_written(is_reached):
    error = Raised("SyntaxError", "expected ':'", "line.py", 9) if is_reached else BLANK
    note = msg("loading.syntax-error", file="line.py", line=9, reason="expected ':'")
    outcomes = failed("loads", raised=BLANK), failed("values", raised=error)
    found = result(*outcomes, findings=Findings((note,)), graded_files=("line.py",))
    grade = score_public(RUBRIC, found)
    grade = replace(grade, result=replace(grade.result, diagnoses=(Diagnosis("no-offset"),)))
    (first,) = texts(student_page(RUBRIC, grade), "//section[contains(@class, 'lead')]")
    assert "expected ':'" in first
    said = check_summary(RUBRIC, grade).partition("FIX THIS FIRST")[2]
    assert said.index("expected ':'") < said.index("THEN: The offset is left out")
