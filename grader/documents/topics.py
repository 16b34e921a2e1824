"""Vocabulary, and the passage that shows that a topic is covered."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from grader.documents.handouts import fingerprint_of
from grader.documents.model import Place, Sentence
from grader.results import Message, Quote, Record

MAX_QUOTE, MAX_REST = 400, 2000
LONG_PARAGRAPH = 12
"""Sentences that are further apart than this say nothing of each other."""
# All that stands between the words of one name, or between the items of a list.
JOINED = re.compile(
    r"\w*,? ?(?:(?:et|ou|and|or) )?(?:(?:des?|du|of) |d')?(?:(?:les?|la|the|its|their) |l')?"
)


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
        return re.compile(rf"(?<![a-z]){self._either}")

    @property
    def _either(self) -> str:
        lines = filter(None, map(str.strip, self.source.splitlines()))
        return f"(?:{'|'.join(lines).replace('|+', '') or '(?!)'})"

    def not_after(self, *texts: str) -> "Words":
        """The same words, except just after one of these, such as "not "."""
        return Words("".join(f"(?<!{re.escape(text)})" for text in texts) + self._either)

    def __or__(self, other: "Words") -> "Words":
        return Words(f"{self.source}\n{other.source}")

    def occur_in(self, plain: str) -> bool:
        return self.pattern.search(plain) is not None

    def found_in(self, plain: str) -> set[str]:
        """The different words that occur."""
        return {found[0] for found in self.pattern.finditer(plain)}

    def apart_in(self, plain: str) -> set[str]:
        """The same, but "a list of numbers" or "rows, columns and cells" gives only one.

        Two words that stand apart have something said between them.
        """
        words, end = set(), None
        for found in self.pattern.finditer(plain):
            if end is None or not JOINED.fullmatch(plain, end, found.start()):
                words.add(found[0])
            end = found.end()
        return words


NO_WORDS = Words("")


class Passage(Record, frozen=True):
    """A student's words, with the file and the place where they start."""

    text: str
    file: str
    place: Place = Place()
    sentences: tuple[Sentence, ...] = ()
    after: str = ""
    """What follows it in the same answer, starting with a space."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence], after: Sequence[Sentence] = ()) -> "Passage":
        text = " ".join(sentence.text for sentence in sentences)
        rest = "".join(f" {sentence.text}" for sentence in after)
        return cls(text, sentences[0].file, sentences[0].place, tuple(sentences), rest)

    def quote(self, label: Message, flags: Sequence[Message] = ()) -> Quote:
        """The exhibit that shows it. Only staff see the `flags`."""
        text = self.text if len(self.text) <= MAX_QUOTE else self.text[: MAX_QUOTE - 1] + "…"
        cut_off = "" if text == self.text else self.text[MAX_QUOTE - 1 :]
        at, fingerprints = self.place, (fingerprint_of(s.plain) for s in self.sentences)
        return Quote(
            label,
            text,
            self.file,
            heading=at.heading,
            page=at.page,
            cell=at.cell,
            paragraph=at.paragraph,
            rest=(cut_off + self.after)[:MAX_REST],
            flags=tuple(flags),
            fingerprints=tuple(filter(None, fingerprints)),
        )


class _Candidate(NamedTuple):
    enough: bool
    rank: tuple[int, int]
    sentences: list[Sentence]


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
    """How many neighbouring sentences on each side may bring details. Unless it is 0, so may the
    rest of the paragraph."""
    unless: Words | None = None
    """A sentence with one of these, or under one, is about something else."""
    otherwise: "Topic | None" = None

    def __or__(self, other: "Topic") -> "Topic":
        return replace(self, otherwise=self.otherwise | other if self.otherwise else other)

    def passage_in(self, sentences: Sequence[Sentence]) -> Passage | None:
        """The best passage that covers the topic."""
        return _best([found for found in self._candidates(sentences) if found.enough])

    def closest_in(self, sentences: Sequence[Sentence]) -> Passage | None:
        """The best passage on the subject, even if it lacks details. It is for a person to read."""
        return _best(list(self._candidates(sentences)))

    def _candidates(self, sentences: Sequence[Sentence]) -> Iterator[_Candidate]:
        """Each place where the subject is named. More details in fewer sentences rank higher."""
        prose = [s for s in sentences if s.prose and not self._is_off(s)]
        above = {text for sentence in prose for text in (sentence.heading, sentence.lead)}
        headings = set(filter(self.subject.occur_in, above))
        for index, sentence in enumerate(prose):
            named = self.subject.occur_in(sentence.plain)
            under = sentence.heading in headings or sentence.lead in headings
            if named or under:
                passage, details = self._around(prose, index)
                merit = min(details, self.at_least + 2) + 2 * named + under - len(passage)
                yield _Candidate(details >= self.at_least, (merit, details), passage)
        if self.otherwise:
            yield from self.otherwise._candidates(sentences)

    def _is_off(self, sentence: Sentence) -> bool:
        return bool(self.unless and self.unless.occur_in(f"{sentence.heading} {sentence.plain}"))

    def _around(self, prose: Sequence[Sentence], index: int) -> tuple[list[Sentence], int]:
        """A sentence with the neighbours that it needs, and how many details they have."""
        centre = prose[index]
        details = self.details.found_in(centre.plain)
        taken = [index]
        steps = range(1, max(self.reach, LONG_PARAGRAPH) + 1) if self.reach else ()
        for other in (index + side * step for step in steps for side in (1, -1)):
            if len(details) >= self.at_least:
                break
            if not 0 <= other < len(prose):
                continue
            near = prose[other]
            together = (near.file, near.heading) == (centre.file, centre.heading) and (
                abs(other - index) <= self.reach or near.place.paragraph == centre.place.paragraph
            )
            if together and (more := self.details.found_in(near.plain) - details):
                details |= more
                taken.append(other)
        return [prose[position] for position in sorted(taken)], len(details)


def _best(candidates: list[_Candidate]) -> Passage | None:
    best = max(candidates, key=lambda found: (found.enough, found.rank), default=None)
    return best and Passage.of(best.sentences)
