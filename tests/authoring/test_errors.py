"""An author's slip is told with its file and line, before any student is graded."""

import pytest

from grader.assignment import load_assignment
from grader.errors import UserError
from grader.judge.suite import load_suite
from grader.settings.reading import place_in

SETTINGS, MISTAKES, HIDDEN = "assignment.toml", "mistakes.toml", "hidden/test_rules.py"


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (SETTINGS, "points = 6", 'points = "six"', "`parts.months.points` should be a number"),
        (SETTINGS, "points = 6", "pionts = 6", "no key `pionts`. Did you mean `points`?"),
        (SETTINGS, "[parts.months]\npoints = 6", "[parts.months]", "needs `points`"),
        (SETTINGS, 'en = "The length', 'eng = "The length', "no key `eng`"),
        (SETTINGS, '"is_leap", ', "\n1,\n", "each item text in quotes"),
        (SETTINGS, "[sandbox]", "[Sandbox]", "Did you mean `sandbox`?"),
        (SETTINGS, "", "[lateness]\npercent_per_day = 5", "needs a `due` date"),
        (MISTAKES, "[0.2, 0.3]", "[20, 30]", "For example: keeps = [0.2, 0.5]"),
        (MISTAKES, '["years"]', '["year"]', "no part 'year'"),
        (MISTAKES, "year % 100", "year % 10", "0 times"),
        (MISTAKES, " and (year % 100 != 0 or year % 400 == 0)", "year % 4", "2 times"),
        (MISTAKES, "", 'any_answer = ["ages"]', "no probe 'ages'"),
        (HIDDEN, 'part="months"', 'part="days"', "no part 'days'"),
        (HIDDEN, "points=2", "points=-2", "points must be"),
        (HIDDEN, "calendar.isleap", "calender.isleap", "nothing is named 'calender'"),
        (HIDDEN, "in (0, 13):", "in (0, 13)", "SyntaxError"),
        (HIDDEN, "import calendar", "import calender", "ModuleNotFoundError"),
        (HIDDEN, "student.is_leap", "student.isleap", "Did you mean `is_leap`?"),
        (HIDDEN, 'part="months", ', "", "say which part"),
        ("probes.py", "@probe()", '@probe(part="days")', "no part 'days'"),
        ("probes.py", "len(years)", "size(years)", "nothing is named 'size'"),
    ],
)
def test_a_slip_stops_grading_with_its_place(run, folder, edit, file, old, new, cause):
    line = edit(file, old, new)
    out = folder.with_name("out")
    out.mkdir()
    result = run("grade", folder, folder / "variants", "--out", out, "--sandbox", "none")
    assert result.exit_code == 2
    assert f"{folder / file}, line {line}: " in result.output
    assert cause in result.output
    assert list(out.iterdir()) == []


def test_a_key_is_found_however_it_is_written(tmp_path):
    file = tmp_path / "a.toml"
    file.write_text('a = """\n[b]\nc = 1\n"""\n# c = 2\n["b"]\nd.c = 3\n"c" = [\n  4,\n  5,\n]\n')
    assert place_in(file, ["b", "c"]).endswith("line 8")
    assert place_in(file, ["b", "c"], "5").endswith("line 10")
    assert place_in(file, ["b", "d", "c"]).endswith("line 7")
    assert place_in(file, []).endswith("line 1")


def test_a_key_that_is_not_a_table_of_messages_is_told_with_its_line(folder, edit):
    line = edit("messages/feedback.toml", "", "[other]\nfr = 1")
    with pytest.raises(UserError, match=f"feedback.toml, line {line + 1}"):
        assert load_assignment(folder).messages


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("@check(", "@pytest.mark.skip\n@check(", "marked `skip`"),
        ("def test_", "@pytest.mark.skipif(True, reason='')\ndef test_", "marked `skipif`"),
        ("def test_", "@unittest.skip('later')\ndef test_", "marked `skip`"),
        ("@check(", "pytestmark = pytest.mark.xfail\n@check(", "marked `xfail`"),
        ("@check(", "pytest.importorskip('no_such_module')\n@check(", "no_such_module"),
    ],
)
def test_a_check_that_pytest_would_skip_is_refused_at_loading(folder, edit, old, new, cause):
    edit(HIDDEN, "import calendar", "import calendar, pytest, unittest")
    edit(HIDDEN, old, new)
    with pytest.raises(UserError, match=rf"test_rules.py, line \d+: .*{cause}"):
        load_suite(load_assignment(folder))
