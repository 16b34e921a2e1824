from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.results import Origin
from grader.scoring import Decision, Extend, Release, SetPoints, is_released, refuse_attempt, score
from tests.support.gradebooks import result, rubric, submission

# Paris moves its clocks forward in the night that follows.
DUE = {"due": "2027-03-27T18:00:00", "timezone": "Europe/Paris"}
DUE_UTC = datetime(2027, 3, 27, 17, tzinfo=UTC)


def handed_in(time, *decisions, team=("a",), **lateness):
    the_rubric = rubric(lateness=DUE | {"percent_per_day": 10} | lateness)
    work = submission(*team, time=time)
    return score(the_rubric, result(), work.authors[0], work, [Decision(d) for d in decisions])


def test_lateness_is_shown_but_costs_nothing_by_default():
    work = submission("a", time=DUE_UTC + timedelta(hours=30), late=True)
    grade = score(rubric(lateness=DUE), result(), submission=work)
    assert (grade.score, grade.late_days, grade.lines, grade.final) == (100, 2, (), True)


@pytest.mark.parametrize(
    ("seconds", "expected"), [(-5, 100), (0, 100), (1, 90), (86_400, 90), (86_401, 80), (1e7, 0)]
)
def test_each_day_begun_costs_its_share(seconds, expected):
    assert handed_in(DUE_UTC + timedelta(seconds=seconds)).score == expected


def test_a_time_with_no_zone_is_in_the_courses_and_a_day_has_24_hours():
    assert handed_in(datetime(2027, 3, 27, 17, 59)).score == 100
    assert handed_in(datetime(2027, 3, 28, 18, 30)).score == 90


@pytest.mark.parametrize(
    ("time", "days"),
    [
        ((30, 23, 58), 0),
        ((31, 0, 0), 1),
        ((31, 23, 30), 1),
        ((31, 23, 59), 1),
        ((31, 23, 59, 1), 2),
    ],
)
def test_the_day_on_which_clocks_go_back_is_one_day(time, days):
    assert handed_in(datetime(2027, 10, *time), due="2027-10-30T23:59:00").late_days == days


@pytest.mark.parametrize(("days", "expected"), [(0, (100, True)), (2, (80, False))])
def test_our_date_counts_where_the_lms_has_no_late_mark_and_staff_are_asked(days, expected):
    work = submission("a", time=DUE_UTC + timedelta(days), origin=Origin(no_late_mark=True))
    grade = score(rubric(lateness=DUE | {"percent_per_day": 10}), result(), submission=work)
    assert (grade.score, grade.final) == expected


def test_grace_and_cap_limit_the_penalty():
    assert handed_in(DUE_UTC + timedelta(minutes=9), grace_minutes=10).score == 100
    assert handed_in(DUE_UTC + timedelta(days=9), max_percent=25).score == 75


def test_an_extension_covers_the_team_and_nobody_else():
    time, extensions = DUE_UTC + timedelta(days=1), {"b": "2027-04-01T00:00:00"}
    assert handed_in(time, team=("a", "b"), extensions=extensions).score == 100
    assert handed_in(time, extensions=extensions).score == 90
    assert handed_in(time, Extend(time)).score == 100


@pytest.mark.parametrize(
    ("origin", "time"),
    [
        (Origin(due=datetime(2027, 4, 1, 12)), DUE_UTC + timedelta(days=2)),
        (Origin(on_time=True), DUE_UTC + timedelta(days=2)),
        (Origin(on_time=True), None),
    ],
)
def test_what_the_lms_allows_is_not_charged(origin, time):
    work = submission("a", time=time, origin=origin)
    grade = score(rubric(lateness=DUE | {"percent_per_day": 10}), result(), submission=work)
    assert (grade.score, grade.final) == (100, True)


def test_an_unknown_time_goes_to_review_and_costs_nothing():
    grade = handed_in(None)
    assert (grade.score, [r.kind for r in grade.reviews]) == (100, ["scoring.time-unknown"])


@pytest.mark.parametrize(
    ("lateness", "complaint"),
    [
        ({"due": DUE["due"]}, "need a time zone"),
        (DUE | {"timezone": "Paris"}, "Europe/Paris"),
        (DUE | {"timezone": "../x"}, "Europe/Paris"),
        ({"percent_per_day": 5}, "needs a `due`"),
    ],
)
def test_dates_that_could_be_read_two_ways_are_refused(lateness, complaint):
    with pytest.raises(msgspec.ValidationError, match=complaint):
        rubric(lateness=lateness)


def test_by_default_results_wait_for_the_students_own_due_date_or_for_staff():
    policy, after = rubric(lateness=DUE).settings, DUE_UTC + timedelta(seconds=1)
    assert not is_released(policy, handed_in(DUE_UTC), DUE_UTC)
    assert is_released(policy, handed_in(DUE_UTC), after)
    assert not is_released(policy, handed_in(DUE_UTC, Extend(after + timedelta(days=1))), after)
    assert is_released(policy, handed_in(DUE_UTC, Release()), DUE_UTC)


def test_with_no_due_date_results_come_at_once_unless_staff_keep_them():
    grade = score(rubric(), result())
    assert is_released(rubric().settings, grade, DUE_UTC)
    assert not is_released(rubric(policy={"release": "staff"}).settings, grade, DUE_UTC)


def test_waiting_does_not_help_once_attempts_are_spent():
    policy, long_ago = rubric(policy={"attempts": 2}).settings, DUE_UTC - timedelta(days=9)
    assert refuse_attempt(policy, [long_ago], DUE_UTC) is None
    assert refuse_attempt(policy, [long_ago] * 2, DUE_UTC).retry_after is None


@given(st.lists(st.integers(0, 3599), min_size=3, max_size=9))
def test_the_wait_that_a_refusal_names_is_enough_and_no_more(ages):
    policy = rubric(policy={"attempts_per_hour": 3}).settings
    earlier = [DUE_UTC - timedelta(seconds=age) for age in ages]
    then = DUE_UTC + timedelta(seconds=refuse_attempt(policy, earlier, DUE_UTC).retry_after)
    assert refuse_attempt(policy, earlier, then) is None
    assert refuse_attempt(policy, earlier, then - timedelta(seconds=1))


def test_an_extension_that_the_classs_due_date_has_overtaken_costs_nothing():
    time, earlier = DUE_UTC - timedelta(hours=1), DUE_UTC - timedelta(days=3)
    assert handed_in(time, extensions={"a": earlier.isoformat()}).score == 100
    assert handed_in(time, Extend(earlier)).score == 100
    work = submission("a", time=time, late=True, origin=Origin(due=earlier))
    grade = score(rubric(lateness=DUE | {"percent_per_day": 10}), result(), submission=work)
    assert (grade.score, grade.due) == (100, DUE_UTC)


def test_marking_every_part_does_not_settle_an_unknown_time_but_setting_the_total_does():
    marks = SetPoints(80, "code", 80), SetPoints(20, "essay", 20)
    assert not handed_in(None, *marks).final
    assert handed_in(None, SetPoints(90, "", 100)).final
