"""Reads what staff type, in a command, a form or a cell: points, dates, files and names."""

import re
from collections.abc import Sequence
from datetime import datetime, time
from difflib import get_close_matches

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.messages import label, msg
from grader.results import Choice
from grader.scoring import CheckScore, Grade, UseAttempt
from grader.support.text import fold

NUMBER = r"(?:\d{1,9}[.,]?\d*|[.,]\d+)"
# A spreadsheet may turn 1/2 into ½, which folds to a fraction with a slash of its own.
POINTS = re.compile(rf"([+-]?{NUMBER})(?:\s*[/⁄]\s*({NUMBER}))?")
SHOWN = 60
"""So many characters of a wrong text are quoted back."""


def maximum_of(grade: Grade, part: str) -> float:
    """What a part is worth, or the total under the empty name."""
    if part and part not in grade.parts:
        raise UserError(msg("marking.no-such-part", part=part[:SHOWN], parts=list(grade.parts)))
    return grade.parts[part].max_score if part else grade.max_score


def check_of(grade: Grade, check: str) -> CheckScore:
    """A check of this grade, by its id. Only one that is worth points can be marked."""
    if not grade.result:
        raise UserError(msg("marking.nothing-to-mark", student=label(grade.student)))
    worth = [name for name, found in grade.checks.items() if found.max_score]
    if check not in worth:
        nearest = get_close_matches(check[:SHOWN], worth, 3, cutoff=0)
        raise UserError(msg("marking.no-such-check", check=check[:SHOWN], nearest=nearest))
    return grade.checks[check]


def points_from(text: str, maximum: float) -> float:
    """Read `12.5`, `12,5`, `−2` or `12,5/15`. A stated maximum must be the right one."""
    match = POINTS.fullmatch(fold(text).strip().replace("−", "-"))
    if not match:
        raise UserError(msg("marking.not-a-number", text=text[:SHOWN]))
    points, out_of = (float(number.replace(",", ".")) for number in match.groups(f"{maximum:f}"))
    if round(out_of, 2) != round(maximum, 2):
        raise UserError(
            msg("marking.other-maximum", text=text[:SHOWN], theirs=out_of, most=maximum)
        )
    return points


def date_from(text: str) -> datetime:
    """Read a date with the year first. A day alone means its end."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise UserError(msg("marking.not-a-date", text=text[:SHOWN])) from None
    return moment if len(text.strip()) > 10 else datetime.combine(moment, time(23, 59, 59))


def choice_from(
    book: Gradebook, grade: Grade, files: Sequence[str], pairs: Sequence[str]
) -> Choice:
    """Read the files to grade, each by its path or the end of it, and `NAME=THEIRS` pairs."""
    attempt = book.attempt(grade.attempt)
    if attempt is None:
        raise UserError(msg("marking.nothing-to-choose", student=label(grade.student)))
    names, known = {}, book.rubric.settings.code.names
    for pair in pairs:
        ours, _, theirs = map(str.strip, pair.partition("="))
        if not ours or not theirs or (known and ours.partition(".")[0] not in known):
            raise UserError(msg("marking.bad-mapping", text=pair[:SHOWN], names=known))
        names[ours] = theirs
    present, chosen = book.files_seen(attempt), []
    for wanted in (file.replace("\\", "/") for file in files):
        fits = [name for name in present if name.endswith(f"/{wanted}")]
        if present and wanted not in present and len(fits) != 1:
            raise UserError(msg("marking.no-such-file", name=wanted[:200], files=present))
        chosen.append(fits[0] if fits and wanted not in present else wanted)
    return Choice(tuple(chosen), names)


def attempt_from(book: Gradebook, student: str, place: int) -> UseAttempt:
    """The decision that makes a student's attempt count. 1 is their first."""
    own = book.attempt_ids([student])[student]
    if not 1 <= place <= len(own):
        who = label(book.grade(student).student)
        raise UserError(msg("marking.no-such-attempt", student=who, made=len(own), place=place))
    return UseAttempt(own[place - 1], own[-1])
