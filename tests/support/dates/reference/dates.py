"""The Gregorian calendar. / Le calendrier grégorien."""


def is_leap(year):
    """Whether the year has 366 days. / Indique si l’année a 366 jours."""
    # <solution>
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    # </solution>


def days_in_month(year, month):
    """The days in a month from 1 to 12. Any other month raises ValueError.

    Le nombre de jours d’un mois de 1 à 12. Tout autre mois lève ValueError.
    """
    # <solution>
    if not 1 <= month <= 12:
        raise ValueError(f"there is no month {month}")
    if month == 2:
        return 29 if is_leap(year) else 28
    return 30 if month in (4, 6, 9, 11) else 31
    # </solution>
