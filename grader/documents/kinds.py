"""Says what kinds a figure is of: by its title, axes and legend first, then by what is around."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from grader.documents.figures import LABEL
from grader.documents.model import Figure, Shape
from grader.documents.sentences import plain, split_sentences
from grader.documents.topics import NO_WORDS, Words

QUOTED = re.compile(r"""def (\w+)|"([^"\n]*)"|'([^'\n]*)'""")
PLOTTING = re.compile(r"plt\.|plot|title|label|savefig|\bax|sns\.|def |\.(?:png|jpe?g|svg|pdf)")
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
WORD = re.compile(r"[a-z]{4}")
POINTS_AT_FIGURE = re.compile(r"\b(?:fig|graph|plot|courbe|curve|ci-dess|above|below)", re.I)
NUMBERS = re.compile(r"\d+")
STEMS = re.compile(r"([a-z]{1,4})[a-z]*")
"""The starts of words, so that "1 layer" and "2 layers" have one wording."""
LABELS, CAPTION, NAME, CODE, SERIES, LOOK, AROUND = range(7)
"""Where a clue comes from, the surest first."""


@dataclass(frozen=True)
class Kind:
    """A kind of figure."""

    words: Words
    """In its title, axes or legend, its caption or file name, or the strings of plotting code."""
    code: Words = NO_WORDS
    """Anywhere in plotting code."""
    axes: tuple[Words, ...] = ()
    """A picture that has all of these among its labels, or in its caption, is of this kind too.
    The first names what it measures."""
    shape: Shape | None = None
    """A plot that holds it is of this kind, unless it says otherwise."""
    ruled_out_by: Shape | None = None
    """A plot that holds it, and not `shape`, is not of this kind, whatever is said of it."""
    likely_shape: Shape | None = None
    """A plot that holds it is of this kind if the paragraphs near it name the kind."""
    varies: Words = NO_WORDS
    """A setting and its value. Plots whose words differ only in that value are of this kind."""
    purpose: bool = False
    """It is what a plot is used to show, so a plot of any other kind may be of this one too."""
    discussed: bool = False
    """For a purpose: the sentence that leads to a plot may name it too, and not only its heading.
    So may a sentence nearby that speaks of a figure."""
    backed_by: Words = NO_WORDS
    """If a plot has these among its own words, any sentence nearby may name what is `discussed`."""


class Clue(NamedTuple):
    source: int
    kind: str
    text: str
    """The student's own words that show it. Empty if only its look does."""


class Setting(NamedTuple):
    wording: str
    """The text without its numbers, which like plots share."""
    values: tuple[str, ...]
    text: str


def clues_of(
    figure: Figure, kinds: Mapping[str, Kind], others: Words, shapes: Sequence[Shape] = ()
) -> list[Clue]:
    """`figure.labels` and `shapes` are empty until the picture has been read."""
    own = clues_by_labels(figure, kinds)
    drawn = {clue.kind for clue in own if not kinds[clue.kind].purpose}
    clues = [*own]
    for told in _told(figure, kinds):
        told = [clue for clue in told if not _is_ruled_out(kinds[clue.kind], shapes)]
        # A name cannot make a learning curve into a map of weights.
        agrees = not drawn or any(clue.kind in drawn for clue in told)
        clues += (clue for clue in told if agrees or kinds[clue.kind].purpose)
    if all(kinds[clue.kind].purpose for clue in clues):
        clues += _by_shape(figure, kinds, shapes)
    silent = not has_words(figure.labels)
    if not clues and silent and not others.occur_in(plain(f"{figure.caption} {figure.name}")):
        folder = figure.name.rpartition("/")[0].rpartition("/")[2]
        for text in (*reversed(figure.beside.split("\n")), folder):
            if clues := [Clue(AROUND, n, text) for n, kind in kinds.items() if _names(kind, text)]:
                break
    # The text near a plot of no known kind is believed only if the plot shows what it measures.
    own_words = _own_words(figure)
    possible = {
        name: kind
        for name, kind in kinds.items()
        if clues or (kind.axes and kind.axes[0].occur_in(own_words))
    }
    return [*clues, *_purposes(figure, possible)]


def clues_by_labels(figure: Figure, kinds: Mapping[str, Kind]) -> list[Clue]:
    """The kinds that its title, axes and legend name."""
    labels = " | ".join(figure.labels)
    return [Clue(LABELS, name, labels) for name, kind in kinds.items() if _names(kind, labels)]


def has_words(labels: Iterable[str]) -> bool:
    """They say more than ticks and "x1" do."""
    return any(WORD.search(plain(label)) for label in labels)


@lru_cache(maxsize=64)
def _form(text: str) -> str:
    """In plain form, with the words of a name apart. Each text is tried for every kind."""
    return plain(CAMEL.sub(" ", text))


def _names(kind: Kind, text: str) -> bool:
    form = _form(text)
    by_axes = bool(kind.axes) and all(words.occur_in(form) for words in kind.axes)
    return by_axes or kind.words.occur_in(form)


def _told(figure: Figure, kinds: Mapping[str, Kind]) -> Iterator[list[Clue]]:
    for source, text in ((CAPTION, figure.caption), (NAME, figure.name.rpartition("/")[2])):
        yield [Clue(source, n, text) for n, kind in kinds.items() if _names(kind, text)]
    yield [Clue(CODE, name, line) for name, line in kinds_of_code(figure.code, kinds).items()]


def _own_words(figure: Figure) -> str:
    return plain(" | ".join((*figure.labels, figure.caption)))


def _is_ruled_out(kind: Kind, shapes: Sequence[Shape]) -> bool:
    return kind.ruled_out_by in shapes and kind.shape not in shapes


def _by_shape(figure: Figure, kinds: Mapping[str, Kind], shapes: Sequence[Shape]) -> Iterator[Clue]:
    own = _own_words(figure)
    unnamed = sum(has_words([label]) for label in figure.labels) < 2
    for name, kind in kinds.items():
        # A plot that names its axes must name one of this kind's.
        fits = unnamed or not kind.axes or any(words.occur_in(own) for words in kind.axes)
        if kind.shape in shapes and fits:
            yield Clue(LOOK, name, "")
        elif kind.likely_shape in shapes:
            yield from (Clue(AROUND, name, s) for s in _sentences_near(figure) if _names(kind, s))


def _sentences_near(figure: Figure) -> list[str]:
    return [sentence for text in figure.nearby.split("\n") for sentence in split_sentences(text)]


def settings_of(figure: Figure, kind: Kind) -> Iterator[Setting]:
    """Each of its own texts that gives a value to what `kind` varies."""
    heading, _, lead = figure.beside.partition("\n")
    texts = (*figure.labels, figure.caption, figure.name, heading, lead)
    for text in texts if kind.varies.source else ():
        form = plain(text)
        if values := tuple(NUMBERS.findall(" ".join(kind.varies.pattern.findall(form)))):
            yield Setting(" ".join(STEMS.findall(form)), values, text)


def _purposes(figure: Figure, kinds: Mapping[str, Kind]) -> Iterator[Clue]:
    """What the heading above a plot, or the text near it, uses it for."""
    heading, _, lead = figure.beside.partition("\n")
    near, own = _sentences_near(figure), _own_words(figure)
    # A figure with a caption floats, and may be far from what it is about.
    pointing = [
        *filter(POINTS_AT_FIGURE.search, near),
        "" if LABEL.search(figure.caption) else lead,
    ]
    for name, kind in kinds.items():
        sentences = near if kind.backed_by.occur_in(own) else pointing
        texts = [heading, *(sentences if kind.discussed else ())] if kind.purpose else []
        if text := next((text for text in texts if _names(kind, text)), None):
            yield Clue(AROUND, name, text)


def kinds_of_code(code: str, kinds: Mapping[str, Kind]) -> dict[str, str]:
    """The kinds that code draws, each with the line that shows it."""
    found: dict[str, str] = {}
    for line in filter(PLOTTING.search, code.splitlines()):
        labels = " | ".join("".join(groups) for groups in QUOTED.findall(line))
        labels = plain(re.sub(r"\{[^{}]*\}", "", labels))
        for name, kind in kinds.items():
            if name not in found and (
                kind.words.occur_in(labels) or kind.code.occur_in(plain(line))
            ):
                found[name] = line.strip()
    return found
