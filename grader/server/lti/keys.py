"""The tool's own key pair, and the platforms' public keys."""

import time
from typing import Any

import msgspec
from pylti1p3.dynamic_registration import generate_key_pair
from pylti1p3.registration import Registration

from grader.gradebook import Gradebook
from grader.server.lti.registry import Platform
from grader.server.lti.transport import Transport

KEEP_SECONDS = 3600
RETRY_SECONDS = 10


class KeySet(msgspec.Struct):
    keys: list[dict[str, Any]]


def key_pair(book: Gradebook) -> tuple[str, str]:
    """Private and public, as PEM. They are made once, and a backup of the gradebook has them."""
    if book.blob("lti-keys") is None:
        fresh = msgspec.json.encode(generate_key_pair(2048))
        with book.transaction():
            book.put_blob("lti-keys", book.blob("lti-keys") or fresh, personal=False)
    return msgspec.json.decode(book.blob("lti-keys") or b"", type=tuple[str, str])


def key_set(book: Gradebook) -> dict[str, Any]:
    return {"keys": [Registration.get_jwk(key_pair(book)[1])]}


def registration(book: Gradebook, platform: Platform) -> Registration:
    """The platform and our keys, as the library wants them."""
    private, public = key_pair(book)
    return (
        Registration()
        .set_issuer(platform.issuer)
        .set_client_id(platform.client_id)
        .set_auth_login_url(platform.auth_url)
        .set_auth_token_url(platform.token_url)
        .set_auth_audience(platform.audience)
        .set_key_set_url(platform.keys_url)
        .set_tool_private_key(private)
        .set_tool_public_key(public)
    )


class PlatformKeys:
    """Kept for an hour, so that a class's launches do not each call the LMS."""

    def __init__(self) -> None:
        self._sets: dict[str, tuple[float, KeySet]] = {}

    def holding(self, kid: object, address: str) -> KeySet:
        """An unknown key may be a new one: the set is then fetched again, at a limited rate."""
        expires, known = self._sets.get(address, (0.0, KeySet([])))
        if all(key.get("kid") != kid for key in known.keys):
            expires -= KEEP_SECONDS - RETRY_SECONDS
        if address not in self._sets or time.monotonic() >= expires:
            with Transport() as transport:
                response = transport.get(address)
            response.raise_for_status()
            known = msgspec.json.decode(response.content, type=KeySet)
            self._sets[address] = time.monotonic() + KEEP_SECONDS, known
        return known
