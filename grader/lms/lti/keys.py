"""The tool's own key pair, and the platforms' public keys."""

import time
from collections.abc import Mapping
from typing import Any

import jwt
import msgspec
from jwcrypto.jwk import JWK

from grader.gradebook import Gradebook
from grader.support.http import HttpClient

ALGORITHM = "RS256"
KEEP_SECONDS = 3600
RETRY_SECONDS = 10


class KeySet(msgspec.Struct):
    keys: list[dict[str, Any]]


def key_pair(book: Gradebook) -> tuple[str, str]:
    """Private and public, as PEM. They are made once, and a backup of the gradebook has them."""
    if book.blob("lti-keys") is None:
        key = JWK.generate(kty="RSA", size=2048)
        pair = key.export_to_pem(private_key=True, password=None), key.export_to_pem()
        fresh = msgspec.json.encode([pem.decode() for pem in pair])
        with book.transaction():
            book.put_blob("lti-keys", book.blob("lti-keys") or fresh, personal=False)
    return msgspec.json.decode(book.blob("lti-keys") or b"", type=tuple[str, str])


def public_key(book: Gradebook) -> dict[str, Any]:
    """The tool's, as a platform reads it. Its `kid` is its thumbprint."""
    key = JWK.from_pem(key_pair(book)[1].encode())
    return {**key.export_public(as_dict=True), "alg": ALGORITHM, "use": "sig"}


def signed(book: Gradebook, claims: Mapping[str, Any]) -> str:
    """These claims, as a token that the tool has signed."""
    headers = {"kid": public_key(book)["kid"]}
    return jwt.encode(dict(claims), key_pair(book)[0], ALGORITHM, headers)


class PlatformKeys:
    """The platforms' public keys, kept for an hour so that each launch does not call the LMS."""

    def __init__(self) -> None:
        self._sets: dict[str, tuple[float, KeySet]] = {}

    def key(self, kid: object, address: str) -> jwt.PyJWK:
        """The key of this id in the set at this address.

        An unknown key may be a new one: the set is then fetched again, at a limited rate.
        """
        expires, known = self._sets.get(address, (0.0, KeySet([])))
        if all(key.get("kid") != kid for key in known.keys):
            expires -= KEEP_SECONDS - RETRY_SECONDS
        if address not in self._sets or time.monotonic() >= expires:
            with HttpClient() as client:
                known = client.request("GET", address).parse(KeySet)
            self._sets[address] = time.monotonic() + KEEP_SECONDS, known
        for key in known.keys:
            if kid and key.get("kid") == kid and key.get("alg", ALGORITHM) == ALGORITHM:
                return jwt.PyJWK(key, ALGORITHM)
        raise jwt.InvalidKeyError("The platform's key set does not have the token's key")
