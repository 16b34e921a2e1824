"""[sandbox]: what student code finds installed, and its limits."""

from typing import Annotated

from msgspec import Meta, field

from grader.settings.base import Section

Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Megabytes = Annotated[int, Meta(ge=1, le=1_000_000)]

FOR_STAFF = ("hidden", "reference", "variants", "demo", "mistakes.toml")
"""What, in an assignment's folder, may reach neither a sandbox nor the student kit."""


class SandboxSettings(Section, frozen=True):
    packages: tuple[str, ...] = ()
    """Requirements installed in the image, beside numpy."""
    preload: tuple[str, ...] = ("numpy",)
    """Modules imported once, before the fork."""
    data: tuple[str, ...] = ()
    """Files and folders that student code can read, under the same path as from the assignment's
    folder. One that lies outside that folder goes by its last name."""
    env: dict[str, str] = field(default_factory=dict)
    """Environment variables for student code."""
    base_image: str | None = None
    """A Docker image with `python3` 3.11 or later, to build on instead of the default."""
    runtime: str | None = None
    """A Docker runtime other than the engine's default, such as gVisor's `runsc`."""

    cpu: Seconds = 5.0
    """CPU time of one call. A call may also sleep or wait for twice as long."""
    load_cpu: Seconds = 15.0
    """The same for loading the student's files, with what they import."""
    loop_cpu: Seconds | None = None
    """CPU time of one run of a student's function that has a `while` loop or a range of a
    million, imports aside. It does not hold in a check that has raised `cpu`, unless the function
    has passed it before."""
    share_after_overrun: Annotated[float, Meta(gt=0, le=1)] = 1.0
    """Multiplies the limit of a call once one has overrun, unless its check has raised `cpu`."""
    wall: Seconds = 120.0
    """Clock time of one call: a last resort, which a busy machine must not reach."""
    budget: Seconds = 120.0
    """CPU and waiting time of all the calls of one submission."""
    memory_mb: Megabytes = 1024
    """Beyond what the preloaded modules take."""
    processes: Annotated[int, Meta(ge=1, le=4096)] = 64
    """Processes and threads at one time."""
    file_mb: Megabytes = 64
    """The size of one file that student code writes."""
    scratch_mb: Megabytes = 256
    """The size of all of them."""
    output_mb: Megabytes = 64
    """What one call may print."""
    reply_mb: Annotated[int, Meta(ge=1, le=1024)] = 32
    """What one call may return."""
