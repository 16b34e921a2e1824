from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.results import Author, Origin, Repair, Review, Slip, Submission, msg
from grader.scoring import Decision, MarkCheck, public_view, score
from grader.scoring.slips import may_see_edits
from tests.support.gradebooks import result, rubric

ALL = ("adds", "sorts", "explains")
PRICES = {"typing": 7, "other": 25}
DUE = datetime(2026, 3, 1, tzinfo=UTC)


def slip(kind, *breaks):
    return Slip("a.py", 3, kind, "name", (), (), dict.fromkeys(breaks, 0.0))


def graded(*slips, unexplained=(), prices=PRICES, **more):
    broken = {name for each in slips for name in each.without}
    repair = Repair(ALL, slips, dict.fromkeys(broken, 1.0), unexplained)
    return score(rubric(slips=prices, **more), result(*broken, *unexplained, repair=repair))


def points(grade):
    return [part.score for part in grade.parts.values()]


def test_the_price_falls_in_the_first_part_that_the_slip_breaks():
    grade = graded(slip("typing", *ALL))
    assert (points(grade), grade.slips[0].cost) == ([73, 20], 7)


def test_a_slip_costs_no_more_than_it_does_unmended():
    grade = graded(slip("other", "adds"))
    assert (points(grade), grade.slips[0].cost) == ([60, 20], 20)
    assert not grade.parts["code"].charged


def test_a_cheap_slip_beside_a_dear_one_costs_what_it_breaks():
    grade = graded(slip("typing", "sorts"), slip("other", "explains"))
    assert (points(grade), [each.cost for each in grade.slips]) == ([73, 0], [7, 20])


def test_a_price_that_its_part_cannot_pay_goes_on_to_the_next():
    assert points(graded(slip("other", *ALL), prices={"other": 90})) == [0, 10]


def test_prices_follow_the_scale_and_default_to_shares_of_the_code():
    assert graded(slip("typing", *ALL), scale=20).score == 18.6
    assert graded(slip("other", *ALL), prices={}).score == 70


@settings(derandomize=True, max_examples=100)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(PRICES)), st.sets(st.sampled_from(ALL), min_size=1)),
        min_size=1,
        max_size=3,
    ),
    st.integers(0, 120),
)
def test_repair_never_lowers_a_score_and_the_costs_add_up_to_the_loss(found, price):
    slips = [slip(kind, *breaks) for kind, breaks in found]
    grade = graded(*slips, prices={"typing": 7, "other": price})
    as_is = score(rubric(), replace(grade.result, repair=None)).score
    assert as_is <= grade.score <= 100
    assert sum(each.cost for each in grade.slips) == pytest.approx(100 - grade.score, abs=0.01)
    assert all(0 <= part.score <= part.max_score for part in grade.parts.values())


@settings(derandomize=True, max_examples=200)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(PRICES)), st.sets(st.sampled_from(ALL), min_size=1)),
        max_size=3,
    ),
    st.sets(st.sampled_from(ALL)),
    st.integers(0, 120),
    st.lists(st.tuples(st.sampled_from(ALL), st.sampled_from([0, 0.25, 0.5, 1])), max_size=5),
)
def test_a_mark_moves_the_total_as_it_moves_its_row(found, wrong, price, marks):
    prices = {"typing": 7, "other": price}
    slips = [slip(kind, *breaks) for kind, breaks in found]
    before, decisions = graded(*slips, unexplained=tuple(wrong), prices=prices), []
    for check, credit in marks:
        decisions.append(Decision(MarkCheck(check, credit)))
        after = score(rubric(slips=prices), before.result, decisions=decisions)
        row = after.checks[check]
        moved, gained = row.score - before.checks[check].score, after.score - before.score
        assert row.score == credit * row.max_score
        if before.parts[row.part].score and after.parts[row.part].score:
            assert gained == pytest.approx(moved)
        else:  # a part does not go under zero
            assert min(0, moved) <= gained <= max(0, moved)
        for name, part in after.parts.items():
            rows = sum(each.score for each in after.checks.values() if each.part == name)
            assert part.score == pytest.approx(rows - part.charged)
        before = after


@pytest.mark.parametrize(("credit", "price", "total"), [(0, 7, 93), (1, 100, 40)])
def test_a_confirmed_check_follows_a_price_that_changes_which_code_counts(credit, price, total):
    confirmed = [Decision(MarkCheck("sorts", credit, agrees=True))]
    found = graded(slip("typing", "sorts")).result
    assert score(rubric(slips={"typing": price}), found, decisions=confirmed).score == total


def test_a_slip_that_is_not_mended_costs_nothing_once_its_check_is_given():
    given = [Decision(MarkCheck("adds", 1))]
    grade = score(rubric(slips=PRICES), graded(slip("other", "adds")).result, decisions=given)
    assert (grade.score, grade.slips[0].cost) == (100, 0)


def test_only_an_unexplained_loss_of_over_a_third_is_a_doubt():
    assert graded(unexplained=("adds",)).final
    (doubt,) = graded(unexplained=("sorts",)).doubts
    assert (doubt.kind, doubt.parts) == ("slips.unexplained", ("code",))


def test_a_public_view_has_no_slip():
    view = public_view(rubric(), graded(slip("typing", *ALL)))
    assert (view.slips, view.result.repair) == ((), None)


@pytest.mark.parametrize("release", ["at-once", "due", "staff"])
def test_edits_wait_for_the_students_own_due_date_or_for_staff(release):
    grade = graded(slip("typing", "adds"))
    rules = rubric(policy={"release": release}).settings
    day = timedelta(days=1)
    assert not may_see_edits(rules, grade, DUE)
    assert may_see_edits(rules, replace(grade, released=True), DUE)
    assert not may_see_edits(rules, replace(grade, due=DUE), DUE - day)
    assert may_see_edits(rules, replace(grade, due=DUE), DUE + day)
    extended = Submission((Author("ada"),), origin=Origin(lms_due=DUE + 2 * day))
    assert not may_see_edits(rules, replace(grade, due=DUE, submission=extended), DUE + day)


@pytest.mark.parametrize(("sorts", "is_doubt"), [(0.5, False), (1.0, True)])
def test_another_copy_is_a_doubt_only_if_it_beats_the_mended_code(sorts, is_doubt):
    offer = Review(msg("loading.better-copy", credits={"adds": 1.0, "sorts": sorts}), ("code",))
    typo = Slip("a.py", 1, "typing", "name", (), (), {"adds": 0.0, "sorts": 0.0})
    repair = Repair(("adds", "sorts"), (typo,), {"adds": 1.0, "sorts": 1.0})
    grade = score(rubric(), result("adds", "sorts", reviews=[offer], repair=repair))
    assert (grade.score, bool(grade.doubts)) == (92, is_doubt)


def test_a_copy_that_needs_the_same_mending_as_the_graded_code_is_no_doubt():
    credits = {"adds": 1.0, "sorts": 1.0}
    offer = Review(msg("loading.better-copy", credits=credits, typos=1), ("code",))
    repair = Repair(("adds", "sorts"), (slip("typing", *credits),), credits)
    assert not score(rubric(), result(*credits, reviews=[offer], repair=repair)).doubts
