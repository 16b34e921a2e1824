"""Words a marker's last step, for the link that undoes it and for the page that follows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.feedback.naming import name_of
from grader.gradebook import action_text
from grader.scoring import Decision, Grade
from grader.server.sessions import Identity
from grader.server.site import Site

LISTED = 3
"""How many students, and how many decisions, are named."""


class WordedStep(NamedTuple):
    number: int
    """Of its last decision."""
    students: str
    decisions: str


def worded_step(
    site: Site, who: Identity, step: Sequence[tuple[str, Decision]], grades: Mapping[str, Grade]
) -> WordedStep | None:
    if not step:
        return None
    language = site.words(who.language).language
    names = [name_of(grades[student].student) for student in dict(step)]
    actions = list({repr(made.action): made.action for _, made in step}.values())
    texts = [action_text(site.book, action, language)[:120] for action in actions[:LISTED]]
    return WordedStep(
        step[-1][1].number,
        ", ".join(names[:LISTED]) + _more(len(names)),
        " · ".join(texts) + _more(len(actions)),
    )


def _more(count: int) -> str:
    return f" (+{count - LISTED})" if count > LISTED else ""
