"""DIR/gradebook.sqlite: the one source of truth about a class, and the server's queue."""

from grader.gradebook.attempts import Attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.deliveries import (
    Delivery,
    Outgoing,
    accept_changes,
    acceptances,
    destinations,
    last_sent,
    outgoing,
    record_sent,
)
from grader.gradebook.history import Event, action_text, history
from grader.gradebook.people import Forgotten
from grader.gradebook.renaming import merge, note_renamed

__all__ = [
    "Attempt",
    "Delivery",
    "Event",
    "Forgotten",
    "Gradebook",
    "Outgoing",
    "accept_changes",
    "acceptances",
    "action_text",
    "destinations",
    "history",
    "last_sent",
    "merge",
    "note_renamed",
    "outgoing",
    "record_sent",
]
