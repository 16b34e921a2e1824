import pytest

from grader.assignment import load_assignment
from grader.errors import UserError
from tests.support.assignments import HIDDEN, SETTINGS, write_tiny


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("points = 4", 'points = "four"', r"line 8: .*should be a number"),
        ("points = 4", "points = -4", r"line 8: .*a number from 0"),
        ("points = 4", "points = 4\nmdoe = 'auto'", r"line 9: .*no key `mdoe`"),
        ("cpu = 0.5", "cpu = 0,5", r"line 14: .*decimal point"),
        ("cpu = 0.5", "scale = 20", r"line 14: .*belongs at the top"),
        ('name = "tiny"', "cpu = 2", r"line 2: .*belongs under \[sandbox\]"),
        ('"tiny"', '"TP 1/2"', r"line 2: `name` goes into file names"),
        ("cpu = 0.5", "[deductions]\nmissing_import = 1", r"line 15: .*Choose missing-import"),
        ("[sandbox]", "adapter = 'views'\n[sandbox]", r"line 13: there is no guest/views.py"),
        ("[sandbox]", "methods.Double = []\n[sandbox]", r"line 13: Double is not in `names`"),
        ("points = ", "points = 0 # ", r"line 4: no part carries points"),
        ("cpu = 0.5", "[lateness]\ndue = 2027-03-01", r"line 15: .*with its time"),
        ("cpu = 0.5", "[lateness]\ndue = 2027-03-01 23h59", r"line 15.*to the second"),
        ("cpu = 0.5", "[lateness]\ndue = 01/03/2027", r"line 15.*with its time"),
    ],
)
def test_a_mistake_in_the_settings_is_told_with_its_line(tmp_path, old, new, expected):
    with pytest.raises(UserError, match=expected):
        load_assignment(write_tiny(tmp_path, settings=SETTINGS.replace(old, new)))


def test_an_unknown_assignment_lists_the_bundled_ones():
    with pytest.raises(UserError, match=r"no assignment 'mpl'.* mlp"):
        load_assignment("mpl")


def test_the_fingerprint_changes_with_a_check_or_a_limit_but_not_with_points(tmp_path):
    def fingerprint(**changes):
        return load_assignment(write_tiny(tmp_path, **changes)).fingerprint

    assert fingerprint() == fingerprint(settings="scale = 20" + SETTINGS.replace("= 6", "= 9"))
    assert fingerprint() != fingerprint(settings=SETTINGS.replace("0.5", "0.6"))
    assert fingerprint() != fingerprint(hidden=HIDDEN.replace("half(8)", "half(9)"))
