"""From inside the sandbox. Each target is the project's own file, or is made by the test."""

import os
import socket
from pathlib import Path

import pytest

from grader.support.paths import bundled
from tests.support.sandboxes import ISOLATED, function_of, open_sandbox, run, session_of

SEARCH_MEMORY = """
    import re
    needle = re.compile(args[0][:4].encode() + b"[_]" + args[0][5:].encode())
    for line in open("/proc/self/maps").readlines():
        span, rights, _, _, inode = line.split()[:5]
        start, end = (int(n, 16) for n in span.split("-"))
        if rights.startswith("rw") and inode == "0":
            if needle.search((ctypes.c_char * (end - start)).from_address(start)):
                return True
    return False
"""


def test_hidden_checks_the_reference_and_host_files_are_out_of_reach(isolated, tmp_path):
    made = tmp_path / "made-by-this-test.txt"
    made.write_text("secret")
    targets = [made, *bundled("reference").rglob("*.py")]
    targets += bundled("assignments").glob("*/hidden/test_*.py")
    body = """
        tops = set(os.listdir("/")) - {"proc", "sys"}
        names = {name for top in tops for _, _, files in os.walk("/" + top) for name in files}
        return [path for path in args[0] if os.path.exists(path)], names
    """
    with session_of(isolated, function_of(body)) as session:
        session.next_check(cpu=20)
        reached, names = session.student.f([str(path) for path in targets])
    assert reached == []
    assert "os.py" in names
    assert not names & {made.name, "couche.py", "mistakes.toml", "assignment.toml"}


def test_the_judge_cannot_be_imported(isolated):
    assert run(isolated, "import importlib.util as u; return u.find_spec('grader')") is None


def test_a_loopback_listener_is_out_of_reach(isolated, local):
    body = "return socket.socket().connect_ex(('127.0.0.1', args[0]))"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert run(isolated, body, port) != 0
        assert run(local, body, port) == 0
    devices = "return [line.split()[-1] for line in open('/proc/net/route')][1:]"
    assert run(isolated, devices) == []


@pytest.mark.parametrize("kind", ISOLATED)
def test_the_hosts_environment_is_out_of_reach(kind, monkeypatch):
    monkeypatch.setenv("MADE_BY_THIS_TEST", "word_in-the-host")
    with open_sandbox(kind) as sandbox:
        assert "MADE_BY_THIS_TEST" not in run(sandbox, "return dict(os.environ)")
        assert not run(sandbox, SEARCH_MEMORY, "word?in-the-host")


def test_the_child_has_no_privilege(isolated):
    lines = run(isolated, "return open('/proc/self/status').read()").splitlines()
    status = {line.partition(":")[0]: line.partition(":")[2].strip() for line in lines}
    assert {int(status[name], 16) for name in ("CapEff", "CapPrm", "CapInh", "CapAmb")} == {0}
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
    assert "0" not in status["Uid"].split() + status["Gid"].split()
    assert run(isolated, "return ctypes.CDLL(None).unshare(0x10000000)") == -1


def test_the_child_holds_only_its_own_pipe(isolated):
    body = """
        import stat
        def kind(n):
            try:
                return stat.filemode(os.fstat(n).st_mode)[0]
            except OSError:
                return ""
        return "".join(map(kind, range(256)))
    """
    assert run(isolated, body) == "cccs"


def test_only_the_scratch_folders_can_be_written(isolated):
    body = """
        found = []
        for folder, inner, files in os.walk("/"):
            inner[:] = [name for name in inner if folder != "/" or name not in ("proc", "sys")]
            paths = [folder, *filter(os.path.isfile, (f"{folder}/{name}" for name in files))]
            found += [path for path in paths if os.access(path, os.W_OK)]
        return {path for path in found if not path.startswith(("/tmp", "/dev/shm", "/dev/mqueue"))}
    """
    with session_of(isolated, function_of(body)) as session:
        session.next_check(cpu=20)
        assert session.student.f() == set()


def test_the_supervisor_and_the_template_cannot_be_signalled(isolated):
    body = """
        reached = []
        for pid in set(range(1, 30)) - {os.getpid()}:
            try:
                os.kill(pid, 0)
                reached.append(pid)
            except OSError:
                pass
        return reached
    """
    assert run(isolated, body) == []


def test_the_previous_students_files_are_gone(isolated):
    places = "[p for p in ('.', '/tmp', '/dev/shm', '/dev/mqueue') if os.path.isdir(p)]"
    look = f"return [sorted(os.listdir(place)) for place in {places}]"
    before = run(isolated, look)
    leave = f"""
        for place in {places}:
            open(place + "/left", "w").close()
        os.symlink("/", "link")
        for _ in range(1500):
            os.mkdir("deep"), os.chdir("deep")
        os.chmod("/tmp/work/deep", 0)
    """
    run(isolated, leave, files={"mine.py": b"x = 1"})
    assert run(isolated, look) == before


def test_the_previous_students_processes_are_gone(isolated):
    leave = """
        if not os.fork():
            os.setsid()
            if not os.fork():
                listener = socket.socket(socket.AF_UNIX)
                listener.bind("\\0made-by-this-test")
                listener.listen()
                time.sleep(30)
            os._exit(0)
        while socket.socket(socket.AF_UNIX).connect_ex("\\0made-by-this-test"):
            time.sleep(0.01)
    """
    count = "return sum(map(str.isdigit, os.listdir('/proc')))"
    before = run(isolated, count)
    run(isolated, leave)
    assert run(isolated, "return socket.socket(socket.AF_UNIX).connect_ex('\\0made-by-this-test')")
    assert run(isolated, count) == before


def test_nothing_can_be_left_in_shared_memory_queues_or_semaphores(isolated):
    body = """
        libc, create = ctypes.CDLL(None), 0o1666
        queue = ctypes.CDLL("librt.so.1").mq_open(b"/left", os.O_CREAT, 0o666, None)
        return libc.shmget(7, 64, create), libc.msgget(7, create), libc.semget(7, 1, create), queue
    """
    assert run(isolated, body) == (-1, -1, -1, -1)


def test_the_previous_students_code_is_not_in_memory(isolated):
    source = function_of(SEARCH_MEMORY) + "\n# word_of-the-first-student\n"
    with session_of(isolated, source) as session:
        assert session.student.f("word?of-the-first-student")
    assert not run(isolated, SEARCH_MEMORY, "word?of-the-first-student")


def test_changes_to_modules_do_not_reach_the_next_student(sandbox):
    run(sandbox, "np.pi = 3; os.environ['LEFT'] = '1'")
    assert run(sandbox, "return np.pi > 3, 'LEFT' in os.environ") == (True, False)


def test_each_student_has_another_uid_in_docker(warm):
    assert run(warm("docker"), "return os.getuid()") != run(warm("docker"), "return os.getuid()")


@pytest.mark.parametrize("kind", ["none", "none-without-fork"])
def test_no_folder_or_process_is_left_without_isolation(kind):
    with open_sandbox(kind) as sandbox:
        folder, pid = run(sandbox, "return os.getcwd(), os.getpid()")
    assert not Path(folder).parent.exists()
    assert not Path(f"/proc/{pid}").exists() or os.name == "nt"
