"""The shape of the package's imports, beyond the layers that lint-imports holds."""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def test_no_module_imports_itself_through_others_however_late_or_only_for_types():
    graph = grimp.build_graph("grader", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert "grader.pipeline.cluster" in imports["grader.pipeline.workers"]  # inside a function
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))
