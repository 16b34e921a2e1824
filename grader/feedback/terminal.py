"""Summaries as plain text, which any console can show and no student's text can steer."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from typing import get_args

from grader.feedback import values
from grader.feedback.naming import name_of
from grader.feedback.overview import Overview, overview_of
from grader.feedback.student import CheckView, Feedback, Status
from grader.feedback.words import PlainWords
from grader.messages import staff_language
from grader.results import Message, Note, Raised, Rubric, Value, msg
from grader.scoring import Grade
from grader.settings import Language, Text

WIDTH = 79
MOST_NAMED = 3
MARK = re.compile(r"\[.*?\] |[+-] ")
"""What a check or a note starts with. Its later lines are indented past that."""
STAND_INS = {
    **dict(zip("−–—’‘′“”«»×·⊙≈∂⁄", '---\'\'\'""""x**~d/', strict=True)),
    "→": "->",
    "←": "<-",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "ᵀ": "^T",
    "∞": "inf",
    "œ": "oe",
}


def printable(text: str, encoding: str = "utf-8") -> str:
    """One line without control characters, in which what `encoding` lacks is spelt another way."""
    return "".join(c if " " <= c <= "~" else _character(c, encoding) for c in text)


def _character(character: str, encoding: str) -> str:
    if character.isspace():
        return " "
    if not character.isprintable():
        return ascii(character)[1:-1]
    # A legacy code page has a superscript or two, which look odd among the others spelt out.
    needed = "⁽" if character in "¹²³" else character
    if needed.encode(encoding, "ignore").decode(encoding):
        return character
    if character in STAND_INS:
        return STAND_INS[character]
    if (name := unicodedata.name(character, "")).startswith("GREEK"):
        return name.split()[-1].lower()
    pieces = unicodedata.normalize("NFKD", character)
    if pieces == character:
        return "" if unicodedata.combining(character) else "?"
    return printable(pieces, encoding)


def check_summary(
    rubric: Rubric, grade: Grade, language: Language | None = None, *, encoding: str = "utf-8"
) -> str:
    """What the self-check prints. The thing to fix comes last, where the eye is."""
    feedback, say = Feedback(rubric, grade), PlainWords.of(rubric, language)
    lines = []
    for indent, text in _check_lines(feedback, say):
        margin, text = " " * indent, printable(text, encoding)
        hanging = margin + " " * (mark.end() if (mark := MARK.match(text)) else 0)
        lines.append(textwrap.fill(text, WIDTH, initial_indent=margin, subsequent_indent=hanging))
    return "\n".join(lines)


def _check_lines(feedback: Feedback, say: PlainWords) -> Iterator[tuple[int, str]]:
    yield 0, f"{say(feedback.rubric.settings.title)} - {say('page.self-check')}"
    yield from ((2, say(note)) for note in feedback.result.findings.notes)
    width = max(len(say(f"terminal.{label}")) for label in (*get_args(Status), "to-do"))
    for part in feedback.parts:
        yield from ((0, ""), (0, say(part.info.title)))
        for check in part.checks:
            title = say(check.info.title)
            if check.is_unmet:
                title = say("page.looked-for", check=title)
            label = "to-do" if check.is_unwritten else check.status
            yield 2, f"[{say(f'terminal.{label}'):^{width}}] {title}"
            if not feedback.leads_with(check):
                yield from ((width + 5, line) for line in _details(feedback, check, say))
    yield 0, ""
    yield from _lead(feedback, say)
    passed, total = feedback.tally
    yield 0, say("terminal.tally", passed=passed, total=total)
    if unchecked := [say(part.title) for part, extent in feedback.unchecked if extent == "not"]:
        yield 0, say("terminal.unchecked", parts=unchecked)


def _lead(feedback: Feedback, say: PlainWords) -> Iterator[tuple[int, str]]:
    stories: list[tuple[Text | Message, list[str]]] = [
        (mistake.title, [say(mistake.explanation), *map(say, diagnosis.evidence)])
        for mistake, diagnosis in feedback.diagnoses
    ]
    if feedback.lead == "check" and (check := feedback.first_failed):
        asked = say("page.asked", check=check.info.title)
        stories.insert(0, (feedback.heading_of(check), [asked, *_details(feedback, check, say)]))
    if feedback.lead == "syntax" and feedback.syntax_error:
        stories.insert(0, (msg("slips.syntax"), [say(feedback.syntax_error)]))
    if feedback.lead in ("no-file", "no-code"):
        yield from (
            (0, say("terminal.fix-first", what=say(f"page.{feedback.lead}.title"))),
            (0, ""),
        )
    if feedback.lead == "first-fault" and (fault := feedback.result.first_fault):
        yield from ((0, say("terminal.fix-first", what=fault)), (0, ""))
    for n, (title, lines) in enumerate(stories):
        yield 0, say("terminal.fix-next" if n else "terminal.fix-first", what=say(title))
        yield from ((2, line) for line in [*lines, ""])


def _details(feedback: Feedback, check: CheckView, say: PlainWords) -> Iterator[str]:
    outcome = check.outcome
    if check.status == "waiting" or (check.status == "passed" and check.info.points):
        return
    if feedback.is_blank_told(check):
        return
    if outcome.message:
        yield say(outcome.message)
    if feedback.told_in(check):
        yield say("terminal.same-error")
    elif (at := outcome.raised) and check.is_unwritten and at.function and not at.text:
        yield say("terminal.unwritten", function=at.function, file=at.file, line=at.line)
    elif outcome.raised:
        yield from _raised(outcome.raised, say)
    if mismatch := outcome.mismatch:
        digits = values.digits_for(mismatch.expected, mismatch.got, mismatch.cell)
        yield from _value("terminal.expected", mismatch.expected, digits, say)
        yield from _value("terminal.got", mismatch.got, digits, say)
    for note in check.exhibits:
        if isinstance(note, Note):
            yield {True: "+ ", False: "- ", None: ""}[note.ok] + say(note.message)


def _raised(raised: Raised, say: PlainWords) -> Iterator[str]:
    yield f"{raised.type}: {raised.text}"
    if raised.file:
        yield say(
            "terminal.place", file=raised.file, line=raised.line, source=raised.source.strip()
        )
    for at in raised.callers:
        yield say("terminal.called-from", file=at.file, line=at.line, source=at.source)


def _value(label: str, value: Value, digits: int, say: PlainWords) -> Iterator[str]:
    shape = say("page.shape", shape=str(value.shape))
    rows = [[say.cell(number, digits) for number in row] for row in value.rows if row]
    if not rows:
        yield say(label, value=value.text or ("" if value.shape is None else shape))
    elif not value.shape:
        yield say(label, value=rows[0][0])
    else:
        yield say(label, value=shape)
        width, cut = max(len(cell) for row in rows for cell in row), values.cut_sides(value)
        for row in rows:
            yield "  " + "  ".join(cell.rjust(width) for cell in row) + (" ..." if cut else "")


def class_summary(
    rubric: Rubric, grades: Iterable[Grade] | Overview, *, encoding: str = "utf-8"
) -> str:
    """The few lines after `grade`: how it went, and what is left to do."""
    overview, say = overview_of(rubric, grades), PlainWords.of(rubric, staff_language())
    scores, students = overview.scores, say.count("class.students", len(overview.grades))
    lines = [say("summary.graded", count=len(scores), students=students)]
    if overview.median is not None:
        median, most = say.points(overview.median), say.points(overview.max_score)
        low, high = say.points(min(scores)), say.points(max(scores))
        lines[0] += " " + say("summary.median", median=median, most=most, low=low, high=high)
    if mistakes := overview.mistakes[:MOST_NAMED]:
        lines.append(say("summary.mistakes"))
        lines += [f"{len(rows):5}  {say(mistake.title)}" for mistake, rows in mistakes]
    for label, rows in (
        ("summary.doubts", overview.in_doubt),
        ("summary.to-mark", overview.to_mark),
        ("summary.missing", overview.in_state("missing")),
        ("summary.ungraded", overview.in_state("ungraded")),
    ):
        if rows:
            named = [name_of(row.student) for row in rows[:MOST_NAMED]]
            names = ("; " if any("," in name for name in named) else ", ").join(named)
            more = say("input.and-more", n=len(rows) - MOST_NAMED) if len(rows) > MOST_NAMED else ""
            lines.append(say(label, count=len(rows), names=names + more))
    causes = [cause for cause in overview.causes if cause]
    lines += [f"  {textwrap.shorten(cause, 300)}" for cause in causes[:MOST_NAMED]]
    return "\n".join(printable(line, encoding) for line in lines)
