"""What a platform says in a launch, and who that makes the visitor."""

import hashlib
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from grader.gradebook.lti import VISITOR
from grader.results import Author
from grader.settings import Language

SPEC = "https://purl.imsglobal.org/spec/"
CLAIM = SPEC + "lti/claim/"
LINKING = SPEC + "lti-dl/claim/"
VERSION = "1.3.0"
SCORE, RESULTS, COLUMN = (
    f"{SPEC}lti-ags/scope/{name}" for name in ("score", "result.readonly", "lineitem.readonly")
)
SCOPES = (SCORE, RESULTS, COLUMN)
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
ASSISTANTS = (f"{MEMBERSHIP}/Instructor#TeachingAssistant", f"{MEMBERSHIP}/Instructor#Grader")

Id = Annotated[str, Meta(min_length=1, max_length=255)]


class Claims(msgspec.Struct, frozen=True, kw_only=True):
    """Platforms add fields of their own, which are ignored, and send null for what they lack."""


class Reference(Claims, frozen=True):
    id: Id
    title: str | None = None


class GradeService(Claims, frozen=True):
    scope: tuple[str, ...] = ()
    lineitem: str | None = None


class Product(Claims, frozen=True):
    product_family_code: str | None = None

    @property
    def family(self) -> str:
        return self.product_family_code or ""


class Selection(Claims, frozen=True):
    """What the platform asks for in deep linking."""

    deep_link_return_url: str
    accept_types: tuple[str, ...]
    accept_multiple: Any = None
    data: Any = None


class StudentRecord(Claims, frozen=True):
    """What the institution's own system says of the visitor."""

    person_sourcedid: str | int | None = None


class Presentation(Claims, frozen=True):
    locale: str | None = None
    return_url: str | None = None


class Launch(Claims, frozen=True, kw_only=True):
    iss: str
    sub: Id
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None
    record: StudentRecord | None = field(name=CLAIM + "lis", default=None)
    extras: Any = field(name=CLAIM + "ext", default=None)
    custom: Any = field(name=CLAIM + "custom", default=None)
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = field(
        name=CLAIM + "message_type"
    )
    version: str = field(name=CLAIM + "version")
    deployment: Id = field(name=CLAIM + "deployment_id")
    roles: tuple[str, ...] = field(name=CLAIM + "roles")
    course: Reference | None = field(name=CLAIM + "context", default=None)
    activity: Reference | None = field(name=CLAIM + "resource_link", default=None)
    product: Product = field(name=CLAIM + "tool_platform", default=Product())
    presentation: Presentation = field(name=CLAIM + "launch_presentation", default=Presentation())
    grading: GradeService = field(name=SPEC + "lti-ags/claim/endpoint", default=GradeService())
    selection: Selection | None = field(name=LINKING + "deep_linking_settings", default=None)

    def __post_init__(self) -> None:
        if self.version != VERSION:
            raise ValueError(f"The version of LTI is not {VERSION}")
        if self.selects and not (
            self.selection and "ltiResourceLink" in self.selection.accept_types
        ):
            raise ValueError("The platform does not accept a link to an activity here")
        if not self.selects and self.activity is None:
            raise ValueError("The launch names no activity")

    @property
    def selects(self) -> bool:
        """Deep linking: the LMS asks what to put in a new activity."""
        return self.kind == "LtiDeepLinkingRequest"

    @property
    def role(self) -> Literal["staff", "student"] | None:
        """In this course. What someone is in the institution or on the site counts for nothing."""
        if self._is("Instructor"):
            return "staff"
        return "student" if self._is("Learner") else None

    @property
    def assists(self) -> bool:
        """Whether their role in the course is that of a teaching assistant or a grader."""
        return any(held.startswith(ASSISTANTS) for held in self.roles)

    @property
    def person(self) -> Author:
        """The visitor. Two sites may each have a user 2, so the id also tells the issuer."""
        issuer = hashlib.sha256(self.iss.encode()).hexdigest()[:10]
        name = self.name or f"{self.given_name or ''} {self.family_name or ''}"
        return Author(f"{VISITOR}{issuer}-{self.sub}", " ".join(name.split())[:200])

    @property
    def ids(self) -> dict[str, str]:
        """Those under which a roster may list the visitor: `email`, `number` and `login`."""
        number = self.record and self.record.person_sourcedid
        found = {"email": self.email, "number": number, "login": _of(self.extras, "user_username")}
        return {kind: str(value).strip() for kind, value in found.items() if value}

    @property
    def lab(self) -> str:
        """The custom parameter that says which lab of a course the activity opens."""
        return _of(self.custom, "lab")

    @property
    def language(self) -> Language | None:
        """That in which they use the LMS, if we have it."""
        locale = (self.presentation.locale or "")[:2].lower()
        return "fr" if locale == "fr" else "en" if locale == "en" else None

    def _is(self, role: str) -> bool:
        return any(
            held == f"{MEMBERSHIP}#{role}" or held.startswith(f"{MEMBERSHIP}/{role}#")
            for held in self.roles
        )


def _of(parameters: Any, name: str) -> str:
    """One of a claim's free parameters. PHP sends a list where there is none."""
    return str(parameters.get(name) or "").strip() if isinstance(parameters, dict) else ""
