"""Moodle as an LTI platform."""

from grader.gradebook.lti import Platform
from grader.lms.lti.dialects import Dialect
from grader.messages import msg
from grader.support.http import HttpReply, RequestRefused


def platform(site: str, client_id: str) -> Platform:
    site = site.strip().rstrip("/")
    auth, token, keys = (f"{site}/mod/lti/{page}.php" for page in ("auth", "token", "certs"))
    return Platform(site, client_id, auth, token, keys)


def score_refusal(reply: HttpReply) -> RequestRefused | None:
    """Moodle's two usual refusals come with an empty list for all explanation."""
    if reply.body.strip() != b"[]":
        return None
    if reply.status == 400:
        return RequestRefused(
            msg("moodle.not-enrolled"),
            final=True,
        )
    if reply.status == 500:
        return RequestRefused(msg("moodle.not-saved"))
    return None


DIALECT = Dialect(
    platform=platform,
    # Given an address, Moodle forgets which tool answered, and looks for one on that domain.
    wants_launch_address=False,
    # A non-editing teacher launches as an Instructor, exactly as a teacher does.
    tells_markers_apart=False,
    # By default a new address must be confirmed, while anyone may edit their own ID number.
    vouches_for=("email", "login"),
    # It calls them overrides.
    keeps_typed_grades=True,
    score_refusal=score_refusal,
)
