"""What the server says of itself: whether it can take uploads, and how to call it."""

import shutil
from typing import Any

import msgspec
from fastapi import APIRouter

from grader import __version__
from grader.delivery.webhook import Posted
from grader.results import msg
from grader.server.hook import SIGNED, Receipt, Status, Upload
from grader.server.refusals import Refused
from grader.server.site import TheSite

router = APIRouter()

REFUSALS = {
    "400": "The body is not JSON.",
    "401": "The signature is missing, wrong, or more than five minutes old.",
    "403": "The student has no attempt left, or the lab is not open yet.",
    "404": "The hook is off.",
    "413": "Too many bytes or files.",
    "422": "A field is missing or unusable.",
    "429": "Too fast, for this student or this address. Send it again after Retry-After.",
    "503": "The upload was not stored. Send it again after Retry-After.",
}


class Error(msgspec.Struct):
    """Why a request was refused, in words and as an id."""

    error: str
    code: str


@router.api_route("/healthz", methods=["GET", "HEAD"])
def healthz(site: TheSite) -> dict[str, object]:
    """200 even while grading is paused, since uploads are still taken."""
    sites = site, *site.labs.values()
    if any(shutil.disk_usage(s.book.folder).free < 2 * site.config.max_upload for s in sites):
        raise Refused(503, msg("server.disk-full"), 30)
    stalled = sorted({loop.name for each in sites for loop in each.stalled()})
    return {"queued": sum(each.book.queue_length() for each in sites), "stalled": stalled}


@router.get("/openapi.json")
def openapi(site: TheSite) -> dict[str, Any]:
    """From the records that the hook itself reads and writes."""
    records = Upload, Receipt, Status, Posted, Error
    template = "#/components/schemas/{name}"
    references, schemas = msgspec.json.schema_components(records, ref_template=template)
    upload, receipt, status, posted, error = (
        {"content": {"application/json": {"schema": reference}}} for reference in references
    )

    def parameter(name: str, place: str) -> dict[str, Any]:
        return {"name": name, "in": place, "required": True, "schema": {"type": "string"}}

    signature = [parameter(name, "header") for name in SIGNED]
    refusals = {code: {"description": text, **error} for code, text in REFUSALS.items()}
    hand_in = {
        "summary": "Hand in one attempt",
        "description": "Signed as Standard Webhooks prescribes, with GRADER_HOOK_SECRET. "
        "The same webhook-id again gives the same answer and no second attempt.",
        "parameters": signature,
        "requestBody": {"required": True, **upload},
        "responses": {"202": {"description": "It is on disk.", **receipt}, **refusals},
    }
    follow = {
        "summary": "Follow an attempt, at its status_url",
        "description": "The score is null while the policy or a review holds it back.",
        "parameters": [parameter("token", "path")],
        "responses": {
            "200": {"description": "Its state.", **status},
            "404": {"description": "No such attempt.", **error},
        },
    }
    health = {
        "summary": "Whether the server can take uploads",
        "responses": {"200": {"description": "It can."}, "503": {"description": "It cannot."}},
    }
    result = {
        "summary": "A final, released grade, posted to GRADER_RESULT_URL",
        "description": "Signed with the same secret. Every retry has the same webhook-id.",
        "parameters": signature,
        "requestBody": {"required": True, **posted},
        "responses": {
            "2XX": {"description": "Delivered."},
            "410": {"description": "It is not sent again unless staff ask."},
            "default": {"description": "It is sent again later."},
        },
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "mlp-grader upload hook", "version": __version__},
        "servers": [{"url": each.at.prefix or "/"} for each in site.labs.values() or [site]],
        "paths": {
            "/hooks/upload": {"post": hand_in},
            "/status/{token}": {"get": follow},
            "/healthz": {"get": health},
        },
        "webhooks": {"result": {"post": result}},
        "components": {"schemas": schemas},
    }
