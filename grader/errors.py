"""The two kinds of error that are not a student's doing."""

from grader.messages import Message, msg, tell


class WordedError(Exception):
    """An error for a person to read. As text, it is in the staff's language.

    Give it a message. Plain text is for what only the authors of assignments read, in English.
    """

    def __init__(self, message: Message | str) -> None:
        super().__init__(message)

    @property
    def message(self) -> Message:
        """For a page, which words it in its visitor's language."""
        said = self.args[0]
        return said if isinstance(said, Message) else msg("error.text", text=said)

    def __str__(self) -> str:
        said = self.args[0]
        return tell(said) if isinstance(said, Message) else str(said)


class UserError(WordedError):
    """A wrong call or unusable input. The text names the cause and what to do next."""


class GraderFault(WordedError):
    """A fault of ours or of the machine. The submission stays ungraded; it is never a zero."""


def fault_if_killed(what: Message | str, status: int) -> None:
    """A bad file can crash the program that reads it, but SIGKILL and SIGTERM come from outside."""
    if status in (-9, -15):
        raise GraderFault(msg("error.killed", what=what))
