"""An Executor on those Dask workers that have the assignment and the same sandbox as the others.

Dask would give a task to any worker, so each is pinned to one that was admitted, and a coroutine
for each of that worker's threads feeds it. They run in a thread of their own.
"""

import asyncio
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, ParamSpec, TypeVar

import msgspec

from grader.errors import GraderFault, UserError
from grader.messages import msg, tell
from grader.pipeline.cluster import on_worker
from grader.pipeline.cluster.scheduler import CONNECT_SECONDS, Scheduler
from grader.pipeline.jobs import Setup
from grader.sandbox import NoSandbox
from grader.support.engine import engine_version

P = ParamSpec("P")
T = TypeVar("T")

POLL_SECONDS = 0.5
PATIENCE_SECONDS = 120.0
"""How long jobs wait when there is no worker."""
RETRY_SECONDS = 60.0
"""Before a worker that was refused is asked again."""
SILENCE_SECONDS = 60.0
"""A worker that takes longer to answer has frozen. Dask would wait for up to ten minutes."""
REST_SECONDS = 5.0
"""For a worker whose job failed while others' succeed, lest it fail the whole queue."""
TRIES = 3


@dataclass
class Task:
    call: Callable[[], Any]
    future: Future[Any]
    tries: int = 0


@dataclass
class DaskWorker:
    """A Dask worker."""

    address: str
    threads: int
    state: Literal["checking", "checked", "ready", "refused"] = "checking"
    setup: Setup | None = None
    refusal: str = ""
    healthy: bool = True
    attendant: "asyncio.Task[None]" = field(init=False)


class Cluster(Executor):
    def __init__(
        self, scheduler: Scheduler, bundle: bytes, say: Callable[[list[str]], None]
    ) -> None:
        self.run = uuid.uuid4().hex
        self.threads = 0
        """Of the workers that are ready."""
        self._scheduler, self._bundle, self._say = scheduler, bundle, say
        self._workers: dict[str, DaskWorker] = {}
        self.signatures: bytes | None = None
        self._started: Future[Setup] = Future()
        self._last_staffed = time.monotonic()
        self._loop = asyncio.new_event_loop()
        self._queue: asyncio.Queue[Task] = asyncio.Queue()
        self._standard: asyncio.Future[Setup] = self._loop.create_future()
        self._signing = asyncio.Lock()
        self._main = self._loop.create_task(self._stay_connected())
        self._closing = threading.Lock()
        self._closed = False
        self._thread = threading.Thread(target=self._spin, name="cluster", daemon=True)
        self._thread.start()

    def start(self) -> Setup:
        """Wait for a worker to be ready. Gives the Setup that all must have."""
        while True:
            with suppress(TimeoutError):  # on Windows, Ctrl-C does not end an endless wait
                return self._started.result(1)

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        """`fn` runs again on another worker if its own is lost."""
        task = Task(partial(fn, *args, **kwargs), Future())
        task.future.set_running_or_notify_cancel()
        with self._closing:
            if self._closed:
                task.future.set_exception(GraderFault(msg("cluster.stopped")))
            else:
                self._loop.call_soon_threadsafe(self._queue.put_nowait, task)
        return task.future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Jobs under way are cut short."""
        with self._closing:
            if not self._closed:
                self._closed = True
                self._loop.call_soon_threadsafe(self._main.cancel)
        if wait:
            self._thread.join(2 * CONNECT_SECONDS)

    def _spin(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(asyncio.wait([self._main]))
            with self._closing:
                self._closed = True
            runner.run(asyncio.sleep(0))  # takes in what was submitted last
            self._fail_queue(GraderFault(msg("cluster.stopped")))
        if not self._started.done():
            error = None if self._main.cancelled() else self._main.exception()
            self._started.set_exception(error or GraderFault(msg("cluster.stopped")))

    async def _stay_connected(self) -> None:
        while True:
            client = self._scheduler.client()
            try:
                await client
                await self._watch(client)
            except UserError:
                raise
            except Exception as error:  # Dask has no one type for a scheduler that is gone
                if not self._started.done():
                    raise self._scheduler.unreachable(error) from None
                if self._workers:
                    self._say([tell("cluster.scheduler-lost", address=self._scheduler.address)])
            finally:
                await self._part(client)
            self._mind_the_queue()
            await asyncio.sleep(POLL_SECONDS)

    async def _part(self, client: Any) -> None:
        workers = list(self._workers.values())
        self._workers.clear()
        for worker in workers:
            worker.attendant.cancel()
        await asyncio.gather(*(worker.attendant for worker in workers), return_exceptions=True)
        if workers and self._closed:
            await self._tell_all(client, on_worker.leave, workers)
        with suppress(Exception):
            async with asyncio.timeout(CONNECT_SECONDS):
                await client.close()

    async def _tell_all(
        self, client: Any, what: Callable[..., None], whom: list[DaskWorker]
    ) -> None:
        addresses = [worker.address for worker in whom]
        with suppress(Exception):  # a worker that hears nothing closes in the end
            # Not `wait_for`: in Python 3.11 it loses a cancellation that comes with the answer.
            async with asyncio.timeout(CONNECT_SECONDS):
                await client.run(what, self.run, workers=addresses, on_error="ignore")

    async def _watch(self, client: Any) -> None:
        renewed, announced = time.monotonic(), self._started.done()
        while client.status == "running":
            present: dict[str, int] = await client.nthreads()
            for address, worker in list(self._workers.items()):
                if address not in present or worker.attendant.done():
                    if worker.state == "ready":
                        self._say([tell("cluster.worker-lost", address=address)])
                    self._workers.pop(address).attendant.cancel()
            for address in sorted(present.keys() - self._workers.keys()):
                worker = self._workers[address] = DaskWorker(address, present[address])
                worker.attendant = asyncio.create_task(self._attend(client, worker))
            if not present and not announced:
                self._say([tell("cluster.waiting", address=self._scheduler.address)])
                announced = True
            self._mind_the_queue()
            if not self._started.done():
                self._get_started()
            if self._workers and time.monotonic() - renewed > on_worker.LEASE_SECONDS / 5:
                renewed = time.monotonic()
                await self._tell_all(client, on_worker.renew, list(self._workers.values()))
            await asyncio.sleep(POLL_SECONDS if self._started.done() else POLL_SECONDS / 10)
        raise ConnectionError("the connection closed")

    def _get_started(self) -> None:
        """The sandbox that most threads have sets the standard."""
        workers = list(self._workers.values())
        states = {worker.state for worker in workers}
        if "ready" in states:
            self._started.set_result(self._standard.result())
        elif states == {"refused"}:
            raise UserError(msg("cluster.no-fit-worker", refusal=workers[0].refusal))
        elif not workers and time.monotonic() - self._last_staffed > PATIENCE_SECONDS:
            raise UserError(msg("cluster.nobody-joined", address=self._scheduler.address))
        elif workers and "checking" not in states and not self._standard.done():
            setups = [m.setup for m in workers if m.setup for _ in range(m.threads)]
            votes = Counter(map(_described, setups))
            self._standard.set_result(max(setups, key=lambda s: (votes[_described(s)], s.engine)))

    def _mind_the_queue(self) -> None:
        workers = self._workers.values()
        self.threads = sum(worker.threads for worker in workers if worker.state == "ready")
        if any(worker.state != "refused" and not worker.refusal for worker in workers):
            self._last_staffed = time.monotonic()
        elif time.monotonic() - self._last_staffed > PATIENCE_SECONDS:
            self._fail_queue(NoSandbox(msg("cluster.no-worker", address=self._scheduler.address)))

    def _fail_queue(self, fault: GraderFault) -> None:
        while not self._queue.empty():
            self._queue.get_nowait().future.set_exception(fault)

    async def _attend(self, client: Any, worker: DaskWorker) -> None:
        """Ends when the worker is lost. If it is still there, it is then admitted afresh."""

        async def call(function: Callable[[], T]) -> T:
            key = f"grader-{uuid.uuid4().hex}"
            future = client.submit(function, key=key, workers=[worker.address])
            try:
                result: T = await future
                return result
            finally:
                future.release()

        while worker.state != "ready":
            try:
                await self._admit(worker, call)
            except Exception as error:
                refusal = tell(
                    "cluster.worker-refused", address=worker.address, error=_cause(error)
                )
                if refusal != worker.refusal:
                    self._say([refusal])
                worker.state, worker.setup, worker.refusal = "refused", None, refusal
                await self._tell_all(client, on_worker.leave, [worker])
                await asyncio.sleep(RETRY_SECONDS)
        with suppress(ExceptionGroup):
            async with asyncio.TaskGroup() as group:
                group.create_task(_until_silent(client, worker))
                for _ in range(worker.threads):
                    group.create_task(self._feed(worker, call))

    async def _admit(self, worker: DaskWorker, call: Callable[..., Any]) -> None:
        try:
            # The scheduler may still list a worker that is dead, and the start would wait for it.
            async with asyncio.timeout(SILENCE_SECONDS):
                theirs = await call(on_worker.version)
        except TimeoutError:
            raise UserError(msg("cluster.no-answer")) from None
        if theirs != (ours := engine_version()):
            raise UserError(msg("cluster.other-version", theirs=theirs, ours=ours))
        offer = await call(partial(on_worker.check_in, self.run, self._bundle))
        worker.state, worker.setup = "checked", msgspec.msgpack.decode(offer, type=Setup)
        standard = await asyncio.shield(self._standard)
        if _described(worker.setup) != _described(standard):
            raise UserError(
                msg(
                    "cluster.other-setup",
                    setup=_described(worker.setup),
                    standard=_described(standard),
                )
            )
        async with self._signing:  # the first works the signatures out for all
            first = self.signatures is None
            if first:
                self.signatures = await call(partial(on_worker.start, self.run, None))
        if not first:
            await call(partial(on_worker.start, self.run, self.signatures))
        worker.state, worker.refusal = "ready", ""

    async def _feed(self, worker: DaskWorker, call: Callable[..., Any]) -> None:
        while True:
            task = await self._queue.get()
            task.tries += 1
            try:
                task.future.set_result(await call(task.call))
                worker.healthy = True
            except UserError as error:
                task.future.set_exception(error)
            except GraderFault as fault:
                worker.healthy = False
                if any(m.healthy and m.state == "ready" for m in self._workers.values()):
                    self._give_back(task, fault)
                    await asyncio.sleep(REST_SECONDS)
                else:
                    task.future.set_exception(fault)
            except BaseException as error:
                cause = _cause(error) if isinstance(error, Exception) else tell("cluster.was-lost")
                self._give_back(
                    task,
                    GraderFault(msg("cluster.worker-failed", address=worker.address, cause=cause)),
                )
                raise
            del task  # an idle coordinator holds nobody's files

    def _give_back(self, task: Task, fault: GraderFault) -> None:
        if task.tries < TRIES:
            self._queue.put_nowait(task)
        else:
            task.future.set_exception(fault)


async def _until_silent(client: Any, worker: DaskWorker) -> None:
    while True:
        await asyncio.sleep(SILENCE_SECONDS / 2)
        async with asyncio.timeout(SILENCE_SECONDS):
            await client.run(on_worker.version, workers=[worker.address])


def _described(setup: Setup) -> str:
    """All that a result depends on and that may differ between machines."""
    environment = setup.environment
    versions = ", ".join(f"{name} {number}" for name, number in environment.versions.items())
    readers = setup.engine.partition(" ")[2] or tell("cluster.no-bsdtar")
    return tell("cluster.setup", id=environment.id, versions=versions, readers=readers)


def _cause(error: Exception) -> str:
    if isinstance(error, UserError | GraderFault):
        return str(error)
    return tell(
        "cluster.is-it-installed",
        kind=type(error).__name__,
        error=str(error),
        version=engine_version(),
    )
