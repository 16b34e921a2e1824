"""Sets apart what a hand-in says about this lab from the earlier lab, and from padding."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from grader.documents import Documents, Report, Sentence, Words

from . import vocabulary as v
from .facts import has_facts, is_empty_talk, is_padding
from .outline import OUTLINE

NETWORK = v.THIS_LAB | Words("reseau|network|net\\b|couches|layers")
ON_SUBJECT = v.THIS_LAB | Words(r"""
    (?:couche|layer|reseau|network).{0,80}\b(?:neuron|poids|weight|activation|sigmo|xor|epo)
    (?:neuron|xor).{0,80}\b(?:couche|layer|reseau|network)
""")
FEWEST_TERMS = 5
# Docstrings have headings such as "Methods" and "Results" too, but not these.
ONLY_IN_REPORTS = {"introduction", "discussion", "conclusion"}


class Work(NamedTuple):
    """What a hand-in says about this lab."""

    reports: list[Report]
    asides: list[Report]
    """No report, though answers may be there: comments in code, and prose on other subjects."""
    earlier: set[str]
    """Files that are only about the earlier lab."""
    all_talk: bool = False
    """The reports are about this lab, but have too few facts to earn anything."""

    def section(self, name: str) -> list[Sentence]:
        return [s for report in self.reports for s in report.sections.get(name, ())]

    def outside(self, *names: str) -> list[Sentence]:
        left_out = {id(sentence) for name in names for sentence in self.section(name)}
        return [s for report in self.reports for s in report.sentences if id(s) not in left_out]


def work_of(documents: Documents) -> Work:
    work = Work([], [], set())
    written: list[Report] = []
    for document in documents.documents:
        for report in OUTLINE.reports_in(document):
            laid_out = len(report.sections) >= 3 and report.sections.keys() & ONLY_IN_REPORTS
            if _is_earlier_lab(report):
                work.earlier.add(report.file)
            elif document.comments and not laid_out:
                work.asides.append(report)
            else:
                written.append(report)
                work.reports.append(_without_padding(report))
    work.earlier.difference_update(report.file for report in (*work.reports, *work.asides))
    if not _has_substance([sentence.plain for sentence in work.outside() if sentence.prose]):
        return Work([], [*work.asides, *work.reports], work.earlier)
    whole = work._replace(reports=written)
    return work._replace(all_talk=not has_facts(whole.outside(), whole.section("results")))


def _has_substance(prose: list[str]) -> bool:
    """It is about networks, and has words for them that the outline does not supply."""
    terms: set[str] = set()
    for text in prose:
        terms |= v.SPECIFIC.found_in(text) - {"xor"}
        if len(terms) >= FEWEST_TERMS:
            return any(map(ON_SUBJECT.occur_in, prose))
    return False


def _is_earlier_lab(report: Report) -> bool:
    """That report names the multilayer perceptron too, but only as what should come next."""
    prose = [sentence for sentence in report.sentences if sentence.prose]
    theirs = {
        id(s) for s in prose if v.EARLIER_LAB.occur_in(s.plain) and not v.THIS_LAB.occur_in(s.plain)
    }
    if len(theirs) < 2:
        return False

    def done(sentences: Iterable[Sentence], words: Words) -> int:
        texts = (sentence.plain for sentence in sentences if sentence.prose)
        return sum(words.occur_in(text) and not v.LOOKING_AHEAD.occur_in(text) for text in texts)

    core = [s for name in ("methods", "results") for s in report.sections.get(name, ())]
    if theirs.intersection(map(id, report.sections.get("methods", ()))) and not done(core, NETWORK):
        return True
    ending = set(map(id, report.sections.get("conclusion", ())))
    return done((s for s in prose if id(s) not in ending), v.THIS_LAB) < min(4, len(theirs) / 3)


def _without_padding(report: Report) -> Report:
    """Padding is not counted as prose, nor is the rest of a section that has little else."""
    padding = [s for s in report.sentences if s.prose and is_padding(s.plain)]
    for name, section in report.sections.items():
        # A sound conclusion often has kind words for the lab, and no new fact.
        if name != "conclusion" and is_empty_talk(section, name == "results"):
            padding += section
    demoted = {id(sentence): replace(sentence, prose=False) for sentence in padding}

    def cleaned(sentences: Iterable[Sentence]) -> list[Sentence]:
        return [demoted.get(id(sentence), sentence) for sentence in sentences]

    sections = {name: cleaned(sentences) for name, sentences in report.sections.items()}
    return Report(report.file, cleaned(report.sentences), sections)
