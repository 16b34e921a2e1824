import compileall
import shutil

import pytest

from grader.kit.writing import write_kit
from tests.support.kits import MLP, dates


@pytest.fixture(scope="session")
def mlp_kit(tmp_path_factory):
    """Not to be changed."""
    folder = tmp_path_factory.mktemp("kits") / "mlp-kit"
    write_kit(MLP, folder)
    compileall.compile_dir(folder, quiet=1)  # once, rather than in each copy
    return folder


@pytest.fixture(scope="session")
def dates_kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kits")
    write_kit(dates(folder / "dates"), folder / "dates-kit")
    compileall.compile_dir(folder / "dates-kit", quiet=1)
    return folder / "dates-kit"


@pytest.fixture
def kit(mlp_kit, tmp_path):
    """A student's own copy, in a folder with an awkward name."""
    return shutil.copytree(mlp_kit, tmp_path / "TP n°2 (Zoé)")


@pytest.fixture
def small_kit(dates_kit, tmp_path):
    return shutil.copytree(dates_kit, tmp_path / "kit")
