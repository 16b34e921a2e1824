"""The upload hook: signed uploads in, and a status for each."""

import binascii
import io
import re
import time
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import Meta, Struct
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from grader.gradebook.receipts import note_upload, upload_of
from grader.results import Author, Files, msg
from grader.scoring import is_released
from grader.server.config import Config
from grader.server.refusals import Refused
from grader.server.site import Site, TheSite
from grader.server.uploads import accept, files_of, has_controls, is_set_aside, too_many

SIGNED = ("webhook-id", "webhook-timestamp", "webhook-signature")
TOLERANCE = 300
"""Seconds by which a timestamp may be off. It is the library's, applied before the body is read."""
ONE_FILE = re.compile(rb'"content"\s*:')

router = APIRouter()


class File(Struct):
    """One file, or an archive."""

    name: str
    content: Annotated[str, Meta(extra_json_schema={"contentEncoding": "base64"})]


class Upload(Struct):
    """One attempt by one student."""

    student: Annotated[str, Meta(max_length=200)] | int
    files: list[File]
    name: Annotated[str, Meta(max_length=200)] | None = None


class Receipt(Struct):
    """The upload is on disk."""

    status_url: str


class Status(Struct):
    """`failed` is a fault of the server's, which tries again. All else comes with `graded`."""

    state: Literal["queued", "grading", "graded", "failed"]
    score: float | msgspec.UnsetType | None = msgspec.UNSET
    max_score: float | msgspec.UnsetType = msgspec.UNSET
    needs_review: bool | msgspec.UnsetType = msgspec.UNSET
    feedback_url: str | msgspec.UnsetType = msgspec.UNSET
    provisional_score: float | msgspec.UnsetType | None = msgspec.UNSET
    set_aside: bool | msgspec.UnsetType = msgspec.UNSET


@router.post("/hooks/upload")
async def upload(request: Request, site: TheSite) -> Response:
    hook = site.config.hook
    if hook is None:
        raise Refused(404, msg("server.hook-off"))
    headers = {name: request.headers.get(name, "") for name in SIGNED}
    if not all(headers.values()):
        raise Refused(401, msg("server.unsigned"))
    stamp = headers["webhook-timestamp"]
    if not re.fullmatch(r"[0-9]{1,12}", stamp) or abs(int(stamp) - time.time()) > TOLERANCE:
        raise Refused(401, msg("server.stale"))

    body = await _body(request, site.config)
    student, attempt = await run_in_threadpool(_take, site, hook, headers, body, datetime.now(UTC))
    address = _base(request, site) + site.at(f"/status/{site.token('status', student, attempt)}")
    return _json(Receipt(address), 202)


@router.get("/status/{token}")
def status(request: Request, site: TheSite, token: str) -> Response:
    with site.book.snapshot():
        holder = site.holder("status", token)
        attempt = holder and site.book.attempt(holder[1])
        if not holder or not attempt:
            raise Refused(404, msg("server.not-found"))
        if attempt.state != "graded":
            return _json(Status(attempt.state))
        grade = site.book.grade(*holder)
    if grade.state != "graded":  # judged by an earlier version of the checks
        return _json(Status("queued"))
    released = is_released(site.rubric.settings, grade, datetime.now(UTC))
    address = site.feedback_url(grade, _base(request, site))
    score = grade.score if released and grade.final else None
    # A hidden check can raise a review, so even that there is one waits for the release.
    in_review = released and bool(grade.reviews)
    provisional = grade.score if in_review else None
    aside = is_set_aside(site, grade) or msgspec.UNSET
    return _json(Status("graded", score, grade.max_score, in_review, address, provisional, aside))


async def _body(request: Request, config: Config) -> bytes:
    body, files = io.BytesIO(), 0
    async for chunk in request.stream():
        body.write(chunk)
        files += len(ONE_FILE.findall(chunk))
        if files > config.max_files:
            raise too_many(config)
    return body.getvalue()


def _take(
    site: Site, hook: Webhook, headers: dict[str, str], body: bytes, arrived: datetime
) -> tuple[str, int]:
    try:
        hook.verify(body, headers, json_parse=False)
    except WebhookVerificationError:
        raise Refused(401, msg("server.wrong-signature")) from None
    receipt = headers["webhook-id"]
    if not (known := upload_of(site.book, receipt)):
        author, files = parse_upload(body)
        with site.book.transaction():
            if not (known := upload_of(site.book, receipt)):  # its twin may have come meanwhile
                known = author.id, accept(site, author, files, arrived, signed_in=False).id
                note_upload(site.book, receipt, *known)
        site.changes.notify()
    return known


def parse_upload(body: bytes) -> tuple[Author, Files]:
    try:
        sent = msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=Upload)
    except msgspec.ValidationError as error:
        raise Refused(422, msg("server.bad-body", cause=str(error))) from None
    except (ValueError, RecursionError) as error:
        raise Refused(400, msg("server.bad-body", cause=str(error))) from None
    author = Author(str(sent.student).strip(), " ".join((sent.name or "").split()))
    if not 0 < len(author.id) <= 200 or has_controls(author.id + author.name):
        raise Refused(422, msg("server.bad-student"))
    return author, files_of((file.name, _content(file)) for file in sent.files)


def _content(file: File) -> bytes:
    try:
        return binascii.a2b_base64("".join(file.content.split()), strict_mode=True)
    except ValueError:
        raise Refused(422, msg("server.not-base64", name=file.name[:100])) from None


def _base(request: Request, site: Site) -> str:
    """Unless staff stated an address, a sender is answered with the one that it used."""
    return site.config.url if site.config.url_is_stated else str(request.base_url).rstrip("/")


def _json(record: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(record), status, media_type="application/json")
