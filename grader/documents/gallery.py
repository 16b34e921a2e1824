"""Sorts figures into kinds. Only the pictures that could earn something are decoded."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from grader.documents.capped import Budget
from grader.documents.model import Figure, Plot, Unreadable
from grader.documents.pictures import Look
from grader.documents.sentences import plain
from grader.documents.topics import Passage, Words

KINDS_PER_PICTURE = 2
"""A figure may have two panels. A caption that names every kind does not make it five figures."""
MAX_UNKNOWN = 6
MAX_COMPARED = 60
LABELS = re.compile(r"""def (\w+)|"([^"\n]*)"|'([^'\n]*)'""")
PLOTTING = re.compile(r"plt\.|plot|title|label|savefig|\bax|sns\.|def |\.(?:png|jpe?g|svg|pdf)")
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Kind:
    """A kind of figure."""

    words: Words
    """In a caption, a file name, or the titles and function names of plotting code."""
    code: Words = field(default_factory=lambda: Words(""))
    """Anywhere in plotting code."""


class Shown(NamedTuple):
    figure: Figure
    jpeg: bytes
    """A thumbnail. Empty for a drawing, or a picture that could not be decoded."""
    evidence: Passage


class Gallery(NamedTuple):
    shown: dict[str, Shown]
    """A picture for each kind that has one."""
    drawn: dict[str, Passage]
    """For the other kinds: code that draws one, though no picture was handed in."""
    unknown: list[Shown]
    """Pictures that could be of a missing kind. Empty when no kind is missing."""
    blank: list[str]
    repeated: list[str]


class _Clue(NamedTuple):
    weakness: int
    kinds: list[str]
    text: str


def sort_figures(
    figures: Sequence[Figure], plots: Iterable[Plot], kinds: Mapping[str, Kind], others: Words
) -> Gallery:
    """`others` names pictures that are of none of the kinds, and so are no cause for doubt."""
    gallery = Gallery({}, {}, [], [], [])
    looks = _Looks(figures)
    clues = [list(_clues(figure, kinds, others)) for figure in figures]
    uses = [0] * len(figures)
    undecoded: list[int] = []
    for kind in kinds:
        candidates = [
            (clue.weakness, uses[index], len(clue.kinds), index, clue.text)
            for index, found in enumerate(clues)
            for clue in found
            if kind in clue.kinds and uses[index] < KINDS_PER_PICTURE
        ]
        for *_, index, text in sorted(candidates):
            figure, look = figures[index], looks[index]
            taken = (other for other, used in enumerate(uses) if used and other != index)
            if look is None:
                undecoded.append(index)
            elif look.blank:
                gallery.blank.append(figure.file)
            elif not uses[index] and any(looks.repeat(index, other) for other in taken):
                gallery.repeated.append(figure.file)
            else:
                gallery.shown[kind] = Shown(figure, look.jpeg, Passage(text, figure.file))
                uses[index] += 1
                break
    missing = {name: kind for name, kind in kinds.items() if name not in gallery.shown}
    if missing:
        for plot in plots:
            for name, line in list(_kinds_of_code(plot.code, missing).items())[:KINDS_PER_PICTURE]:
                gallery.drawn.setdefault(name, Passage(line, plot.file))
        known = [index for index, found in enumerate(clues) if found][:MAX_COMPARED]
        doubtful = [*undecoded, *(index for index, found in enumerate(clues) if not found)]
        gallery.unknown.extend(islice(_unknown(doubtful, known, looks), MAX_UNKNOWN))
    return gallery


class _Looks(dict[int, Look | None]):
    """Each figure's look, decoded when first asked for. None if it cannot be."""

    def __init__(self, figures: Sequence[Figure]) -> None:
        self.figures, self.budget = figures, Budget()

    def __missing__(self, index: int) -> Look | None:
        figure = self.figures[index]
        try:
            self[index] = self.budget.run("picture", figure.file, figure.data, Look)
        except Unreadable:
            self[index] = None
        return self[index]

    def repeat(self, index: int, other: int) -> bool:
        first, second = self[index], self[other]
        return first is not None and second is not None and first.repeats(second)


def _unknown(doubtful: list[int], known: list[int], looks: _Looks) -> Iterator[Shown]:
    for index in dict.fromkeys(doubtful):
        figure, look = looks.figures[index], looks[index]
        if look is None or not (look.blank or any(looks.repeat(index, o) for o in known)):
            known.append(index)
            words = Passage(figure.caption or figure.name, figure.file)
            yield Shown(figure, look.jpeg if look else b"", words)


def _clues(figure: Figure, kinds: Mapping[str, Kind], others: Words) -> Iterator[_Clue]:
    """What a picture is said to show. Its caption and name come before its code and its place."""

    def named(text: str) -> list[str]:
        return [name for name, kind in kinds.items() if kind.words.occur_in(text)]

    folder, _, name = figure.name.rpartition("/")
    said = False
    for weakness, text in enumerate((figure.caption, name)):
        form = plain(CAMEL.sub(" ", text))
        if (found := named(form)) or others.occur_in(form):
            said = True
            yield _Clue(weakness, found, text)
    if drawn := _kinds_of_code(figure.code, kinds):
        yield from (_Clue(2, [kind], line) for kind, line in drawn.items())
    elif not said:
        for text in (*reversed(figure.beside.split("\n")), folder.rpartition("/")[2]):
            if found := named(plain(text)):
                yield _Clue(3, found, text)
                return
        if others.occur_in(plain(figure.code + figure.beside)):
            yield _Clue(3, [], "")


def _kinds_of_code(code: str, kinds: Mapping[str, Kind]) -> dict[str, str]:
    """The kinds that code draws, each with the line that shows it."""
    found: dict[str, str] = {}
    for line in filter(PLOTTING.search, code.splitlines()):
        labels = " | ".join("".join(groups) for groups in LABELS.findall(line))
        labels = plain(re.sub(r"\{[^{}]*\}", "", labels))
        for name, kind in kinds.items():
            if name not in found and (
                kind.words.occur_in(labels) or kind.code.occur_in(plain(line))
            ):
                found[name] = line.strip()
    return found
