"""What all sections of assignment.toml share."""

from typing import Literal

from msgspec import Struct

Language = Literal["en", "fr"]
LANGUAGES: tuple[Language, ...] = ("en", "fr")


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of assignment.toml. A misspelt key is an error, not a silent default."""


class Text(Section, frozen=True):
    """Words that a student reads, in each language."""

    en: str
    fr: str = ""

    def say(self, language: Language) -> str:
        return self.fr if language == "fr" and self.fr else self.en
