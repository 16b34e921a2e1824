"""The one owner of a lab's addresses, which have a prefix when the lab is part of a course.

What all labs share has no prefix, and is written plainly: `/login`, `/logout`, `/lti/…`.
"""

import re
from urllib.parse import urlencode

from msgspec import Struct

LABS = "/labs/"
_PREFIX = re.compile(f"^{LABS}[^/]+")


class Addresses(Struct, frozen=True):
    prefix: str = ""
    """Empty for a lab that is served alone, and for a course's own pages."""

    @classmethod
    def of_lab(cls, lab: str) -> "Addresses":
        return cls(LABS + lab)

    def __call__(self, path: str, /, **query: object) -> str:
        """The address of a route. Ids go in the query, where a slash or a dot does no harm."""
        encoded = urlencode({name: value for name, value in query.items() if value})
        return f"{self.prefix}{path}{'?' if encoded else ''}{encoded}"

    def review(self, path: str = "", /, **query: object) -> str:
        """The address of one of the staff's pages."""
        return self(f"/review{path}", **query)

    def picture(self, attempt: int, file: str) -> str:
        """The address of the pictures of one file, but for the number at its end."""
        return self.review("/picture", attempt=attempt, file=file) + "&number="


def without_prefix(path: str) -> str:
    """A request's path as its route has it, whichever lab it is for."""
    return _PREFIX.sub("", path)
