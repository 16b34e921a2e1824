"""Sets apart what a hand-in says about this lab from the earlier lab."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from grader.documents import (
    Document,
    Documents,
    Report,
    Sentence,
    Words,
    is_copied,
    ngrams_of,
    plain,
    split_sentences,
)

from . import vocabulary as v
from .outline import OUTLINE
from .topics import SEVERAL_LAYERS

EARLIER_LAB = v.ANY_PERCEPTRON | Words(r"""
    regle du perceptron|perceptron rule|heaviside|rosenblatt|and\W{1,3}(?:et |and )?or\b
    (?:portes?|fonctions?) logiques?|(?:tp|lab) ?1\b
""")
THIS_LAB = v.THIS_LAB | SEVERAL_LAYERS
# How the earlier lab's report speaks of this one.
LOOKING_AHEAD = Words(r"faudr|il faut|necessi|prochain|pourr|would|will\b|next|need|could")
# Docstrings have headings such as "Methods" and "Results" too, but not these.
ONLY_IN_REPORTS = {"introduction", "discussion", "conclusion"}


class Writing(NamedTuple):
    """What a hand-in says about this lab."""

    reports: list[Report]
    asides: list[Report]
    """Comments in code. They are no report, though answers may be there."""
    earlier: set[str]
    """Files that are only about the earlier lab."""

    def section(self, name: str) -> list[Sentence]:
        return [s for report in self.reports for s in report.sections.get(name, ())]

    def outside(self, *names: str) -> list[Sentence]:
        """The sentences of the reports, but for those that are only in these sections."""
        others = (name for name in OUTLINE.sections if name not in names)
        left_out = {id(sentence) for name in names for sentence in self.section(name)}
        left_out -= {id(sentence) for name in others for sentence in self.section(name)}
        return [s for report in self.reports for s in report.sentences if id(s) not in left_out]


def writing_of(documents: Documents) -> Writing:
    writing = Writing([], [], set())
    for document in documents.documents:
        for report in OUTLINE.reports_in(_without_feedback(document)):
            laid_out = len(report.sections) >= 3 and report.sections.keys() & ONLY_IN_REPORTS
            if _is_earlier_lab(report):
                writing.earlier.add(report.file)
            elif document.comments and not laid_out:
                writing.asides.append(report)
            else:
                writing.reports.append(report)
    writing.earlier.difference_update(r.file for r in (*writing.reports, *writing.asides))
    return writing


@cache
def _feedback() -> frozenset[int]:
    """The runs of words in this lab's messages, which students read in their self-check."""
    folder = Path(__file__).parent.parent
    files = (*folder.glob("messages/*.toml"), *folder.glob("*.toml"))
    texts = (text for file in files for text in _texts(tomllib.loads(file.read_text("utf-8"))))
    return ngrams_of(plain(sentence) for text in texts for sentence in split_sentences(text))


def _texts(table: Mapping[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _texts(value)
        elif key in ("en", "fr"):
            yield value


def _without_feedback(document: Document) -> Document:
    """Our own messages are given text too, when they are pasted back."""

    def marked(sentence: Sentence) -> Sentence:
        pasted = sentence.prose and is_copied(sentence.plain, _feedback())
        return replace(sentence, prose=False, copied=True) if pasted else sentence

    paragraphs = (
        replace(p, sentences=tuple(map(marked, p.sentences))) for p in document.paragraphs
    )
    return replace(document, paragraphs=tuple(paragraphs))


def _is_earlier_lab(report: Report) -> bool:
    """That report names the multilayer perceptron too, but only as what should come next."""
    prose = [sentence for sentence in report.sentences if sentence.prose]
    ending = set(map(id, report.sections.get("conclusion", ())))
    on_this_lab = (s for s in prose if id(s) not in ending and THIS_LAB.occur_in(s.plain))
    ours = len([*islice((s for s in on_this_lab if not LOOKING_AHEAD.occur_in(s.plain)), 2)])
    if ours == 2:
        return False
    theirs = sum(EARLIER_LAB.occur_in(s.plain) and not THIS_LAB.occur_in(s.plain) for s in prose)
    return theirs >= 2 and ours < theirs / 3
