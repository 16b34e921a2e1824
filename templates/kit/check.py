"""python check.py [PATH] [--watch] [--pack] [--open] [--lang en|fr]"""

# ruff: noqa: PTH113, PTH118, PTH120, PTH123, UP030, UP036
# This file is plain ASCII in old syntax, so that any Python can say what is missing.
import os
import sys

KIT = os.path.dirname(os.path.realpath(__file__))
ENGINE = os.path.join(KIT, "_selfcheck")
WORDS = {}  # type: dict[str, str]


def notebook(path=None, lang=None, pack=False):
    # type: (str | os.PathLike[str] | None, str | None, bool) -> None
    """Check from a notebook cell, and show the page there.

    notebook()              the cells that you have run, even if they are not saved
    notebook("lab.ipynb")   that file or folder, as it is saved
    notebook(pack=True)     the saved files, which it then packs into the zip to hand in
    """
    arguments = (["--lang", lang] if lang else []) + (["--pack"] if pack else [])
    _in_cell(arguments + (["--", str(path)] if path else []), not (path or pack))


def _in_cell(arguments, live):
    # type: (list[str], bool) -> None
    import runpy

    problem = _problem()
    if problem:
        print(problem)
        return
    cell = runpy.run_path(os.path.join(ENGINE, "grader", "selfcheck", "cell.py"))
    cell["check_in_cell"](os.path.join(KIT, "check.py"), arguments, live)


def _problem():
    # type: () -> str | None
    """Why the self-check cannot start."""
    if sys.version_info < (3, 11):
        return WORDS["old-python"].format(*sys.version_info)
    needs = os.path.join(ENGINE, "needs.txt")
    if not os.path.isfile(needs):
        return WORDS["no-engine"]
    with open(needs) as lines:
        missing = [line.strip() for line in lines if not _installed(line)]
    if not missing:
        return None
    return '{0}\n    {1}\n{2}\n    {3} -m pip install -r "{4}"'.format(
        WORDS["packages"],
        ", ".join(missing),
        WORDS["install"],
        '"' + sys.executable + '"' if " " in sys.executable else sys.executable,
        os.path.join(KIT, "requirements.txt"),
    )


def _installed(requirement):
    # type: (str) -> bool
    import re
    from importlib import metadata

    def numbers(version):
        # type: (str) -> list[int]
        return [int(number) for number in re.findall(r"\d+", version)]

    name = re.findall(r"[\w.-]+", requirement)[0]
    least = numbers("".join(re.findall(r"[>=]=([\d.]+)", requirement)[:1]))
    below = numbers("".join(re.findall(r"<([\d.]+)", requirement)[:1]))
    try:
        # Only the top of the file is needed, and parsing all of it is slow.
        text = metadata.distribution(name).read_text("METADATA") or ""
    except metadata.PackageNotFoundError:
        return False
    version = re.search(r"(?m)^Version: (.*)", text)
    found = numbers(version.group(1)) if version else least
    return found >= least and not (below and found >= below)


def _main():
    # type: () -> int
    problem = _problem()
    if problem:
        sys.stderr.write(problem + "\n")
        return 2
    import gc
    from pathlib import Path

    gc.disable()  # one check leaves little garbage, and looking for it takes a tenth of the time
    try:
        from grader.selfcheck.launch import main

        return main(Path(ENGINE), sys.argv[1:])
    except (ImportError, FileNotFoundError) as error:
        sys.stderr.write("{0}\n{1}\n".format(error, WORDS["damaged"]))
        return 2


if __name__ == "__main__":
    if "IPython" in sys.modules:  # %run check.py
        _in_cell(sys.argv[1:], False)
    else:
        # The engine takes the place of this folder, where a file may be named like a library.
        sys.path[:] = [ENGINE] + [p for p in sys.path if os.path.realpath(p) != KIT]
        sys.exit(_main())
