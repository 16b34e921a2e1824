"""Tries each back end on this machine, for `grader doctor`."""

from pathlib import Path

from grader.errors import GraderFault, UserError
from grader.messages import tell
from grader.sandbox.environment import Backend
from grader.sandbox.preparation import prepare
from grader.sandbox.warm import Sandbox
from grader.settings.sandbox import SandboxSettings


def try_backend(backend: Backend, settings: SandboxSettings, folder: Path) -> str:
    """Build what is missing and start a sandbox. Says what runs in it, or raises UserError."""
    environment = prepare(backend, settings, folder)
    try:
        with Sandbox(environment) as sandbox:
            sandbox.link.alive()
    except GraderFault as fault:
        raise UserError(str(fault)) from fault
    image = tell("doctor.image", name=environment.image.name) if backend == "docker" else ""
    versions = environment.versions
    return tell("doctor.starts", image=image, python=versions["python"], numpy=versions["numpy"])
