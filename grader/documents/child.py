"""The process that parses students' documents and pictures. `capped` starts and watches it."""

import os
import queue
import sys
import threading
import time
from typing import IO

import msgspec

from grader.documents.capped import Reply, receive, send
from grader.documents.formats import read_blocks
from grader.documents.model import Unreadable
from grader.documents.pictures import decode_picture


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not end up among the replies
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    send(replies, os.getpid())
    while True:
        send(replies, _answer(*msgspec.msgpack.decode(requests.get())))


def _listen(stream: IO[bytes], requests: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends. Then so do we, even in mid-file."""
    try:
        while True:
            requests.put(receive(stream))
    finally:
        os._exit(0)


def _answer(job: str, name: str, data: bytes) -> Reply:
    start = time.process_time()
    try:
        value = read_blocks(name, data) if job == "document" else decode_picture(data)
        reply = Reply(msgspec.Raw(msgspec.msgpack.encode(value)))
    except Unreadable as error:
        reply = Reply(cause=error.cause)
    except ImportError as error:
        reply = Reply(fault=str(error))
    except MemoryError:
        reply = Reply(cause="memory")
    except Exception:  # each library has its own errors for a broken file
        reply = Reply(cause="damaged")
    return msgspec.structs.replace(reply, seconds=time.process_time() - start)
