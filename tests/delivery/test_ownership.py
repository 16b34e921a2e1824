from decimal import ROUND_HALF_UP, Decimal

from hypothesis import given
from hypothesis import strategies as st

from grader.delivery.ownership import ShownGrade, is_ours
from grader.gradebook.ledger import GradeTrace

CENTS = st.integers(0, 2000)


def ours(shown, *traces, going=None):
    return is_ours(shown, traces, last=None, going=going, step=0.01)


@given(CENTS, CENTS)
def test_any_other_number_is_a_persons(sent, held):
    assert ours(ShownGrade(points=held / 100, blank=False), GradeTrace(sent / 100)) == (
        sent == held
    )


@given(CENTS, st.integers(0, 5))
def test_our_number_is_ours_however_many_decimals_are_shown(sent, decimals):
    held = (Decimal(sent) / 100).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    assert ours(
        ShownGrade(points=float(held), blank=False, decimals=decimals), GradeTrace(sent / 100)
    )


@given(CENTS, st.sampled_from([7, 20, 100]))
def test_our_number_is_ours_once_the_lms_has_rescaled_it(sent, maximum):
    shown = ShownGrade(points=round(sent / 2000 * maximum, 2), out_of=maximum, blank=False)
    assert ours(shown, GradeTrace(sent / 100, 20))


def test_the_same_number_on_another_scale_is_a_persons():
    shown = ShownGrade(points=15, out_of=20, blank=False)
    assert not ours(shown, GradeTrace(15, 100), going=GradeTrace(15, 100))


def test_the_number_that_is_going_counts_only_where_nothing_tells_who_saved_it():
    assert ours(ShownGrade(points=12, blank=False), going=GradeTrace(12))
    assert not ours(ShownGrade(points=12, blank=False, signature="teacher"), going=GradeTrace(12))
