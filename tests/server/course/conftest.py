import pytest

from tests.support.servers import write_assignment


@pytest.fixture
def folder(tmp_path):
    """It has the assignments of labs `one` and `two`, in which RIGHT scores 100 and WRONG 40."""
    for lab in ("one", "two"):
        write_assignment(tmp_path / lab)
    return tmp_path
