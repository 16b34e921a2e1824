"""Gives a template the same data, with pseudonyms in place of students and their files."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from grader.gradebook.shares import file_names_of
from grader.gradebook.staff import Member
from grader.results import Author, CheckInfo, Message, MistakeInfo, Rubric
from grader.scoring import Item
from grader.scoring.topics import TOPIC_OF
from grader.server.addresses import Addresses
from grader.server.anonymity.redaction import HIDDEN, Redaction
from grader.server.rights import students_in_sight
from grader.server.sessions import Identity
from grader.server.site import Site
from grader.settings import Part, Text
from grader.viewing.model import OpenedUpload

NOT_STUDENTS = (Rubric, CheckInfo, MistakeInfo, Part, Text, Item, Identity, Member, Addresses)
"""What the assignment's author or the staff wrote for everyone."""
OUR_OWN = frozenset({"kind", "state", "status", "mode", "change", "by", "version", "stamp"})
"""Fields that hold a word of the grader's or the name of a marker, even if a student has it too."""
ON_IDENTITY = ("whose", "renamed")
"""The topics of doubts that may name someone who is not in the gradebook."""


class Masking:
    """For one page of one marker."""

    def __init__(self, site: Site, who: Identity, shown: object) -> None:
        """`shown` holds, at any depth, the students whom the page is about."""
        self.pseudonyms = pseudonyms = site.pseudonyms()
        records = list(_records_in(shown, set()))
        own = {record.id for record in records if isinstance(record, Author)}
        files = file_names_of(site.book, students_in_sight(site, who) or ())
        files = files.union(*(r.sizes for r in records if isinstance(r, OpenedUpload)))
        people = [alias for student in own for alias in pseudonyms.aliases.get(student, ())]
        self.redaction = Redaction(pseudonyms, people, files)
        self._identifiers = {*site.rubric.settings.parts, *(c.id for c in site.rubric.checks)}
        self._done: dict[int, tuple[object, object]] = {}

    def context(self, context: Mapping[str, Any]) -> dict[str, Any]:
        masked = {name: self._field(name, value) for name, value in context.items()}
        # A bare id looks like any text. It is known by its place: as a key, or in an address.
        students = self.pseudonyms.of_student
        for name, value in context.items():
            if isinstance(value, dict) and value and value.keys() <= students.keys():
                masked[name] = {students[s]: self.masked(each) for s, each in value.items()}
            elif isinstance(value, set) and value <= students.keys():
                masked[name] = {students[student] for student in value}
            elif name in ("before", "after") and value:
                masked[name] = students[value]
        return masked

    def masked(self, value: Any) -> Any:
        """A copy. What was one object in the original is one in the copy."""
        if id(value) not in self._done:
            self._done[id(value)] = value, self._copy(value)  # holding it keeps its id its own
        return self._done[id(value)][1]

    def _copy(self, value: Any) -> Any:
        match value:
            case str() if type(value) is str:
                return value if value in self._identifiers else self.redaction.text(value)
            case Author(student):
                return Author(self.pseudonyms.of_student.get(student, HIDDEN))
            case Message(name, args):
                hides_all = TOPIC_OF.get(name.removeprefix("review.evidence.")) in ON_IDENTITY
                return Message(name, {k: self._argument(v, hides_all) for k, v in args.items()})
            case _ if not _may_name_students(value):
                return value
            case Struct():
                return replace(value, **self._fields(asdict(value)))
            case tuple() if hasattr(value, "_fields"):
                return type(value)(**self._fields(value._asdict()))  # type: ignore[attr-defined]
            case dict():
                return type(value)({self.masked(k): self.masked(v) for k, v in value.items()})
            case list() | tuple() | set() | frozenset():
                return type(value)(map(self.masked, value))
        kind: Any = type(value)
        twin = kind.__new__(kind)
        vars(twin).update(self._fields(vars(value)))
        return twin

    def _fields(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self._field(name, value) for name, value in fields.items()}

    def _field(self, name: str, value: Any) -> Any:
        if name in OUR_OWN and isinstance(value, str):
            return value
        return self.redaction.markup(value) if name == "html" else self.masked(value)

    def _argument(self, value: Any, hides_all: bool) -> Any:
        if isinstance(value, list | tuple):
            return [self._argument(each, hides_all) for each in value]
        if isinstance(value, dict) and "id" in value:  # a message, read back from storage
            return self.masked(Message(value["id"], value.get("args", {})))
        if isinstance(value, str) and value in self.pseudonyms.of_student:
            return self.pseudonyms.of_student[value]
        return HIDDEN if hides_all and isinstance(value, str) else self.masked(value)


def masked_context(site: Site, who: Identity, context: Mapping[str, Any]) -> dict[str, Any]:
    return Masking(site, who, context).context(context)


def _may_name_students(value: object) -> bool:
    """Whether it is a container, or a record or object of ours that is about students."""
    if isinstance(value, list | tuple | set | frozenset | dict):
        return True
    is_ours = type(value).__module__.startswith("grader.") and not callable(value)
    return is_ours and not isinstance(value, NOT_STUDENTS)


def _records_in(value: Any, seen: set[int]) -> Iterator[object]:
    if id(value) in seen or not _may_name_students(value):
        return
    seen.add(id(value))
    yield value
    inner: Iterable[object]
    if isinstance(value, dict):
        inner = value.values()
    elif isinstance(value, Struct):
        inner = asdict(value).values()
    else:
        inner = value if isinstance(value, Iterable) else vars(value).values()
    for each in inner:
        yield from _records_in(each, seen)
