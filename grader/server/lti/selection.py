"""Deep linking: the signed answer that makes the LMS create this assignment, with its column."""

import time
from typing import Any

from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem

from grader.gradebook import Gradebook
from grader.results import msg
from grader.scoring import score
from grader.server.lti.claims import SPEC, Launch
from grader.server.lti.handshake import CLOCK_SKEW_SECONDS, refused
from grader.server.lti.keys import registration
from grader.server.lti.registration import Tool
from grader.server.lti.registry import Platform
from grader.server.lti.transport import is_secure

ITEMS = SPEC + "lti-dl/claim/content_items"


def answer(book: Gradebook, tool: Tool, platform: Platform, launch: Launch) -> tuple[str, str]:
    """The address to which the browser posts, and the token that it posts."""
    settings: Any = launch.selection
    address = str(settings.get("deep_link_return_url"))
    if not is_secure(address):
        raise refused(400, msg("lti.refused.invalid"), "The return address is not https")
    column = LineItem().set_score_maximum(score(book.rubric, None).max_score).set_label(tool.title)
    item = DeepLinkResource().set_title(tool.title).set_lineitem(column)
    # Given an address, Moodle forgets which tool answered, and looks for one on that domain.
    if launch.product.product_family_code != "moodle":
        item.set_url(tool.url("launch"))
    link: Any = DeepLink(registration(book, platform), launch.deployment, settings)
    claims = link.get_message_jwt([item])
    # The library writes null for what it lacks. Moodle refuses a token dated in its future.
    claims |= {
        ITEMS: [_present(item.to_dict())],
        "aud": platform.issuer,
        "iat": int(time.time()) - CLOCK_SKEW_SECONDS,
    }
    return address, link.encode_jwt(_present(claims))


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
