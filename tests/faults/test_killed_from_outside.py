"""The kernel kills a student's process when memory runs out. Here the test sends that signal."""

import threading
import uuid

import psutil
import pytest

from grader.errors import GraderFault
from grader.settings.sandbox import SandboxSettings
from tests.support.assignments import RIGHT, write_files
from tests.support.commands import is_running, wait_until
from tests.support.sandboxes import function_of, open_sandbox, run, session_of

NAMING = "__import__('ctypes').CDLL(None).prctl(15, {!r}, 0, 0, 0)"
"""Gives the student's process a name that only this test knows."""


def new_name():
    return uuid.uuid4().hex[:15]


def process_named(name):
    def found():
        everyone = psutil.process_iter(["name", "status"])
        return [p for p in everyone if p.info["name"] == name and p.info["status"] != "zombie"]

    wait_until(found)
    return found()[0]


@pytest.mark.parametrize("kind", ["docker", "bubblewrap", "none", "none-without-fork"])
def test_a_kill_from_outside_is_a_fault_even_if_a_check_swallows_it(kind):
    name, limits = new_name(), SandboxSettings(cpu=20)
    body = f"{NAMING.format(name.encode())}; time.sleep(30)"
    killer = threading.Thread(target=lambda: process_named(name).kill())
    with open_sandbox(kind, limits) as sandbox:
        with (
            pytest.raises(GraderFault, match="short of memory"),
            session_of(sandbox, function_of(body)) as session,
        ):
            killer.start()
            with pytest.raises(GraderFault):
                session.student.f()
        killer.join()
        assert run(sandbox, "return 1") == 1


@pytest.mark.parametrize(("kills", "score"), [(1, 10), (2, None)])
def test_the_hand_in_is_tried_again_and_never_loses_points(course, tmp_path, kills, score):
    name, hold = new_name(), tmp_path / "hold"
    course.set_up(mark=tmp_path, cpu=20)
    waiting = f"while os.path.exists({str(hold)!r}): {NAMING.format(name.encode())}; sleep(0.05)"
    code = RIGHT.replace("return", f"{waiting}\n    return", 1)
    write_files(course.folder / "class", {"s0.py": f"import os\nfrom time import sleep\n{code}"})
    hold.touch()
    grading = course.start("none")
    for left in reversed(range(kills)):
        process = process_named(name)
        if not left:  # the next try is let through
            process.suspend()
            hold.unlink()
        process.kill()
        wait_until(lambda process=process: not is_running(process))
    assert grading.finish() == (0 if score else 1), grading.printed
    assert course.scores() == course.expected | {"s0": score}
