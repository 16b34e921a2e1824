"""Vocabulary, and the passage that shows that a topic is covered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grader.documents.filler import BLANK, is_filler
from grader.documents.model import Sentence
from grader.results import Message, Quote, Record

MAX_QUOTE = 400


@dataclass(frozen=True)
class Words:
    """Regular expressions, separated by `|` or by lines, that match from the start of a word.

    They see text in lower case, without accents, and with spaces for hyphens. So `converg`
    finds "converge" and "Convergence", and `sur ?apprent` finds "sur-apprentissage".
    A line that starts with `+` carries on the line before.
    """

    source: str

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        lines = filter(None, map(str.strip, self.source.splitlines()))
        either = "|".join(lines).replace("|+", "")
        return re.compile(rf"(?<![a-z])(?:{either or '(?!)'})")

    def __or__(self, other: "Words") -> "Words":
        return Words(f"{self.source}\n{other.source}")

    def occur_in(self, plain: str) -> bool:
        return self.pattern.search(plain) is not None

    def found_in(self, plain: str) -> set[str]:
        """The different words that occur."""
        return {found[0] for found in self.pattern.finditer(plain)}


class Passage(Record, frozen=True):
    """A student's words, and the file that they are in."""

    text: str
    file: str

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Passage":
        return cls(" ".join(sentence.text for sentence in sentences), sentences[0].file)

    def quote(self, label: Message) -> Quote:
        text = self.text if len(self.text) <= MAX_QUOTE else self.text[: MAX_QUOTE - 1] + "…"
        return Quote(label, text, self.file)


def _label(sentence: Sentence) -> str:
    """The few words before a colon, if something follows it."""
    label, _, rest = sentence.plain.partition(":")
    return label if rest and len(label.split()) <= 3 else ""


@dataclass(frozen=True)
class Topic:
    """A subject that is named, and details that show that something is said about it.

    `first | second` is covered when either is.
    """

    subject: Words
    """In a sentence of real prose, or in the heading above it."""
    details: Words
    at_least: int = 1
    """How many different details."""
    reach: int = 1
    """How many neighbouring sentences may bring details."""
    unless: Words | None = None
    """A sentence with one of these is about something else."""
    listed: bool = False
    """Items of a list and lines such as "Pros: …" count too, though they are not sentences."""
    otherwise: "Topic | None" = None

    def __or__(self, other: "Topic") -> "Topic":
        return replace(self, otherwise=self.otherwise | other if self.otherwise else other)

    def passage_in(self, sentences: Sequence[Sentence]) -> Passage | None:
        """The shortest and then the most detailed passage that covers the topic."""
        prose = [s for s in sentences if s.prose or self._is_listed(s)]
        headings = {
            h for h in {h for s in prose for h in (s.heading, s.lead)} if self.subject.occur_in(h)
        }
        best: tuple[tuple[int, bool, int], list[Sentence]] | None = None
        for index, sentence in enumerate(prose):
            named = self.subject.occur_in(sentence.plain if sentence.prose else _label(sentence))
            under = sentence.heading in headings or sentence.lead in headings
            if (named or under) and not self._is_off(sentence):
                passage, details = self._around(prose, index)
                rank = (-len(passage), named, details)
                if details >= self.at_least and (best is None or rank > best[0]):
                    best = rank, passage
        if best:
            return Passage.of(best[1])
        return self.otherwise.passage_in(sentences) if self.otherwise else None

    def _is_listed(self, sentence: Sentence) -> bool:
        if not self.listed or sentence.copied or sentence.title:
            return False
        listed = sentence.item or self.subject.occur_in(_label(sentence))
        return listed and not (is_filler(sentence.plain) or BLANK.search(sentence.text))

    def _is_off(self, sentence: Sentence) -> bool:
        return self.unless is not None and self.unless.occur_in(sentence.plain)

    def _around(self, prose: Sequence[Sentence], index: int) -> tuple[list[Sentence], int]:
        """A sentence with the neighbours that it needs, and how many details they have."""
        centre = prose[index]
        details = self.details.found_in(centre.plain)
        taken = [index]
        for other in (index + side * (step + 1) for step in range(self.reach) for side in (1, -1)):
            if len(details) >= self.at_least or not 0 <= other < len(prose):
                continue
            near = prose[other]
            together = (near.file, near.heading) == (centre.file, centre.heading)
            more = self.details.found_in(near.plain) - details
            if more and together and not self._is_off(near):
                details |= more
                taken.append(other)
        return [prose[position] for position in sorted(taken)], len(details)
