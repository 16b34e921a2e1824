"""Stand-ins, on the judge's side, for objects that live in the sandbox."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import replace

from grader.results import Raised
from grader.sandbox.errors import MissingAttribute, StudentError

NO_DEFAULT: Any = object()


class Requests(Protocol):
    """What a stand-in asks of the session that made it."""

    def find(self, name: str) -> Any: ...

    def defer(self, name: str, target: "RemoteAddress", *values: object) -> None: ...

    def call(
        self, function: "RemoteAddress", args: Sequence[object], kwargs: dict[str, object]
    ) -> Any: ...

    def request(
        self,
        label: str,
        name: str,
        target: "RemoteAddress | None",
        *values: object,
        valid: Callable[[Any], bool] | None = None,
    ) -> Any: ...


class RemoteAddress(Struct, frozen=True):
    session: Requests
    process: int
    """Which of the session's processes holds the object."""
    path: tuple[int | str, ...]
    """A handle or one of the assignment's names, then attributes."""
    label: str
    """What `repr` calls it, and what its running time is remembered under."""
    callable: bool = True
    methods: str = ""
    """Their names, each between spaces."""


class Remote:
    """A student's object. It has no public attribute of its own, so that none hides theirs."""

    __slots__ = ("__reference__",)
    __reference__: RemoteAddress

    def __init__(self, reference: RemoteAddress) -> None:
        object.__setattr__(self, "__reference__", reference)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # numpy, copy and pytest look for such names
            raise AttributeError(name)
        own = self.__reference__
        label = f"{own.label}.{name}"
        member = RemoteAddress(own.session, own.process, (*own.path, name), label)
        if f" {name} " in own.methods:
            return Remote(member)
        try:
            return relabel(own.session.request(label, "get", member), label)
        except StudentError as error:
            if error.raised.type == "AttributeError":
                raise MissingAttribute(error.raised) from None
            raise

    def __setattr__(self, name: str, value: object) -> None:
        own = self.__reference__
        own.session.defer("setattr", own, name, value)

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        own = self.__reference__
        return own.session.call(own, args, kwargs)

    def __getitem__(self, key: object) -> Any:
        if isinstance(key, slice):
            return _ask(self, "getslice", key.start, key.stop, key.step)
        return _ask(self, "getitem", key)

    def __len__(self) -> int:
        length: int = _ask(self, "len", valid=lambda n: type(n) is int and 0 <= n < 2**31)
        return length

    def __iter__(self) -> Iterator[Any]:
        items: list[Any] = _ask(self, "iter", valid=lambda items: type(items) is list)
        return iter(items)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        """Whether both stand for one object. The student's own `__eq__` has no say."""
        if not isinstance(other, Remote):
            return False
        a, b = self.__reference__, other.__reference__
        return (a.session, a.process, a.path) == (b.session, b.process, b.path)

    def __hash__(self) -> int:
        return hash(self.__reference__.path)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        """One opaque element. Otherwise numpy would walk it as a sequence, maybe without end."""
        import numpy as np

        array = np.empty((), object)
        array[()] = self
        return array

    def __repr__(self) -> str:
        return f"<{self.__reference__.label}>"


class StudentProxy:
    """The root of the proxy: `student.Name`, or `student["module.name"]`."""

    def __init__(self, session: Requests) -> None:
        self.__session = session

    def __getitem__(self, name: str) -> Any:
        return self.__session.find(name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_StudentProxy__")):
            raise AttributeError(name)
        return self[name]


def _ask(remote: Remote, step: str, *arguments: object, valid: Any = None) -> Any:
    own = remote.__reference__
    return own.session.request(f"{own.label}[]", step, own, *arguments, valid=valid)


def relabel(value: Any, label: str) -> Any:
    """A function is better known by the way to it than by its type."""
    if isinstance(value, Remote) and value.__reference__.label in ("function", "method", "type"):
        return Remote(replace(value.__reference__, label=label))
    return value


def read(remotes: Iterable[Any], *names: str, default: Any = NO_DEFAULT) -> list[tuple[Any, ...]]:
    """Several attributes of several objects, in one round trip."""
    if not isinstance(remotes, Iterable):
        raise StudentError(Raised("TypeError", f"'{type(remotes).__name__}' is not iterable"))
    targets = list(remotes)
    first = next((target for target in targets if isinstance(target, Remote)), None)
    if first is None:  # the student's code gave plain data where its objects were expected
        if targets and names and default is NO_DEFAULT:
            text = f"'{type(targets[0]).__name__}' object has no attribute '{names[0]}'"
            raise MissingAttribute(Raised("AttributeError", text))
        return [(default,) * len(names) for _ in targets]

    def valid(rows: Any) -> bool:
        return (
            type(rows) is list
            and len(rows) == len(targets)
            and all(type(row) is tuple and len(row) == len(names) for row in rows)
        )

    own = first.__reference__
    defaults = [] if default is NO_DEFAULT else [default]
    label = f"{own.label}.{'/'.join(names)}"
    return list(own.session.request(label, "read", None, targets, names, defaults, valid=valid))
