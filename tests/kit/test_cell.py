import html
import re

import nbformat
import pytest
from nbclient import NotebookClient

from grader.selfcheck.cell import current_cells
from tests.support.kits import RIGHT, filled_in

CODE = [RIGHT[name].decode() for name in RIGHT if name.startswith(("activ", "couche", "percep"))]


@pytest.mark.slow
def test_a_cell_checks_what_the_kernel_has_run_or_else_the_saved_files(kit):
    """The notebook on disk stays the starter throughout."""
    notebook = nbformat.reads(filled_in((kit / "mlp.ipynb").read_bytes(), CODE), 4)
    layer = next(cell.source for cell in notebook.cells if cell.source.startswith("class Couche"))
    first = len(notebook.cells) - 1
    later = [
        layer.replace("@ X + self.bias", "@ X"),
        "check.notebook(lang='fr')",
        "check.notebook('mlp.ipynb')",
        "%run check.py --pack",
        "check.notebook('absent')",
    ]
    notebook.cells += map(nbformat.v4.new_code_cell, later)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": kit}}).execute()
    right, _, wrong, saved, packed, absent = (cell.outputs for cell in notebook.cells[first:])

    def page(outputs):
        return html.unescape(outputs[0].data["text/html"])

    assert "Checked: the cells run since the kernel started" in page(right)
    passed, total = re.search(r"(\d+) of the (\d+) public checks pass", page(right)).groups()
    assert int(passed) == int(total) - 1  # there is no report yet
    assert "Le biais est oublié" in page(wrong)
    assert 'href="#' not in page(saved)
    assert "Le biais est oublié" in wrong[0].data["text/plain"]
    assert "Checked: mlp.ipynb, as it is saved." in page(saved)
    assert "A method is not written yet" in page(saved)
    assert "The zip will hold" in packed[1].text
    assert (kit / "mlp-hand-in.zip").is_file()
    assert "there is no file or folder absent" in absent[0].text


def test_cells_that_no_longer_count_are_emptied_in_place():
    history = ["def f(): 1", "def f(:", "x = 1\ndef g(): 1", "def f(): 2\ndef g(): 2", "%time f()"]
    assert current_cells(history) == ["", "", *history[2:]]
