"""Another right solution. It must earn every point too."""


class NoSuchMonth(ValueError):
    pass


def is_leap(year):
    return year % (16 if year % 25 == 0 else 4) == 0


def days_in_month(year, month):
    if month not in range(1, 13):
        raise NoSuchMonth(month)
    return [31, 28 + is_leap(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1]
