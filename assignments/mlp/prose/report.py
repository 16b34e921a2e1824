"""Which sections and topics a report has, and what it claims of XOR."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.documents import Passage, Sentence, Topic, Words
from grader.documents.filler import PROMISE

from . import vocabulary as v
from .facts import has_a_fact
from .topics import IN_OTHER_WORDS, TOPICS
from .work import Work

# The introduction only announces a topic, and the conclusion only recalls it.
BODY = ("methods", "results", "discussion")

ANSWERS = Words(r"exerci[cs]e|question|reponse|answer|\?")

PLAINLY_SOLVED = Words(r"resolu(?!tion)|resou[td]|resolv|appris|apprend|solve|learn(?:s|ed|t)\b")
SOLVED = PLAINLY_SOLVED | Words(r"""
    reussi|succe|100 ?%|parfait|perfect
    4 ?(?:/|sur|of|out of) ?4|(?:quatre|four|4) (?:\w+ ){1,4}(?:correct|right|bien)
    converge(?!nce)|correctement|correctly|works\b|fonctionne|marche\b|y (?:arrive|parvient)
    (?:accuracy|precision|exactitude) (?:\w+ ){0,2}\W{0,3}1(?:[.,]0+)?\b(?![.,]\d)
""")
DENIED = (
    v.FAILURE
    | v.SIMPLE_PERCEPTRON
    | Words(r"""
        ne\b|n'|pas\b|not\b|[a-z]+n't|no\b|non\b(?! lin)|aucun|none|sans succes|mal\b|poorly
        (?:50|75|25) ?%|devrai|should|pourr|could|theori|theory|objectif|but (?:est|de)|goal|aim
        essa[iy]|tent[eo]|tr(?:y|ied)|attendu|expected|espe|hope
    """)
)
# True of multilayer networks in general, and so no claim, unless the student's own is meant.
IN_GENERAL = Words(r"""
    peu(?:t|vent)\b|can\b|permet|allow|afin|pour|si\b|if\b|to (?:solve|learn)|faut|need
""")
THEIR_OWN = v.SIZES | v.MEASURE | Words(r"notre|nos\b|mon\b|our\b|my\b|nous|we\b")
CLAUSE = re.compile(
    r";|, (?!\d)| (?:mais|but|alors que|tandis que|whereas|while|et|and|contrairement|unlike) "
)
YES = re.compile(r"[\W\d]*(?:oui|yes)\b", re.IGNORECASE)


class Verdicts(NamedTuple):
    sections: dict[str, Passage]
    topics: dict[str, Passage]
    misplaced: dict[str, Passage]
    """Topics that are treated, in a report that lacks their section."""
    all_talk: list[str]
    """Sections that seem to treat several topics, and have no fact."""


def judge_report(work: Work) -> Verdicts:
    verdicts = Verdicts({}, {}, {}, [])
    for name in (*BODY, "introduction", "conclusion"):
        topics, sentences = TOPICS[name], work.section(name)
        passage = _substance(sentences)
        # With no body to introduce or conclude, a passing mention is not enough.
        if not (passage or name in BODY or verdicts.sections.keys() & BODY or verdicts.misplaced):
            continue
        found = _covered(topics, sentences)
        if not work.all_talk and name == "introduction":
            # There, "we shall see how layers lift that limit" is content.
            announced = [replace(s, prose=s.prose or _announces(s)) for s in sentences]
            found = found or _covered(topics, announced)
        elif not work.all_talk and passage:
            missed = {topic: IN_OTHER_WORDS[topic] for topic in topics if topic not in found}
            found |= _covered(missed, sentences)
        if not work.all_talk and name in BODY and not has_a_fact(sentences, name == "results"):
            if len(found) > 1:
                verdicts.all_talk.append(name)
                continue
            found = _covered(topics, sentences)
        verdicts.topics.update(found)
        if passage := passage or next(iter(found.values()), None):
            verdicts.sections[name] = passage
        elif name in BODY:
            elsewhere = work.outside("introduction", "conclusion")
            elsewhere = [s for s in elsewhere if not ANSWERS.occur_in(f"{s.heading} {s.lead}")]
            verdicts.misplaced.update(_covered(topics, elsewhere))
    return verdicts


def _announces(sentence: Sentence) -> bool:
    return not (sentence.copied or sentence.title) and PROMISE.search(sentence.plain) is not None


def swallowed(work: Work, verdicts: Verdicts) -> list[str]:
    """Topics of missing sections that are treated in what passes for the first or last section."""
    ends = [*work.section("introduction"), *work.section("conclusion")]
    missing = (name for name in BODY if name not in (*verdicts.sections, *verdicts.all_talk))
    found = (topic for name in missing for topic in _covered(TOPICS[name], ends))
    return [topic for topic in found if topic not in verdicts.misplaced]


def _covered(topics: dict[str, Topic], sentences: Sequence[Sentence]) -> dict[str, Passage]:
    passages = {name: topic.passage_in(sentences) for name, topic in topics.items()}
    return {name: passage for name, passage in passages.items() if passage}


def _substance(sentences: Sequence[Sentence]) -> Passage | None:
    """The first sentences of a section that, together, are clearly about this lab."""
    terms: set[str] = set()
    telling = []
    for sentence in sentences:
        if sentence.prose and (found := v.SPECIFIC.found_in(sentence.plain)):
            terms |= found
            telling.append(sentence)
            if len(terms) >= 3:
                return Passage.of(telling[-1:])
    return None


def xor_claim(work: Work, answer: Passage | None) -> Passage | None:
    """Where the student says that their network solved XOR; `answer` is theirs to that question."""
    claims = [
        s
        for s in work.outside("introduction")
        if s.prose and v.XOR.occur_in(f"{s.heading} {s.lead} {s.plain}") and _says_solved(s.plain)
    ]
    if claims:
        return Passage.of([max(claims, key=_clarity)])
    return answer if answer and YES.match(answer.text) else None


def _clarity(claim: Sentence) -> tuple[bool, bool, bool]:
    """The clearest claim names XOR, says "solves" or "learns", and is about their own network."""
    text = claim.plain
    return v.XOR.occur_in(text), PLAINLY_SOLVED.occur_in(text), not IN_GENERAL.occur_in(text)


def _says_solved(sentence: str) -> bool:
    if v.DATA_SETS.occur_in(sentence) and not v.XOR.occur_in(sentence):
        return False
    return any(
        SOLVED.occur_in(clause)
        and not DENIED.occur_in(clause)
        and (THEIR_OWN.occur_in(sentence) or not IN_GENERAL.occur_in(clause))
        for clause in CLAUSE.split(sentence)
    )


PERCEPTRON = v.SIMPLE_PERCEPTRON | Words(r"(?:le|du|au|the) perceptron(?! ?multi)")
COMPARISON = Topic(PERCEPTRON, v.MEASURE, reach=0) | Topic(
    PERCEPTRON,
    Words(r"mieux|meilleur|superieur|depasse|surpass|bat\b|better|beats?\b|outperform|worse"),
    reach=0,
)


def written_comparison(work: Work) -> Passage | None:
    """How the simple perceptron does, said in a report on the multilayer one."""
    sentences = work.outside("introduction")
    if work.all_talk:
        sentences = [sentence for sentence in sentences if v.MEASURE.occur_in(sentence.plain)]
    return COMPARISON.passage_in(sentences)
