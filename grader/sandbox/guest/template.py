"""The process that is forked for each student. It imports once, and never holds a student's bytes.

Its orders are numbers: 0 to fork, or else the id of a process group to wait for.
"""

import gc
import importlib
import os
import signal
import socket
import traceback
from itertools import count
from typing import Any, NoReturn

from .child import Child, silence
from .confine import confine, system_call_filter
from .frames import LENGTH
from .usage import reap

UIDS = range(20_000, 60_000)
"""Within the 65,536 that a rootless engine has."""


def run(setup: dict[str, Any], control: socket.socket) -> None:
    silence(0, 1)
    preload(setup)
    # The limit on processes is counted by uid over the whole machine, so workers must differ.
    turns = count(int.from_bytes(os.urandom(4)))
    while True:
        order, descriptors, _, _ = socket.recv_fds(control, 32, 1)
        if not order:
            return
        if group := int(order):
            code = os.waitstatus_to_exitcode(os.waitpid(group, 0)[1])
            reap(group)
            control.send(b"%d" % code)
            continue
        uid = UIDS[next(turns) % len(UIDS)]
        with socket.socket(fileno=descriptors[0]) as pipe:
            if (pid := os.fork()) == 0:
                control.close()
                serve(setup, pipe, uid)
        control.send(b"%d" % pid)


def preload(setup: dict[str, Any]) -> None:
    gc.disable()  # imports leave little garbage, and looking for it slows them
    for name in setup["preload"]:
        try:
            importlib.import_module(name)
        except ImportError:
            if setup["isolation"] != "none":
                raise
    if setup["isolation"] != "none":
        system_call_filter()
    gc.freeze()  # or each child's collector would touch, and so copy, every page
    gc.enable()


def serve(setup: dict[str, Any], pipe: socket.socket, uid: int) -> NoReturn:
    def send(reply: bytes) -> None:
        pipe.sendall(LENGTH.pack(len(reply)) + reply)

    try:
        os.setsid()
        confine(setup, uid)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    try:
        silence(2)
        child = Child(setup, send)
        signal.signal(signal.SIGXCPU, lambda _, frame: child.halt("", frame))
        if setup["loop_cpu"]:
            child.loops.start()
        pipe.sendall(b"!")
        read = os.fdopen(pipe.fileno(), "rb", closefd=False).read
        while True:
            send(child.answer(read(*LENGTH.unpack(read(LENGTH.size)))))
    finally:
        os._exit(1)
