"""[sandbox]: what student code finds installed, and its limits."""

from grader.settings.base import Section


class SandboxSettings(Section, frozen=True):
    packages: tuple[str, ...] = ()
    """Requirements installed in the image, beside numpy."""
    preload: tuple[str, ...] = ("numpy",)
    """Modules imported once, before the fork."""
