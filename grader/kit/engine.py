"""The part of this package that a kit holds, and the libraries that it needs. Both are named here.

Whatever else a copied module imports, it must import only where the self-check does not go.
"""

import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path, PurePosixPath

import msgspec
from packaging.requirements import InvalidRequirement, Requirement

from grader.assignment import read_folder
from grader.messages.wording import PACKED_FILE, engine_messages
from grader.results import Files
from grader.support.paths import bundled
from grader.support.requirements import package_of

PACKAGE = Path(__file__).parents[1]
MODULES = ("__init__.py", "errors.py", "results.py", "systems.py")
FOLDERS = (
    *("selfcheck", "pipeline", "feedback", "scoring", "judge", "loading", "documents", "intake"),
    *("sandbox", "assignment", "messages", "settings", "support"),
)
LEFT_OUT = (
    *("pipeline/cluster/*", "sandbox/docker_*", "assignment/*.json", "messages/*.toml"),
    "feedback/guide.py",
    *(
        f"messages/staff/{name}.toml"
        for name in ("export", "gradebook", "setup", "spreadsheet", "sync")
    ),
)
"""In those folders, but for staff alone, or packed into one file."""
TEMPLATES = ("student.html", "layout.html", "style.css")
"""With all of macros/."""
LIBRARIES = (
    *("charset-normalizer", "click", "contourpy", "jinja2", "latex2mathml", "lxml", "mammoth"),
    *("markdown-it-py", "markupsafe", "msgspec", "nbformat", "numpy", "packaging", "pillow"),
    *("platformdirs", "psutil", "pylatexenc", "pypdfium2", "pytest", "pytest-json-report"),
)
"""Not py7zr: few students check a 7z file, and on a new Python it needs a C compiler."""


def engine_files() -> Files:
    """By their path in the kit's engine."""
    files = {name: (PACKAGE / name).read_bytes() for name in MODULES}
    for folder in FOLDERS:
        files |= {f"{folder}/{name}": data for name, data in read_folder(PACKAGE / folder).items()}
    files[f"messages/{PACKED_FILE}"] = msgspec.msgpack.encode(engine_messages())
    templates = bundled("templates")
    files |= {f"templates/{name}": (templates / name).read_bytes() for name in TEMPLATES}
    files |= {
        f"templates/macros/{n}": data for n, data in read_folder(templates / "macros").items()
    }
    return {
        f"grader/{name}": data
        for name, data in files.items()
        if not any(PurePosixPath(name).match(pattern) for pattern in LEFT_OUT)
    }


def distributions_of(modules: Iterable[str]) -> set[str]:
    """The names under which these modules are installed. One that is absent keeps its own."""
    providers = metadata.packages_distributions()
    return {package_of(providers.get(module, [module])[0]) for module in modules}


def requirements(names: Iterable[str], listed: Iterable[str]) -> list[str]:
    """Each distribution, in the versions that we, or else the assignment, ask for."""
    asked = {package_of(line): line for line in (*listed, *_our_requirements()) if ";" not in line}
    return sorted({_normalised(asked.get(name, name)) for name in names})


def _normalised(line: str) -> str:
    """As a wheel's metadata writes it, so that a checkout gives the same kit."""
    try:
        return str(Requirement(line))
    except InvalidRequirement:
        return line


def _our_requirements() -> list[str]:
    # In a checkout, the installed metadata is only as new as the last install.
    if bundled("templates").parent != PACKAGE:
        project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))
        return list(project["project"]["dependencies"])
    return metadata.requires("mlp-grader") or []
