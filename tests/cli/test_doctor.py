import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.support.needs import require


@pytest.mark.slow
def test_doctor_starts_the_sandbox_and_says_so():
    require("docker")
    result = CliRunner().invoke(main, ["doctor"])
    assert result.exit_code == 0
    assert "ok      docker      starts, with image mlp-grader-sandbox:" in result.output
    assert result.stdout.endswith("This machine can grade.\n")


def test_doctor_says_how_to_get_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    monkeypatch.setenv("PATH", str(tmp_path))
    result = CliRunner().invoke(main, ["doctor"])
    assert result.exit_code == 1
    assert "missing docker      Docker does not answer: install or start" in result.output
    assert "cannot grade" in result.output
