"""These checks stay with staff. `rng` changes the inputs from one hand-in to the next, so each
check draws a case of every kind: the score must not depend on luck."""

import calendar

from grader.judge import check, expect, raises


@check(part="years", points=3, fr="Les années qui terminent un siècle suivent leur propre règle.")
def test_centuries(student, rng):
    """Years that end a century follow their own rule."""
    start = 400 * int(rng.integers(4, 20))
    for year in range(start, start + 400, 50):
        expect(student.is_leap(year), f"is_leap({year})").equals(calendar.isleap(year))


@check(part="months", points=3, fr="Chaque mois a sa durée, année bissextile ou non.")
def test_every_month(student, rng):
    """Each month has its length, leap year or not."""
    leap = 2004 + 4 * int(rng.integers(20))
    for year in (leap, leap + 1):
        for month in range(1, 13):
            _, days = calendar.monthrange(year, month)
            call = f"days_in_month({year}, {month})"
            expect(student.days_in_month(year, month), call).equals(days)


@check(part="months", points=2, fr="Un mois qui n’existe pas lève ValueError.")
def test_no_such_month(student):
    """A month that does not exist raises ValueError."""
    for month in (0, 13):
        with raises(ValueError, f"days_in_month(2023, {month})"):
            student.days_in_month(2023, month)
