"""What the sandbox needs to run one file of a submission. This runs in the capped child."""

import posixpath
import re

from grader.loading.data_files import data_files
from grader.loading.sources import Source, read_sources
from grader.results import Files, Message, Record, msg
from grader.viewing import limits

SELF_CHECK = re.compile(r"\s*import check\s+check\.notebook\(\)\s*")
"""The cell that the kit adds to a notebook. The kit's files are not part of a submission."""


class RunInput(Record, frozen=True):
    sources: tuple[Source, ...] = ()
    """The script, or the notebook's cells as Python. Empty if the file is neither."""
    files: dict[str, bytes] = {}
    notes: tuple[Message, ...] = ()


def run_input(files: Files, name: str) -> RunInput:
    modules, findings = read_sources({name: files[name]} if name in files else {}, ())
    sources = [each for each in modules.pop(name, []) if not SELF_CHECK.fullmatch(each.text)]
    # What cells write with %%writefile, and data under the spelling that Windows allowed.
    beside = {
        path: "\n".join(cell.text for cell in cells).encode() for path, cells in modules.items()
    }
    for path, data in data_files(files, (source.text for source in sources)).items():
        beside[posixpath.join(posixpath.dirname(name), path)] = data
    every = {**beside, **files}
    kept: dict[str, bytes] = {}
    room = limits.RUN_BYTES
    for path in sorted(every, key=lambda path: (not path.endswith(".py"), len(every[path]))):
        if len(every[path]) <= room and len(kept) < limits.RUN_FILES:
            kept[path], room = every[path], room - len(every[path])
    absent = sorted(every.keys() - kept.keys() - {name})[:10]
    notes = (msg("viewing.run.without-files", files=absent),) if absent else ()
    return RunInput(tuple(sources), kept, (*findings.notes, *notes))
