"""Names the smallest set of mistakes whose signatures explain a student's."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import combinations

from msgspec.structs import replace

from grader.judge.probes import Answer, Signature
from grader.results import Diagnosis, MistakeInfo, Outcome, Record

MOST_MISTAKES = 5
MOST_WITH_A_GUESS = 3
"""More are named only if each gives exactly the answers that it is known to give."""


class Known(Record, frozen=True):
    """A catalogued mistake, without the code that makes it."""

    info: MistakeInfo
    parts: tuple[str, ...]
    """Where it may cost points. With none, anywhere."""
    any_answer: tuple[str, ...]
    """Probes on which every wrong answer is this mistake."""
    signatures: tuple[Signature, ...] = ()
    """For each way to make it: the answers that differ from the reference's."""


class Signatures(Record, frozen=True):
    right: Signature
    mistakes: tuple[Known, ...]
    by_checks: "Signatures | None" = None
    """For the mistakes that no probe tells apart: the same, with the checks as the questions."""

    def public(self, questions: Collection[str]) -> "Signatures":
        """For a kit: without what was seen by any check but these."""
        if not self.by_checks:
            return self

        def kept(signature: Signature) -> Signature:
            return {name: answer for name, answer in signature.items() if name in questions}

        known = self.by_checks.mistakes
        mistakes = (replace(m, signatures=tuple(map(kept, m.signatures))) for m in known)
        return replace(self, by_checks=Signatures(kept(self.by_checks.right), tuple(mistakes)))


@dataclass(frozen=True)
class _Candidate:
    mistake: str
    explains: frozenset[str]
    exact: bool


def wrong_answers(signature: Signature, right: Signature) -> Signature:
    return {name: answer for name, answer in signature.items() if not answer.agrees(right[name])}


def diagnose(signature: Signature, table: Signatures) -> tuple[Diagnosis, ...]:
    """Nothing is named unless one set of mistakes, and no other as small, explains every answer."""
    wrong = wrong_answers(signature, table.right)
    candidates = {c for known in table.mistakes for c in _candidates(known, signature, wrong)}
    ranked: dict[tuple[int, int], dict[frozenset[str], tuple[_Candidate, ...]]] = {}
    certain = {candidate for candidate in candidates if candidate.exact}
    for size in range(1, MOST_MISTAKES + 1):
        if ranked and size > MOST_WITH_A_GUESS:
            break
        for group in combinations(candidates if size <= MOST_WITH_A_GUESS else certain, size):
            guesses = sum(not member.exact for member in group)
            explained = frozenset().union(*(member.explains for member in group))
            # Several inexact matches at once suggest one fault that is not in the catalogue.
            if guesses <= 1 and explained == wrong.keys():
                names = frozenset(member.mistake for member in group)
                ranked.setdefault((len(names), guesses), {}).setdefault(names, group)
    if not ranked or len(best := ranked[min(ranked)]) > 1:
        return ()
    (group,) = best.values()
    evidence: dict[str, list[Answer]] = {}
    for name, answer in wrong.items():
        mistake = min(member.mistake for member in group if name in member.explains)
        evidence.setdefault(mistake, []).append(answer)
    return tuple(
        Diagnosis(mistake, tuple(answer.evidence for answer in answers if answer.evidence))
        for mistake, answers in evidence.items()
    )


def behaviour(signature: Signature, table: Signatures, failures: Iterable[Outcome]) -> str:
    """Equal for hand-ins that fail the same checks and give the same wrong answers."""
    answers = [
        (name, a.value if isinstance(a.value, str) else [f"{number:.2g}" for number in a.value])
        for name, a in wrong_answers(signature, table.right).items()
    ]
    kinds = [(outcome.check, outcome.raised and outcome.raised.type) for outcome in failures]
    return hashlib.sha256(repr((answers, kinds)).encode()).hexdigest()[:12]


def _candidates(known: Known, signature: Signature, wrong: Signature) -> list[_Candidate]:
    found = []
    for way in known.signatures:
        asked = way.keys() & signature.keys()
        if not asked <= wrong.keys():
            continue  # the student gets right something that this mistake gets wrong
        exact = {name for name in asked if wrong[name].agrees(way[name])}
        explains = exact | (asked & set(known.any_answer))
        if explains:
            found.append(_Candidate(known.info.id, frozenset(explains), exact == explains))
        # A check of the whole also sees the student's own right choices, and their other mistakes.
        if explains != asked and any(way[name].is_telling for name in exact):
            found.append(_Candidate(known.info.id, frozenset(asked), False))
    return found
