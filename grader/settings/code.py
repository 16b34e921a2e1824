"""[code]: what to look for in a student's files."""

from msgspec import field

from grader.settings.base import Section


class Code(Section, frozen=True):
    names: tuple[str, ...] = ()
    """The classes, functions and variables that checks reach as `student.<name>`."""
    methods: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each class, the methods that checks call. They tell finished work from a draft."""
    imports: dict[str, str] = field(default_factory=dict)
    """Imports to supply when forgotten, beside the usual ones: `module` or `module:name`."""
    supplied: dict[str, str] = field(default_factory=dict)
    """Name → the module in guest/ that supplies it to students who did not hand it in."""
    adapter: str = ""
    """The module in guest/ that recognises another interface by its behaviour."""
    repair: bool = True
    """Whether to search for slips in code that loses points, and to doubt an unexplained loss."""
