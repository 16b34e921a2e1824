"""similarity.html: the pairs in a table, and the most alike side by side."""

from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from grader.feedback.rendering import render
from grader.feedback.words import Words
from grader.results import Rubric
from grader.similarity.fingerprints import MAX_CHARACTERS, spans
from grader.similarity.search import AlikePair, Compared, SimilarityFindings

LISTED = 1000
CONTEXT_LINES = 3
SMALL_CLASS = 10
"""With fewer hand-ins, what is usual cannot be told from what is shared by two."""


class Excerpt(NamedTuple):
    file: str
    html: Markup


def similarity_page(rubric: Rubric, found: SimilarityFindings, side_by_side: int) -> str:
    return render(
        "similarity.html",
        Words.of(rubric),
        title=rubric.settings.title,
        found=found,
        listed=found.pairs[: max(LISTED, side_by_side)],
        side_by_side=side_by_side,
        small=found.compared < SMALL_CLASS,
        excerpts=excerpts,
    )


def excerpts(pair: AlikePair, work: Compared) -> Iterator[Excerpt]:
    """The passages of one side that the other has too, marked, with a little of what is around."""
    for file, text in work.texts(pair.kind).items():
        if marked := spans(pair.kind, text, pair.shared):
            yield Excerpt(file, Markup().join(_pieces(text[:MAX_CHARACTERS], marked)))


def _pieces(text: str, marked: list[tuple[int, int]]) -> Iterator[str]:
    """copydetect's `highlight_overlap` drops lines between close passages, and leaves no sign."""
    kept, done = CONTEXT_LINES + 1, 0
    for start, end in marked:
        lines = text[done:start].split("\n")
        if not done:
            lines = lines[-kept:]
        elif len(lines) > 2 * kept + 1:
            lines[kept:-kept] = ["", "…", ""]
        yield "\n".join(lines)
        yield Markup("<mark>{}</mark>").format(text[start:end])
        done = end
    yield "\n".join(text[done:].split("\n", kept)[:kept])
