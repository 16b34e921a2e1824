"""Groups the answers to one question that say the same, so that one key can mark them all.

Like words can say opposite things. So a group keeps to one proposal, the same negations and the
same numbers, and the marker is shown each of its wordings.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from grader.results import Outcome, Picture, Quote
from grader.support.text import fold

SHARED_WORDS = 0.7
"""Of all the words of two like answers, at least this share is in both."""
MAX_WORDINGS = 4
"""More would not be read."""
NEGATION = re.compile(r"no|not|t|never|cannot|none|without|n|ne|non|pas|jamais|aucune?|sans|ni")


class Answer(NamedTuple):
    """What one check found in one hand-in."""

    credit: float
    text: str
    """Empty where it found nothing, or a picture."""
    identity: str = ""
    """Tells apart what `text` does not: a picture, or a passage that was cut short."""


SameAnswer = list[str]
"""The ids of students who gave the very same answer."""


def answer_of(outcome: Outcome, attempt: int) -> Answer:
    quotes = [each for each in outcome.exhibits if isinstance(each, Quote)]
    pictures = [each for each in outcome.exhibits if isinstance(each, Picture)]
    marks = [picture.fingerprint or f"attempt {attempt}" for picture in pictures]
    marks += [
        str(quote.fingerprints or attempt) for quote in quotes if whole_text(quote).endswith("…")
    ]
    text = "" if pictures else " ".join(" ".join(map(whole_text, quotes)).split())
    return Answer(outcome.credit, text, " ".join(marks))


def whole_text(quote: Quote) -> str:
    """A quotation, with what the student's page leaves out of it."""
    return quote.text.removesuffix("…") + quote.rest if quote.rest else quote.text


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", fold(text))


def like_answers(answers: Mapping[str, Answer]) -> list[list[SameAnswer]]:
    """Groups of wordings, the largest group first. `answers` are by student."""
    wordings: dict[Answer, SameAnswer] = defaultdict(list)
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
