"""Says what kinds a figure is of: by its title, axes and legend first, then by what is around."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.documents.model import Figure
from grader.documents.sentences import plain, split_sentences
from grader.documents.topics import Words

QUOTED = re.compile(r"""def (\w+)|"([^"\n]*)"|'([^'\n]*)'""")
PLOTTING = re.compile(r"plt\.|plot|title|label|savefig|\bax|sns\.|def |\.(?:png|jpe?g|svg|pdf)")
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
WORD = re.compile(r"[a-z]{4}")
LABELS, CAPTION, NAME, CODE, LOOK, AROUND = range(6)
"""Where a clue comes from, the surest first."""


@dataclass(frozen=True)
class Kind:
    """A kind of figure."""

    words: Words
    """In its title, axes or legend, its caption or file name, or the strings of plotting code."""
    code: Words = field(default_factory=lambda: Words(""))
    """Anywhere in plotting code."""
    axes: tuple[Words, ...] = ()
    """A picture that has all of these among its labels, or in its caption, is of this kind too."""
    regions: bool = False
    """A plot that is filled with regions of colour is of this kind, unless it says otherwise."""
    purpose: bool = False
    """It is what a plot is used to show, so a plot of any other kind may be of this one too."""
    discussed: bool = False
    """For a purpose: the paragraphs near such a plot may name it too, and not only its heading."""


class Clue(NamedTuple):
    source: int
    kind: str
    text: str
    """The student's own words that show it. Empty if only its look does."""


def clues_of(
    figure: Figure, kinds: Mapping[str, Kind], others: Words, regions: bool = False
) -> list[Clue]:
    """`figure.labels` is empty until the picture has been read. `regions` says how it looks."""
    labels = " | ".join(figure.labels)
    own = [Clue(LABELS, n, labels) for n, kind in kinds.items() if _names(kind, labels)]
    drawn = {clue.kind for clue in own if not kinds[clue.kind].purpose}
    clues = [*own]
    for told in _told(figure, kinds):
        # A name cannot make a learning curve into a map of weights.
        agrees = not drawn or any(clue.kind in drawn for clue in told)
        clues += (clue for clue in told if agrees or kinds[clue.kind].purpose)
    if regions and all(kinds[clue.kind].purpose for clue in clues):
        clues += (Clue(LOOK, name, "") for name, kind in kinds.items() if kind.regions)
    silent = not has_words(figure.labels)
    if not clues and silent and not others.occur_in(plain(f"{figure.caption} {figure.name}")):
        folder = figure.name.rpartition("/")[0].rpartition("/")[2]
        for text in (*reversed(figure.beside.split("\n")), folder):
            if clues := [Clue(AROUND, n, text) for n, kind in kinds.items() if _names(kind, text)]:
                break
    return [*clues, *_purposes(figure, kinds)] if clues else []


def has_words(labels: Iterable[str]) -> bool:
    """They say more than ticks and "x1" do."""
    return any(WORD.search(plain(label)) for label in labels)


def _names(kind: Kind, text: str) -> bool:
    form = plain(CAMEL.sub(" ", text))
    by_axes = bool(kind.axes) and all(words.occur_in(form) for words in kind.axes)
    return by_axes or kind.words.occur_in(form)


def _told(figure: Figure, kinds: Mapping[str, Kind]) -> Iterator[list[Clue]]:
    for source, text in ((CAPTION, figure.caption), (NAME, figure.name.rpartition("/")[2])):
        yield [Clue(source, n, text) for n, kind in kinds.items() if _names(kind, text)]
    yield [Clue(CODE, name, line) for name, line in kinds_of_code(figure.code, kinds).items()]


def _purposes(figure: Figure, kinds: Mapping[str, Kind]) -> Iterator[Clue]:
    """What the heading above a plot, or the text near it, uses it for."""
    heading = figure.beside.partition("\n")[0]
    sentences = [s for text in figure.nearby.split("\n") for s in split_sentences(text)]
    for name, kind in kinds.items():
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
