"""Runs student code away from the judge, under limits. Only data crosses between the two."""

from grader.sandbox.environment import BACKENDS, Backend, Environment
from grader.sandbox.errors import NoSandbox, Stopped, StudentError
from grader.sandbox.preparation import prepare
from grader.sandbox.remote import Remote, read
from grader.sandbox.session import Session
from grader.sandbox.warm import Sandbox

__all__ = [
    "BACKENDS",
    "Backend",
    "Environment",
    "NoSandbox",
    "Remote",
    "Sandbox",
    "Session",
    "Stopped",
    "StudentError",
    "prepare",
    "read",
]
