"""Reads a line of a requirements file."""

import re


def package_of(requirement: str) -> str:
    """The package's name, in the one spelling that installers compare."""
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()
