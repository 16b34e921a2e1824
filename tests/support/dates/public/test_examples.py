"""Students get these checks in the kit, so they hold examples and no solution."""

from grader.judge import check, expect


@check(part="years", points=1, fr="2024 est bissextile, 2023 ne l’est pas.")
def test_usual_years(student):
    """2024 is a leap year, and 2023 is not."""
    expect(student.is_leap(2024), "is_leap(2024)").equals(True)
    expect(student.is_leap(2023), "is_leap(2023)").equals(False)


@check(part="months", points=1, fr="Avril a 30 jours.")
def test_april(student):
    """April has 30 days."""
    expect(student.days_in_month(2023, 4), "days_in_month(2023, 4)").equals(30)
