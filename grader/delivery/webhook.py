"""Posts the grades of those who handed in through the hook to the address that staff have set."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec import Struct
from standardwebhooks.webhooks import Webhook

from grader.delivery.sending import Target
from grader.gradebook import Gradebook, Outgoing
from grader.gradebook.ledger import Send
from grader.gradebook.receipts import has_uploaded, upload_ids
from grader.scoring import Grade
from grader.support.http import HttpClient, RequestFailed

SECONDS = 15


class Posted(Struct, omit_defaults=True):
    """A final grade. It replaces any earlier one of this student, in a course for this `lab`."""

    type: Literal["grade.final"]
    timestamp: datetime
    student: str
    name: str
    score: float
    max_score: float
    comment: str
    feedback_url: str
    upload_ids: list[str]
    lab: str = ""


@dataclass(frozen=True)
class ResultWebhook:
    """A destination that cannot be read. It knows a repeated post by its `webhook-id`."""

    book: Gradebook
    address: str
    signer: Webhook
    feedback_url: Callable[[Grade], str]
    lab: str = ""
    name: str = "hook"

    def wants(self, grade: Grade) -> bool:
        return grade.final and has_uploaded(self.book, grade.student.id)

    @contextmanager
    def target(self, owed: Outgoing) -> Iterator[Target]:
        with HttpClient(silence=SECONDS) as client:
            yield _Receiver(self, client, owed.grade)


@dataclass
class _Receiver(Target):
    hook: ResultWebhook
    client: HttpClient
    grade: Grade

    def post(self, send: Send, at: datetime) -> None:
        hook, grade = self.hook, self.grade
        posted = Posted(
            "grade.final",
            send.since,
            grade.student.id,
            grade.student.name,
            grade.score or 0.0,
            grade.max_score,
            grade.comment,
            hook.feedback_url(grade),
            upload_ids(hook.book, grade.attempt),
            hook.lab,
        )
        body, now = msgspec.json.encode(posted), datetime.now(UTC)
        headers = {
            "webhook-id": send.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": hook.signer.sign(send.id, now, body),
            "content-type": "application/json",
        }
        try:
            self.client.request(
                "POST", hook.address, headers=headers, content=body, repeatable=False, read=False
            ).check()
        except RequestFailed as failure:
            failure.args = (f"GRADER_RESULT_URL: {failure}",)
            raise
