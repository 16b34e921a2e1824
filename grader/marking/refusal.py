"""Why a decision cannot be made, in words that each interface can show in its own language."""

from typing import Any

from grader.errors import UserError
from grader.messages import Wording
from grader.results import msg


class NotPossible(UserError):
    """As text it is in English. `name` is that of a message in marking.toml."""

    def __init__(self, name: str, /, **args: Any) -> None:
        self.message = msg(f"marking.{name}", **args)
        super().__init__(Wording("en")(self.message))


class Conflict(NotPossible):
    """The grade changed after the marker read it."""
