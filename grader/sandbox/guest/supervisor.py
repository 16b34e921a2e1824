"""The sandbox's first process: it relays whole frames, keeps time, and cleans up. Linux only.

It runs no student code and decodes none of its replies. If it fails, the fault is ours.
"""

import os
import select
import signal
import socket
import struct
import sys
import time
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from .frames import LENGTH, MB, WAITING, Frame, FrameKind, read_frame
from .lending_socket import meet_host
from .usage import Usage, cpu_clock, oom_score, reap, resident, status, usage

HOST = 0
TICK = 0.05
LAST_WORDS = 0.25
"""How long a stopped child has to say where it was, once it has a core."""


def main(setup: dict[str, Any]) -> None:
    if setup["isolation"] == "uids":  # some engines ignore the mode that a tmpfs is asked to have
        for folder in setup["scratch"]:
            with suppress(OSError):
                Path(folder).chmod(0o1777)
    control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    if (pid := os.fork()) == 0:
        try:
            control.close()
            from . import template

            template.run(setup, theirs)
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    theirs.close()
    supervisor = Supervisor(setup, control, pid)
    try:
        supervisor.run()
    except (EOFError, BrokenPipeError, ConnectionResetError):
        pass  # the host has gone, or the template has, and has said why
    finally:
        # In a sandbox, everything ends with this process.
        if setup["isolation"] == "none":
            supervisor.kill()
            os.kill(pid, signal.SIGKILL)
            empty(Path(setup["scratch"][0]))
            Path(setup["scratch"][0]).rmdir()


class Supervisor:
    def __init__(self, setup: dict[str, Any], control: socket.socket, template: int) -> None:
        self.setup = setup
        self.control = control
        self.template = template
        self.group = 0
        self.used = False

    def run(self) -> None:
        self.host = meet_host(self.setup)
        self.start_child()
        self.tell(Frame(FrameKind.READY))
        while True:
            # What a student left running can fill the memory between calls too.
            while self.used and not select.select([HOST], [], [], TICK)[0]:
                self.look()
            order = read_frame(partial(os.read, HOST))
            if order.kind == FrameKind.CALL:
                self.use_child()
                answer = self.relay(order)
                if answer.kind == FrameKind.REPLY:
                    self.lend(answer)
                    continue
                # First, since this fails if the child ended because the sandbox is going down.
                code = self.end_child()
                self.tell(
                    answer._replace(body=b"%d" % code) if answer.kind == FrameKind.ENDED else answer
                )
                self.start_child()
                continue
            if self.used:  # a new student gets a new child, even if no drop came first
                self.end_child()
                self.start_child()
            if order.kind == FrameKind.READY:
                self.use_child()
                self.lend(order)

    def tell(self, frame: Frame) -> None:
        sys.stdout.buffer.write(frame.pack())
        sys.stdout.buffer.flush()

    def lend(self, frame: Frame) -> None:
        """Answer, and give the host the child's pipe for the quick calls that follow."""
        if self.host:
            try:
                socket.send_fds(self.host, [b"0"], [self.pipe.fileno()])
            except OSError:  # a security policy may forbid it, and the host can do without
                self.host = None
        self.tell(frame)

    def use_child(self) -> None:
        if not self.used and select.select([self.pipe], [], [], 0)[0]:
            self.end_child()  # it died before it met a student
            self.start_child()
        self.used = True

    def start_child(self) -> None:
        """Done as soon as the last one has gone, while the host is busy with other things."""
        self.pipe, theirs = socket.socketpair()
        self.pipe.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        with theirs:
            socket.send_fds(self.control, [b"0"], [theirs.fileno()])
        self.group = self.template_says()
        ready, credentials, _, _ = self.pipe.recvmsg(1, socket.CMSG_SPACE(12))
        if not ready:
            raise EOFError
        # Only now, since the template's imports may leave files too.
        for folder in self.setup["scratch"]:
            empty(Path(folder))
        nested = self.setup["isolation"] == "namespaces"
        self.pid: int = struct.unpack_from("i", credentials[0][2])[0] if nested else self.group
        self.pipe.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 0)
        self.shared = resident(status(self.template))
        self.exposed = oom_score(self.pid) == 1000
        self.used = self.overfull = False
        self.own_cpu = self.others_cpu = 0.0
        self.charged = self.cpu()
        self.looked = time.monotonic()

    def template_says(self) -> int:
        if not (number := self.control.recv(32)):
            raise EOFError
        return int(number)

    def kill(self) -> None:
        if self.group:
            with suppress(ProcessLookupError):
                os.killpg(self.group, signal.SIGKILL)

    def end_child(self) -> int:
        self.kill()
        self.pipe.close()
        group, self.group = self.group, 0
        self.control.send(b"%d" % group)
        code = self.template_says()
        reap(group)  # a sandbox's first process inherits its orphans
        return code

    def cpu(self) -> float:
        with suppress(OSError):
            self.own_cpu = cpu_clock(self.pid)
        return self.own_cpu + self.others_cpu

    def look(self) -> Usage:
        now = usage(self.group, self.pid, self.shared)
        self.looked = time.monotonic()
        self.others_cpu = max(self.others_cpu, now.others_cpu)
        if now.memory > self.setup["memory_mb"] * MB or (self.exposed and now.shielded):
            self.overfull = True
            self.kill()
        return now

    def relay(self, call: Frame) -> Frame:
        """Send what the host has not of a request, and wait for a whole reply or for a limit."""
        exchange = Exchange(self.pipe, call.body, self.setup["reply_mb"] * MB)
        verdict: FrameKind | None = None
        waited = wall = deadline = 0.0
        before, start = time.monotonic(), self.cpu()
        cpu_before = start
        while (outcome := exchange.advance()) is None:
            if not exchange.hung_up and time.monotonic() - self.looked < TICK:
                continue
            now, cpu = self.look(), self.cpu()
            # Capped, since a machine that was suspended is not the student's doing.
            elapsed = min(self.looked - before, 1.0)
            wall += elapsed
            if not now.running and not exchange.waits_for_us():
                waited += max(0.0, elapsed - (cpu - cpu_before))
            before, cpu_before = self.looked, cpu
            late = cpu + waited > deadline or wall > call.wall + LAST_WORDS
            if now.ended or self.overfull or (verdict and late):
                outcome = exchange.advance() or FrameKind.ENDED
                break
            busy = cpu - start > call.cpu
            if not verdict and (busy or waited > WAITING * call.cpu or wall > call.wall):
                verdict, deadline = (
                    FrameKind.CPU if busy else FrameKind.WAITED,
                    cpu + waited + LAST_WORDS,
                )
                with suppress(ProcessLookupError):
                    os.kill(self.pid, signal.SIGXCPU)

        earlier, self.charged = start - self.charged, self.cpu()
        if self.overfull:
            verdict = FrameKind.MEMORY
        elif self.charged - start > call.cpu:
            verdict = FrameKind.CPU
        body = bytes(exchange.received[LENGTH.size :]) if outcome == FrameKind.REPLY else b""
        seconds = wall if wall > call.wall else self.charged - start + waited
        return Frame(verdict or outcome, body, seconds, earlier)


class Exchange:
    """One request and its reply, over a pipe whose other end may do anything."""

    def __init__(self, pipe: socket.socket, request: bytes, limit: int) -> None:
        self.pipe = pipe
        self.limit = limit
        self.unsent = memoryview(request)
        self.received = bytearray()
        self.hung_up = False

    def waits_for_us(self) -> bool:
        """Whether bytes could move now. On a busy machine, the delay may be the supervisor's."""
        pipes = [] if self.hung_up else [self.pipe]
        return any(select.select(pipes, pipes if self.unsent else [], [], 0))

    def advance(self) -> FrameKind | None:
        """Move some bytes, waiting a tick at most. Gives None until the reply is whole or bad."""
        pipes = [] if self.hung_up else [self.pipe.fileno()]
        try:
            if self.unsent and pipes:
                with suppress(BlockingIOError):
                    self.unsent = self.unsent[self.pipe.send(self.unsent, socket.MSG_DONTWAIT) :]
            pause = TICK if pipes else TICK / 10
            readable = select.select([HOST, *pipes], pipes if self.unsent else [], [], pause)[0]
            if HOST in readable:  # it never speaks during a call, so it has gone
                raise EOFError
            if readable:
                self.received += (chunk := self.pipe.recv(2**16, socket.MSG_DONTWAIT))
                self.hung_up = not chunk
        except OSError:
            self.hung_up = True
        if len(self.received) < LENGTH.size:
            return None
        size = LENGTH.unpack_from(self.received)[0]
        if size > self.limit:
            return FrameKind.TOO_LARGE
        if len(self.received) < LENGTH.size + size:
            return None
        whole = not self.unsent and len(self.received) == LENGTH.size + size
        return FrameKind.REPLY if whole else FrameKind.GARBLED


def empty(top: Path) -> None:
    """Remove all that a folder holds. Each folder is first moved up, so no depth is too great."""
    folders = [top] if top.is_dir() else []
    while folders:
        folder = folders.pop()
        for entry in list(os.scandir(folder)):
            path = Path(entry)
            if entry.is_dir(follow_symlinks=False):
                path.chmod(0o700)
                folders.append(path.rename(top / os.urandom(16).hex()))
            else:
                path.unlink()
        if folder != top:
            folder.rmdir()
