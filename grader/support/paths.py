"""Where the bundled files and the cache are.

The wheel puts `assignments/`, `reference/`, `templates/` and `docker/` under `grader/`.
"""

import os
from pathlib import Path

HOME = Path(__file__).resolve().parents[2]
"""The folder that holds this package, which a new Python must have on its path."""


def bundled(name: str) -> Path:
    """`assignments`, `reference`, `templates` or `docker`, in an installed wheel or a checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name


def located(folder: Path, entry: str | Path) -> Path:
    """A path that a file in `folder` gives. It may start with `~`."""
    # Unlike pathlib's, this leaves an unknown user's name as it is.
    return folder / os.path.expanduser(entry)  # noqa: PTH111


def cache_dir() -> Path:
    """A folder for what is slow to make and can be made again. `GRADER_CACHE` moves it."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("GRADER_CACHE") or user_cache_path("mlp-grader"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder
