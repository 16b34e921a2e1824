"""The real command, in a process of its own."""

import os
import signal
import subprocess
import sys

from tests.support.assignments import RIGHT, SQUARES
from tests.support.commands import PATIENCE, wait_until

TELLTALE = """
import os

def double(x):
    raise ValueError([value for name, value in os.environ.items() if "TOKEN" in name] + ["shown"])

def half(x):
    return x / 2
"""


def start(course, *options):
    site = course.site
    words = ["sync", course.folder, site.page, "--out", course.out, "--sandbox", "none", "-j", "1"]
    others = {name: value for name, value in os.environ.items() if "TOKEN" not in name}
    return subprocess.Popen(
        [sys.executable, "-m", "grader", *map(str, words), *options],
        env={**others, site.variable: site.token},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_the_token_reaches_no_output_file_page_or_student_code(moodle):
    site = moodle.site
    site.hand_in(11, {"work.py": TELLTALE})
    process = start(moodle)
    printed = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 0 and "Sent to Ann [user-11]: 8/20" in printed, printed
    [(_, page)] = site.feedback_of(11)
    assert "shown" in page
    written = [path.read_bytes() for path in moodle.out.rglob("*") if path.is_file()]
    assert not any(site.token.encode() in d for d in (*written, page.encode(), printed.encode()))


def test_watch_outlives_an_outage_and_a_kill_in_mid_push_doubles_no_comment(canvas):
    site = canvas.site
    site.hand_in(11, {"work.py": SQUARES})
    site.on(site.LIST, (500, {}, b""))
    with start(canvas, "--watch", "--every", "1") as process:
        try:
            wait_until(lambda: site.grade_of(11) or process.poll() is not None)
            site.on(site.PUSH, process.kill, after=True)
            site.hand_in(12, {"work.py": RIGHT})
            printed = process.communicate(timeout=PATIENCE)[0]
        finally:
            process.kill()
    assert "answered 500" in printed and "Bob" not in printed
    assert canvas.sync().sent == ["Bob [12]: 20/20"]
    assert [len(site.feedback_of(user)) for user in (11, 12)] == [1, 1]


def test_ctrl_c_is_the_normal_end_of_watch_and_tells_what_its_round_had_sent(canvas):
    site = canvas.site
    site.hand_in(11, {"work.py": SQUARES})
    site.hand_in(12, {"work.py": RIGHT})
    with start(canvas, "--watch") as process:
        site.on(site.PUSH, lambda: None)
        site.on(site.PUSH, lambda: process.send_signal(signal.SIGINT))
        try:
            printed = process.communicate(timeout=PATIENCE)[0]
        finally:
            process.kill()
    assert process.returncode == 0 and "Sent to Ann" in printed and "again" not in printed, printed
