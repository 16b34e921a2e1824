"""similarity.html: the pairs in a table, and the most alike side by side."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from copydetect.utils import highlight_overlap
from markupsafe import Markup

from grader.feedback.rendering import render
from grader.feedback.words import Words
from grader.results import Rubric
from grader.similarity.fingerprints import MAX_CHARACTERS, spans
from grader.similarity.search import Pair, Search, Work

LISTED = 1000
CONTEXT_LINES = 3
SMALL_CLASS = 10
"""With fewer hand-ins, what is usual cannot be told from what is shared by two."""


class Excerpt(NamedTuple):
    file: str
    html: Markup


def similarity_page(rubric: Rubric, found: Search, side_by_side: int) -> str:
    return render(
        "similarity.html",
        Words(rubric.settings.language, rubric.messages),
        title=rubric.settings.title,
        found=found,
        listed=found.pairs[: max(LISTED, side_by_side)],
        side_by_side=side_by_side,
        small=found.compared < SMALL_CLASS,
        excerpts=excerpts,
    )


def excerpts(pair: Pair, work: Work) -> Iterator[Excerpt]:
    """The passages of one side that the other has too, marked, with a little of what is around."""
    for file, text in work.texts(pair.kind).items():
        if marked := spans(pair.kind, text, pair.shared):
            html, _ = highlight_overlap(
                text[:MAX_CHARACTERS],
                np.array(marked).T,
                "<mark>",
                "</mark>",
                truncate=CONTEXT_LINES,
                escape_html=True,
            )
            yield Excerpt(file, Markup(html))
