import html
import re

import nbformat
import pytest
from nbclient import NotebookClient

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
        "check.notebook(pack=True)",
    ]
    notebook.cells += map(nbformat.v4.new_code_cell, later)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": kit}}).execute()
    right, _, wrong, saved, by_run, absent, packed = (
        cell.outputs for cell in notebook.cells[first:]
    )

    def page(outputs):
        return html.unescape(outputs[0].data["text/html"])

    assert "Checked: mlp.ipynb with its cells as you last ran them" in page(right)
    passed, total = re.search(r"(\d+) of the (\d+) public checks pass", page(right)).groups()
    assert int(passed) == int(total) - 1  # there is no report yet
    assert "Le biais est oublié" in page(wrong)
    assert 'href="#' not in page(saved)
    assert "Le biais est oublié" in wrong[0].data["text/plain"]
    assert "Checked: mlp.ipynb, as it is saved." in page(saved)
    assert "A method is not written yet" in page(saved)
    assert "save the notebook first" in packed[0].text
    assert by_run[0].text == packed[0].text
    assert not (kit / "mlp-hand-in.zip").exists()
    assert "there is no file or folder absent" in absent[0].text


@pytest.mark.slow
def test_a_mended_test_counts_once_and_a_saved_notebook_is_packed(kit):
    notebook = nbformat.reads(filled_in((kit / "mlp.ipynb").read_bytes(), CODE), 4)
    test = next(cell for cell in notebook.cells if cell.source.startswith("def test_layer"))
    test.source = "def test_layer():\n    assert CoucheNeurones(2, 3).weights.size == 7"
    nbformat.write(notebook, kit / "mlp.ipynb")
    notebook.cells[-1].source = "import check\ncheck.notebook(pack=True)"
    later = [test.source.replace("7", "6"), "check.notebook()"]
    notebook.cells += map(nbformat.v4.new_code_cell, later)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": kit}}).execute()

    assert "The zip will hold" in notebook.cells[-3].outputs[1].text
    assert (kit / "mlp-hand-in.zip").is_file()
    said = " ".join(notebook.cells[-1].outputs[0].data["text/plain"].split())
    assert "Tests that pass on your code: 1. Tests that fail: 0." in said
