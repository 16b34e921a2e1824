import os
import re
import shutil
import subprocess
import sys

import httpx
from click.testing import CliRunner

from grader.cli import main
from grader.gradebook import Gradebook
from tests.support.desks import desk, send
from tests.support.packaging import write_folder
from tests.support.servers import WRONG, until, write_assignment


def test_it_opens_signed_in_and_marks_with_the_assignment_gone(tmp_path):
    write_folder(tmp_path / "in/ann", WRONG)
    lab, out = write_assignment(tmp_path / "sums").folder, tmp_path / "out"
    arguments = [lab, tmp_path / "in", "--out", out, "--sandbox", "none", "-j1"]
    assert CliRunner().invoke(main, ["grade", *map(str, arguments)]).exit_code == 0
    shutil.rmtree(lab)
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > {opened}.part && mv {opened}.part {opened}\n')
    browser.chmod(0o700)
    command = [sys.executable, "-m", "grader", "review", str(out), "--by", "Ada"]
    env = os.environ | {"BROWSER": str(browser)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            until(opened.exists)
            link = opened.read_text()
            with httpx.Client(base_url=link.partition("/login")[0], timeout=60) as ada:
                assert ada.get("/review").status_code == 401
                assert ada.get(link).headers["location"] == "/review"
                assert httpx.get(link).status_code == 401
                assert send(ada, desk(ada, "ann"), {"mark": "half:signs"}).is_redirect
                refused = send(ada, desk(ada, "ann"), {"do": "regrade"})
                assert refused.status_code == 422 and "not possible now" in refused.text
                assert ada.post("/hooks/upload").status_code == 404
        finally:
            process.terminate()
        assert re.search(r"http://127\.0\.0\.1:\d+/login\?key=", process.stdout.read())
    assert process.returncode == 0
    with Gradebook.open(out) as book:
        assert (book.grade("ann").score, book.decisions(["ann"])["ann"][0].by) == (70, "Ada")
    assert "ann,,70," in (out / "grades.csv").read_text("utf-8")


def test_a_folder_that_was_never_graded_is_refused(tmp_path):
    done = CliRunner().invoke(main, ["review", str(tmp_path)])
    assert done.exit_code == 2 and "There is no gradebook" in done.output
