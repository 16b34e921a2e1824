"""Words a marker's last step, for the link that undoes it and for the page that follows."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.feedback.naming import name_of
from grader.gradebook import action_text
from grader.marking import ItemChange, Step
from grader.scoring import Grade
from grader.server.sessions import Identity
from grader.server.site import Site

LISTED = 3
"""How many students, and how many decisions, are named."""


class WordedStep(NamedTuple):
    key: str
    """Tells it from every other step."""
    students: str
    decisions: str


def worded_step(
    site: Site, who: Identity, step: Step, grades: Mapping[str, Grade]
) -> WordedStep | None:
    if not step:
        return None
    words = site.words(who.language)
    if isinstance(step, ItemChange):
        item, everyone = step.after, words.plain("review.items.holders")
        change = words.plain("review.items.change", text=item.text[:120])
        return WordedStep(f"{item.number}.{item.revision}", everyone, change)
    language = words.language
    names = [name_of(grades[student].student) for student in dict(step)]
    actions = list({repr(made.action): made.action for _, made in step}.values())
    texts = [action_text(site.book, action, language)[:120] for action in actions[:LISTED]]
    return WordedStep(
        str(step[-1][1].number),
        ", ".join(names[:LISTED]) + _more(len(names)),
        " · ".join(texts) + _more(len(actions)),
    )


def _more(count: int) -> str:
    return f" (+{count - LISTED})" if count > LISTED else ""
