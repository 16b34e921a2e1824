"""Deep linking: the signed answer that makes the LMS create an activity, with its column."""

import secrets
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from grader.gradebook import Gradebook
from grader.gradebook.lti import Platform
from grader.lms.lti.claims import CLAIM, LINKING, VERSION, Launch
from grader.lms.lti.dialects import dialect_of
from grader.lms.lti.handshake import CLOCK_SKEW_SECONDS, LtiRefusal
from grader.lms.lti.keys import signed
from grader.lms.lti.tool import Tool
from grader.results import Record, msg
from grader.support.http import is_secure

VALID_SECONDS = 600


class Offer(Record, frozen=True):
    """An activity that the LMS may make."""

    lab: str
    """What its launches will say that it opens. Empty for a lab that is served alone."""
    title: str
    max_score: float
    due: datetime | None = None


def return_address(launch: Launch) -> str:
    """Where the browser posts the answer."""
    assert launch.selection
    if not is_secure(launch.selection.deep_link_return_url):
        raise LtiRefusal(400, msg("lti.refused.invalid"), "The return address is not https")
    return launch.selection.deep_link_return_url


def answer(
    book: Gradebook, tool: Tool, platform: Platform, launch: Launch, offers: Sequence[Offer]
) -> str:
    """The token that makes these activities."""
    asked = launch.selection
    assert asked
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
        LINKING + "content_items": [_item(tool, launch, offer) for offer in offers],
        **({} if asked.data is None else {LINKING + "data": asked.data}),
    }
    return signed(book, claims)


def _item(tool: Tool, launch: Launch, offer: Offer) -> dict[str, Any]:
    column = {"scoreMaximum": offer.max_score, "label": offer.title}
    item: dict[str, Any] = {"type": "ltiResourceLink", "title": offer.title, "lineItem": column}
    if dialect_of(launch.product.family).wants_launch_address:
        item["url"] = tool.url("launch")
    if offer.lab:
        item["custom"] = {"lab": offer.lab}
    if offer.due:
        item["submission"] = {"endDateTime": offer.due.isoformat()}
    return item
