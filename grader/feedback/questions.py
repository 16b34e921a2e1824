"""Puts each doubt to a marker as a plain question, with the actions that can answer it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from grader.messages import Wording, engine_messages
from grader.results import Message, Rubric, msg
from grader.scoring import OpenReview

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
    "elsewhere": (
        ("file", "names", "ask", "points"),
        "loading.not-found loading.work-elsewhere loading.unmet-choice",
    ),
    "not-code": (("points",), "loading.code-in-text loading.other-suffix"),
    "cannot-run": (
        ("points", "edit", "file", "ask"),
        "loading.unloadable loading.needs-more loading.other-version loading.syntax-error",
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
        "intake.future-commit",
    ),
    "renamed": (("same-person",), "scoring.renamed scoring.similar-id"),
    "points": (("points", "ask"), ""),
}
"""Each question, its remedies and the kinds of doubt that raise it. The last is for others."""
TOPIC_OF = {kind: topic for topic, (_, kinds) in TOPICS.items() for kind in kinds.split()}


class DoubtQuestion(NamedTuple):
    doubt: OpenReview
    text: Message
    evidence: Message
    remedies: tuple[Remedy, ...]
    alike: tuple[OpenReview, ...] = ()
    """Other doubts that the same answer settles."""


def question_of(rubric: Rubric, doubt: OpenReview, say: Wording) -> DoubtQuestion:
    topic, evidence = TOPIC_OF.get(doubt.kind, "points"), doubt.message
    # Some doubts name options of the commands, which the desk has buttons for.
    if (own := f"review.evidence.{doubt.kind}") in engine_messages():
        evidence = Message(own, evidence.args)
    if part := rubric.settings.parts.get(str(evidence.args.get("part"))):
        evidence = Message(evidence.id, evidence.args | {"part": say(part.title)})
    evidence = doubt.with_changes(evidence)
    return DoubtQuestion(doubt, msg(f"review.question.{topic}"), evidence, TOPICS[topic][0])


def questions_of(rubric: Rubric, doubts: Iterable[OpenReview], say: Wording) -> list[DoubtQuestion]:
    """A student's questions. Rival files make one, however many names they both define."""
    groups: dict[str, list[OpenReview]] = {}
    for doubt in doubts:
        rivals = repr([doubt.message.args.get(name) for name in ("file", "others")])
        groups.setdefault(rivals if doubt.kind == "loading.tie" else doubt.key, []).append(doubt)
    questions = []
    for first, *alike in groups.values():
        question = question_of(rubric, first, say)
        if alike:
            names = " / ".join(str(doubt.message.args["name"]) for doubt in (first, *alike))
            evidence = Message(question.evidence.id, question.evidence.args | {"name": names})
            question = question._replace(evidence=evidence, alike=tuple(alike))
        questions.append(question)
    return questions
