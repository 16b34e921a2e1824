"""Starts and stops one server: its socket, its gradebook, its loops."""

import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from grader.assignment import Assignment, read_folder
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.messages import msg, os_cause
from grader.pipeline.classroom import open_gradebook
from grader.sandbox import Backend
from grader.server.app import create_app
from grader.server.config import desk_config, read_config
from grader.server.folder import Folder
from grader.server.grading import GetWorkers, Grading
from grader.server.regrading import DeskGrading
from grader.server.site import Site
from grader.settings import Language
from grader.viewing.capped import start_child


class Server:
    def __init__(self, site: Site, listener: socket.socket, app: FastAPI) -> None:
        self.site, self.listener, self.app = site, listener, app
        config = uvicorn.Config(
            self.app,
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            # Longer than a proxy's, so that we never close a connection that it is about to use.
            timeout_keep_alive=130,
            timeout_graceful_shutdown=10,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Answer requests until `stop`, or in the main thread until Ctrl-C."""
        self._uvicorn.run([self.listener])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


@contextmanager
def open_server(
    assignment: Assignment,
    folder: Path,
    get_workers: GetWorkers,
    host: str = "127.0.0.1",
    port: int = 0,
    language: Language | None = None,
    backend: Backend = "docker",
) -> Iterator[Server]:
    """The loops run from now on. Port 0 is any that is free. `backend` is for Run it."""
    with ExitStack() as stack:
        listener, own_url = stack.enter_context(listen(host, port))
        config = read_config(own_url)
        book = stack.enter_context(open_gradebook(assignment, folder, language))
        site = Site(book, config, backend, assignment)
        site.roll.grades()  # the one slow reading of the class; requests wait at the socket
        server = Server(site, listener, create_app(site))
        # They stop in the opposite order, so that the folder gets the last results.
        grading = Grading(book, site.changes, get_workers, read_folder(assignment.reference))
        site.loops += [Folder(book, site.roll, site.changes), grading]
        run_loops(stack, site, grading.is_current)
        yield server


@contextmanager
def open_desk(folder: Path, backend: Backend = "docker", port: int = 0) -> Iterator[Server]:
    """Only the staff's pages, for this machine. Other commands can work in the folder meanwhile."""
    with ExitStack() as stack:
        book = stack.enter_context(Gradebook.open(folder))
        listener, own_url = stack.enter_context(listen("127.0.0.1", port))
        site = Site(book, desk_config(own_url), backend)
        start_child()
        regrading = DeskGrading(book, site.changes, backend)
        site.require_grading = regrading.require
        site.loops += [Folder(book, site.roll, site.changes, pause=0.5), regrading]
        run_loops(stack, site)
        yield Server(site, listener, create_app(site, desk_only=True))


def run_loops(stack: ExitStack, site: Site, may_send: threading.Event | None = None) -> None:
    """Run a site's loops until `stack` closes. Its outbox sends while `may_send` is set."""
    stack.callback(site.viewer.close)
    stack.callback(site.views.close)
    for loop in site.loops:
        stack.enter_context(loop.running())
    if may_send:
        stack.enter_context(site.outbox.running(may_send))


@contextmanager
def listen(host: str, port: int) -> Iterator[tuple[socket.socket, str]]:
    """Gives the socket, and the address at which this machine reaches it."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UserError(
            msg("serve.cannot-listen", host=host, port=port, cause=os_cause(error))
        ) from None
    # asyncio sets this only on sockets that it made. Without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    with listener:
        yield listener, f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
