"""Keeps a destination in the outbox for each LTI column that is known."""

import threading

from grader.gradebook import Gradebook
from grader.gradebook.lti import Activity, activities
from grader.lms.lti.scores import LtiColumn
from grader.lms.lti.services import AccessTokens
from grader.server.outbox import Outbox


class Columns:
    def __init__(self, book: Gradebook, outbox: Outbox) -> None:
        self._book, self._outbox, self._tokens = book, outbox, AccessTokens(book)
        self._lock = threading.Lock()
        for activity in activities(book):
            self.serve(activity)

    def serve(self, activity: Activity) -> None:
        with self._lock:
            if activity.line_item and activity.destination not in self._outbox.served:
                self._outbox.add(LtiColumn(self._book, activity.destination, self._tokens))
