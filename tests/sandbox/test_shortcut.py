"""Quick calls go round the supervisor. Whatever is unusual is left to it, with the same result."""

import os
import socket
from unittest import mock

import pytest

from grader.sandbox import shortcut
from grader.sandbox.shortcut import Shortcut
from tests.support.sandboxes import function_of, open_sandbox, run, session_of, stop_of

REQUEST, REPLY = b"\0\0\0\3ask", b"\0\0\0\2hi"


@pytest.fixture
def patient(monkeypatch):
    """A busy machine must not decide which way a call goes."""
    monkeypatch.setattr(shortcut, "UNTIMED", 30)
    monkeypatch.setattr(shortcut, "LOAN_SECONDS", 300)


@pytest.fixture
def lent():
    """A shortcut, the supervisor's end of its pipe, and the child's end."""
    (lender, supervisor), (pipe, child) = socket.socketpair(), socket.socketpair()
    with supervisor, pipe, child:
        socket.send_fds(supervisor, [b"0"], [pipe.fileno()])
        way = Shortcut(lender)
        way.borrow()
        yield way, pipe, child
        way.close()


def test_quick_calls_do_not_reach_the_supervisor(isolated, patient):
    with session_of(isolated, function_of("return args")) as session:
        fine, stream = session.student.fine, isolated.link.stream
        with mock.patch.object(stream, "send", wraps=stream.send) as sent:
            assert [fine() for _ in range(20)] == [42] * 20
        assert not sent.called


@pytest.mark.parametrize("said", [b"", REPLY[:2], REPLY[:-1], REPLY + b"more", b"\xff" * 9])
def test_what_is_not_one_whole_reply_stays_in_the_pipe(lent, said):
    way, pipe, child = lent
    child.sendall(said)
    assert way.call(REQUEST)[0] is None
    child.shutdown(socket.SHUT_WR)
    assert pipe.recv(99) == said


def test_a_reply_that_brings_a_descriptor_is_not_taken(lent, patient):
    way, pipe, child = lent
    with open(os.devnull) as file:  # noqa: PTH123
        socket.send_fds(child, [REPLY], [file.fileno()])
    assert way.call(REQUEST) == (None, b"")
    assert pipe.recv(99) == REPLY


def test_the_rest_of_a_long_request_is_left_to_the_supervisor(lent, patient):
    way, _, child = lent
    request = os.urandom(2**22)
    reply, unsent = way.call(request)
    assert reply is None and unsent
    assert child.recv(len(request) - len(unsent), socket.MSG_WAITALL) + unsent == request


def test_an_engine_on_another_kernel_gives_the_same_answers(monkeypatch):
    """As with Docker Desktop, where the lending socket cannot be reached."""
    monkeypatch.setattr("grader.sandbox.docker_engine.ContainerStream.lender", lambda _: None)
    with open_sandbox("docker") as sandbox:
        assert run(sandbox, "return np.ones(10**5) * args[0]", 2).sum() == 2 * 10**5
        assert stop_of(sandbox, "while True: pass").id == "sandbox.cpu"
        assert stop_of(sandbox, "os._exit(0)").id == "sandbox.exit"
