"""Finds a picture for each kind of figure. Pictures are read only while a kind is missing."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from grader.documents import limits
from grader.documents.capped import Budget, Caps
from grader.documents.figures import is_picture
from grader.documents.kinds import (
    NUMBERS,
    SERIES,
    Clue,
    Kind,
    Setting,
    clues_by_labels,
    clues_of,
    has_words,
    kinds_of_code,
    settings_of,
)
from grader.documents.model import Figure, Plot, Unreadable
from grader.documents.pictures import Look
from grader.documents.topics import NO_WORDS, Passage, Words
from grader.results import Files, Message, Picture, msg

KINDS_PER_PICTURE = 2
"""A figure may have two panels. A caption that names every kind does not make it five figures."""
MAX_UNKNOWN = 12
MAX_REMEMBERED = 200
AHEAD = Caps(hand_in_seconds=0.1)
"""About as long as the checks of the code take, while `look_ahead` has a core to itself."""

_remembered: dict[tuple[str, bytes], Look] = {}
"""Pictures that this process has read: a class hands in the same logo, and a student twice."""


class ShownFigure(NamedTuple):
    figure: Figure
    jpeg: bytes
    """A thumbnail. Empty for a drawing."""
    evidence: Passage
    fingerprint: str = ""

    def picture(self, label: Message) -> Picture:
        """The thumbnail, for `show`."""
        place = self.figure.place
        return Picture(
            label,
            self.figure.file,
            self.jpeg,
            self.fingerprint,
            page=place.page,
            cell=place.cell,
            box=place.box,
        )


class Gallery(NamedTuple):
    shown: dict[str, ShownFigure]
    """A picture for each kind that has one."""
    drawn: dict[str, Passage]
    """For the other kinds: code that draws one, though no picture of it was found."""
    unknown: list[ShownFigure]
    """For the marker, when a kind is missing: the pictures that earn nothing."""
    blank: list[str]
    repeated: list[str]
    not_plots: list[str]
    unread: list[Message]
    """When a kind is missing: the pictures that could not be read, or that a limit left out."""


class _Seen(NamedTuple):
    figure: Figure
    """With its labels."""
    look: Look
    clues: list[Clue]


class _Series:
    """Finds a comparison that spans several plots, whose words differ in the value of a setting."""

    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self.kinds = kinds
        self.first: dict[tuple[str, str], Setting] = {}

    def clues_of(self, figure: Figure) -> Iterator[Clue]:
        """Asked once of each plot. The clue quotes the earlier plot and this one."""
        for name, kind in self.kinds.items():
            for setting in settings_of(figure, kind):
                first = self.first.setdefault((name, setting.wording), setting)
                if first.values != setting.values:
                    yield Clue(SERIES, name, f"{first.text} | {setting.text}")


def sort_figures(
    figures: Sequence[Figure],
    plots: Iterable[Plot],
    kinds: Mapping[str, Kind],
    others: Words = NO_WORDS,
    leave_out: Callable[[Figure], bool] = lambda figure: False,
) -> Gallery:
    """Give each kind the picture with the surest clue.

    A picture whose caption or name has one of `others` gets no kind from the text that leads to
    it. `leave_out` is asked about each picture, with its labels.
    """
    waiting = [(f, {c.kind for c in clues_of(f, kinds, others)}) for f in _reading_order(figures)]
    budget = Budget()
    if gallery := _by_titles(waiting, kinds, leave_out, budget):
        return gallery
    gallery = Gallery({}, {}, [], [], [], [], [])
    seen: list[_Seen] = []
    read, series = set[bytes](), _Series(kinds)
    while waiting and (missing := kinds.keys() - gallery.shown.keys()):
        if len(read) >= limits.PICTURES_READ:
            gallery.unread.append(msg("documents.too-many-pictures", limit=limits.PICTURES_READ))
            break
        promising = (index for index, (_, named) in enumerate(waiting) if named & missing)
        figure, _ = waiting.pop(next(promising, 0))
        read.add(figure.data)
        try:
            look = _look_at(figure, budget)
        except Unreadable as error:
            if (unread := limits.unread_message(figure.file, error.cause)) not in gallery.unread:
                gallery.unread.append(unread)
            continue
        figure = replace(figure, labels=look.labels or figure.labels)
        if look.blank:
            gallery.blank.append(figure.file)
        elif not leave_out(figure):
            clues = clues_of(figure, kinds, others, look.shapes) if look.plot else []
            clues += series.clues_of(figure) if look.plot else []
            seen.append(_Seen(figure, look, clues))
            gallery.not_plots.extend([] if look.plot else [figure.file])
            if clues:
                _assign(seen, kinds, gallery)
    if lacking := {name: kind for name, kind in kinds.items() if name not in gallery.shown}:
        for plot in plots:
            for name, line in list(kinds_of_code(plot.code, lacking).items())[:KINDS_PER_PICTURE]:
                gallery.drawn.setdefault(name, Passage(line, plot.file))
        gallery.unknown.extend(_left_over(seen, gallery, lacking))
    else:
        gallery.unread.clear()
    return gallery


def _by_titles(
    figures: Sequence[tuple[Figure, set[str]]],
    kinds: Mapping[str, Kind],
    leave_out: Callable[[Figure], bool],
    budget: Budget,
) -> Gallery | None:
    """The whole gallery, if each kind has a plot whose title confirms its caption or its name.

    Nothing else in those plots could then add a point, and a title is a fifth of the reading.
    Each figure comes with the kinds that it is said to be.
    """
    if any(all(kind not in named for _, named in figures) for kind in kinds):
        return None
    gallery = Gallery({}, {}, [], [], [], [], [])
    seen: list[_Seen] = []
    for kind in kinds:
        if kind in gallery.shown:
            continue
        figure, named = min((one for one in figures if kind in one[1]), key=lambda o: len(o[1]))
        try:
            look = _look_at(figure, budget, "title")
        except Unreadable:
            return None
        figure = replace(figure, labels=look.labels or figure.labels)
        clues = [c for c in clues_by_labels(figure, kinds) if c.kind in named]
        if look.blank or not look.plot or leave_out(figure):
            return None
        seen.append(_Seen(figure, look, clues))
        _assign(seen, kinds, gallery)
        if kind not in gallery.shown:
            return None
    return gallery if len(gallery.shown) == len(kinds) else None


def look_ahead(files: Files) -> None:
    """Read a hand-in's first few pictures, so that `sort_figures` need not wait for them.

    With OCR it reads none: that is too slow to spend on a picture that may not be needed.
    """
    budget = Budget(AHEAD)
    for name in () if limits.HAS_OCR else filter(is_picture, sorted(files)):
        with suppress(Unreadable):
            _look_at(Figure(name, files[name], name), budget)


def _reading_order(figures: Sequence[Figure]) -> Sequence[Figure]:
    """If not all can be read, one of each run of like pictures is read before a second of any."""
    if len(figures) <= limits.PICTURES_READ:
        return figures
    runs: Counter[tuple[str, str]] = Counter()

    def place_in_run(figure: Figure) -> int:
        run = NUMBERS.sub("", figure.file), NUMBERS.sub("", figure.place.heading)
        runs[run] += 1
        return runs[run]

    return sorted(figures, key=place_in_run)


def _look_at(figure: Figure, budget: Budget, job: str = "picture") -> Look:
    """OCR is spared where the document gives the labels as text. Without it, all jobs are one."""
    job = job if limits.HAS_OCR and not has_words(figure.labels) else "labelled picture"
    key = job, hashlib.sha256(figure.data).digest()
    if key not in _remembered:
        if len(_remembered) >= MAX_REMEMBERED:
            del _remembered[next(iter(_remembered))]
        _remembered[key] = budget.run(job, figure.file, figure.data, Look)
    return _remembered[key]


def _assign(seen: Sequence[_Seen], kinds: Iterable[str], gallery: Gallery) -> None:
    """Fill `shown` and `repeated` afresh. The kind that the fewest pictures have chooses first."""
    gallery.shown.clear()
    gallery.repeated.clear()
    offers = Counter(kind for one in seen for kind in {clue.kind for clue in one.clues})
    uses: Counter[int] = Counter()
    for kind in sorted(kinds, key=offers.__getitem__):
        candidates = [
            (clue.source, uses[index], index, clue.text)
            for index, one in enumerate(seen)
            for clue in one.clues
            if clue.kind == kind and uses[index] < KINDS_PER_PICTURE
        ]
        for *_, index, text in sorted(candidates):
            if index not in uses and any(seen[index].look.repeats(seen[o].look) for o in uses):
                gallery.repeated.append(seen[index].figure.file)
            else:
                gallery.shown[kind] = _shown(seen[index], text)
                uses[index] += 1
                break


def _left_over(
    seen: Sequence[_Seen], gallery: Gallery, lacking: Mapping[str, Kind]
) -> list[ShownFigure]:
    """The different pictures that earn nothing, the likeliest to be a missing figure first."""
    earning = {shown.fingerprint for shown in gallery.shown.values()}
    known = [one.look for one in seen if one.look.fingerprint in earning]
    left: list[ShownFigure] = []

    def unlikeliness(one: _Seen) -> tuple[bool, ...]:
        return not clues_of(one.figure, lacking, NO_WORDS), not one.look.plot, bool(one.clues)

    for one in sorted(seen, key=unlikeliness):
        if len(left) < MAX_UNKNOWN and not any(map(one.look.repeats, known)):
            known.append(one.look)
            left.append(_shown(one, one.figure.caption or one.figure.name))
    return left


def _shown(one: _Seen, text: str) -> ShownFigure:
    evidence = Passage(text, one.figure.file, one.figure.place)
    return ShownFigure(one.figure, one.look.jpeg, evidence, one.look.fingerprint)
