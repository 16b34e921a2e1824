import math
import re

import pytest

from grader.feedback.rendering import mathml
from grader.feedback.words import Words
from grader.messages import PLACEHOLDER, engine_messages, staff_messages
from grader.support.paths import bundled
from tests.support.feedback import RUBRIC, say


def test_every_message_is_in_both_languages_with_the_same_placeholders():
    assert not engine_messages().keys() & staff_messages().keys()
    for name, text in {**engine_messages(), **staff_messages()}.items():
        assert text.fr, name
        assert set(PLACEHOLDER.findall(text.en)) == set(PLACEHOLDER.findall(text.fr)), name


def test_every_message_that_a_page_asks_for_exists():
    files = [*bundled("templates").rglob("*.html"), *bundled("feedback").glob("*.py")]
    source = "".join(file.read_text("utf-8") for file in files)
    asked = set(re.findall(r"""["']((?:page|class|terminal)\.[a-z.-]*[a-z])["']""", source))
    known = {re.sub(r"\.(one|other)$", "", name) for name in engine_messages()}
    assert len(asked) > 80
    assert asked - known == {"class.html"}


def test_backticks_make_code_in_a_message_but_not_in_its_arguments():
    words = Words("en", RUBRIC.messages)
    html = words("gave", got=["`<a>`", say("{got}&")])
    assert html == "<code>predict</code> gave `&lt;a&gt;`, {got}&amp;."
    assert words("<unknown>") == "&lt;unknown&gt;"


@pytest.mark.parametrize(
    ("value", "shown"), [(100.0, "100"), (2.5, "2,5"), (1 / 3, "0,33"), (-0.001, "0")]
)
def test_points_have_at_most_two_decimals(value, shown):
    assert Words("fr").points(value) == shown


def test_numbers_that_are_not_finite_are_readable():
    assert [Words("en").figure(n) for n in (math.nan, -math.inf)] == ["NaN", "−∞"]


def test_zero_is_singular_in_french_only():
    assert Words("fr").count("class.students", 0) == "0 étudiant"
    assert Words("en").count("class.students", 0) == "0 students"


def test_an_equation_that_cannot_be_parsed_is_shown_as_typed():
    assert mathml(r"\left( a < b") == r"<code>\left( a &lt; b</code>"
