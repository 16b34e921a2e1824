"""Quick calls go straight to the student's process, on a pipe that the supervisor has lent.

Most calls take microseconds, and the way through the engine and the supervisor would cost several
times that. Whatever is not a prompt, whole and small reply is left in the pipe for the supervisor,
which alone judges a call against the limits. It also watches memory throughout, and charges the
quick calls to the budget. So only here do a call's first `UNTIMED` seconds not count towards `cpu`.
"""

import socket
import struct
import time
from contextlib import suppress

from grader.sandbox.guest.frames import LENGTH

UNTIMED = 0.05
"""The seconds that a call may run before the supervisor is asked to time it."""
LOAN_SECONDS = 0.25
"""The first call after this long goes through the supervisor, which then charges the others too."""
LARGEST_REPLY = 2**16


class Shortcut:
    def __init__(self, lender: socket.socket | None) -> None:
        """With no `lender`, the sandbox is on another kernel, and there is no shortcut."""
        self._lender = lender
        self._pipe: socket.socket | None = None
        if lender:
            lender.setblocking(False)
            self._at_once = int(socket.MSG_NOSIGNAL | socket.MSG_DONTWAIT)

    def borrow(self) -> None:
        """Take the pipe that comes before each reply of the supervisor's."""
        if self._lender:
            with suppress(OSError):
                for descriptor in socket.recv_fds(self._lender, 1, 1)[1]:
                    self._pipe = socket.socket(fileno=descriptor)
                    self._pipe.set_inheritable(False)
                    patience = struct.pack("ll", *divmod(round(1e6 * UNTIMED), 10**6))
                    self._pipe.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, patience)
                    self._due = time.monotonic() + LOAN_SECONDS

    def call(self, request: bytes) -> tuple[bytes | None, bytes]:
        """The reply, or else None and what the supervisor has yet to send of the request."""
        if (pipe := self._pipe) and time.monotonic() < self._due:
            try:
                request = request[pipe.send(request, self._at_once) :]
                if not request:
                    # A flag means that descriptors came with it. Closing one can block for ever.
                    seen, _, flags, _ = pipe.recvmsg(LARGEST_REPLY, 0, socket.MSG_PEEK)
                    size = len(seen) - LENGTH.size
                    if not flags and size >= 0 and LENGTH.unpack_from(seen)[0] == size:
                        return pipe.recv(len(seen))[LENGTH.size :], b""
            except OSError:
                pass
        self.give_back()
        return None, request

    def give_back(self) -> None:
        pipe, self._pipe = self._pipe, None
        if pipe:
            pipe.close()

    def close(self) -> None:
        self.give_back()
        if self._lender:
            self._lender.close()
