import json
import re
import shutil
import socket

import httpx
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.cli.backup import backup
from tests.support.servers import (
    RIGHT,
    SECRET,
    answers,
    free_port,
    graded,
    launch,
    serving,
    until,
    upload,
    write_assignment,
)


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """What `serve` says when it will not start."""
    # These would outlast the command, which runs in the tests' own process.
    for target in ("signal.signal", "sys.setswitchinterval", "logging.basicConfig"):
        monkeypatch.setattr(target, lambda *_, **__: None)

    def run(port=0, **env):
        arguments = [write_assignment(tmp_path / "sums").folder, "--out", tmp_path / "out"]
        done = CliRunner().invoke(main, ["serve", *map(str, arguments), f"--port={port}"], env=env)
        assert done.exit_code == 2, done.output
        return done.output

    return run


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GRADER_HOOK_SECRET", "whsec_"),
        ("GRADER_HOOK_SECRET", "clé"),
        ("GRADER_STAFF_PASSWORD", "1234"),
        ("GRADER_STAFF_PASSWORD", "1234      "),
        ("GRADER_RESULT_URL", "lms.example/grades"),
        ("GRADER_RESULT_URL", "http://127.0.0.1:1/without-a-secret"),
        ("GRADER_PUBLIC_URL", "https://school.example/grader"),
        ("GRADER_PUBLIC_URL", "https://school.example:port"),
        ("GRADER_MAX_FILES", "many"),
    ],
)
def test_a_bad_setting_is_named(refusal, name, value):
    assert name in refusal(**{name: value})


def test_grades_are_not_posted_unencrypted(refusal):
    said = refusal(GRADER_RESULT_URL="http://lms.example.edu/", GRADER_HOOK_SECRET=SECRET)
    assert "GRADER_RESULT_URL must start with https://" in said


def test_a_busy_port_is_named(refusal):
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "another --port" in refusal(other.getsockname()[1])


def test_the_log_is_json_and_holds_no_secret_nor_can_student_code_read_one(tmp_path):
    port, log = free_port(), tmp_path / "log"
    assignment = write_assignment(tmp_path / "sums").folder
    receiver = f"http://user:hunter2@127.0.0.1:{port}/nowhere?token=hunter2"
    env = {"GRADER_HOOK_SECRET": SECRET, "GRADER_RESULT_URL": receiver}
    curious = b"import os\ndef add(a, b):\n    return a + b + ('whsec_' in str(os.environ))\n"
    server = launch(assignment, tmp_path / "out", port, log, "--sandbox=none", "-j1", env=env)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}") as client:
            until(lambda: answers(client))
            status_url = upload(client, "ann", {"sums.py": curious})
            status = graded(client, status_url)
            link = re.search(r"Staff sign-in: (\S+)", log.read_text())[1]
            for address in (link, status["feedback_url"], status_url + "x"):
                client.get(address)
            until(lambda: "result.undelivered" in log.read_text())
    finally:
        server.terminate()
    assert server.wait(60) == 0 and status["score"] == 100
    lines = [line for line in log.read_text().splitlines() if " http://127.0.0.1" not in line]
    assert {"upload.stored", "attempt.graded"} <= {json.loads(line)["event"] for line in lines}
    for secret in (SECRET, "hunter2", link, status_url, status["feedback_url"]):
        assert secret[-20:] not in "".join(lines)


def test_a_backup_of_a_running_server_restores_grades_files_and_addresses(tmp_path):
    copy, restored = tmp_path / "copy.sqlite", tmp_path / "elsewhere/out"
    with serving(tmp_path) as server:
        status_url = upload(server.client, "ann", RIGHT)
        graded(server.client, status_url)
        arguments = [str(server.book.folder), str(copy)]
        assert CliRunner().invoke(backup, arguments).exit_code == 0
        assert "give a new name" in str(CliRunner().invoke(backup, arguments).exception)
    restored.mkdir(parents=True)
    shutil.copy(copy, restored / "gradebook.sqlite")
    with serving(restored.parent) as again:
        assert again.client.get(status_url.removeprefix(server.url)).json()["score"] == 100
    assert (restored / "feedback/ann.html").exists()
    assert (restored / "grades.csv").read_bytes() == (tmp_path / "out/grades.csv").read_bytes()
