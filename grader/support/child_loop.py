"""What runs in the capped child: it calls the functions that it is asked for, one at a time."""

import os
import queue
import threading
import time
from importlib import import_module
from typing import IO, Any, Literal

import msgspec
from msgspec import Struct


class ChildCall(Struct, frozen=True):
    module: str
    function: str | None = None
    """With none, the module is only imported, and the reply's value is the child's process id."""
    arguments: tuple[Any, ...] = ()


class ChildReply(Struct, frozen=True):
    value: msgspec.Raw = msgspec.Raw(b"\xc0")
    seconds: float = 0
    failure: Literal["memory", "crash", "import"] | None = None
    error: str = ""


def send(stream: IO[bytes], value: object) -> None:
    frame = msgspec.msgpack.encode(value)
    stream.write(len(frame).to_bytes(4))
    stream.write(frame)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    size = int.from_bytes(stream.read(4))
    frame = stream.read(size)
    if not size or len(frame) < size:
        raise EOFError
    return frame


def serve() -> None:
    # The pipes leave the standard streams. What a library prints must not end up among the
    # replies, and on Windows, importing NumPy hangs while a thread reads standard input.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: queue.SimpleQueue[ChildCall] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, calls), daemon=True).start()
    while True:
        send(replies, _answer(calls.get()))


def _listen(stream: IO[bytes], calls: queue.SimpleQueue[ChildCall]) -> None:
    """The pipe closes when the parent ends, however it ends. Then so do we, even in mid-file."""
    try:
        while True:
            calls.put(msgspec.msgpack.decode(receive(stream), type=ChildCall))
    finally:
        os._exit(0)


def _answer(call: ChildCall) -> ChildReply:
    start = _cpu_seconds()
    try:
        module = import_module(call.module)
        value = getattr(module, call.function)(*call.arguments) if call.function else os.getpid()
        reply = ChildReply(msgspec.Raw(msgspec.msgpack.encode(value)))
    except ImportError as error:
        reply = ChildReply(failure="import", error=str(error))
    except MemoryError:
        reply = ChildReply(failure="memory")
    except Exception as error:  # each library has its own errors for a broken file
        reply = ChildReply(failure="crash", error=ascii(error)[:300])
    return msgspec.structs.replace(reply, seconds=_cpu_seconds() - start)


def _cpu_seconds() -> float:
    """Ours, and that of the programs that we have run."""
    return time.process_time() + sum(os.times()[2:4])
