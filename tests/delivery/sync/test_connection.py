import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.delivery.sync import connect
from grader.delivery.sync.connection import apis, token_variable
from grader.errors import UserError

VARIABLES = {name: token_variable(name) for name in apis()}
MOODLE = "https://lms.example/m/mod/assign/view.php?id=77"
CANVAS = "https://lms.example/courses/4/assignments/9"


def address_of(typed, token="secret"):
    """No request is made."""
    os.environ.update(dict.fromkeys(VARIABLES.values(), token))
    with connect(typed) as lms:
        return lms.address


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (f"{MOODLE}&action=grading#top", MOODLE),
        (" 'LMS.example:443/m/mod/assign/view.php?action=grader&id=77' ", MOODLE),
        (f"{CANVAS}/?module_item_id=3", CANVAS),
        (f"{CANVAS}/submissions/11", CANVAS),
        ("https://me:pw@lms.example/api/v1/courses/4/assignments/9", CANVAS),
        ("lms.example/courses/4/gradebook/speed_grader?assignment_id=9&student_id=1", CANVAS),
    ],
)
def test_an_address_is_understood_as_people_paste_it(typed, address):
    assert address_of(typed) == address
    assert not os.environ.keys() & VARIABLES.values()


@pytest.mark.parametrize(
    ("typed", "token", "advice"),
    [
        ("https://lms.example/course/view.php?id=4&token=secret", "secret", "assignment's page"),
        (MOODLE.replace("77", ""), "secret", "assignment's page"),
        (MOODLE.replace("https", "http"), "secret", "must start with https"),
        (CANVAS, " ", "as GRADER_CANVAS_TOKEN"),
        (MOODLE, "a\nsecret", "more than a token"),
    ],
)
def test_a_wrong_call_says_what_to_give_and_shows_no_token(typed, token, advice):
    with pytest.raises(UserError, match=advice) as error:
        address_of(typed, token)
    assert "secret" not in str(error.value)


@given(st.sampled_from(["", "https://", "https://a/courses/", "https://[", "xn--"]), st.text())
def test_any_other_text_is_a_clear_error(start, text):
    with pytest.raises(UserError):
        address_of(start + text)
