"""Dates as an LMS prints them, in English or French. They carry no time zone."""

import re
from datetime import datetime

from grader.support.text import fold

MONTHS = (
    *("jan", "feb|fev", "mar", "apr|avr", "may|mai", "jun|juin"),
    *("jul|juil", "aug|aou", "sep", "oct", "nov", "dec"),
)
MONTH = "|".join(f"(?P<m{number}>{month})" for number, month in enumerate(MONTHS, 1))
# In a file name the colon is deleted or replaced: `205 PM`, `14_05`, `14 h 05`.
TIME = (
    r"(?P<hour>[0-9]{1,2}) ?[-:_h.]? ?(?P<minute>[0-9]{2})([-:_.](?P<second>[0-9]{2}))?"
    r" ?((?P<half>[ap])\.? ?m\b)?"
)
DAY, YEAR = r"(?P<day>[0-9]{1,2})(er)?", r"(?P<year>[0-9]{4})"
SPELLINGS = tuple(
    re.compile(rf"(?<![0-9]){date}(,? (at |a )?|[-t]){TIME}(?![0-9])")
    for date in (
        rf"{DAY} ({MONTH})[a-z]*\.?,? {YEAR}",
        rf"\b({MONTH})[a-z]*\.? {DAY},? {YEAR}",
        rf"{YEAR}-(?P<month>[0-9]{{2}})-{DAY}",
    )
)


def parse_date(text: str) -> datetime | None:
    """The first date and time in the text. `03/04/2024` could be either month, so it is none."""
    words = " ".join(fold(text).split())
    found = next((found for spelling in SPELLINGS if (found := spelling.search(words))), None)
    if not found:
        return None
    parts = found.groupdict()
    month = int(parts.get("month") or next(n for n in range(1, 13) if parts[f"m{n}"]))
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    year, day, minute, second = (
        int(parts[key] or 0) for key in ("year", "day", "minute", "second")
    )
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
