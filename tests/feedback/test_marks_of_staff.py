"""A student's page shows the mark that counts, and not the one that was overruled."""

import lxml.html
import pytest

from grader.feedback import student_page
from grader.marking import add_item, decide
from grader.scoring import CommentAt, FilePlace, GiveItem, MarkCheck, SetPoints
from tests.support.gradebooks import CHECKS, book, change_rubric, hand_in, result

__all__ = ["book"]


def page_after(book, *actions, failed=("sorts",)):
    hand_in(book, "a", outcome=result(*failed, files=("a.py",)))
    decide(book, "a", actions, by="ada", reason="why")
    return lxml.html.fromstring(student_page(book.rubric, book.grade("a")))


def texts(page, path):
    return [" ".join(element.text_content().split()) for element in page.xpath(path)]


def points_in(page, part):
    return texts(page, f"//*[@id='part-{part}']//span[@class='points']")


def test_what_passed_is_folded_under_what_did_not(book):
    page = page_after(book)
    assert texts(page, "//*[@id='part-code']/ul//h3") == ["It sorts."]
    assert texts(page, "//*[@id='part-code']/details//h3") == ["It adds."]


def test_a_marked_check_has_staffs_tick_and_is_not_what_to_fix(book):
    page = page_after(book, MarkCheck("sorts", 1.0))
    assert points_in(page, "code") == ["80 / 80", "20 / 20", "60 / 60"]
    assert not page.xpath("//li[@class='failed']") and "Fix this first" not in page.text_content()


@pytest.mark.parametrize(("mode", "checks"), [("auto", ["It explains."]), ("suggested", [])])
def test_a_part_set_by_hand_shows_no_other_points_and_no_praise(book, mode, checks):
    change_rubric(book, essay=mode)
    page = page_after(book, SetPoints(0, "essay"), failed=())
    assert points_in(page, "essay") == ["0 / 20"]
    assert texts(page, "//*[@id='part-essay']//h3") == checks
    assert not page.xpath("//*[contains(@class, 'praise')]")


def test_a_total_set_by_hand_stands_alone(book):
    page = page_after(book, SetPoints(75), failed=CHECKS)
    assert texts(page, "//span[@class='points']") == ["75 / 100"]
    assert not page.xpath("//*[@id='lead']")


def test_staffs_items_and_notes_reach_the_page_as_text(book):
    item = add_item(book, "essay", "-2", "No <b>title</b>", by="ada")
    note = CommentAt("<i>Why</i> here?", FilePlace("a.py", line=7, excerpt="x = y < 3"))
    page = page_after(book, GiveItem(item.number), note)
    assert texts(page, "//*[@id='part-essay']/dl/div/*") == ["No <b>title</b>", "−2"]
    assert texts(page, "//*[contains(@class, 'placed')]/*") == [
        "In a.py, line 7",
        "7x = y < 3",
        "<i>Why</i> here?",
    ]
