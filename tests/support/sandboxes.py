"""Sandboxes with small limits on every back end, and student code written inside a test."""

import os
import shutil
import sys
import tempfile
import textwrap
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import msgspec
import pytest

from grader.loading import payload_of
from grader.sandbox import Sandbox, Stopped, prepare
from grader.sandbox.unconfined import PlainLink
from grader.settings.sandbox import SandboxSettings
from tests.support.needs import require

ISOLATED = ("docker", "bubblewrap", "bubblewrap-user")
UNCONFINED = ("none", "none-without-fork")
SMALL = SandboxSettings(
    cpu=0.4, memory_mb=96, processes=12, file_mb=2, scratch_mb=8, output_mb=1, reply_mb=2
)
IMPORTS = "import ctypes, os, random, signal, socket, sys, threading, time\nimport numpy as np\n"
NOBODY = 65534


class PlainSandbox(Sandbox):
    """As on Windows and macOS."""

    def _connect(self):
        return PlainLink(self.environment)


class UserSandbox(Sandbox):
    """Started by root, as an ordinary user would start it."""

    def _connect(self):
        from grader.sandbox import bubblewrap

        with mock.patch("os.getuid", return_value=NOBODY):
            command = bubblewrap.command(self.environment)
        drop = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        return bubblewrap.start([shutil.which(drop[0]), *drop[1:], *command], self.environment)


@contextmanager
def open_sandbox(kind, settings=SMALL, folder=Path()):
    backend = kind.partition("-")[0]
    if backend != "none":
        require("docker" if backend == "docker" else "bwrap")
    if kind == "none" and sys.platform != "linux":
        pytest.skip("this system has only the kind without fork")
    if kind == "bubblewrap-user" and os.getuid() != 0:
        pytest.skip("the kind `bubblewrap` is already an ordinary user's")
    environment = prepare(backend, settings, folder)
    with tempfile.TemporaryDirectory() as public:
        if kind == "bubblewrap-user":
            require("setpriv")
            environment = _readable_by_all(environment, Path(public))
        make = {"bubblewrap-user": UserSandbox, "none-without-fork": PlainSandbox}
        with make.get(kind, Sandbox)(environment) as sandbox:
            yield sandbox


def _readable_by_all(environment, public):
    """Root's cache is in its home folder."""
    public.chmod(0o755)
    mounts = {}
    for place, folder in environment.image.mounts.items():
        linkable = Path(folder).stat().st_dev == public.stat().st_dev
        copy = os.link if linkable else shutil.copy2
        mounts[place] = str(shutil.copytree(folder, public / Path(folder).name, copy_function=copy))
    image = msgspec.structs.replace(environment.image, mounts=mounts)
    return msgspec.structs.replace(environment, image=image)


def session_of(sandbox, source, files=None, seed=1):
    """The source's first line is line 3 of student.py."""
    payload = payload_of(IMPORTS + textwrap.dedent(source).lstrip("\n"))
    return sandbox.session(payload, files or {}, seed)


def function_of(body):
    """The source of `f(*args)` with this body, and of a function `fine`."""
    lines = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return f"def f(*args):\n{lines}\ndef fine():\n    return 42\n"


def run(sandbox, body, *args, **options):
    """What a function with this body returns, in a session of its own."""
    with session_of(sandbox, function_of(body), **options) as session:
        return session.student.f(*args)


def stop_of(sandbox, body):
    """Why a function with this body is stopped. The next check and student must not notice."""
    with session_of(sandbox, function_of(body)) as session:
        with pytest.raises(Stopped) as stopped:
            session.student.f()
        session.next_check()
        assert session.student.fine() == 42
    assert run(sandbox, "return os.listdir()") == []
    return stopped.value.message
