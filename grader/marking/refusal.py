"""Why a decision cannot be made."""

from typing import Any

from grader.errors import UserError
from grader.messages import msg


class NotPossible(UserError):
    """A decision is refused. `name` is that of a message in marking.toml."""

    def __init__(self, name: str, /, **args: Any) -> None:
        super().__init__(msg(f"marking.{name}", **args))


class Conflict(NotPossible):
    """The grade changed after the marker read it."""
