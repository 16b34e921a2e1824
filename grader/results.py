"""The records that every stage shares.

They hold outcomes and message ids, never points or wording: both are applied afterwards, so
changing a weight or the language runs no student's code again.

Gradebooks store them. So a tag or a field keeps its name, and a new field has a default.
"""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from grader.messages import Message as Message
from grader.messages import msg as msg
from grader.settings import Settings, Text

Files = Mapping[str, bytes]
"""A hand-in's files, by relative path with forward slashes."""


def digest_of(files: Files) -> str:
    """Equal for equal names and contents, in any order."""
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(name.encode(errors="backslashreplace") + b"\0")
        total.update(hashlib.sha256(files[name]).digest())
    return total.hexdigest()


def digest_of_each(files: Files) -> dict[str, str]:
    return {name: hashlib.sha256(data).hexdigest()[:32] for name, data in files.items()}


class Record(Struct, frozen=True, omit_defaults=True):
    """Stored as MessagePack, which unlike JSON keeps a student's NaN."""


# What comes in


class Author(Record, frozen=True):
    id: str
    name: str = ""


class Origin(Record, frozen=True):
    """What an LMS says of a submission. Every field is unset for one that came another way."""

    lms: str | None = None
    """The name of its folder in `grader/lms/`."""

    # How its download names the submission, which the feedback files must repeat.
    number: str | None = None
    """Of the student, or of the group."""
    name: str = ""
    """The name beside that number."""
    prefix: str | None = None
    """The whole of what the LMS put in front of the student's file names."""
    attachment: str | None = None
    """The number of one of its files."""
    title: str | None = None
    """Of the assignment."""
    download: str | None = None
    """The download's file name, where that tells which assignment it is of."""
    group: str | None = None
    """The group's name, once a roster has shown that `number` is a group's."""

    earlier_attempts: int = 0
    """How many more of these authors' attempts the download holds, which are not graded."""

    # What it says about lateness.
    time_is_listed: bool = False
    """The time comes from a roster, which may be older or newer than the files."""
    due: datetime | None = None
    """These authors' due date. It counts where it is later than the assignment's."""
    lms_due: datetime | None = None
    """The due date that its API gives, until which hidden results are held back."""
    on_time: bool = False
    """It says that this is on time, whatever the dates: lateness is never charged."""
    seconds_late: int | None = None
    """Its staff have marked this as late by so much, whatever the dates."""
    no_late_mark: bool = False
    """Its files mark late work, but not this. They show no due date, so it may know a later one."""
    listed: str | None = None
    """The dates as its API last listed them, to notice when they change."""


class Submission(Record, frozen=True):
    """Who handed something in, and when. Its files travel beside it, as they were uploaded."""

    authors: tuple[Author, ...]
    time: datetime | None = None
    late: bool = False
    """The LMS's own mark."""
    draft: bool = False
    origin: Origin = Origin()
    reviews: tuple["Review", ...] = ()
    """Doubts found before grading, such as a person who is not on the roster."""


class Choice(Record, frozen=True):
    """Staff's answer to a doubt about one hand-in."""

    files: tuple[str, ...] = ()
    """Where several files define the same thing, these win."""
    names: dict[str, str] = {}
    """The assignment's name (`Class` or `Class.member`) → the student's."""


# What a check shows


class Value(Record, frozen=True):
    """A value cut down for display: a corner of an array, or else text."""

    text: str = ""
    shape: tuple[int, ...] | None = None
    rows: tuple[tuple[float, ...], ...] = ()
    corner: tuple[int, int] = (0, 0)
    """Where `rows` starts in the array."""


class Mismatch(Record, frozen=True):
    expected: Value
    got: Value
    cell: tuple[int, int] | None = None
    """The row and column in `rows` that differ most."""


class CallSite(Record, frozen=True):
    file: str
    line: int
    function: str
    source: str


class Raised(Record, frozen=True, eq=False):
    """An exception of the student's code, at the innermost place in their own files."""

    type: str
    text: str
    file: str = ""
    line: int = 0
    function: str = ""
    source: str = ""
    callers: tuple[CallSite, ...] = ()
    """Their own lines that led there, the nearest first. It is the same error by any way."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Raised) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def is_unwritten(self) -> bool:
        """Whether it is a blank of the starter."""
        return self.type == "NotImplementedError"

    @property
    def _identity(self) -> tuple[str | int, ...]:
        return self.type, self.text, self.file, self.line, self.function, self.source


class Note(Record, frozen=True, tag="Note"):
    message: Message
    ok: bool | None = None
    """Shown as a tick or a cross, when set."""


class Quote(Record, frozen=True, tag="Quote"):
    """The student's own words, as evidence, and where they stand."""

    label: Message
    text: str
    file: str
    heading: str = ""
    """The nearest one above, as it was typed."""
    page: int = 0
    """From 1, in a format that has pages."""
    cell: int = 0
    """From 1, in a notebook."""
    paragraph: int = 0
    """From 1, among the paragraphs of its `Document`. The desk links to it."""
    flags: tuple[Message, ...] = ()
    """For staff only: facts to know when marking it. They hold no grade back."""
    fingerprints: tuple[int, ...] = ()
    """Of its longer sentences, to find them in other hand-ins."""
    for_staff: bool = False
    """The student's page leaves it out: it earned nothing, and is there to help the marker."""
    rest: str = ""
    """For a marker, what a "…" at the end of `text` left out, and the rest of the answer."""


class Step(Record, frozen=True):
    label: Message
    expected: Value
    got: Value | None
    """None when the student's code gave no way to read it."""
    ok: bool


class Steps(Record, frozen=True, tag="Steps"):
    """A computation step by step, the student's values beside the right ones."""

    title: Message
    steps: tuple[Step, ...]
    caption: Message | None = None


class Surface(Record, frozen=True, tag="Surface"):
    """Values from 0 to 1 over a rectangle, with labelled points on it."""

    title: Message
    grid: tuple[tuple[float, ...], ...]
    """Rows go up from y min; columns go right from x min."""
    extent: tuple[float, float, float, float]
    """x min, x max, y min, y max."""
    points: tuple[tuple[float, float, int], ...]
    description: Message
    """What it shows, for those who cannot see it."""


class Curve(Record, frozen=True, tag="Curve"):
    title: Message
    x: tuple[float, ...]
    y: tuple[float, ...]
    x_label: Message
    y_label: Message
    description: Message


class Picture(Record, frozen=True, tag="Picture"):
    """For staff only: a thumbnail of a student's figure, beside what it was taken for."""

    label: Message
    file: str
    jpeg: bytes
    fingerprint: str = ""
    """Equal for the same picture in another hand-in."""
    flags: tuple[Message, ...] = ()
    """Facts to know when marking it. They hold no grade back."""
    page: int = 0
    cell: int = 0
    """These two count from 1, in a file that has pages or cells."""
    box: tuple[float, float, float, float] | None = None
    """Its left, top, right and bottom, as shares of its page's width and height."""


Exhibit = Note | Quote | Steps | Surface | Curve | Picture


# What comes out


UNWRITTEN = "judge.unwritten"
"""The message of a check that came upon a placeholder."""


class Outcome(Record, frozen=True):
    check: str
    status: Literal["passed", "failed", "waiting"]
    credit: float = 0.0
    """The share of the check's points that is earned: 1 when passed."""
    message: Message | None = None
    mismatch: Mismatch | None = None
    raised: Raised | None = None
    waits_for: tuple[str, ...] = ()
    exhibits: tuple[Exhibit, ...] = ()
    nothing_handed_in: bool = False
    """It failed because the hand-in holds nothing at all for a person to mark here."""


class Review(Record, frozen=True):
    """A real doubt, for staff to settle. Its kind is the message's id."""

    message: Message
    parts: tuple[str, ...] = ()
    """The parts whose points are at stake. Empty means all."""


class Diagnosis(Record, frozen=True):
    mistake: str
    evidence: tuple[Message, ...] = ()


class CodeLine(Record, frozen=True):
    number: int
    text: str
    mark: tuple[int, int] | None = None
    """The characters to point at."""


class Slip(Record, frozen=True):
    """One edit that repair found. Only `mended` and `change` give the edit away."""

    file: str
    line: int
    """From 1, in the file as handed in, or in the cell."""
    kind: Literal["typing", "other"]
    change: str
    """What sort of edit it is, such as `operator`."""
    lines: tuple[CodeLine, ...]
    """The student's own, around the place."""
    mended: tuple[CodeLine, ...]
    """The same, with the edit made."""
    without: dict[str, float]
    """With every edit but this one: the credit of each check that then earns something else."""
    cell: int = 0
    """From 1, in a notebook."""
    function: str = ""
    values: dict[str, Value] = {}
    """What the line read and gave, in the code as handed in."""
    raised: Raised | None = None
    """The error of the code as handed in, if it is on that line."""
    mistakes: tuple[str, ...] = ()
    """The diagnoses that go away with it."""
    missing: bool = False
    """The edit adds a statement, after the one that is marked."""


class Blank(Record, frozen=True):
    """A place in the student's code that is still to be written."""

    file: str
    line: int
    lines: tuple[CodeLine, ...]
    cell: int = 0
    function: str = ""


class Repair(Record, frozen=True):
    """What the search for slips found. It holds no price."""

    code_checks: tuple[str, ...]
    """The checks that call the student's code."""
    slips: tuple[Slip, ...] = ()
    credits: dict[str, float] = {}
    """With every edit made: the credit of each check that then earns something else."""
    unexplained: tuple[str, ...] = ()
    """The checks that written code still fails, with no diagnosis."""
    blanks: tuple[Blank, ...] = ()

    @property
    def has_only_typos(self) -> bool:
        """Whether there are slips, all of typing. Another edit may undo what the student meant."""
        return {slip.kind for slip in self.slips} == {"typing"}


class Findings(Record, frozen=True):
    """What a stage found besides outcomes."""

    notes: tuple[Message, ...] = ()
    """For the student: what was ignored, repaired or supplied."""
    reviews: tuple[Review, ...] = ()
    deductions: tuple[str, ...] = ()
    """Keys of `Settings.deductions`."""

    def __add__(self, other: "Findings") -> "Findings":
        def merged(ours: tuple[Any, ...], theirs: tuple[Any, ...]) -> tuple[Any, ...]:
            return (*ours, *(item for item in theirs if item not in ours))

        return Findings(
            merged(self.notes, other.notes),
            merged(self.reviews, other.reviews),
            merged(self.deductions, other.deductions),
        )


class Result(Record, frozen=True):
    """All that the judge says of one hand-in."""

    parts: tuple[str, ...]
    """The parts that were judged. Each of their checks that was to run has an outcome."""
    outcomes: tuple[Outcome, ...]
    findings: Findings = Findings()
    diagnoses: tuple[Diagnosis, ...] = ()
    first_fault: Message | None = None
    """Without a diagnosis: the first quantity that goes wrong."""
    behaviour: str = ""
    """Equal for undiagnosed failures that behave alike; else empty."""
    files: tuple[str, ...] = ()
    """Every file of the hand-in, unpacked."""
    graded_files: tuple[str, ...] = ()
    versions: dict[str, str] = {}
    extracts: dict[str, dict[str, str]] = {}
    """For similarity: `code` and `prose`. For teams: `openings`. Each is file → text."""
    repair: Repair | None = None
    """None where the code lost no point, and in the self-check."""
    digests: dict[str, str] = {}
    """Of the content of each of `files`. Empty in a result of version 0.1.0."""


# What gives results their points and words


class CheckInfo(Record, frozen=True):
    id: str
    part: str
    points: float
    title: Text
    public: bool
    needs: tuple[str, ...] = ()
    required: bool = False
    """It earns nothing, but foretells a loss in the hidden checks."""

    def counts(self, public_only: bool) -> bool:
        """Whether to fail it is a failure, and no mere remark."""
        return bool(self.points) or (self.required and public_only)


class MistakeInfo(Record, frozen=True):
    id: str
    title: Text
    explanation: Text
    experiment: Text
    equation: str = ""
    """In LaTeX."""

    @property
    def is_unwritten(self) -> bool:
        """It stands for code that is not written yet."""
        return self.id == "not-implemented"


class Rubric(Record, frozen=True):
    """All that scoring and pages need of an assignment. The gradebook keeps a copy."""

    settings: Settings
    checks: tuple[CheckInfo, ...]
    mistakes: dict[str, MistakeInfo]
    messages: dict[str, Text]
    """The assignment's own. The engine's are in `grader/messages`."""
