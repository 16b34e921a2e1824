"""What all review pages have in common: their frame, their addresses, and reading their forms."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from starlette.datastructures import FormData

from grader.scoring import Grade
from grader.server.pages import page
from grader.server.rights import sees_destination
from grader.server.sessions import identity_of
from grader.server.site import Site
from grader.support.text import fold


def address(path: str = "", /, **query: object) -> str:
    """Ids go in the query, where a slash or a dot in one does no harm."""
    encoded = urlencode({name: value for name, value in query.items() if value})
    return f"/review{path}{'?' if encoded else ''}{encoded}"


def review_page(request: Request, name: str, /, status: int = 200, **context: Any) -> Response:
    site: Site = request.app.state.site
    who = identity_of(request)
    assert who
    seen = {name for name in site.outbox.served if sees_destination(site, who, name)}
    queues = (sender.queue for sender in site.outbox.senders)
    held_up = sum(len(queue.changed) for queue in queues if queue.destination.name in seen)
    held_up += sum(bool(r.trouble) for r in site.outbox.waiting() if r.destination in seen)
    context |= {
        "address": address,
        "rubric": site.rubric,
        "held_up": held_up,
        "stalled": [(loop.name, loop.trouble) for loop in site.stalled()],
    }
    return page(request, f"server/{name}.html", status, None, **context)


def by_name(grades: Iterable[Grade]) -> list[Grade]:
    return sorted(grades, key=lambda g: (fold(g.student.name or g.student.id), g.student.id))


def ticked(form: FormData) -> dict[str, str]:
    """The students whose boxes are ticked, each with the version of the grade that was shown."""
    pairs = (str(value).partition(":") for value in form.getlist("student"))
    return {student: version for version, _, student in pairs}
