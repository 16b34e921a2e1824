import subprocess
import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.results import (
    Author,
    CheckInfo,
    Choice,
    Diagnosis,
    Outcome,
    Result,
    Review,
    Rubric,
    msg,
)
from grader.scoring import (
    AddPoints,
    Choose,
    ClearPoints,
    Close,
    Comment,
    Decision,
    MarkCheck,
    SetPoints,
    file_stem,
    public_view,
    score,
)
from grader.settings import Part, Settings, Text
from tests.support.gradebooks import result, rubric, submission

DOUBT = Review(msg("loading.tie", files=("a.py", "b.py"), why=msg("x")), ("code",))


def decided(the_rubric, the_result, *actions, about="", **more):
    return score(the_rubric, the_result, decisions=[Decision(a, about) for a in actions], **more)


def kinds(grade):
    return [review.kind for review in grade.reviews]


def test_a_part_is_shared_among_its_checks_by_their_points():
    grade = score(rubric(), result("adds"))
    assert (grade.score, grade.max_score, grade.final) == (80, 100, True)
    assert {name: (c.score, c.max_score) for name, c in grade.checks.items()} == {
        "adds": (0, 20),
        "sorts": (60, 60),
        "explains": (20, 20),
    }


def test_scale_applies_to_parts_and_deductions_alike():
    grade = score(rubric(scale=20, deductions={"typo": 5}), result(deductions=["typo", "free"]))
    assert (grade.score, grade.max_score, grade.parts["code"].max_score) == (19, 20, 16)
    assert [(line.kind, line.points) for line in grade.lines] == [("deduction", -1)]


def test_a_part_switched_off_leaves_the_maximum_and_takes_its_reviews_along():
    grade = score(rubric("off"), result("explains", reviews=[Review(msg("scan"), ("essay",))]))
    assert (grade.score, grade.max_score, list(grade.parts), grade.final) == (
        80,
        80,
        ["code"],
        True,
    )


def test_a_manual_part_holds_the_grade_until_it_has_points():
    waiting = score(rubric("manual"), result())
    assert (waiting.parts["essay"].score, kinds(waiting)) == (None, ["scoring.unmarked"])
    assert not decided(rubric("manual"), result(), Close(waiting.reviews[0].key)).final
    marked = decided(rubric("manual"), result(), SetPoints(0, "essay", 20))
    assert (marked.score, marked.final) == (80, True)


def test_a_part_with_no_check_waits_for_staff_instead_of_scoring_zero():
    without = replace(rubric(), checks=rubric().checks[:2])
    assert kinds(score(without, result())) == ["scoring.unmarked"]


def test_a_confirmation_holds_only_for_the_points_that_were_suggested():
    confirm = Close(score(rubric("suggested"), result()).reviews[0].key)
    assert decided(rubric("suggested"), result(), confirm).final
    assert not decided(rubric("suggested"), result("explains"), confirm).final


def test_no_result_is_no_score_rather_than_zero():
    ungraded = score(rubric(), None, submission=submission("a"), fault="engine down")
    assert (ungraded.state, ungraded.score, ungraded.fault) == ("ungraded", None, "engine down")
    assert (score(rubric(), None).state, score(rubric(), None).score) == ("missing", None)


def test_a_result_that_lacks_a_check_is_ungraded_rather_than_marked_down():
    grade = score(rubric(), replace(result(), outcomes=result().outcomes[1:]))
    assert (grade.state, grade.score) == ("ungraded", None)


def test_a_mark_keeps_its_share_when_the_points_change():
    grade = decided(rubric(code_points=40), result(), SetPoints(60, "code", 80))
    assert (grade.parts["code"].score, grade.score, grade.auto_score) == (30, 50, 60)


def test_clearing_a_mark_gives_the_part_back_to_the_checks():
    assert decided(rubric(), result(), SetPoints(1, "code", 80), ClearPoints("code")).score == 100


def test_a_total_set_by_staff_is_a_line_that_makes_the_page_add_up():
    grade = decided(rubric(), result("sorts"), SetPoints(55, "", 100))
    assert (grade.score, grade.auto_score, grade.lines[-1].points) == (55, 40, 15)


def test_setting_the_points_in_doubt_settles_the_doubt():
    doubted = result(reviews=[DOUBT])
    assert score(rubric(), doubted).at_stake == 80
    assert decided(rubric(), doubted, SetPoints(5, "code", 80)).final
    assert not decided(rubric(), doubted, SetPoints(5, "essay", 20)).final


def test_points_do_not_settle_who_the_author_is():
    stranger = submission("a", reviews=(Review(msg("intake.unknown")),))
    assert not decided(rubric(), result(), SetPoints(5, "", 100), submission=stranger).final


def test_a_review_keeps_its_key_through_storage():
    fresh = result(reviews=[DOUBT])
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(fresh), type=Result)
    assert score(rubric(), fresh).reviews[0].key == score(rubric(), stored).reviews[0].key


@pytest.mark.parametrize(
    "action",
    [SetPoints(5, "code", 80), SetPoints(5, "", 100), AddPoints(-5, 100), Choose(Choice(("a",)))],
)
def test_a_decision_about_another_hand_in_still_counts_but_is_flagged(action):
    same = decided(rubric(), result(), action, about="old", digest="old")
    changed = decided(rubric(), result(), action, about="old", digest="new")
    assert (same.final, changed.final, changed.score) == (True, False, same.score)


def test_the_public_view_holds_nothing_hidden():
    judged = result("sorts", reviews=[DOUBT], diagnoses=(Diagnosis("secret-mistake"),))
    view = public_view(rubric(), decided(rubric(), judged, Comment("secret words")))
    assert (view.score, view.auto_score, list(view.checks)) == (None, None, ["adds"])
    for hidden in (b"secret", b"sorts", b"explains", b"loading.tie"):
        assert hidden not in msgspec.json.encode(view)


@st.composite
def assignments(draw):
    """Any rubric, with a credit for each of its checks."""
    points = st.floats(0.01, 1000) | st.just(0.0)
    parts = {f"p{n}": Part(Text("P"), draw(points)) for n in range(draw(st.integers(1, 5)))}
    checks = tuple(
        CheckInfo(f"{part}-{n}", part, draw(st.floats(0.1, 9)), Text("C"), True)
        for part in parts
        for n in range(draw(st.integers(1, 6)))
    )
    scale = draw(st.none() | st.floats(1, 1000))
    the_settings = Settings("a", Text("A"), parts, scale=scale, deductions={"d": draw(points)})
    return Rubric(the_settings, checks, {}, {}), [draw(st.floats(0, 1)) for _ in checks]


def with_credits(the_rubric, credits, deductions=()):
    pairs = zip(the_rubric.checks, credits, strict=True)
    outcomes = tuple(Outcome(check.id, "failed", credit) for check, credit in pairs)
    return score(the_rubric, replace(result(deductions=deductions), outcomes=outcomes))


@given(assignments())
def test_full_credit_is_exactly_the_maximum_and_none_is_zero(assignment):
    the_rubric, credits = assignment
    full = with_credits(the_rubric, [1.0] * len(credits))
    assert full.score == full.max_score
    assert with_credits(the_rubric, [0.0] * len(credits), ["d"]).score == 0


@pytest.mark.parametrize(("empty", "to_mark"), [(True, ()), (False, ("essay",))])
def test_a_suggested_part_needs_nobody_only_if_nothing_was_handed_in_for_it(empty, to_mark):
    zero = Outcome("explains", "failed", nothing_handed_in=empty)
    judged = replace(result(), outcomes=(*result().outcomes[:2], zero))
    grade = score(rubric(essay="suggested"), judged)
    assert (grade.score, grade.to_mark, grade.doubts, grade.final) == (80, to_mark, (), empty)


@pytest.mark.parametrize(("points", "expected"), [(13.6, 13.5), (13.625, 13.75), (19.95, 20)])
def test_a_score_is_rounded_once_and_the_page_says_so(points, expected):
    mark = Decision(SetPoints(points, out_of=20))
    grade = score(rubric(scale=20, round_to=0.25), result(), decisions=[mark])
    assert (grade.score, grade.marks, grade.lines[-1].kind) == (expected, {"": points}, "rounding")
    assert 20 + sum(line.points for line in grade.lines) == pytest.approx(expected)


@given(assignments())
def test_checks_add_up_to_parts_and_parts_and_lines_to_the_score(assignment):
    grade = with_credits(*assignment, ["d"])
    for name, part in grade.parts.items():
        own = sum(check.score for check in grade.checks.values() if check.part == name)
        assert part.score == pytest.approx(own, abs=1e-4)
    total = sum(p.score for p in grade.parts.values()) + sum(x.points for x in grade.lines)
    assert grade.score == pytest.approx(max(0, total), abs=0.0051)  # rounded to 0.01


@given(assignments(), st.integers(0, 99))
def test_passing_one_more_check_never_costs_points(assignment, which):
    the_rubric, credits = assignment
    better = [1.0 if n == which % len(credits) else c for n, c in enumerate(credits)]
    assert with_credits(the_rubric, better).score >= with_credits(the_rubric, credits).score


@pytest.mark.parametrize(("credit", "expected"), [(float("nan"), 0), (-1.0, 0), (7.0, 100)])
def test_a_credit_out_of_range_cannot_spoil_a_total(credit, expected):
    assert with_credits(rubric(), [credit] * 3).score == expected


@given(st.lists(st.text("aAé/\\.~ :con1", max_size=5) | st.text(max_size=300), unique=True))
def test_every_id_gets_a_safe_file_name_of_its_own(ids):
    stems = [file_stem(student) for student in ids]
    assert len({stem.casefold() for stem in stems}) == len(ids)
    for stem in stems:
        assert stem[0].isalnum() and len(stem) < 80
        assert set(stem) <= set("abcdefghijklmnopqrstuvwxyz0123456789._-~")


def test_a_plain_id_is_its_own_file_name_unless_windows_reserves_it():
    assert score(rubric(), None, Author("jean.dupont-2")).page == "feedback/jean.dupont-2.html"
    assert all(file_stem(name).split(".")[0] not in ("con", "nul") for name in ("con", "nul.x"))


def test_scoring_imports_nothing_that_the_kit_lacks():
    code = "import sys, grader.scoring; print({'sqlite3', 'numpy', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("action", [SetPoints(4, "poem", 5), MarkCheck("rhymes", 1.0)])
def test_a_mark_for_something_that_the_assignment_has_lost_is_a_doubt(action):
    grade = score(rubric(), result(), decisions=[Decision(action)])
    assert [doubt.kind for doubt in grade.doubts] == ["scoring.mark-orphaned"]
