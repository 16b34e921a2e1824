"""Finds the LMSs that we support: each is a folder of `grader/lms/`, which says how to add one.

The rest of the grader reaches an LMS only through here, by name, so imports still go one way: an
LMS's folder imports `intake` and `delivery`, whose interfaces it implements, and they do not
import it.
"""

import pkgutil
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

PACKAGE = "grader.lms"


def titles() -> dict[str, str]:
    """Each system's name, which options and the gradebook use, and the title that people read."""
    folders = pkgutil.iter_modules(import_module(PACKAGE).__path__)
    packages = {f.name: import_module(f"{PACKAGE}.{f.name}") for f in folders if f.ispkg}
    return {name: package.TITLE for name, package in packages.items() if hasattr(package, "TITLE")}


def having(part: str) -> list[str]:
    """The systems that have a module called `part`. It is not imported."""
    return [name for name in titles() if find_spec(f"{PACKAGE}.{name}.{part}")]


def modules(part: str) -> dict[str, ModuleType]:
    """By system, its module called `part`, such as `download`. A system may lack any of them."""
    return {name: import_module(f"{PACKAGE}.{name}.{part}") for name in having(part)}
