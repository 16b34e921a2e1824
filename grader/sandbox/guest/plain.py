"""Runs one student's code with no supervisor, on systems that cannot fork safely."""

import os
import sys
import threading
import time
from typing import Any

from .child import Child, silence
from .frames import WAITING, Frame, FrameKind, read_frame

TICK = 0.05


def main(setup: dict[str, Any]) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence(0, 1, 2)
    main_thread = threading.get_ident()
    lock = threading.Lock()
    calls: list[tuple[Frame, float, float]] = []

    def send(kind: FrameKind, body: bytes = b"") -> None:
        used = time.process_time() - calls.pop()[1] if calls else 0.0
        replies.write(Frame(kind, body, used).pack())
        replies.flush()

    def reply(body: bytes) -> None:
        with lock:
            send(FrameKind.REPLY, body)

    def watch() -> None:
        while True:
            time.sleep(TICK)
            with lock:
                for call, cpu_start, start in calls:
                    busy = time.process_time() - cpu_start > call.cpu
                    # Waiting cannot be told from a busy machine here, hence the wider margin.
                    if busy or time.monotonic() - start > 2 * WAITING * call.cpu:
                        words = child.last_words("", sys._current_frames()[main_thread])
                        send(FrameKind.CPU if busy else FrameKind.WAITED, words)
                        os._exit(1)

    child = Child(setup, reply)
    threading.Thread(target=watch, daemon=True).start()
    send(FrameKind.READY)
    try:
        while True:
            call = read_frame(requests.read)
            calls.append((call, time.process_time(), time.monotonic()))
            reply(child.answer(call.body))
    finally:
        os._exit(0)
