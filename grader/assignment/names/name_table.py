"""A course's names, ready to be looked up."""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

CONSTRUCTOR = "__init__"
TABLE_FILE = "guest/course_names.py"
"""Where a renamed assignment keeps its table, for the sandbox, the kit and workers."""
ASSIGNED = "TABLE = "


@dataclass(frozen=True)
class NameTable:
    """Ours → the course's, for each kind of name. All but `files` hold the unchanged ones too."""

    classes: Mapping[str, str]
    functions: Mapping[str, str]
    """Variables too."""
    members: Mapping[str, Mapping[str, str]]
    """By class."""
    arguments: Mapping[str, Mapping[str, str]]
    """By function, or by `Class.method`."""
    files: Mapping[str, str]
    libraries: tuple[str, ...] = ()
    """What the assignment's code imports, as `np`. Their members are none of ours."""

    @classmethod
    def from_module(cls, source: bytes) -> Self:
        return cls(**ast.literal_eval(source.decode().removeprefix(ASSIGNED)))

    def as_module(self) -> bytes:
        return f"{ASSIGNED}{asdict(self)!r}\n".encode()

    @cached_property
    def renamed_members(self) -> frozenset[str]:
        return _renamed(self.members.values())

    @cached_property
    def renamed_arguments(self) -> frozenset[str]:
        return _renamed(self.arguments.values())

    def global_name(self, name: str) -> str:
        return self.classes.get(name) or self.functions.get(name, name)

    def member_names(self, name: str, classes: Iterable[str] | None = None) -> list[str]:
        """What these classes, or all, call a member. Those that lack it have no say."""
        tables = (self.members.get(c, {}) for c in (self.members if classes is None else classes))
        return list(dict.fromkeys(table[name] for table in tables if name in table))

    def arguments_of(self, method: str, classes: Iterable[str]) -> dict[str, str]:
        """The renamed arguments of a method of these classes."""
        tables = (self.arguments.get(f"{owner}.{method}", {}) for owner in classes)
        return {ours: new for table in tables for ours, new in table.items() if ours != new}

    def by_course_classes(self) -> "NameTable":
        """The table for code whose classes have been renamed already."""

        def moved(owner: str) -> str:
            first, dot, rest = owner.partition(".")
            return self.classes.get(first, first) + dot + rest

        return NameTable(
            classes={name: name for name in self.classes.values()},
            functions=self.functions,
            members={moved(owner): members for owner, members in self.members.items()},
            arguments={moved(owner): arguments for owner, arguments in self.arguments.items()},
            files={},
            libraries=self.libraries,
        )


def _renamed(tables: Iterable[Mapping[str, str]]) -> frozenset[str]:
    return frozenset(ours for table in tables for ours, new in table.items() if ours != new)
