"""Attributes that a check is likely to read come back with the call before, and save a round trip.

The guess is what was read after this submission's last call of the same name. It cannot change a
result: the child gives only what runs no code to read, and the next request forgets it.
"""

from typing import Any

from grader.sandbox.remote import Reference


class Foresight:
    def __init__(self) -> None:
        self._seen: dict[tuple[Any, ...], Any] = {}
        self._habits: dict[str, dict[str, None]] = {}
        self._read_since: dict[str, None] = {}

    def calling(self, function: Reference) -> list[str]:
        """What to ask for with this call, each as `Class.attribute`."""
        likely = list(self._habits.get(function.label, ()))
        self._read_since = self._habits[function.label] = {}
        return likely

    def keep(self, reply: list[Any]) -> Any:
        """Gives the call's own value."""
        self._seen = {(reply[at], reply[at + 1]): reply[at + 2] for at in range(1, len(reply), 3)}
        return reply[0]

    def reading(self, member: Reference) -> Any:
        """The attribute's value, or None if it has to be asked for."""
        self._read_since[member.label] = None
        return self._seen.pop(member.path, None)

    def forget(self) -> None:
        self._seen.clear()


def is_foreseen(reply: Any) -> bool:
    """A value, then a handle, a name and a value for each attribute."""
    return (
        type(reply) is list
        and len(reply) % 3 == 1
        and {*map(type, reply[1::3])} <= {int}
        and {*map(type, reply[2::3])} <= {str}
    )
