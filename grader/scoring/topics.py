"""Sorts the kinds of doubt by the question that they put to staff."""

from typing import Literal

from grader.results import Message, msg

Remedy = Literal[
    "file",
    "other-copy",
    "names",
    "ask",
    "edit",
    "points",
    "attempt",
    "clear",
    "due",
    "same-person",
    "copy",
]
"""What staff can do about a doubt, besides keeping the grade."""

TOPICS: dict[str, tuple[tuple[Remedy, ...], str]] = {
    "which-file": (("file",), "loading.tie"),
    "better-copy": (("other-copy", "file"), "loading.better-copy"),
    "interface": (("names", "points"), "loading.other-interface"),
    "experiment": (("points", "edit"), "loading.patch-left-out"),
    "elsewhere": (
        ("file", "names", "ask", "points"),
        "loading.not-found loading.work-elsewhere loading.unmet-choice",
    ),
    "not-code": (("points",), "loading.code-in-text loading.other-suffix"),
    "cannot-run": (
        ("points", "edit", "file", "ask"),
        "loading.unloadable loading.needs-more loading.other-version loading.syntax-error "
        "loading.test-needs-more",
    ),
    "unread": (
        ("ask", "edit", "points"),
        "intake.empty intake.refused intake.refused-whole intake.left-out intake.links "
        "intake.excess loading.no-code loading.too-large loading.damaged-notebook "
        "loading.not-text documents.unread documents.too-many-pictures",
    ),
    "whose": (
        ("points", "ask"),
        "intake.stray intake.default-group intake.unclaimed intake.not-on-roster "
        "intake.other-name intake.team-differs sync.default-group scoring.other-team",
    ),
    "which-attempt": (
        ("attempt", "ask", "points"),
        "scoring.older scoring.read-again scoring.partial intake.draft intake.earlier-attempt "
        "intake.earlier-dropped intake.undated-attempts",
    ),
    "other-work": (
        ("edit", "ask"),
        "scoring.old-download scoring.not-all-graded intake.other-branch "
        "intake.unreadable-history intake.second-repository",
    ),
    "earlier-marks": (("clear", "points"), "scoring.part-outdated"),
    "earlier-total": (("points",), "scoring.total-outdated"),
    "lost-mark": (("points",), "scoring.mark-orphaned"),
    "earlier-choice": (("file", "names"), "scoring.choice-outdated"),
    "earlier-files": (("attempt", "edit", "points"), "scoring.replacement-outdated"),
    "partner": (("copy", "points"), "scoring.partner-marked"),
    "late": (
        ("due", "points"),
        "scoring.time-unknown scoring.lms-not-late scoring.partner-extended scoring.old-roster "
        "scoring.marked-late scoring.not-marked-late intake.future-commit",
    ),
    "renamed": (("same-person",), "scoring.renamed scoring.similar-id"),
    "points": (("points", "ask"), ""),
}
"""Each question, its remedies and the kinds of doubt that raise it. The last is for others."""
TOPIC_OF = {kind: topic for topic, (_, kinds) in TOPICS.items() for kind in kinds.split()}


def topic_of(kind: str) -> str:
    return TOPIC_OF.get(kind, "points")


def question_on(kind: str) -> Message:
    """A doubt in words. `kind` may also be a review's key."""
    return msg(f"review.question.{topic_of(kind.partition(':')[0])}")
