import shutil

import pytest

HIDDEN, PUBLIC = "hidden/test_rules.py", "public/test_examples.py"
CHECK = (
    '\n@check(part="years", points=1, fr="En plus.")\ndef test_extra(student, rng):\n    "More."\n'
)


def test_an_assignment_with_one_of_everything_is_sound(validate):
    result = validate(seeds=2)
    assert result.exit_code == 0
    assert "Sound: 2 right solutions, the starter and 1 mutant of 1 mistake" in result.output


def test_an_assignment_with_no_mistake_probe_message_or_variant_works(run, folder, validate):
    (folder / "mistakes.toml").unlink()
    (folder / "probes.py").unlink()
    shutil.rmtree(folder / "messages")
    shutil.move(folder / "variants", folder.with_name("class"))
    shutil.copytree(folder / "starter", folder.with_name("class") / "idle")
    assert validate().exit_code == 0
    out = folder.with_name("out")
    graded = run("grade", folder, folder.with_name("class"), "--out", out, "--sandbox", "none")
    assert graded.exit_code == 0
    rows = [row.split(",") for row in (out / "grades.csv").read_text("utf-8-sig").splitlines()]
    assert {row[0]: float(row[2]) for row in rows[1:]} == {"by_table": 10, "idle": 0}


TWIN = '[twin]\ntitle = "T"\nexplanation = "E"\nways = [{ "% 100" = "% 100000" }]'
UNSOUND = {
    "a check that cannot fail": (
        (HIDDEN, "", CHECK + "    assert rng"),
        ["test_extra fails for neither", "the starter: earns points from test_extra"],
    ),
    "a mistake outside its parts": (
        (HIDDEN, "(leap, leap + 1)", "(leap, 1900)"),
        ["every-fourth-year: loses points in months, which is not among its parts"],
    ),
    "two mistakes that nothing tells apart": (
        ("mistakes.toml", "", TWIN),
        ["every-fourth-year: is not named: the checks see the same in it as in twin"],
    ),
    "a mistake that costs nothing": (
        (HIDDEN, "start + 400, 50", "start + 100, 50"),
        ["every-fourth-year: loses no point"],
    ),
    "a check that is unfair to a right solution": (
        ("variants/by_table/work.py", "(ValueError)", "(LookupError)"),
        ["variant by_table: fails test_no_such_month: NoSuchMonth"],
    ),
    "a check that breaks on a wrong answer": (
        (HIDDEN, "", CHECK + "    assert 1 / (1 - student.is_leap(1900))"),
        ["every-fourth-year: The check test_extra broke", "ZeroDivisionError"],
    ),
}


@pytest.mark.parametrize("kind", UNSOUND)
def test_an_unsound_assignment_is_caught(edit, validate, kind):
    change, said = UNSOUND[kind]
    edit(*change)
    result = validate()
    assert result.exit_code == 1
    assert [words for words in said if words not in result.output] == []


def test_a_score_that_depends_on_the_seed_is_caught(edit, validate):
    edit(
        HIDDEN,
        "",
        CHECK + "    student.is_leap(4)\n    fail(msg('judge.the-result'), rng.random())",
    )
    edit(HIDDEN, "import check,", "import fail, msg, check,")
    assert "the score of test_extra varies with the seed" in validate(seeds=2).output


def test_each_gap_in_the_wording_and_a_wrong_range_are_listed(edit, validate):
    edit(PUBLIC, ', fr="Avril a 30 jours."', "")
    edit("assignment.toml", ', fr = "Années bissextiles"', "")
    edit("messages/feedback.toml", "trouve {count}", "trouve")
    line = edit("probes.py", '"leap-centuries"', '"leap"')
    edit("mistakes.toml", "[0.2, 0.3]", "[0.5, 0.9]")
    result = validate()
    assert result.exit_code == 1
    assert "There is no French for the title of test_april:" in result.output
    assert "There is no French for the title of part years:" in result.output
    assert "different {arguments} in the message leap-centuries" in result.output
    assert f"probes.py, line {line}: there is no message leap " in result.output
    assert "keeps 0.25 of years, outside its range of 0.5 to 0.9" in result.output


def test_a_starter_that_has_drifted_and_earns_points_is_caught_and_can_be_made_again(
    folder, edit, validate
):
    edit("starter/dates.py", "raise NotImplementedError", "return year % 4 == 0")
    shutil.copy(folder / "starter/dates.py", old := folder / "starter/old.py")
    output = validate().output
    old.unlink()
    assert "starter/old.py was made from regions that the reference has no more" in output
    assert "starter/dates.py is not what the reference's marked regions give" in output
    assert "the starter: earns points from test_usual_years" in output
    assert validate("--write-starter").exit_code == 0


def test_mutate_lists_the_changes_that_no_check_notices_with_their_line(edit, validate):
    edit(HIDDEN, "(0, 13)", "(0, 14)")
    result = validate("--mutate")
    assert result.exit_code == 0
    assert "dates.py, line 17: 12 -> 13\nNo check noticed 1 of 58 changes.\n" in result.output


def test_mutate_stops_at_its_bounds(validate):
    assert "of 3 changes. 55 more were not" in validate("--mutate", "--most-changes", 3).output
    assert "of 0 changes. 58 more were not" in validate("--mutate", "--most-seconds", 1e-9).output
