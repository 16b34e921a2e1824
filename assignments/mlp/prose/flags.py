"""Facts that help a marker with a passage: what cannot be true, and what the code belies."""

import re
from collections.abc import Iterator, Mapping

from grader.documents import Passage, Words
from grader.judge import Message, Outcome, msg

from . import vocabulary as v
from .work import Writing

# These look behind only once they have found a digit, which is much quicker.
PERCENTAGE = re.compile(r"(\d(?<![\d.,+×x-].)\d*(?:[.,]\d+)?) ?\\?%")
RIGHT_OUT_OF = re.compile(
    r"(\d(?<![\d.,/].)\d*) ?(?:/|sur|out of) ?(\d+) (?:\w+ )?(?:correct|bien)"
)
NEGATIVE_LOSS = re.compile(
    r"\b(?:mse|loss|perte)(?: \w+)?(?: is| of| de| est| vaut| ?[=:]) ?([-−]\d+[.,]\d+)"
)
# A change or a load may well pass 100 %.
RELATIVE = Words(r"""
    (?:increas|improv|augment|amelior|hausse|gain|ralenti)\w* (?:\w+ ){0,4}\W?$|by $|\+ ?$
""")
MORE = re.compile(r" ?(?:de |d')?(?:plus|en plus|more|faster|slower|longer|higher|larger|increase)")
SOLVED = Words(r"resolu(?!tion)|resou[td]|appris|apprend|solve|learn(?:s|ed|t)\b|100 ?%|4 ?/ ?4")
DENIED = v.FAILURE | v.SIMPLE_PERCEPTRON | Words(r"ne\b|n'|not\b|[a-z]+n't|no\b")
IN_THEORY = Words("theori|theory|should|devrai")
CLAUSE = re.compile(r";|, (?!\d)| (?:mais|but|alors que|whereas|while|et|and|contre) ")
DIGIT = re.compile(r"\d")
YES = re.compile(r"[\W\d]*(?:oui|yes)\b", re.IGNORECASE)


def impossible_figures(plain: str) -> list[str]:
    """The figures of a sentence that no run can give, such as an accuracy of 140 %."""
    shares = (
        found[0]
        for found in PERCENTAGE.finditer(plain)
        if float(found[1].replace(",", ".")) > 100
        and not RELATIVE.occur_in(plain[: found.start()])
        and not MORE.match(plain, found.end())
    )
    counts = (f"{a}/{b}" for a, b in RIGHT_OUT_OF.findall(plain) if float(a) > float(b))
    return [*shares, *counts, *NEGATIVE_LOSS.findall(plain)]


def says_xor_is_solved(passage: Passage) -> bool:
    """Whether a passage on XOR says that the student's network solved it."""
    found = (s.plain for s in passage.sentences if not IN_THEORY.occur_in(s.plain))
    clauses = (clause for text in found for clause in CLAUSE.split(text))
    solved = any(SOLVED.occur_in(clause) and not DENIED.occur_in(clause) for clause in clauses)
    return solved or YES.match(passage.text) is not None


def flags_of(passage: Passage, about: str, outcomes: Mapping[str, Outcome]) -> Iterator[Message]:
    """`about` is "xor" or "results" for a passage that tells of the student's own runs."""

    def failed(*checks: str) -> bool:
        return all(name in outcomes and outcomes[name].status != "passed" for name in checks)

    start = CLAUSE.split(passage.sentences[0].plain)[0] if about else ""
    admits_failure = about == "xor" and (DENIED.occur_in(start) or IN_THEORY.occur_in(start))
    if figures := [f for s in passage.sentences for f in impossible_figures(s.plain)]:
        yield msg("report.flag.impossible", figures=figures[:5])
    if about == "xor" and failed("xor_learned") and says_xor_is_solved(passage):
        yield msg("report.flag.xor-not-learned")
    elif about and failed("xor_learned", "learns_ring") and not admits_failure:
        yield msg("report.flag.does-not-learn")


def flagged_sentences(
    writing: Writing, outcomes: Mapping[str, Outcome]
) -> Iterator[tuple[Passage, str]]:
    """Each sentence of the reports that has a flag, with its `about`."""
    later = set(map(id, writing.outside("introduction")))
    for sentence in writing.outside():
        if sentence.copied:
            continue
        on_xor = sentence.prose and id(sentence) in later and v.XOR.occur_in(sentence.plain)
        if not (on_xor or DIGIT.search(sentence.plain)):
            continue
        passage = Passage.of([sentence])
        about = "xor" if on_xor and says_xor_is_solved(passage) else ""
        if any(flags_of(passage, about, outcomes)):
            yield passage, about
