"""What the rules find in the hand-in being graded, worked out once for all the checks."""

from itertools import islice

from msgspec.structs import replace

from grader.documents import Gallery, Passage, may_hold_writing
from grader.judge import HandIn, Message, msg, once, review, show

from .figures import find_figures
from .flags import flagged_sentences, flags_of
from .questions import SUBJECTS, closest_to_answers, find_answers
from .report import Verdicts, judge_report
from .work import Writing, writing_of

SECTIONS = {
    "introduction": msg("report.section.introduction"),
    "methods": msg("report.section.methods"),
    "results": msg("report.section.results"),
    "discussion": msg("report.section.discussion"),
    "conclusion": msg("report.section.conclusion"),
}
FIGURES = {
    "decision": msg("figures.kind.decision"),
    "curves": msg("figures.kind.curves"),
    "weights": msg("figures.kind.weights"),
    "architectures": msg("figures.kind.architectures"),
    "overfitting": msg("figures.kind.overfitting"),
    "comparison": msg("figures.kind.comparison"),
}
MAX_FLAGGED = 3
"""How many sentences are quoted only because they have a flag."""


@once
def writing(hand_in: HandIn) -> Writing:
    for unread in hand_in.documents.unread:
        review(unread, parts=("report", "questions", "figures"))
    return writing_of(hand_in.documents)


@once
def verdicts(hand_in: HandIn) -> Verdicts:
    return judge_report(writing(hand_in), answers(hand_in))


@once
def answers(hand_in: HandIn) -> dict[str, Passage]:
    return find_answers(writing(hand_in))


@once
def closest_answers(hand_in: HandIn) -> dict[str, Passage]:
    return closest_to_answers(writing(hand_in))


@once
def nothing_written(hand_in: HandIn) -> bool:
    return not may_hold_writing(hand_in.files, hand_in.handouts, hand_in.documents, SUBJECTS)


def show_passage(
    hand_in: HandIn, passage: Passage, label: Message, about: str = "", for_staff: bool = False
) -> None:
    """Quote it under the check, with the flags that its marker should see."""
    quote = passage.quote(label, [*flags_of(passage, about, hand_in.outcomes)])
    show(replace(quote, for_staff=for_staff))


def show_other_flagged(hand_in: HandIn) -> None:
    """Quote for staff the sentences that have a flag, and that no topic or answer quotes."""
    found = verdicts(hand_in)
    quoted = {**found.closest, **found.topics, **answers(hand_in)}

    def is_quoted(passage: Passage, about: str) -> bool:
        where = [quoted[n] for n in ("xor", "3.1.1") if n in quoted] if about else quoted.values()
        return any(passage.sentences[0] in other.sentences for other in where)

    flagged = flagged_sentences(writing(hand_in), hand_in.outcomes)
    for passage, about in islice((each for each in flagged if not is_quoted(*each)), MAX_FLAGGED):
        show_passage(hand_in, passage, msg("report.elsewhere"), about, for_staff=True)


@once
def gallery(hand_in: HandIn) -> Gallery:
    return find_figures(hand_in.documents, writing(hand_in).earlier, bool(comparison(hand_in)))


@once
def comparison(hand_in: HandIn) -> Passage | None:
    return verdicts(hand_in).comparison
