"""Values as they cross between the judge and student code: data only.

A packet is a JSON document followed by the bytes of its arrays. What is not data stays where it
is, and crosses as a reference. `decode` trusts nothing: it gives plain values within the limits
below, or raises `ChannelError`.
"""

import json
import math
import struct
from _json import encode_basestring_ascii, make_encoder
from collections import Counter, deque
from collections.abc import Callable, ItemsView, KeysView, ValuesView
from typing import Any

import numpy as np

from .frames import LENGTH

MAX_DEPTH = 40
MAX_ITEMS = 1_000_000
"""Values in one packet. An array counts as one."""
MAX_INT_BITS = 1023
"""A longer integer is no longer a number to numpy or `float`, so it crosses as a reference."""
MAX_DIMENSIONS = 32
DTYPES = {
    np.dtype(code).str: np.dtype(code)
    for code in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16")
}
CODES = {dtype: code for code, dtype in DTYPES.items()}
SCALARS = (float, int, complex, str, bytes, bytearray, np.generic)
WRITE = make_encoder(None, repr, encode_basestring_ascii, None, ":", ",", False, False, True)
"""The heart of `json.dumps`, which takes longer to set it up than to write a small packet."""
PARSE = json.JSONDecoder().raw_decode


class ChannelError(Exception):
    """A packet that is not well formed."""


class TooLarge(ChannelError):
    """A value that is too big or too deep, or that holds itself."""


def encode(value: object, refer: Callable[[Any], object]) -> bytes:
    """`refer` gives the JSON value that stands for an object which cannot cross."""
    writer = Encoder(refer)
    return pack(writer.node(value, 0), writer.blobs)


def pack(document: object, blobs: list[bytes]) -> bytes:
    text = "".join(WRITE(document, 0)).encode()
    return b"".join([LENGTH.pack(len(text)), text, *blobs])


def decode(packet: bytes, resolve: Callable[[Any], object]) -> Any:
    """`resolve` turns what `refer` gave on the other side into an object on this side."""
    try:
        reader = Decoder(packet, resolve)
        value = reader.value(reader.document, 0)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, struct.error) as e:
        raise ChannelError(type(e).__name__) from None
    if reader.position != len(packet):
        raise ChannelError("wrong length")
    return value


def _containers_and_commas(text: str) -> int:
    return text.count(",") + 4 * (text.count("[") + text.count("{"))


class _Counted:
    items = 0

    def count(self, items: int, depth: int) -> None:
        self.items += items
        if depth > MAX_DEPTH or self.items > MAX_ITEMS:
            raise TooLarge("too deep, or too many values")


class Encoder(_Counted):
    """Turns values into JSON's, and keeps a copy of their arrays' bytes."""

    def __init__(self, refer: Callable[[Any], object]) -> None:
        self.refer = refer
        self.blobs: list[bytes] = []

    def nodes(self, values: Any, depth: int) -> list[Any]:
        self.count(len(values), depth)
        return [
            v if (k := type(v)) is str or k is float else self.node(v, depth + 1) for v in values
        ]

    def node(self, value: Any, depth: int) -> Any:
        kind = type(value)
        # The usual kinds come first, since a submission takes hundreds of requests.
        if kind is np.ndarray and (code := CODES.get(value.dtype)):
            self.blobs.append(value.tobytes())
            return {"array": [code, *value.shape]}
        if kind is int and value.bit_length() <= MAX_INT_BITS:
            return value
        if kind is list:
            return self.nodes(value, depth)
        if value is None or kind is str or kind is float or kind is bool:
            return value
        if issubclass(kind, tuple):
            return {"tuple": self.nodes(value, depth)}
        if issubclass(kind, np.ndarray):
            return self.array(value, depth)
        if issubclass(kind, SCALARS) and (scalar := self.scalar(value)) is not None:
            return scalar
        # A student's own subclass of list or dict has methods that a check may want to call.
        if kind.__module__ in ("builtins", "collections"):
            if issubclass(kind, dict):
                return {"dict": self.nodes([x for pair in value.items() for x in pair], depth)}
            if issubclass(kind, set | frozenset):
                return {"set": self.nodes(value, depth)}
            if issubclass(kind, list | deque | range | KeysView | ValuesView | ItemsView):
                return self.nodes(value, depth)
        if str(kind.__module__).partition(".")[0] == "pandas" and hasattr(kind, "to_numpy"):
            return self.array(np.asarray(value.to_numpy()), depth)
        return {"ref": self.refer(value)}

    def scalar(self, value: Any) -> Any:
        kind = type(value)
        if issubclass(kind, (float, np.floating)):
            return float(value)
        if issubclass(kind, np.bool_):
            return bool(value)
        if issubclass(kind, (int, np.integer)) and int(value).bit_length() <= MAX_INT_BITS:
            return int(value)
        if issubclass(kind, (complex, np.complexfloating)):
            return {"complex": [float(value.real), float(value.imag)]}
        if issubclass(kind, str):
            return str.__str__(value)
        if issubclass(kind, (bytes, bytearray)):
            self.blobs.append(bytes(value))
            return {"bytes": len(self.blobs[-1])}
        return None

    def array(self, value: Any, depth: int) -> Any:
        array = np.asarray(value)
        if type(value) is not np.ndarray and np.ma.is_masked(value):
            array = np.where(value.mask, np.nan, array)
        if array.dtype.kind == "O":
            self.count(array.size, depth)
            if all(isinstance(item, int | float | np.number) for item in array.flat):
                array = np.array(array.tolist())
        if array.dtype.kind not in "biufc":
            return self.nodes(list(array), depth) if array.ndim else self.node(array[()], depth + 1)
        if array.dtype not in CODES:  # extended precision, or the other byte order
            array = array.astype({"f": "f8", "c": "c16"}.get(array.dtype.kind, "i8"))
        return self.node(array, depth)


class Decoder(_Counted):
    """Turns the parts of a packet's `document` back into values, in the order of writing."""

    def __init__(self, packet: bytes, resolve: Callable[[Any], object]) -> None:
        self.packet = packet
        self.resolve = resolve
        self.position: int = LENGTH.size + LENGTH.unpack_from(packet)[0]
        text = packet[LENGTH.size : self.position].decode("ascii")
        # Before parsing, since a few bytes of JSON can ask for many bytes of memory.
        if len(text) > MAX_ITEMS and _containers_and_commas(text) > 8 * MAX_ITEMS:
            raise TooLarge("too many values")
        self.document, end = PARSE(text)
        if end != len(text):
            raise ChannelError("wrong length")

    def values(self, nodes: Any, depth: int) -> list[Any]:
        if type(nodes) is not list:
            raise ChannelError("expected a list")
        self.count(len(nodes), depth)
        return [
            n if (k := type(n)) is float or (k is str and n.isascii()) else self.value(n, depth + 1)
            for n in nodes
        ]

    def value(self, node: Any, depth: int) -> Any:
        kind = type(node)
        if kind is str:  # half of a surrogate pair could not be stored or shown
            return node if node.isascii() else node.encode(errors="replace").decode()
        if kind is list:
            return self.values(node, depth)
        if kind is int and node.bit_length() > MAX_INT_BITS:
            raise TooLarge("too long an integer")
        if kind is not dict:
            return node
        ((tag, content),) = node.items()
        match tag:
            case "array":
                return self.array(*content)
            case "tuple":
                return tuple(self.values(content, depth))
            case "ref" if depth <= MAX_DEPTH:
                return self.resolve(self.value(content, depth + 1))
            case "dict":
                items = self.values(content, depth)
                return dict(zip(_keys(items[::2]), items[1::2], strict=True))
            case "set":
                return frozenset(_keys(self.values(content, depth)))
            case "bytes":
                return self.packet[self.take(content) : self.position]
            case "complex":
                return complex(*self.values(content, depth))
        raise ChannelError("unknown tag")

    def take(self, size: Any) -> int:
        """Where the next so many bytes start."""
        if type(size) is not int or not 0 <= size <= len(self.packet) - self.position:
            raise ChannelError("wrong length")
        self.position += size
        return self.position - size

    def array(self, code: str, *shape: int) -> Any:
        if len(shape) > MAX_DIMENSIONS:
            raise ChannelError("not a shape")
        for n in shape:
            if type(n) is not int or n < 0:
                raise ChannelError("not a shape")
        if 0 in shape:  # it takes no bytes, however many empty rows it has
            self.count(math.prod(n or 1 for n in shape), 0)
        dtype = DTYPES[code]
        start = self.take(math.prod(shape) * dtype.itemsize)
        return np.ndarray(shape, dtype, self.packet, start).copy()


def _keys(keys: list[Any]) -> list[Any]:
    """Keys that were chosen to collide would make building a dict take quadratic time."""
    if len(keys) > 64 and max(Counter(map(hash, keys)).values()) > 64:
        raise TooLarge("too many keys with one hash")
    return keys
