"""Words a marker's last step, for the link that undoes it and for the page that follows."""

import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from grader.feedback.naming import name_of
from grader.gradebook import action_text
from grader.marking import ItemChange, Step
from grader.results import Author
from grader.scoring import Comment, CommentAt, Grade
from grader.server.sessions import Identity
from grader.server.site import Site

LISTED = 3
"""How many students, and how many decisions, are named."""


class WordedStep(NamedTuple):
    key: str
    """Tells it from every other step."""
    students: str
    decisions: str
    addressed: tuple[Author, ...] = ()
    """Those to whom it is a comment. Anonymous marking looks for their names in `decisions`."""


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
    texts = [_cut(action_text(site.book, action, language)) for action in actions[:LISTED]]
    return WordedStep(
        str(step[-1][1].number),
        ", ".join(names[:LISTED]) + _more(len(names)),
        " · ".join(texts) + _more(len(actions)),
        tuple(grades[s].student for s, m in step if isinstance(m.action, Comment | CommentAt)),
    )


def _cut(text: str) -> str:
    """At a space, since half of a name would not be blacked out."""
    return textwrap.shorten(text, 120, placeholder="…", break_on_hyphens=False)


def _more(count: int) -> str:
    return f" (+{count - LISTED})" if count > LISTED else ""
