"""When the sandbox itself fails, no student is blamed, and the next one gets a new sandbox."""

import os
import pickle
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import msgspec
import psutil
import pytest

from grader.errors import GraderFault
from grader.loading import payload_of
from grader.sandbox import Sandbox, Session, prepare
from tests.support.sandboxes import SMALL, function_of, open_sandbox, run, session_of

SLEEP = function_of("time.sleep(30)")
GRADER = """
import pickle, sys
from grader.sandbox import Sandbox
from tests.support.sandboxes import function_of, session_of
with Sandbox(pickle.load(sys.stdin.buffer)) as sandbox:
    with session_of(sandbox, function_of("while True: pass")) as session:
        session.next_check(cpu=20)
        loop = session.student.f
        print(getattr(sandbox.link.stream, "container", ""), flush=True)
        loop()
"""
AS_A_USER = """
import encodings.utf_8_sig, os, pickle, sys
from unittest import mock
from grader.sandbox import Sandbox, docker_engine, shortcut
from tests.support.sandboxes import NOBODY, function_of, session_of
environment = pickle.load(sys.stdin.buffer)
with docker_engine.engine():  # imports what is left, which may lie in root's home folder
    shortcut.UNTIMED = shortcut.LOAN_SECONDS = 60
os.environ["HOME"] = os.environ["DOCKER_CONFIG"] = "/nonexistent"
os.setgroups([os.stat("/var/run/docker.sock").st_gid])
os.setgid(NOBODY)
os.setuid(NOBODY)
with Sandbox(environment) as sandbox, session_of(sandbox, function_of("pass")) as session:
    stream = sandbox.link.stream
    with mock.patch.object(stream, "send", wraps=stream.send) as sent:
        print(session.student.fine(), sent.called)
"""


def containers():
    from grader.sandbox.docker_engine import engine

    with engine() as client:
        return {found["Id"] for found in client.api.containers(all=True)}


def eventually(condition):
    for _ in range(300):
        if condition():
            return True
        time.sleep(0.05)
    return False


def remove(stream):
    if hasattr(stream, "container"):
        stream._api.remove_container(stream.container, force=True)
    else:
        psutil.Process(stream.process.pid).children()[0].kill()


def cut(stream):
    stream._socket.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("harm", [remove, cut])
@pytest.mark.parametrize("kind", ["docker", "bubblewrap"])
def test_a_sandbox_lost_during_a_call_is_our_fault_and_heals(warm, kind, harm):
    sandbox = warm(kind)
    with pytest.raises(GraderFault), session_of(sandbox, SLEEP) as session:
        session.next_check(cpu=30)
        stream, sleep = sandbox.link.stream, session.student.f
        timer = threading.Timer(0.2, harm, [stream])
        timer.start()
        with suppress(GraderFault):  # even if a check swallows it
            sleep()
    timer.join()
    assert run(sandbox, "return 1") == 1
    if kind == "docker":
        assert eventually(lambda: stream.container not in containers())


@pytest.mark.parametrize("kind", ["docker", "bubblewrap"])
def test_a_sandbox_lost_between_students_costs_nobody(warm, kind):
    sandbox = warm(kind)
    run(sandbox, "return 1")
    remove(sandbox.link.stream)
    assert run(sandbox, "return 1") == 1


def test_a_child_killed_before_it_met_a_student_costs_nobody():
    with open_sandbox("none") as sandbox:
        (template,) = psutil.Process(sandbox.link.stream.process.pid).children()
        (child,) = template.children()
        child.kill()
        assert eventually(lambda: child.status() == psutil.STATUS_ZOMBIE)
        assert run(sandbox, "return 1") == 1


@pytest.mark.parametrize("kind", ["docker", "bubblewrap", "none"])
def test_nothing_is_left_after_the_grader_is_killed(warm, kind, pytestconfig):
    pipe = subprocess.PIPE
    command = [sys.executable, "-c", GRADER]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=pytestconfig.rootpath) as grader:
        pickle.dump(warm(kind).environment, grader.stdin)
        grader.stdin.flush()
        container = grader.stdout.readline().decode().strip()
        processes = psutil.Process(grader.pid).children(recursive=True)
        assert container in containers() if kind == "docker" else len(processes) >= 3
        grader.kill()

    def gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    assert eventually(lambda: all(map(gone, processes)))
    assert kind != "docker" or eventually(lambda: container not in containers())


def test_a_missing_image_is_our_fault(warm):
    environment = warm("docker").environment
    image = msgspec.structs.replace(environment.image, name="mlp-grader-sandbox:absent")
    with (
        Sandbox(msgspec.structs.replace(environment, image=image)) as sandbox,
        pytest.raises(GraderFault, match="did not start"),
    ):
        run(sandbox, "return 1")


def test_a_data_file_that_cannot_be_provided_is_our_fault(tmp_path):
    (tmp_path / "points.csv").write_text("1,2")
    environment = prepare("none", msgspec.structs.replace(SMALL, data=("points.csv",)), tmp_path)
    (tmp_path / "points.csv").unlink()
    with Sandbox(environment) as sandbox, pytest.raises(GraderFault, match=r"points\.csv"):
        run(sandbox, "return 1")


def test_a_process_is_not_handed_on_when_its_session_is_not_closed(sandbox):
    run(sandbox, "pass")  # which mends the link, should another test have broken it
    abandoned = Session(sandbox.link, SMALL, payload_of("def f(): open('left', 'w')"), {}, 1)
    abandoned.student.f()
    assert run(sandbox, "return os.listdir()") == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a supervisor")
def test_time_spent_waiting_for_the_supervisor_is_not_charged():
    """The supervisor gets no core for a while, and a reply too long for the pipe waits for it."""
    body = "time.sleep(0.06); os.kill(args[0], signal.SIGSTOP); return np.ones(200_000)"
    with open_sandbox("none", msgspec.structs.replace(SMALL, cpu=0.2)) as sandbox:
        supervisor = psutil.Process(sandbox.link.stream.process.pid)

        def resume():
            eventually(lambda: supervisor.status() == psutil.STATUS_STOPPED)
            time.sleep(0.5)
            supervisor.resume()

        threading.Thread(target=resume).start()
        assert run(sandbox, body, supervisor.pid).sum() == 200_000


def test_a_lending_socket_that_cannot_be_made_costs_only_the_shortcut(warm, monkeypatch):
    environment = warm("docker").environment
    monkeypatch.setattr("secrets.token_hex", lambda _: "absent/socket")
    monkeypatch.setattr(os, "getgid", lambda: 2**40, raising=False)  # one that the engine lacks
    with Sandbox(environment) as sandbox:
        assert run(sandbox, "return 1") == 1
        assert sandbox.link.stream.lender() is None


def test_an_ordinary_user_has_the_shortcut_into_a_container(warm, pytestconfig):
    environment = warm("docker").environment
    if sys.platform != "linux" or os.getuid() != 0 or "DOCKER_HOST" in os.environ:
        pytest.skip("needs root, to become another user of the local engine")
    done = subprocess.run(
        [sys.executable, "-c", AS_A_USER],
        input=pickle.dumps(environment),
        capture_output=True,
        cwd=pytestconfig.rootpath,
    )
    assert done.stdout == b"42 False\n", done.stderr.decode()


def test_a_process_lost_before_any_of_the_students_code_ran_is_our_fault():
    with open_sandbox("none") as sandbox:
        with pytest.raises(GraderFault), session_of(sandbox, SLEEP) as session:
            (template,) = psutil.Process(sandbox.link.stream.process.pid).children()
            template.children()[0].kill()
            session.student.fine()
        assert run(sandbox, "return 1") == 1
