"""Deep linking: the signed answer that makes the LMS create this assignment, with its column."""

import secrets
import time

from grader.gradebook import Gradebook
from grader.gradebook.lti import Platform
from grader.lms.lti.claims import CLAIM, LINKING, VERSION, Launch
from grader.lms.lti.dialects import dialect_of
from grader.lms.lti.handshake import CLOCK_SKEW_SECONDS, LtiRefusal
from grader.lms.lti.keys import signed
from grader.lms.lti.tool import Tool
from grader.results import msg
from grader.scoring import score
from grader.support.http import is_secure

VALID_SECONDS = 600


def answer(book: Gradebook, tool: Tool, platform: Platform, launch: Launch) -> tuple[str, str]:
    """The address to which the browser posts, and the token that it posts."""
    asked = launch.selection
    assert asked
    if not is_secure(asked.deep_link_return_url):
        raise LtiRefusal(400, msg("lti.refused.invalid"), "The return address is not https")
    column = {"scoreMaximum": score(book.rubric, None).max_score, "label": tool.title}
    item = {"type": "ltiResourceLink", "title": tool.title, "lineItem": column}
    if dialect_of(launch.product.family).wants_launch_address:
        item["url"] = tool.url("launch")
    claims = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        # A platform whose clock is behind would refuse a token dated in its future.
        "iat": int(time.time()) - CLOCK_SKEW_SECONDS,
        "exp": int(time.time()) + VALID_SECONDS,
        "nonce": secrets.token_urlsafe(24),
        CLAIM + "deployment_id": launch.deployment,
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "version": VERSION,
        LINKING + "content_items": [item],
        **({} if asked.data is None else {LINKING + "data": asked.data}),
    }
    return asked.deep_link_return_url, signed(book, claims)
