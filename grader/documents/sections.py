"""Finds a report's sections: by the names of their headings, or by what stands under them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from grader.documents.model import BOLD, Document, Paragraph, Sentence
from grader.documents.topics import Topic, Words

NUMBERING = re.compile(
    r"(?::[a-z0-9_+ -]{1,30}: ?)?"  # an emoji, by its Markdown name
    r"\W*(?:(?:partie|part|section|chapitre|chapter) )?"
    r"(?:(\d{1,2}(?:\.\d{1,2})*)(?!\d)|(?:[ivx]{1,4}|[a-h])(?= ?[-.)/:–—]| [a-z]{5}))?\W*"
    r"(?:(?:les?|la|une?|the|an?|nos|notre|mes|our|my) |l')?"
)
SUBTITLE = re.compile(r"\s*(?::|[-–—] |\.\s|\.$|\()")
CONJUNCTION = re.compile(r" (?:et|and|&) | ?[/,] ?")
LEADER = re.compile(r"(?:\. ?){4}")
BARE, RUN_IN = BOLD + 1, BOLD + 2
ASIDE = ""
SEVERAL = 2


class Heading(NamedTuple):
    depth: tuple[int, int]
    """How it is set, then how deep its number goes. Less is more important."""
    names: tuple[str, ...] = ()
    loose: bool = False
    numbered: bool = False


_Line = tuple[Paragraph, Heading | None]


@dataclass
class _Stretch:
    """A heading, and what follows it up to the next."""

    names: list[str]
    """The sections that the names of the headings above put it in."""
    own: bool = False
    """Its heading is the student's own, and is not a smaller one inside a section."""
    named: bool = False
    """Its heading names a section."""
    sentences: list[Sentence] = field(default_factory=list)
    content: list[Sentence] = field(default_factory=list)
    """The same, but for a heading's subtitle, which is not prose here."""


@dataclass
class Report:
    """A file, or one of the reports that follow each other in it."""

    file: str
    sentences: list[Sentence] = field(default_factory=list)
    sections: dict[str, list[Sentence]] = field(default_factory=dict)
    """By id, for each heading that was found, even with nothing under it."""


@dataclass(frozen=True)
class Outline:
    """The sections that a report should have, in order, each with the words that may head it."""

    sections: Mapping[str, Words]
    loosely: Mapping[str, Words] = field(default_factory=dict)
    """Words that head a section only in a report that has no plainer heading for it."""
    asides: Words = field(default_factory=lambda: Words(""))
    """Headings of what belongs to no section, such as references."""
    contents: Mapping[str, Sequence[Topic]] = field(default_factory=dict)
    """What each section treats. It places what stands under a heading of the student's own."""

    def reports_in(self, document: Document) -> list[Report]:
        """A new report starts wherever the outline starts again."""
        lines = [(paragraph, self._heading(paragraph)) for paragraph in document.paragraphs]
        starts = self._starts([heading for _, heading in lines])
        spans = zip(starts, [*starts[1:], None], strict=True)
        reports = [self._report(document.file, lines[start:end]) for start, end in spans]
        for report in reports[:-1]:
            # A table of contents: what follows its last line is not that section.
            *listed, _ = [*report.sections.values()] or [[]]
            written = any(s.prose and not s.item for part in listed for s in part)
            if len(listed) >= 2 and not written:
                report.sections.clear()
        return reports

    def _report(self, file: str, lines: list[_Line]) -> Report:
        report, first, last = Report(file), *self._ends
        stretches = list(_stretches(lines, list(self.sections)))
        gaps = _gaps(stretches, list(self.sections))
        treated = [
            self._treated_in(stretch.content, gap) if stretch.own else []
            for stretch, gap in zip(stretches, gaps, strict=True)
        ]
        final = [n for n, names in enumerate(treated) if names][-2:]  # a postscript may follow
        for index, (stretch, found) in enumerate(zip(stretches, treated, strict=True)):
            # Only what opens a report can be its first section, and what ends it its last.
            opens = not any(s.prose for part in report.sections.values() for s in part)
            ends = index in final and not opens and not any(s.named for s in stretches[index:])
            found = [n for n in found if (opens or n != first) and (ends or n != last)]
            # The first section does not run on into the student's own headings.
            names = found if found and stretch.names == [first] else [*stretch.names, *found]
            report.sentences += stretch.sentences
            for name in dict.fromkeys(names):
                report.sections.setdefault(name, []).extend(stretch.content)
        return report

    def _treated_in(self, sentences: list[Sentence], gap: str | None) -> list[str]:
        """The sections that a text could be.

        The first and last need one of their topics, and so does the `gap` that it stands in.
        Another needs several, or to be the only one that the text starts on.
        """
        first, last = self._ends
        found = {
            name: passages
            for name, topics in self.contents.items()
            if (passages := [*filter(None, (topic.passage_in(sentences) for topic in topics))])
        }
        inner = [name for name in found if name not in (first, last)]
        started: list[str] = []
        for _, paragraph in groupby(sentences if inner else (), lambda s: s.place.paragraph):
            text = list(paragraph)
            if started := [n for n in inner if any(t.passage_in(text) for t in self.contents[n])]:
                break
        return [
            name
            for name, passages in found.items()
            if name in (first, last, gap) or len(passages) >= SEVERAL or started == [name]
        ]

    def _starts(self, headings: list[Heading | None]) -> list[int]:
        first, last = self._ends
        starts = [0]
        seen: dict[str, tuple[int, int]] = {}
        for index, heading in enumerate(headings):
            if heading is None or heading.loose:
                continue
            top = min(seen.values(), default=heading.depth)
            again = first in heading.names and bool(seen.keys() - {first})
            if last in seen and heading.depth[0] < RUN_IN:
                again = again or any(name in seen for name in heading.names if name != last)
            title = not heading.names and heading.depth[0] < min(top[0], BOLD)
            # After an outline typed as a list, the real headings may be set in any way.
            lowest = max(top, (BARE, 0)) if top[0] >= BOLD else top
            if (again and heading.depth <= lowest) or (title and len(seen) >= 3):
                starts.append(index)
                seen = {}
            for name in filter(None, heading.names):
                seen[name] = min(heading.depth, seen.get(name, heading.depth))
        return starts

    @property
    def _ends(self) -> tuple[str, str]:
        order = list(self.sections)
        return order[0], order[-1]

    @cached_property
    def _any_name(self) -> Words:
        every = (*self.sections.values(), *self.loosely.values(), self.asides)
        return Words("\n".join(words.source for words in every))

    def _heading(self, paragraph: Paragraph) -> Heading | None:
        first = paragraph.sentences[0]
        text = " ".join(sentence.plain for sentence in paragraph.sentences[:3])[:200]
        number = NUMBERING.match(text)
        assert number  # every part of it is optional
        text = text[number.end() :]
        title, *rest = SUBTITLE.split(text, maxsplit=1)
        level = paragraph.level or self._level_of_line(paragraph, title, text)
        if not level:
            return None
        heading = Heading((level, (number[1] or "").count(".")), numbered=bool(number[1]))
        # In a line of text, the name must be all that comes before the colon.
        whole = level == RUN_IN or (level == BARE and not rest and first.prose)
        pieces = _pieces(title)
        if names := _names(self.sections, pieces, whole):
            return heading._replace(names=names)
        if first.item:
            return None
        if level != RUN_IN and _names({ASIDE: self.asides}, pieces[:1], whole):
            return heading._replace(names=(ASIDE,))
        # "A short introduction", "Lab 2: results"
        within = [name for name, words in self.sections.items() if words.occur_in(text[:60])]
        names = () if whole else tuple(within)
        names += _names(self.loosely, pieces, whole)
        if names:
            return heading._replace(names=tuple(dict.fromkeys(names)), loose=True)
        return None if whole else heading

    def _level_of_line(self, paragraph: Paragraph, title: str, text: str) -> int:
        """Whether a line that is not marked as a heading could be one, or could start with one."""
        words = title.split()
        if not 0 < len(words) <= 6 or LEADER.search(text) or not self._any_name.occur_in(title):
            return 0
        initial = next(letter for letter in f"{paragraph.text}a" if letter.isalpha())
        if initial.islower() and len(words) > 1:
            return 0
        closed = paragraph.text.endswith((".", ";", ",")) and text.rstrip(".") != words[0]
        return RUN_IN if closed or len(text) > 90 else BARE


def _gaps(stretches: list[_Stretch], order: list[str]) -> list[str | None]:
    """For each stretch, the one section that the outline has between the named ones around it."""
    between = {(a, c): b for a, b, c in zip(order, order[1:], order[2:], strict=False)}
    named = [(n, s.names) for n, s in enumerate(stretches) if s.named and s.names]
    gaps: list[str | None] = [None] * len(stretches)
    for (start, before), (end, after) in pairwise(named):
        gaps[start:end] = [between.get((before[-1], after[0]))] * (end - start)
    return gaps


def _pieces(title: str) -> list[str]:
    return [_without_article(piece) for piece in CONJUNCTION.split(title.strip(" *#="))]


def _without_article(text: str) -> str:
    return re.sub(r"^\W*(?:(?:les?|la|the) |l')?", "", text).strip()


def _names(sections: Mapping[str, Words], pieces: list[str], whole: bool) -> tuple[str, ...]:
    def heads(words: Words, piece: str) -> bool:
        found = words.pattern.match(piece)
        return found is not None and not (whole and " " in piece[found.end() :])

    return tuple(name for name, words in sections.items() if any(heads(words, p) for p in pieces))


def _stretches(lines: list[_Line], order: list[str]) -> Iterator[_Stretch]:
    plainest: dict[str, _Position] = {}
    for index, (_, heading) in enumerate(lines):
        if heading and not heading.loose:
            place = _Position(heading.depth, index)
            plainest |= {name: min(place, plainest.get(name, place)) for name in heading.names}
    plainest.pop(ASIDE, None)
    stack: list[Heading] = []
    stretch, aside = _Stretch([]), None
    for index, (paragraph, heading) in enumerate(lines):
        is_title = False
        if heading:
            names = tuple(
                name
                for name in heading.names
                if (_fits(name, index, plainest, order) if heading.loose else True)
                and not (stack and _is_minor(name, heading, plainest))
            )
            # "Conclusion: it works" among the results does not end them.
            inside = heading.depth[0] == RUN_IN and bool(stack) and stack[0].depth[0] < RUN_IN
            if names or heading.depth[0] < RUN_IN:
                stack = _enter(stack, heading._replace(names=names, loose=heading.loose or inside))
                if aside is None or heading.depth <= aside:
                    aside = heading.depth if names == (ASIDE,) else None
                within = any(h.depth < heading.depth and h.names != (order[0],) for h in stack)
                own = not (names or within or aside)
                yield stretch
                stretch = _Stretch(_open_sections(stack), own, named=any(names))
                is_title = bool(names) and heading.depth[0] < RUN_IN
        stretch.sentences += paragraph.sentences
        stretch.content += (replace(s, prose=False) if is_title else s for s in paragraph.sentences)
    yield stretch


class _Position(NamedTuple):
    depth: tuple[int, int]
    line: int


def _fits(name: str, line: int, plainest: Mapping[str, _Position], order: list[str]) -> bool:
    """A loose name fills a gap in the outline: "Architecture" among the results is no method."""
    major = {other: place for other, place in plainest.items() if place.depth[0] < RUN_IN}
    return name not in major and all(
        (place.line < line) == (order.index(other) < order.index(name))
        for other, place in major.items()
    )


def _is_minor(name: str, heading: Heading, plainest: Mapping[str, _Position]) -> bool:
    """A small "Results" inside the methods is not the section, if a large one comes elsewhere."""
    return (
        not heading.loose and name in plainest and heading.depth > max(plainest[name].depth, (2, 0))
    )


def _enter(stack: list[Heading], heading: Heading) -> list[Heading]:
    """The named headings that are still open after this one."""
    above = [other for other in stack if other.depth < heading.depth]
    level = [other for other in stack if other.depth == heading.depth and other.names != (ASIDE,)]
    if heading.names and heading.names != (ASIDE,):
        # A heading without a number may still follow one with a number, or the reverse.
        peers = heading.depth[0] >= BOLD and not heading.loose
        return [*(other for other in above if not (peers and other.depth[0] >= BOLD)), heading]
    if heading.names:  # questions among the results stay among the results
        return above if above else [*level, heading]
    # Many students set all their headings alike, so only a number shows that a section is over.
    closes = heading.numbered and heading.depth[0] < BOLD
    if heading.depth[0] >= BOLD and not above and not level:
        return stack
    return [*above, *(other for other in level if not (closes and other.numbered))]


def _open_sections(stack: list[Heading]) -> list[str]:
    """The innermost heading's; one that is only loosely named leaves the outer one open too."""
    names: dict[str, None] = {}
    for heading in reversed(stack):
        names |= dict.fromkeys(heading.names)
        if not heading.loose:
            break
    return [name for name in names if name != ASIDE]
