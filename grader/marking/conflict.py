"""The refusal that a page answers differently from the others."""

from grader.errors import UserError


class Conflict(UserError):
    """The grade changed after the marker read it."""
