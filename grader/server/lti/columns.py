"""Keeps a destination in the outbox for each LTI column that is known."""

import threading

from grader.gradebook.lti import TOTAL, Activity, activities
from grader.lms.lti.scores import LtiColumn, Seats
from grader.lms.lti.services import AccessTokens
from grader.server.site import Site


def graded_sites(site: Site) -> dict[str, Site]:
    """Whose grades an activity gets, by its `lab`: a lone lab's, or a course's labs' and total."""
    return {**site.labs, TOTAL: site} if site.labs else {"": site}


class Columns:
    def __init__(self, site: Site) -> None:
        self._sites, self._tokens = graded_sites(site), AccessTokens(site.home)
        self._lock = threading.Lock()
        for activity in activities(site.home):
            self.serve(activity)

    def serve(self, activity: Activity) -> None:
        site, name = self._sites.get(activity.lab), activity.destination
        with self._lock:
            if site and activity.line_item and name not in site.outbox.served:
                seats = Seats(site.home, activity.lab, site.course_id)
                site.outbox.add(LtiColumn(site.book, name, self._tokens, seats))
