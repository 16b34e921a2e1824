"""A worker's sandbox: started once, kept warm, and replaced when it fails."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, Self

from grader.errors import GraderFault
from grader.results import Files
from grader.sandbox import unconfined
from grader.sandbox.environment import Environment
from grader.sandbox.errors import NoSandbox
from grader.sandbox.links import Link
from grader.sandbox.session import Session


class Sandbox:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self._sessions = 0
        self._starter = ThreadPoolExecutor(1, "sandbox")
        self._link: Future[Link] = self._starter.submit(self._connect)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._disconnect()
        self._starter.shutdown()

    @contextmanager
    def session(self, payload: dict[str, Any], files: Files, seed: int) -> Iterator[Session]:
        """One submission. Sessions of one sandbox follow each other; they cannot overlap."""
        self._sessions += 1
        # Without isolation, one hand-in is often all there is: preloading pays from the second.
        preload_now = (
            self.environment.backend == "none"
            and self._sessions == 2
            and not self.environment.is_eager
            and set(self.environment.settings.preload) - {"numpy"}
        )
        if preload_now or self._link.exception() or not self.link.alive():
            self._disconnect()
            self._link = self._starter.submit(self._connect)
        session = Session(self.link, self.environment.settings, payload, files, seed)
        try:
            yield session
        finally:
            session.close()

    @property
    def link(self) -> Link:
        return self._link.result()

    def _disconnect(self) -> None:
        with suppress(GraderFault):
            self.link.close()

    def _connect(self) -> Link:
        try:
            if self.environment.backend == "docker":
                from grader.sandbox import docker_engine

                return docker_engine.connect(self.environment)
            if self.environment.backend == "bubblewrap":
                from grader.sandbox import bubblewrap

                return bubblewrap.connect(self.environment)
            preload = self.environment.is_eager or self._sessions > 1
            return unconfined.connect(self.environment, preload)
        except GraderFault as fault:
            raise NoSandbox(str(fault)) from fault
        except Exception as error:  # a connection that breaks makes the SDK raise all kinds
            raise NoSandbox(f"The sandbox did not start: {error}") from error
