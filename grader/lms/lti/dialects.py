"""How one LMS departs from the standard. Its folder's `lti.py` gives this as `DIALECT`."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from grader import systems
from grader.gradebook.lti import Platform
from grader.lms.lti.tool import Tool
from grader.support.http import HttpReply, RequestRefused


class Dialect(Struct, frozen=True, kw_only=True):
    """The defaults are the standard's."""

    platform: Callable[[str, str], Platform] | None = None
    """Gives a registration's addresses from the site's address and the client id."""
    settings: Callable[[Tool], dict[str, Any]] | None = None
    """What it reads at `/lti/<its name>.json`, for a registration by hand."""
    tool_fields: dict[str, Any] = {}
    """Added to the tool's description in a dynamic registration."""
    selection_fields: dict[str, Any] = {}
    """Added there to the description of deep linking."""
    names_its_audience: bool = True
    """Its `authorization_server` is the audience of our requests for a token."""
    wants_launch_address: bool = True
    """An activity that deep linking makes carries our address."""
    tells_markers_apart: bool = True
    """Its roles tell a teacher from someone who only marks."""
    vouches_for: tuple[str, ...] = ("number",)
    """Those of `Launch.ids` that a student cannot set to someone else's, and so can place them."""
    keeps_typed_grades: bool = False
    """A tool's score never replaces a grade that a person typed there."""
    keeps_pending_scores: bool = False
    """It shows a `PendingManual` score as work to grade, where others erase the grade."""
    adds_comments: bool = False
    """Each score's comment is added to the earlier ones, where the standard replaces the last."""
    score_fields: Callable[[bool], dict[str, Any]] = lambda _: {}
    """Added to a score. It is told whether the score is for a new attempt."""
    no_attempt_left: int | None = None
    """The status with which it may refuse a score for a new attempt, but take it as a regrade."""
    score_refusal: Callable[[HttpReply], RequestRefused | None] = lambda _: None
    """Explains an answer to a score that does not explain itself."""


def dialects() -> dict[str, Dialect]:
    """By the LMS's name, which is also its `product_family_code`."""
    return {name: module.DIALECT for name, module in systems.modules("lti").items()}


def dialect_of(family: str) -> Dialect:
    return dialects().get(family, Dialect())
