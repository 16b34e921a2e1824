"""Which sections and topics a report has, and the best passage for each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from grader.documents import Passage, Sentence, Topic, Words

from . import vocabulary as v
from .topics import DONE_OR_NEXT, IN_ITS_SECTION, OUTLOOK, TOPICS, WORK_DONE
from .work import Writing

ENDS = ("introduction", "conclusion")
FIGURE = v.MEASURE | v.SIZES | v.COUNT | Words(r"\d+ (?:epo|iter)|\S+ ?[=←] ?[^\s=]|[δ∂∇]")
# Told to the writer, or left undone.
UNDONE = Words(r"""
    ^\W*[a-z]{3,}(?:er|ir|re) (?:les?|la|l'|une?|des?|du|deux|que|si|xor|pourquoi)\b
    +(?!.*\b(?:suffi|permet|amelior|divis|donne\b|change|aide|redui|fait))
    ^\W*(?:mots cles|keywords|a [a-z]+(?:er|ir) avec)|(?<=[a-z] )reste(?:nt)? a [a-z]+\W*$
    faut que|faudra\b|pas encore|prevue?s?\b|unable to w|no results|nothing to|skipped|we'll
""")
PLANNED = UNDONE | Words(r"will\b|\w+'ll\b|should|ought|devrai|[a-z]+erons\b|ser(?:a|ont)\b")
# It is the verb that tells: a loss that "baisse encore" is a result.
UNDER_WAY = Words(r"""
    (?:tourn|calcul|execut|travaill|cherch|attend|manqu|debog)\w* (?:encore|toujours)\W*$
    (?:encore|toujours) en cours\b(?! d)|still (?:running|waiting|working|debugging)
""")
# Planned or supposed, and so not found. Outside the results, it may be a way of explaining.
UNSURE = (PLANNED | UNDER_WAY) | Words(r"""
    would have|whether|(?:see|savoir|determiner) (?:if|si)\b
    objectif|reporte|could not|did not|missing
""")
NOT_FIRM = {"introduction": UNDONE, "conclusion": PLANNED}
"""An introduction may look ahead, and a conclusion may tell of aims and failures."""
# Praise and evasion fit any report on any subject.
EMPTY = Words(r"""
    importante?s?\b|essenti|crucia|adaptee?s?\b|raisonnable|bien (?:connu|choisi)|au coeur
    habituel|conformes?\b|certaine|histor|the world|every (?:model|student|data)|there are many
""")
PARTICULAR = re.compile(r"[a-z,] [A-Z][a-z]| \d")
"""A name or a number, which empty talk lacks. With one, a longer section needs fewer terms."""
FEWEST_TERMS, FEWEST_FACTS = 4, 6
LONG_ENOUGH, FEWEST_FACTS_IF_LONG = 9, 4
"""A text with this many firm sentences about the lab needs fewer facts."""
COMPARISON = Topic(
    v.ANY_PERCEPTRON,
    v.MEASURE | Words(r"mieux|meilleur|superieur|depasse|bat\b|better|beats?\b|outperform|worse"),
    reach=0,
)


class Verdicts(NamedTuple):
    sections: dict[str, Passage]
    """Those that have content."""
    topics: dict[str, Passage]
    """Those that are treated, wherever that is."""
    closest: dict[str, Passage]
    """For each other topic, the passage that a marker should read, if there is one."""
    comparison: Passage | None = None
    """How the simple perceptron does, beside the network."""
    hollow: bool = False
    """It names topics, but too little shows that the lab was done. Nothing is proposed."""


def judge_report(writing: Writing, answers: Mapping[str, Passage]) -> Verdicts:
    """A topic is looked for in its own section first, and then wherever else it could stand."""
    # Answers on the theory are no part of the report. Those on XOR are, if there is a report.
    has_sections = any(report.sections for report in writing.reports)
    apart = (answer for number, answer in answers.items() if number < "2" or not has_sections)
    left_out = {id(sentence) for answer in apart for sentence in answer.sentences}
    hollow = [name for name in TOPICS if _is_hollow(writing.section(name), name)]
    for name in TOPICS.keys() - ENDS:
        left_out.update(map(id, _mere_padding(writing.section(name))))
    said = [s for s in writing.outside(*hollow) if s.prose and id(s) not in left_out]
    unsure = [s for s in said if UNSURE.occur_in(s.plain)]
    done = set(map(id, said)) - {id(s) for s in unsure if UNDONE.occur_in(s.plain)}
    sure = done - set(map(id, unsure))

    def stated(sentences: Sequence[Sentence], section: str = "") -> list[Sentence]:
        return [s for s in sentences if id(s) in (sure if section == "results" else done)]

    elsewhere = _elsewhere(writing)
    sections: dict[str, Passage] = {}
    topics, closest = {}, {}
    for section, expected in TOPICS.items():
        own, others = stated(writing.section(section), section), stated(elsewhere[section], section)
        for name, topic in expected.items():
            if passage := IN_ITS_SECTION.get(name, topic).passage_in(own):
                sections.setdefault(section, passage)
            if passage := passage or topic.passage_in(others):
                topics[name] = passage
            elif passage := topic.closest_in(writing.section(section)) or topic.closest_in(others):
                closest[name] = passage
        if section not in sections and (passage := _substance(own, section)):
            sections[section] = passage
    if has_sections and "xor" not in topics and "3.1.1" in answers:  # only its question names XOR
        topics["xor"] = answers["3.1.1"]
    if not _shows_work(stated(writing.outside())):
        return Verdicts({}, {}, closest | topics, hollow=bool(topics))
    comparison = COMPARISON.passage_in(stated(writing.outside("introduction"), "results"))
    return Verdicts(sections, topics, closest, comparison)


def _elsewhere(writing: Writing) -> dict[str, list[Sentence]]:
    """Where the topics of each section may also stand.

    Only what opens a report introduces it. The introduction only announces a result, unless it
    gives its figure, and what the conclusion plans is not discussed.
    """
    body = set(map(id, writing.outside(*ENDS)))
    unplaced = set(map(id, writing.outside("methods", "results", "discussion", "conclusion")))
    openings = (takewhile(lambda s: id(s) in unplaced, r.sentences) for r in writing.reports)
    later = writing.outside("introduction")
    return {
        "introduction": [s for sentences in openings for s in sentences],
        "methods": writing.outside("conclusion"),
        "results": [
            s
            for s in writing.outside()
            if (id(s) in body and not OUTLOOK.occur_in(s.heading)) or v.MEASURE.occur_in(s.plain)
        ],
        "discussion": [s for s in later if id(s) in body or not OUTLOOK.occur_in(s.plain)],
        "conclusion": [],
    }


def _firm(sentences: Sequence[Sentence], unsaid: Words = UNSURE) -> Iterator[Sentence]:
    """The sentences that are neither supposed nor padded. Of a sound report, few are needed."""
    return (s for s in sentences if s.prose and not (unsaid.occur_in(s.plain) or _is_padded(s)))


def _is_padded(sentence: Sentence) -> bool:
    """A figure makes up for praise."""
    return EMPTY.occur_in(sentence.plain) and not FIGURE.occur_in(sentence.plain)


def _mere_padding(section: Sequence[Sentence]) -> list[Sentence]:
    """Padding earns only beside two firm sentences of its section, or one with a figure."""
    firm = [*islice(_firm(section), 2)]
    if len(firm) >= 2 or any(FIGURE.occur_in(s.plain) for s in firm):
        return []
    return list(filter(_is_padded, section))


def _is_hollow(sentences: Sequence[Sentence], section: str) -> bool:
    """Whether a section's firm sentences have no figure, no topic and no substance."""
    firm = []
    for sentence in _firm(sentences, NOT_FIRM.get(section, UNSURE)):
        if FIGURE.occur_in(sentence.plain):
            return False
        firm.append(sentence)
    # Almost any sentence could be a summary, so that topic shows nothing.
    topics = {n: t for part in TOPICS if part != "conclusion" for n, t in TOPICS[part].items()}
    return not (
        _substance(firm, section)
        or any(IN_ITS_SECTION.get(name, topic).passage_in(firm) for name, topic in topics.items())
    )


def _shows_work(sentences: Sequence[Sentence]) -> bool:
    """Whether a text has the few terms of the field and the facts that even a weak report has.

    A topic that is treated is one fact, and a sentence with a figure or a formula is two.
    Empty talk has too many forms to list, so it is known by this lack.
    """
    firm: list[Sentence] = []
    terms, figures = set[str](), 0
    for sentence in _firm(sentences):
        firm.append(sentence)
        terms.update(term for term in v.SPECIFIC.apart_in(sentence.plain) if term[0].isalpha())
        figures += FIGURE.occur_in(sentence.plain)
        if len(terms) >= FEWEST_TERMS and 2 * figures >= FEWEST_FACTS:
            return True
    if len(terms) < FEWEST_TERMS:
        return False
    is_long = sum(WORK_DONE.occur_in(s.plain) for s in firm) >= LONG_ENOUGH
    facts = 2 * figures + sum(
        bool(topic.passage_in(firm)) for section in TOPICS.values() for topic in section.values()
    )
    return facts >= (FEWEST_FACTS_IF_LONG if is_long else FEWEST_FACTS)


def _substance(sentences: Sequence[Sentence], section: str) -> Passage | None:
    """The sentence of a section that says most about the lab, if together they say enough."""
    words, enough = (DONE_OR_NEXT, 2) if section in ENDS else (v.SPECIFIC, 4)
    if len(firm := [*_firm(sentences)]) >= 3 and any(PARTICULAR.search(s.text) for s in firm):
        enough = 2
    terms = [words.apart_in(sentence.plain) for sentence in sentences]
    if len(set().union(*terms)) < enough or (section not in ENDS and len(sentences) < 2):
        return None
    return Passage.of([sentences[terms.index(max(terms, key=len))]])
