"""What the rules find in the hand-in being graded, worked out once for all the checks."""

from grader.documents import Gallery, Passage
from grader.judge import HandIn, msg, once, review

from .figures import find_figures
from .questions import find_answers
from .report import Verdicts, judge_report, swallowed, written_comparison
from .work import Work, work_of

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
# A report without facts that seems to treat this many topics may be sound, in words that we lack.
DOUBTFUL = 3
# An introduction that treats this many has run on past headings that we do not know.
SWALLOWED = 3


@once
def work(hand_in: HandIn) -> Work:
    for unread in hand_in.documents.unread:
        review(unread, parts=("report", "questions", "figures"))
    return work_of(hand_in.documents)


@once
def verdicts(hand_in: HandIn) -> Verdicts:
    found = judge_report(work(hand_in))
    if not work(hand_in).all_talk:
        if len(swallowed(work(hand_in), found)) >= SWALLOWED:
            review(msg("report.unknown-headings"), parts=("report",))
        if sections := [SECTIONS[name] for name in found.all_talk]:
            review(msg("report.section-all-talk", sections=sections), parts=("report",))
        return found
    if len(found.topics) + len(found.misplaced) >= DOUBTFUL:
        review(msg("report.all-talk"), parts=("report", "questions"))
    return Verdicts({}, {}, {}, [])


@once
def answers(hand_in: HandIn) -> dict[str, Passage]:
    return find_answers(work(hand_in))


@once
def gallery(hand_in: HandIn) -> Gallery:
    return find_figures(hand_in.documents, work(hand_in).earlier, bool(comparison(hand_in)))


@once
def comparison(hand_in: HandIn) -> Passage | None:
    return written_comparison(work(hand_in))
