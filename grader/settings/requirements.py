"""[parts.NAME.requires]: what one part needs, and the others can do without."""

from msgspec import field

from grader.settings.base import Section, Text


class Requirements(Section, frozen=True):
    advice: Text
    """How to get what is missing."""
    packages: tuple[str, ...] = ()
    """Installed in the image."""
    modules: tuple[str, ...] = ()
    """Imported before the fork. With no sandbox, they must be installed on this machine."""
    data: tuple[str, ...] = ()
    """Files that student code can read."""
    secret_data: tuple[str, ...] = ()
    """Files that only the checks read."""
    data_from: tuple[str, ...] = (".",)
    """Folders in which to look for these files. The first that has them all is used."""
    env: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if both := set(self.data) & set(self.secret_data):
            raise ValueError(f"{min(both)} is in both `data` and `secret_data`")
