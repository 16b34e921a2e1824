"""What all sections of assignment.toml share."""

from msgspec import Struct

from grader.messages import LANGUAGES, Language, Text

__all__ = ["LANGUAGES", "Language", "Section", "Text"]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of assignment.toml. A misspelt key is an error, not a silent default."""
