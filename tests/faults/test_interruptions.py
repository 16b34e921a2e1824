"""The grader is stopped or hindered. No grade is wrong, and the next run finishes the work."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

from grader.errors import UserError
from tests.support.assignments import RIGHT, write_files
from tests.support.commands import wait_until

BACKENDS = ["docker", "bubblewrap"]


def check_scores_if_any(course):
    try:
        course.scores()
    except UserError as error:
        assert "There is no gradebook" in str(error)


@pytest.mark.slow
@pytest.mark.parametrize("backend", BACKENDS)
def test_the_grader_can_be_killed_at_any_moment(course, backend):
    course.enrol(6, pause=0.1)
    chance = random.Random(backend)
    for moment in range(3):
        run = course.start(backend)
        wait_until((course.out / "gradebook.sqlite").exists)
        time.sleep(0.6 * (moment + chance.random()))
        # Alone, or with its workers, as when the power fails.
        (os.killpg if moment % 2 else os.kill)(run.process.pid, signal.SIGKILL)
        run.finish()
        check_scores_if_any(course)
    course.ends_well(course.start(backend))


@pytest.mark.slow
@pytest.mark.parametrize(("backend", "stop"), [("docker", "kill"), ("bubblewrap", "ctrl-c")])
def test_a_run_that_is_stopped_does_not_wait_for_a_long_call(course, backend, stop):
    course.set_up(course.folder.parent, cpu=500)
    slow = "import time\ndef double(x):\n    time.sleep(400)\n"
    write_files(course.folder / "class", {"a-slow.py": slow})
    course.expected["a-slow"] = None
    run = course.under_way(backend, held=1)
    if stop == "kill":
        run.process.kill()
        run.finish()
    else:
        os.killpg(run.process.pid, signal.SIGINT)
        assert run.finish() == 1
        (line,) = run.errors.splitlines()
        assert "run the command again" in line
    wait_until(course.is_clear)
    assert any(course.scores().values())
    write_files(course.folder / "class", {"a-slow.py": RIGHT})
    course.expected["a-slow"] = 10
    course.ends_well(course.start(backend))


@pytest.mark.parametrize("starting", ["worker", "container"])
def test_ctrl_c_at_the_start_is_as_clean(course, starting):
    course.gate.touch()
    run = course.start("docker")
    wait_until(run.workers)
    if starting == "container":
        wait_until(course.containers)
    else:
        time.sleep(0.05)  # into its imports
    os.killpg(run.process.pid, signal.SIGINT)
    assert (run.finish(), len(run.errors.splitlines())) == (1, 1)
    wait_until(course.is_clear)
    check_scores_if_any(course)


@pytest.mark.slow
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_worker_that_is_killed_costs_nobody_a_grade(course, backend):
    run = course.under_way(backend)
    run.workers()[0].kill()
    course.ends_well(run)


def test_of_two_graders_on_one_folder_one_is_turned_away(course):
    course.gate.touch()
    runs = [course.start("docker"), course.start("docker")]
    wait_until(lambda: any(run.process.poll() is not None for run in runs))
    course.gate.unlink()
    second, first = sorted(runs, key=lambda run: run.finish(), reverse=True)
    assert second.process.returncode == 2
    (line,) = second.errors.splitlines()
    assert "Another grader is at work" in line
    course.ends_well(first)


@pytest.fixture
def volume(course):
    """Makes the output folder a volume, and gives the function that sets its size in kB."""
    course.out.mkdir()
    mount = ["mount", "-t", "tmpfs", "tmpfs", course.out, "-o"]
    if subprocess.run([*mount, "size=4k"], capture_output=True).returncode:
        pytest.skip("this user may not mount a tmpfs")
    yield lambda size: subprocess.run([*mount, f"remount,size={size}k"], check=True)
    subprocess.run(["umount", "--lazy", course.out], check=True)


@pytest.mark.slow
def test_a_full_disk_is_named_and_loses_nothing(course, volume):
    # It fills as the gradebook is made, as hand-ins and results are stored, and as pages are.
    for size in (4, 300, 600, 900):
        volume(size)
        run = course.start("bubblewrap")
        if run.finish() == 0:
            break
        (line,) = run.errors.splitlines()
        assert (run.process.returncode, "full" in line) == (1, True), line
        volume(50_000)
        check_scores_if_any(course)
    assert size > 300
    volume(50_000)
    course.ends_well(course.start("bubblewrap"))


def test_a_ctrl_c_that_lands_in_a_finaliser_is_not_lost():
    code = """
import sys, time
from grader.cli import keep_interrupts
sys.unraisablehook = keep_interrupts
class Interrupted:
    def __del__(self):
        raise KeyboardInterrupt
try:
    Interrupted()
    for _ in range(500):
        time.sleep(0.01)
except KeyboardInterrupt:
    print("stopped")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("stopped\n", "")
