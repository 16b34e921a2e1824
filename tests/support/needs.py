"""What a test needs of the machine. Its lack skips the test at home, and fails it in CI."""

import os
import shutil
from functools import cache

import pytest


@cache
def docker_runs():
    import docker

    try:
        return docker.from_env().ping()
    except docker.errors.DockerException:
        return False


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def require(*programs):
    """Each is the name of a program. For "docker", its engine must answer."""
    for program in programs:
        if not (docker_runs() if program == "docker" else shutil.which(program)):
            lacking(program)
