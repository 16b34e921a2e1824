"""The two ways in which student code fails to answer, and the want of a sandbox to ask it in."""

from grader.errors import GraderFault
from grader.results import Message, Raised


class StudentError(Exception):
    """Their code raised an exception."""

    def __init__(self, raised: Raised, bases: tuple[str, ...] = ()) -> None:
        super().__init__(raised)
        self.raised = raised
        self.bases = bases
        """The names of the classes that the exception derives from."""


class MissingAttribute(StudentError, AttributeError):
    """Lets `hasattr`, and `getattr` with a default, work on a student's object."""


class Stopped(Exception):
    """Their code passed a limit, ended its process, or gave an answer that cannot cross."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


class NoSandbox(GraderFault):
    """The sandbox did not start, which has nothing to do with the submission."""
