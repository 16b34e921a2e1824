"""One submission's time in the sandbox: its requests, its processes and its budget."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from grader.errors import GraderFault, fault_if_killed
from grader.results import Files, msg
from grader.sandbox.allowance import Allowance
from grader.sandbox.errors import Stopped, StudentError
from grader.sandbox.guest import channel
from grader.sandbox.guest.frames import Frame, FrameKind
from grader.sandbox.links import Link
from grader.sandbox.remote import Remote, RemoteAddress, StudentProxy
from grader.sandbox.replies import MAX_LINE, interpret
from grader.settings.sandbox import SandboxSettings

LOADING = "import"
Step = tuple[list[Any], list[bytes]]
"""What the child is to do, as JSON's values, and the bytes of its arrays."""


class Session:
    def __init__(
        self, link: Link, limits: SandboxSettings, payload: dict[str, Any], files: Files, seed: int
    ) -> None:
        self.student: Any = StudentProxy(self)
        self.round_trips = 0
        self.last_value: Any = None
        """What the student's code gave last."""
        self._link = link
        self._limits = limits
        self._allowance = Allowance(limits.budget)
        self._cpu = limits.cpu
        self._seed = self._step("seed", None, [int(seed)])
        self._payload = payload  # read anew for each process: the loader adds what it finds out
        self._files = dict(files)
        self._load_failure: StudentError | Stopped | None = None
        self._fault: GraderFault | None = None
        self._process = 0
        self._loaded = False
        self._found: dict[str, Remote] = {}
        self._deferred: list[Step] = []
        self._reseed = True
        self._is_patient = False

    def next_check(self, cpu: float | None = None) -> None:
        """Start a check, with the generators as at the start, and `cpu` seconds for each call."""
        with suppress(StudentError, Stopped):  # not this check's failure
            self.flush()
        self._cpu = max(cpu or 0.0, self._limits.cpu)
        self._reseed = True

    def fresh(self) -> None:
        """Drop the student's process. The next request gets a new one."""
        self._link.drop()
        self._loaded = self._is_patient = False
        self._forget_objects()

    def reload(self) -> bool:
        """Forget all that the student's files have defined. Gives whether their process stays.

        That is far quicker than `fresh`, but what the code did to libraries and files remains.
        """
        if self._loaded:
            self._forget_objects()
            try:
                self._exchange(LOADING, [self._step("reload", None, [])], self._limits.load_cpu)
            except (StudentError, Stopped):
                self.fresh()
            self._reseed = True
        return self._loaded

    def _forget_objects(self) -> None:
        self._process += 1
        self._found.clear()
        self._deferred.clear()

    def forgive(self, function: Remote) -> None:
        """Give its full limit back to a function whose next call runs other code than its last."""
        self._allowance.forgive(function.__reference__.label)

    def flush(self) -> None:
        """Carry out now the assignments to attributes, which else go with the next request."""
        if self._deferred:
            self.request("setattr", "get", None, None)

    def close(self) -> None:
        """Raises the fault that the session met, if any, even if a caller has swallowed it."""
        fault, self._fault = self._fault, GraderFault("The sandbox session has ended.")
        if fault:
            raise fault
        self.fresh()

    def find(self, name: str) -> Any:
        """What one of the assignment's names stands for in the student's code."""
        if name in self._found:
            return self._found[name]
        self._start()
        by_name = RemoteAddress(self, 0, (name,), name)
        # Files may be loaded only now, which may take longer than a call.
        self.flush()
        steps = [self._seed] * self._reseed + [(["get", by_name.path, []], [])]
        cpu = max(self._cpu, self._limits.load_cpu)
        value = self._exchange(f"{LOADING} {name}", steps, cpu)
        if isinstance(value, Remote) and value.__reference__.callable:
            value = self._found[name] = Remote(by_name)
        return value

    def defer(self, name: str, target: RemoteAddress, *values: object) -> None:
        self._deferred.append(self._step(name, target, values))

    def call(
        self, function: RemoteAddress, args: Sequence[object], kwargs: dict[str, object]
    ) -> Any:
        name, values = ("call_with", (kwargs, *args)) if kwargs else ("call", args)
        return self.request(function.label, name, function, *values)

    def request(
        self,
        label: str,
        name: str,
        target: RemoteAddress | None,
        *values: object,
        valid: Callable[[Any], bool] | None = None,
    ) -> Any:
        """One round trip. `valid` says whether the reply is one that the step can give."""
        last = [self._step(name, target, values)]
        self._start()
        steps = [self._seed] * self._reseed + self._deferred + last
        self._reseed = False
        self._deferred.clear()
        value = self._exchange(label, steps, self._cpu)
        if valid and not valid(value):
            self.fresh()
            raise Stopped(msg("sandbox.garbled"))
        return value

    def _start(self) -> None:
        if self._load_failure:
            raise self._load_failure.with_traceback(None)
        if not self._loaded:
            self._write_files()
            try:
                load = [self._seed, self._step("load", None, [self._payload])]
                self._exchange(LOADING, load, self._limits.load_cpu)
            except (StudentError, Stopped) as failure:
                self._load_failure = failure  # the same files and seed would fail the same way
                raise
            self._loaded = self._reseed = True

    def _write_files(self) -> None:
        """None of the student's code has run in this process, so a failure is ours."""
        step = self._step("files", None, [self._files])
        self._need_time()
        try:
            self._exchange("files", [step], self._limits.load_cpu)
        except (StudentError, Stopped) as error:
            cause = error.raised.text if isinstance(error, StudentError) else error.message.id
            self._fault = GraderFault(f"The sandbox could not write files: {cause}")
            raise self._fault from None

    def _need_time(self) -> None:
        if self._allowance.left <= 0:
            raise Stopped(msg("sandbox.budget", seconds=self._limits.budget))

    def _exchange(self, label: str, steps: list[Step], full: float) -> Any:
        if self._fault:
            raise self._fault
        self._need_time()
        # Loading, and a check with a limit of its own, are known to be slow.
        is_slow = full > self._limits.cpu
        if self._limits.loop_cpu and is_slow != self._is_patient:
            self._is_patient, steps = is_slow, [self._step("patience", None, [is_slow]), *steps]
        share = 1.0 if is_slow else self._limits.share_after_overrun
        cpu = self._allowance.limit(label, full, share)
        wall = self._limits.wall * max(1.0, cpu / self._limits.cpu)
        self.round_trips += 1
        document, blobs = [], []
        for order, arrays in steps:
            document.append(order)
            blobs += arrays
        try:
            frame = self._link.ask(Frame(FrameKind.CALL, channel.pack(document, blobs), cpu, wall))
            if frame.kind == FrameKind.ENDED:  # past one of its own limits, it has another kind
                fault_if_killed("The student's process", int(frame.body))
        except GraderFault as fault:
            self._fault = fault
            raise
        reply = interpret(frame, self._resolve, cpu, self._limits, full)
        self._allowance.left -= frame.wall
        self._allowance.charge(label, frame.cpu, reply.overran)
        if reply.lost:
            self.fresh()
        if reply.failure:
            raise reply.failure
        self.last_value = reply.value
        return reply.value

    def _step(self, name: str, target: RemoteAddress | None, values: Sequence[object]) -> Step:
        writer = channel.Encoder(self._refer)
        try:
            return [name, target and self._path(target), writer.nodes(values, 0)], writer.blobs
        except channel.TooLarge:  # a check has passed on a value of the student's
            raise Stopped(msg("sandbox.too-large", megabytes=self._limits.reply_mb)) from None

    def _refer(self, value: object) -> object:
        if not isinstance(value, Remote) or value.__reference__.session is not self:
            raise TypeError(f"Only data and this student's objects can be sent, not {value!r}.")
        return self._path(value.__reference__)

    def _path(self, reference: RemoteAddress) -> tuple[int | str, ...]:
        if isinstance(reference.path[0], str):
            self.find(reference.path[0])  # a name outlives its process
        elif reference.process != self._process:
            raise Stopped(msg("sandbox.stale"))
        return reference.path

    def _resolve(self, described: Any) -> Remote:
        if type(described) is not list or list(map(type, described)) != [int, str, bool, str]:
            raise channel.ChannelError("not a reference")
        handle, kind, is_callable, methods = described
        return Remote(
            RemoteAddress(
                self, self._process, (handle,), kind[:MAX_LINE], is_callable, f" {methods} "
            )
        )
