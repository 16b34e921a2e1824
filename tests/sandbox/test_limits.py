"""Each limit costs one check, with a reason. `stop_of` also tries the next check and student."""

import os
import subprocess
import sys
import time

import msgspec
import pytest

from grader.messages import Wording
from grader.sandbox import Stopped, StudentError
from grader.sandbox.allowance import Allowance
from grader.sandbox.guest.frames import Frame, FrameKind
from grader.sandbox.replies import interpret
from grader.settings.sandbox import SandboxSettings
from tests.support.sandboxes import (
    SMALL,
    PlainSandbox,
    function_of,
    open_sandbox,
    run,
    session_of,
    stop_of,
)

PIPE = """
import gc
pipe = next(s for s in gc.get_objects() if isinstance(s, socket.socket) and s.fileno() > 2)
"""
LOOP = "while True: pass"
SPIN = "end = time.process_time() + args[0]\nwhile time.process_time() < end: pass\nreturn 1"


def test_an_endless_loop_is_stopped_and_placed(sandbox):
    message = stop_of(sandbox, LOOP)
    assert message.id == "sandbox.cpu"
    assert Wording("en")(message).endswith("student.py, line 4: while True: pass")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("sys.exit(0)", "exit"),
        ("exit()", "exit"),
        ("os._exit(0)", "exit"),
        ("input('Epochs? ')", "input"),
        ("while True: print('x' * 1000)", "output"),
        ("while True:\n try: print('x' * 1000, file=sys.stderr)\n except: pass", "output"),
        ("return np.zeros(300_000)", "too-large"),
        ("x = []; x.append(x); return x", "too-large"),
        ("time.sleep(60)", "waited"),
        ("sum(range(10**12))", "cpu"),
    ],
)
def test_code_that_does_not_answer_is_stopped_with_a_reason(sandbox, body, reason):
    message = stop_of(sandbox, body)
    assert message.id == f"sandbox.{reason}"
    assert "{" not in Wording("fr")(message)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("ctypes.string_at(0)", "crash"),
        ("np.ones((10**5, 10**4))", "memory"),
        ("x = [np.ones(10**6) for _ in range(40)]", "memory"),
        (
            "import mmap\nm = mmap.mmap(-1, 160 << 20)\nm[::4096] = bytes(40 << 10)\ntime.sleep(9)",
            "memory",
        ),
        ("if not os.fork():\n for _ in range(10**9): pass\nos.wait()", "cpu"),
        ("signal.signal(signal.SIGXCPU, signal.SIG_IGN)\n" + LOOP, "cpu"),
        ("os.closerange(3, 100); time.sleep(60)", "waited"),
        (PIPE + "pipe.send(b'\\xff' * 9); time.sleep(9)", "too-large"),
        (PIPE + "pipe.send(b'\\0\\0\\0\\2hi'); time.sleep(9)", "garbled"),
        (PIPE + "pipe.send(b'\\0\\0\\0\\2hi, and more'); time.sleep(9)", "garbled"),
        (PIPE + "pipe.send(b'\\0\\0\\1\\0half'); os._exit(0)", "exit"),
    ],
)
def test_limits_hold_against_code_that_works_around_them(isolated, body, reason):
    assert stop_of(isolated, body).id == f"sandbox.{reason}"


def test_memory_filled_with_small_objects_is_named_as_such(isolated):
    with session_of(isolated, function_of("while len(args) < 3: args = (args, 'x')")) as session:
        session.next_check(cpu=10)
        with pytest.raises(Stopped, match=r"sandbox\.memory"):
            session.student.f()


@pytest.mark.parametrize(
    "later",
    ["os._exit(0)", "pipe.shutdown(0)", "pipe.send(b'x' * 9)", "os.kill(0, 9) or os._exit(1)"],
)
def test_what_code_does_between_calls_is_never_our_fault(isolated, later):
    body = PIPE + f"threading.Timer(0.03, lambda: {later}).start()"
    with session_of(isolated, function_of(body)) as session:
        fine = session.student.fine
        with pytest.raises(Stopped):
            session.student.f()
            for _ in range(100):
                time.sleep(0.1)
                fine()
        assert fine() == 42


def test_warnings_and_printing_do_not_fail_right_work(sandbox):
    body = """
        import io, warnings
        sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
        warnings.warn("careful")
        print("é ✓" * 1000, np.exp(np.array([1000.0])))
        os.write(1, b"raw"), os.write(2, b"raw")
        return 1
    """
    assert run(sandbox, body) == 1


def test_a_suppressed_traceback_is_still_a_failure(sandbox):
    with pytest.raises(StudentError, match="ZeroDivisionError"):
        run(sandbox, "sys.excepthook = print; sys.tracebacklimit = 0; sys.stderr = None; 1 / 0")


def test_the_number_of_processes_is_limited(isolated):
    body = """
        for started in range(40):
            try:
                if not os.fork():
                    time.sleep(30)
                    os._exit(0)
            except OSError:
                return started
    """
    assert run(isolated, body) == run(isolated, body) == SMALL.processes - 1


def test_a_forked_copy_does_not_answer_too(isolated):
    with session_of(isolated, function_of("os.fork(); time.sleep(0.02); return 1")) as session:
        assert [session.student.f(), session.student.fine()] == [1, 42]


def test_threads_and_process_pools_work(isolated):
    body = """
        import multiprocessing
        with multiprocessing.Pool(2) as pool:
            return pool.map(abs, [-1, -2])
    """
    with session_of(isolated, function_of(body)) as session:
        session.next_check(cpu=5)
        assert session.student.f() == [1, 2]


def test_a_file_cannot_pass_its_limit(isolated):
    with pytest.raises(StudentError, match="File too large"):
        run(isolated, "open('big', 'wb').write(bytes(3 << 20))")


def test_a_full_scratch_folder_costs_neither_the_next_process_nor_the_next_student(isolated):
    body = "for n in range(args[0]): open(f'/tmp/{n}', 'wb').write(bytes(1 << 20))"
    with session_of(isolated, function_of(body), {"a": b"1"}) as session:
        with pytest.raises(StudentError, match="No space left"):
            session.student.f(20)
        session.fresh()
        assert session.student.f(6) is None
    assert run(isolated, body, 6) is None


@pytest.mark.slow
def test_a_check_can_ask_for_more_time(sandbox):
    with session_of(sandbox, function_of(SPIN)) as session:
        session.next_check(cpu=3)
        assert session.student.f(0.5) == 1
        session.next_check()
        # Without a supervisor, a busy machine cannot be told from code that waits.
        reason = "cpu|waited" if isinstance(sandbox, PlainSandbox) else "cpu"
        with pytest.raises(Stopped, match=reason):
            session.student.f(0.8)


@pytest.mark.skipif(sys.platform != "linux", reason="pins processes to a core")
def test_time_spent_queueing_for_a_core_is_not_charged():
    """With at most half a core, the call takes longer than its limit by the clock."""

    settings = msgspec.structs.replace(SMALL, cpu=0.15)
    with open_sandbox("none", settings) as sandbox:
        core = min(os.sched_getaffinity(0))
        busy = f"import os\nos.sched_setaffinity(0, [{core}])\nprint()\nfor _ in range(10**8): 0"
        with subprocess.Popen([sys.executable, "-uc", busy], stdout=subprocess.PIPE) as rival:
            try:
                rival.stdout.readline()
                body = f"os.sched_setaffinity(0, [{core}]); os.nice(10)\n{SPIN}"
                assert run(sandbox, body, 0.1) == 1
            finally:
                rival.kill()


def test_the_wall_limit_and_the_budget_bound_a_submission():
    settings = msgspec.structs.replace(SMALL, cpu=5, wall=0.2, budget=0.5)
    reasons = []
    with open_sandbox("none", settings) as sandbox:
        with session_of(sandbox, function_of("time.sleep(60)")) as session:
            for _ in range(4):
                with pytest.raises(Stopped) as stopped:
                    session.student.f()
                reasons.append(stopped.value.message.id)
        assert run(sandbox, "return 1") == 1
    assert (reasons[0], reasons[-1]) == ("sandbox.waited", "sandbox.budget")


def test_a_method_that_loops_gets_less_time_and_the_others_do_not(warm):
    source = function_of(LOOP) + function_of(SPIN).replace("def f(", "def slow(")
    with session_of(warm("none"), source) as session:
        limits = []
        for _ in range(2):
            with pytest.raises(Stopped) as stopped:
                session.student.f()
            limits.append(stopped.value.message.args["seconds"])
        assert limits == [0.4, 0.1]
        assert session.student.slow(0.25) == 1
        session.forgive(session.student.f)
        with pytest.raises(Stopped, match=r"'seconds': 0\.4"):
            session.student.f()


def test_a_hand_in_that_loops_in_a_hundred_checks_costs_under_a_minute():
    defaults = SandboxSettings()
    allowance = Allowance(defaults.budget)
    for check in range(100):
        label = f"method {check % 6}"
        allowance.charge(label, allowance.limit(label, defaults.cpu), overran=True)
    assert defaults.budget - allowance.left < 35
    assert allowance.limit("another", defaults.cpu) >= 1.25


def test_a_method_that_sometimes_loops_keeps_the_time_that_it_needs_otherwise():
    allowance = Allowance(100)
    allowance.charge("train", 0.6, overran=False)
    for _ in range(10):
        allowance.charge("train", 1, overran=True)
    assert allowance.limit("train", 5) > 2


def test_many_quick_calls_use_up_the_budget():
    settings = msgspec.structs.replace(SMALL, budget=0.3)
    with (
        open_sandbox("none", settings) as sandbox,
        session_of(sandbox, function_of(SPIN)) as session,
        pytest.raises(Stopped, match="budget"),
    ):
        for _ in range(1000):
            session.student.f(0.001)


def test_the_share_after_an_overrun_comes_on_top_of_a_functions_own():
    allowance = Allowance(100)
    assert allowance.limit("loops", 5, 0.2) == 5
    allowance.charge("loops", 5, overran=True)
    limits = [allowance.limit(label, 5, 0.2) for label in ("loops", "another")]
    assert limits == pytest.approx([0.2, 1])


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("os.kill(os.getpid(), 9)", "SIGKILL"),
        ("signal.raise_signal(signal.SIGTERM)", "SIGTERM"),
    ],
)
def test_code_that_kills_itself_has_crashed(sandbox, statement, name):
    stop = stop_of(sandbox, statement)
    assert (stop.id, stop.args["signal"]) == ("sandbox.crash", name)


def test_a_limit_that_was_cut_says_so_and_gives_the_full_one():
    frame, limits = Frame(FrameKind.CPU, b""), SandboxSettings()
    cut, whole = (interpret(frame, str, cpu, limits, 5).failure.message for cpu in (0.2, 5))
    assert "after 0.2 s" in Wording("en")(cut) and "The limit is 5 s" in Wording("en")(cut)
    assert "The limit" not in Wording("en")(whole)
