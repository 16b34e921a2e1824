"""This server, as an LMS sees it."""

from urllib.parse import urlsplit

from grader.gradebook import Gradebook
from grader.results import Record


class Tool(Record, frozen=True):
    address: str
    title: str
    has_roster: bool = False
    """It is a course's, and so looks its visitors up."""

    @classmethod
    def of(cls, book: Gradebook, address: str) -> "Tool":
        settings = book.rubric.settings
        return cls(address.rstrip("/"), settings.title.say(settings.language), book.of_course)

    def url(self, page: str) -> str:
        return f"{self.address}/lti/{page}"

    @property
    def domain(self) -> str:
        return urlsplit(self.address).netloc
