"""A request that is turned down, with words for whoever made it."""

from grader.results import Message


class Refused(Exception):
    def __init__(
        self,
        status: int,
        message: Message,
        retry_after: int | None = None,
        frame: str | None = None,
    ) -> None:
        super().__init__(message.id)
        self.status, self.message = status, message
        self.retry_after = retry_after
        self.frame = frame
        """Who may show the refusal in a frame. By default anyone, since it has no button."""
