"""An autograder that judges from outside the sandbox. Authors of checks import `grader.judge`."""

__version__ = "0.1.0"
