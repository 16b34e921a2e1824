"""Lets checks and guest modules speak the assignment's names to code that has the course's.

Nothing of the student's is changed. A name is put into the course's when it is asked of an object,
by that object's class. An object that has only the assignment's name is taken as it is.
"""

import inspect
from collections.abc import Callable, Collection
from functools import partial, wraps
from types import FunctionType, MethodType
from typing import Any

TABLE_MODULE = "course_names"
"""The guest module that `grader.assignment.names` writes, with a `NameTable` in it."""
CONSTRUCTOR = "__init__"
STUDENTS_MODULES = ("student", "__main__")
GUEST_MODULES = "assignment_"
SHADOWED = "′"
"""Marks a member of the student's own that is spelt like one of ours but is something else."""


class SameNames:
    """For an assignment with no `[names]`."""

    def builtins(self) -> dict[str, Any]:
        """What guest modules get on top of Python's."""
        return {}

    def function(self, name: str) -> str:
        """The course's name for a function or a variable."""
        return name

    def member(self, owner: object, name: str) -> str:
        """What this object calls one of our members."""
        return name

    def ours(self, owner: object, name: str) -> str:
        """The reverse of `member`."""
        return name

    def calling(self, function: Any) -> Any:
        """The function, made to take our keywords."""
        return function


class CourseNames(SameNames):
    """Classes go by the course's names here: those were changed in the text of the checks."""

    def __init__(self, table: dict[str, Any], supplied: Collection[str]) -> None:
        self.functions: dict[str, str] = table["functions"]
        self.members: dict[str, dict[str, str]] = table["members"]
        self.arguments = {owner: _changed(each) for owner, each in table["arguments"].items()}
        self.renamed_members = {name for each in self.members.values() for name in _changed(each)}
        self.renames_arguments = any(self.arguments.values())
        self.supplied = {GUEST_MODULES + module for module in supplied}

    def builtins(self) -> dict[str, Any]:
        def by_our_name(builtin: Callable[..., Any]) -> Callable[..., Any]:
            return lambda owner, name, *rest: builtin(owner, self.member(owner, name), *rest)

        return {
            "__names__": self,
            "getattr": self.read,
            "setattr": self.write,
            "hasattr": by_our_name(hasattr),
            "delattr": by_our_name(delattr),
            "dir": lambda owner: [self.ours(owner, name) for name in dir(owner)],
            "vars": lambda owner: self.read(owner, "__dict__"),
        }

    def function(self, name: str) -> str:
        return self.functions.get(name, name)

    def member(self, owner: object, name: str) -> str:
        if name not in self.renamed_members:
            return name.removesuffix(SHADOWED)
        known = self._classes_of(owner)
        if not known:
            return name
        spellings = list({self.members[c][name]: c for c in known if name in self.members[c]})
        if len(known) > 1:
            present = (each for each in (name, *spellings) if _has(owner, each))
            return next(present, spellings[0] if len(spellings) == 1 else name)
        if not spellings:
            return name
        is_free = name not in self.members[known[0]].values()
        keeps_ours = is_free and _has(owner, name) and not _has(owner, spellings[0])
        return name if keeps_ours else spellings[0]

    def ours(self, owner: object, name: str) -> str:
        for known in self._classes_of(owner):
            for ours, theirs in self.members[known].items():
                if theirs == name and self.member(owner, ours) == name:
                    return ours
        return name if self.member(owner, name) == name else name + SHADOWED

    def calling(self, function: Any) -> Any:
        if not (keywords := self._keywords(function)):
            return function

        @wraps(function, updated=())
        def call(*args: Any, **kwargs: Any) -> Any:
            return function(*args, **{keywords.get(k, k): value for k, value in kwargs.items()})

        return call

    def with_our_members(self, mapped: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        """Staff map the course's members to a student's. Guest modules look ours up."""
        return {
            cls: theirs
            | {a: theirs[b] for a, b in self.members.get(cls, {}).items() if b in theirs}
            for cls, theirs in mapped.items()
        }

    # What `assignment/names/checking.py` writes into guest modules

    def of(self, owner: object) -> Any:
        """Stands for an object in `owner.member`."""
        return _Members(self, owner)

    def read(self, owner: Any, name: str, *default: Any) -> Any:
        value = getattr(owner, self.member(owner, name), *default)
        if name == "__dict__" and self._classes_of(owner):
            return _Dictionary(value, partial(self.ours, owner), partial(self.member, owner))
        if name == "__globals__":
            return _Dictionary(value, _spelling(_reversed(self.functions)), self.function)
        if name in ("__code__", "__kwdefaults__") and value and (new := self._keywords(owner)):
            to_ours = _spelling(_reversed(new))
            if name == "__kwdefaults__":
                return _Dictionary(value, to_ours, _spelling(new))
            return value.replace(co_varnames=tuple(map(to_ours, value.co_varnames)))
        return value

    def write(self, owner: object, name: str, value: Any) -> None:
        if name == "__kwdefaults__" and value:
            to_theirs = _spelling(self._keywords(owner))
            value = {to_theirs(keyword): each for keyword, each in value.items()}
        setattr(owner, self.member(owner, name), value)

    def force(self, owner: object, name: str, value: object) -> None:
        """Stands for `object.__setattr__`."""
        object.__setattr__(owner, self.member(owner, name), value)

    def signature(self, function: Any, **options: Any) -> inspect.Signature:
        """Stands for `inspect.signature`. It can still bind a call of the student's."""
        signature = inspect.signature(function, **options)
        if not (ours := _reversed(self._keywords(function))):
            return signature

        class Signature(inspect.Signature):
            def bind(self, /, *args: Any, **kwargs: Any) -> inspect.BoundArguments:
                return super().bind(*args, **{ours.get(k, k): v for k, v in kwargs.items()})

        every = signature.parameters.values()
        return Signature([each.replace(name=ours.get(each.name, each.name)) for each in every])

    def _classes_of(self, owner: object) -> list[str]:
        """Which of our classes an object or a class is. One of another name may be any of them."""
        cls: Any = owner if issubclass(type(owner), type) else type(owner)
        for each in cls.__mro__:
            module = str(each.__module__)
            is_theirs = module.startswith(STUDENTS_MODULES) or module in self.supplied
            if is_theirs and each.__name__ in self.members:
                return [each.__name__]
        return list(self.members) if str(cls.__module__).startswith(STUDENTS_MODULES) else []

    def _keywords(self, function: Any) -> dict[str, str]:
        """Ours → the course's, for the renamed arguments that this function takes by that name."""
        if not self.renames_arguments or not (renamed := self._arguments_of(function)):
            return {}
        try:
            taken = inspect.signature(function).parameters
        except (TypeError, ValueError):
            return {}
        return {ours: new for ours, new in renamed.items() if ours not in taken}

    def _arguments_of(self, function: Any) -> dict[str, str]:
        if issubclass(type(function), type):
            return self._of_method(CONSTRUCTOR, self._classes_of(function))
        if type(function) is MethodType:
            owner, plain = function.__self__, function.__func__
            classes, cls = self._classes_of(owner), type(owner)
            methods = {method for known in classes for method in self.members[known]}
            for method in sorted({CONSTRUCTOR, *methods}):
                if getattr(cls, self.member(cls, method), None) is plain:
                    return self._of_method(method, classes)
            function = plain
        if type(function) is not FunctionType or not (
            str(function.__module__).startswith((*STUDENTS_MODULES, *self.supplied))
        ):
            return {}
        holder, _, name = function.__qualname__.rpartition(".")
        if not holder:
            ours = next((each for each, new in self.functions.items() if new == name), name)
            return self.arguments.get(ours, {})
        classes = [holder] if holder in self.members else list(self.members)
        spelt = (m for known in classes for m, new in self.members[known].items() if new == name)
        return self._of_method(next(spelt, name), classes)

    def _of_method(self, method: str, classes: list[str]) -> dict[str, str]:
        tables = (self.arguments.get(f"{owner}.{method}", {}) for owner in classes)
        return {ours: new for table in tables for ours, new in table.items()}


def _changed(names: dict[str, str]) -> dict[str, str]:
    return {ours: new for ours, new in names.items() if ours != new}


def _reversed(names: dict[str, str]) -> dict[str, str]:
    return {new: ours for ours, new in names.items()}


def _spelling(names: dict[str, str]) -> Callable[[str], str]:
    return lambda name: names.get(name, name)


def _has(owner: object, name: str) -> bool:
    """A class does not have what only its metaclass gives it, such as `__call__`."""
    if isinstance(owner, type):
        return any(name in vars(each) for each in owner.__mro__)
    return hasattr(owner, name)


class _Members:
    """An object, seen by our names for its members."""

    def __init__(self, names: CourseNames, owner: object) -> None:
        object.__setattr__(self, "held", (names, owner))

    def __getattribute__(self, name: str) -> Any:
        names, owner = object.__getattribute__(self, "held")
        return names.read(owner, name)

    def __setattr__(self, name: str, value: object) -> None:
        names, owner = object.__getattribute__(self, "held")
        names.write(owner, name, value)

    def __delattr__(self, name: str) -> None:
        names, owner = object.__getattribute__(self, "held")
        delattr(owner, names.member(owner, name))


class _Dictionary(dict[str, Any]):
    """A dictionary of the student's, with our names for keys. Changes are made in theirs too."""

    def __init__(
        self, theirs: Any, to_ours: Callable[[str], str], to_theirs: Callable[[str], str]
    ) -> None:
        super().__init__({to_ours(name): value for name, value in theirs.items()})
        self._theirs, self._to_theirs = theirs, to_theirs

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self._theirs[self._to_theirs(name)] = value

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        del self._theirs[self._to_theirs(name)]

    def pop(self, name: str, *default: Any) -> Any:
        super().pop(name, None)
        return self._theirs.pop(self._to_theirs(name), *default)

    def update(self, *args: Any, **kwargs: Any) -> None:
        for name, value in dict(*args, **kwargs).items():
            self[name] = value
