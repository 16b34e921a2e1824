"""Stand-ins for what version 0.1.0 made of the bundled labs: their settings and file names."""

import copy

import tomli_w

from grader.assignment.copies import released_labs
from tests.support.assignments import write_files


def old_settings(lab, edit=None):
    def without_none(table):
        items = ((key, value) for key, value in table.items() if value is not None)
        return {k: without_none(v) if isinstance(v, dict) else v for k, v in items}

    tables = without_none(copy.deepcopy(released_labs()[lab].settings))
    if edit:
        edit(tables)
    return tables


def old_copy(folder, lab, top="", edit=None, source="from grader.results import Note\n"):
    settings = tomli_w.dumps(old_settings(lab, edit) | {"reference": "reference"})
    files = {name: source * name.endswith(".py") or "#" for name in released_labs()[lab].files}
    return write_files(folder, files | {"assignment.toml": top + settings})
