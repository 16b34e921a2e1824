"""Groups the answers to one question that say the same, so that one key can mark them all.

Like words can say opposite things. So a group keeps to one proposal, the same negations and the
same numbers, and the marker is shown each of its wordings.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from grader.results import Note, Outcome, Picture, Quote
from grader.scoring import Grade
from grader.support.text import fold

SHARED_WORDS = 0.7
"""Of all the words of two like answers, at least this share is in both."""
MAX_WORDINGS = 4
"""More would not be read."""
NEGATION = re.compile(r"no|not|t|never|cannot|none|without|n|ne|non|pas|jamais|aucune?|sans|ni")


class FoundAnswer(NamedTuple):
    """What one check found in one hand-in."""

    credit: float
    text: str
    """Empty where it found nothing, or a picture."""
    identity: str = ""
    """Tells apart what `text` does not: a picture, a passage cut short, what the check said."""


SameAnswer = list[str]
"""The ids of students who gave the very same answer."""


def outcomes_to_read(grade: Grade) -> dict[str, Outcome]:
    """By check: its outcome, with all that a marker must see to judge it alone.

    A picture that no check took is shown once in a result, yet may be what any of them missed.
    """
    outcomes = [o for o in grade.result.outcomes if o.check in grade.checks] if grade.result else []
    spare: dict[str, list[Picture]] = defaultdict(list)
    for outcome in (o for o in outcomes if o.status == "failed"):
        pictures = (each for each in outcome.exhibits if isinstance(each, Picture))
        spare[grade.checks[outcome.check].part] += pictures

    def with_spare(outcome: Outcome) -> Outcome:
        more = [p for p in spare[grade.checks[outcome.check].part] if p not in outcome.exhibits]
        return replace(outcome, exhibits=(*outcome.exhibits, *more)) if more else outcome

    return {o.check: with_spare(o) if o.status == "failed" else o for o in outcomes}


def answer_of(outcome: Outcome, attempt: int) -> FoundAnswer:
    quotes = [each for each in outcome.exhibits if isinstance(each, Quote)]
    pictures = [each for each in outcome.exhibits if isinstance(each, Picture)]
    marks = [picture.fingerprint or f"attempt {attempt}" for picture in pictures]
    marks += [
        str(quote.fingerprints or attempt) for quote in quotes if whole_text(quote).endswith("…")
    ]
    notes = [each for each in outcome.exhibits if isinstance(each, Note)]
    marks.append(str((outcome.message, outcome.nothing_handed_in, notes)))
    text = "" if pictures else " ".join(" ".join(map(whole_text, quotes)).split())
    return FoundAnswer(outcome.credit, text, " ".join(marks))


def whole_text(quote: Quote) -> str:
    """A quotation, with what the student's page leaves out of it."""
    return quote.text.removesuffix("…") + quote.rest if quote.rest else quote.text


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", fold(text))


def like_answers(answers: Mapping[str, FoundAnswer]) -> list[list[SameAnswer]]:
    """Groups of wordings, the largest group first. `answers` are by student."""
    wordings: dict[FoundAnswer, SameAnswer] = defaultdict(list)
    for student, answer in answers.items():
        wordings[answer].append(student)
    words = {answer: words_in(answer.text) for answer in wordings}
    frequency = Counter(word for each in words.values() for word in set(each))
    groups: list[list[SameAnswer]] = []
    index: dict[object, list[tuple[frozenset[str], list[SameAnswer]]]] = defaultdict(list)
    for answer, students in sorted(wordings.items(), key=lambda pair: -len(pair[1])):
        own = frozenset(words[answer])
        meaning = tuple(w for w in words[answer] if w.isdecimal() or NEGATION.fullmatch(w))
        # Two sets that are alike enough must share one of the rarest words of each.
        rarest = sorted(own, key=lambda word: (frequency[word], word))
        rarest = rarest[: int(len(own) * (1 - SHARED_WORDS)) + 1]
        keys = [(answer.credit, answer.identity, meaning, word) for word in rarest]
        fitting = (
            group
            for key in keys
            for theirs, group in index[key]
            if len(group) < MAX_WORDINGS and len(own & theirs) >= SHARED_WORDS * len(own | theirs)
        )
        if found := next(fitting, None):
            found.append(students)
        else:
            groups.append([students])
            for key in keys:
                index[key].append((own, groups[-1]))
    return sorted(groups, key=lambda group: -sum(map(len, group)))
