"""Tells whether something has changed since it was last seen."""

import hashlib

import msgspec


def stamp_of(*things: object) -> str:
    """A short text that changes when any of these does. Gradebooks store some."""
    return hashlib.sha256(msgspec.msgpack.encode(things)).hexdigest()[:32]
