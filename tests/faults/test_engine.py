"""Docker fails during a run. The engine itself is left alone: a relay in front of it is cut."""

import os
import socket
import socketserver
import tempfile
import threading
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from grader.errors import UserError
from grader.pipeline.classroom import FAILED_STARTS
from grader.sandbox import docker_engine
from tests.support.commands import results_in
from tests.support.needs import require


class Relay(socketserver.ThreadingUnixStreamServer):
    """Passes connections on to the engine, unless it is `down`."""

    daemon_threads = True

    def __init__(self, path, engine):
        super().__init__(str(path), None)
        self.env = {"DOCKER_HOST": f"unix://{path}"}
        self.engine, self.ends, self.down = engine, [], False
        self.fatal = None
        """Bytes of a request at which it goes down."""
        self.refusals = 0
        """How many more new clients it turns away."""

    def finish_request(self, request, _):
        with socket.socket(socket.AF_UNIX) as engine:
            engine.connect(self.engine)
            self.ends += [request, engine]
            back = threading.Thread(target=self.copy, args=(engine, request), daemon=True)
            back.start()
            self.copy(request, engine)
            back.join()

    def copy(self, source, target):
        with suppress(OSError):
            while data := source.recv(2**16):
                self.down |= bool(self.fatal and self.fatal in data)
                if refused := self.refusals > 0 and data.startswith(b"GET /version"):
                    self.refusals -= 1
                if self.down or refused:
                    break
                target.sendall(data)
        hang_up(source, target)

    def cut(self):
        hang_up(*self.ends)


def hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def relay():
    require("docker")
    engine = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock").removeprefix("unix://")
    if not Path(engine).is_socket():
        pytest.skip("the engine is not behind a Unix socket")
    # Not in tmp_path: a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, Relay(Path(folder, "relay"), engine) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        yield relay
        relay.shutdown()
        relay.cut()


@pytest.mark.slow
def test_a_container_that_is_removed_costs_nobody_a_grade(course):
    run = course.under_way("docker", held=1, jobs=1)
    (container,) = course.containers()
    course.remove_container(container)
    course.ends_well(run)


@pytest.mark.slow
def test_an_engine_that_comes_back_costs_nobody_a_grade(course, relay):
    run = course.under_way("docker", env=relay.env)
    relay.refusals = FAILED_STARTS
    relay.cut()
    course.ends_well(run)
    assert relay.refusals <= 0


@pytest.mark.slow
def test_an_engine_that_stays_down_is_given_up_and_nobody_gets_a_zero(course, relay):
    course.enrol(60)
    run = course.under_way("docker", env=relay.env)
    relay.down = True
    relay.cut()
    connections = len(relay.ends)
    course.gate.unlink()
    assert run.finish() == 1
    assert run.printed.count("Docker does not answer: install or start it") == 1
    assert (len(relay.ends) - connections) / 2 < 30, "it tried for every student"
    ungraded = {student for student, score in course.scores().items() if score is None}
    assert 15 < len(ungraded) < 60
    assert {results_in(course.out)[student]["state"] for student in ungraded} == {"ungraded"}
    course.ends_well(course.start("docker"))


@pytest.mark.slow
def test_a_container_that_never_started_is_removed_by_the_next_run(course, relay):
    course.set_up(mark=uuid.uuid4())  # a new sandbox is tried once, before any worker starts
    relay.fatal = b"/start "
    run = course.start("docker", env=relay.env)
    assert run.finish() == 2
    (line,) = run.errors.splitlines()
    assert "Docker has stopped answering" in line
    # Another grader on this engine may have removed it already.
    assert relay.down and set(course.containers().values()) <= {"created"}
    course.ends_well(course.start("docker"))


def test_an_engine_that_says_nothing_is_not_waited_for(monkeypatch):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as silent:
        silent.bind(f"{folder}/silent")
        silent.listen()
        monkeypatch.setenv("DOCKER_HOST", f"unix://{folder}/silent")
        monkeypatch.setattr(docker_engine, "ANSWER_SECONDS", 0.1)
        with pytest.raises(UserError, match="does not answer"), docker_engine.engine():
            pass
