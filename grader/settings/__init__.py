"""The contents of assignment.toml, typed."""

from typing import Annotated, Literal

from msgspec import Meta, field

from grader.settings.base import LANGUAGES, Language, Section, Text
from grader.settings.code import Code
from grader.settings.lateness import Lateness
from grader.settings.policy import Policy
from grader.settings.requirements import Requirements
from grader.settings.sandbox import SandboxSettings

__all__ = ["LANGUAGES", "Language", "Mode", "Part", "Settings", "Text"]

Mode = Literal["auto", "manual", "suggested"]
Points = Annotated[float, Meta(ge=0, le=1e6)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]


class Part(Section, frozen=True):
    title: Text
    points: Points
    """Shared among the part's checks, in proportion to their own points."""
    mode: Mode = "auto"
    enabled: bool = True
    about: Text | None = None
    """A sentence under the title: what was asked, or what a machine cannot judge."""
    requires: Requirements | None = None


class SlipPrices(Section, frozen=True):
    """What each slip costs at most, in the parts' points."""

    typing: Points | None = None
    """By default, a tenth of the code's points."""
    other: Points | None = None
    """By default, three tenths."""


class Settings(Section, frozen=True):
    name: str
    title: Text
    parts: Annotated[dict[str, Part], Meta(min_length=1)]
    reference: str = "reference"
    """The folder of the model hand-in, from the assignment's folder."""
    language: Language = "en"
    scale: Positive | None = None
    """Grades are given out of this. By default, out of the sum of the parts' points."""
    round_to: Positive = 0.01
    deductions: dict[str, Points] = {}
    """What it costs when the loader has to help, as with a `missing-import`."""
    slips: SlipPrices = field(default_factory=SlipPrices)
    code: Code = field(default_factory=Code)
    names: dict[str, str] = {}
    """Ours → the course's, as written. Once loaded, `code` and the files have the latter."""
    sandbox: SandboxSettings = field(default_factory=SandboxSettings)
    lateness: Lateness = field(default_factory=Lateness)
    policy: Policy = field(default_factory=Policy)

    @property
    def judged_parts(self) -> frozenset[str]:
        """The parts whose checks must run."""
        return frozenset(
            name for name, part in self.parts.items() if part.enabled and part.mode != "manual"
        )

    @property
    def requirements(self) -> dict[str, Requirements]:
        """Those of the judged parts that have any."""
        parts = self.parts.items()
        return {name: p.requires for name, p in parts if p.requires and name in self.judged_parts}
