"""Runs student code away from the judge, under limits. Only data crosses between the two.

That is numbers, text, containers and numeric arrays. Nothing is unpickled, and no object of a
student's takes part in a comparison.

Each worker keeps one sandbox, which holds Python, the packages and the data files, all read-only.
In it a supervisor passes on requests and keeps time, and a template process is forked for each
submission. The student's process has another uid than the supervisor (`docker`), or cannot see it
(`bubblewrap`). Its processes and files are removed before the next one starts.
"""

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
