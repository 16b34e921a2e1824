"""The code and the text of a notebook are read by the same rules."""

import json

import pytest

from grader.documents import read_documents
from grader.loading.sources import read_sources
from tests.support.code_forms import notebook

SENTENCE = "We wrote this in the café, and it is short."
USUAL = notebook({"cell_type": "markdown", "source": SENTENCE}, "n = 42\n")
OLD = [
    {"cell_type": "markdown", "source": SENTENCE},
    {"cell_type": "code", "input": "n = 42\n", "outputs": [], "language": "python"},
]
FORMS = {
    "utf-16": USUAL.encode("utf-16"),
    "windows": USUAL.replace("\\n", "\\r\\n").encode("cp1252"),
    "a raw line end": USUAL.replace("\\n", "\n").encode(),
    "a null cell": USUAL.replace("}]}", "}, null]}").encode(),
    "half a character": USUAL.replace("}]}", '}, {"source": "\\ud83d"}]}').encode(),
    "version 3": json.dumps(
        {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": OLD}]}
    ).encode(),
}


@pytest.mark.parametrize("data", FORMS.values(), ids=FORMS)
def test_a_notebook_gives_its_code_and_its_text_however_it_was_saved(data):
    assert data != USUAL.encode()
    (cell,) = read_sources({"a.ipynb": data}, ())[0]["a.ipynb"]
    assert (cell.file, cell.text) == ("a.ipynb (cell 2)", "n = 42\n")
    assert read_documents({"a.ipynb": data}, {}).prose == {"a.ipynb": SENTENCE}
