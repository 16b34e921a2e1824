import io
import socket

import pytest
from PIL import Image

from grader.assignment import load_assignment
from grader.messages import Wording
from grader.viewing import limits, running
from grader.viewing.running import RunReport, Runs, RunUnderWay, run_file
from tests.support.needs import require
from tests.support.servers import until, write_assignment
from tests.support.viewing import notebook_of

PLOTS = """
import matplotlib
matplotlib.use("TkAgg")
import matplotlib.pyplot as plt
print("before")
plt.plot([1, 2]); plt.savefig("one.png"); plt.show()
print("between")
plt.plot([2, 1]); plt.savefig("two.pdf"); plt.close()
plt.figure(figsize=(40, 10)); plt.plot([3, 3])
"""


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    return write_assignment(tmp_path_factory.mktemp("sums"))


@pytest.fixture(scope="module")
def mlp():
    return load_assignment("mlp")


def ran(assignment, files, backend="docker"):
    """The report of the first file, with `said` for its outputs."""
    require("docker" if backend == "docker" else "bwrap")
    files = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
    report = RunReport(next(iter(files)))
    report.ending = run_file(assignment, backend, files, report)
    report.said = [(output.cell, output.text or output.kind) for output in report.outputs]
    return report


def test_each_plot_is_shown_once_in_its_place_whether_shown_saved_or_left_open(mlp):
    report = ran(mlp, {"demo.py": PLOTS})
    assert [text for _, text in report.said] == ["before", "plot", "between", "plot", "plot"]
    sizes = [Image.open(io.BytesIO(o.jpeg)).size for o in report.outputs if o.kind == "plot"]
    assert max(map(max, sizes)) <= 1100 and report.ending.id == "viewing.run.finished"


def test_a_script_runs_as_main_in_its_folder_and_stops_at_its_first_error(mlp):
    script = (
        "from helper import twice\nfrom activation_functions import ActivationFunction\n"
        'if __name__ == "__main__":\n    print(twice(open("Data/Points.csv").read()))\n'
        'twice(None)\nprint("never")\n'
    )
    files = {"tp/main.py": script, "tp/helper.py": "def twice(x):\n    return 2 * x\n"}
    report = ran(mlp, files | {"tp/data/points.csv": "7", "README.md": "Read me."})
    printed, error = (text for _, text in report.said)
    assert printed == "77" and report.ending.id == "viewing.run.failed"
    assert "twice(None)" in error and "TypeError" in error and "grader_guest" not in error


def test_a_notebook_shows_each_cells_output_and_goes_on_after_an_error(sums):
    notebook = notebook_of(
        ("code", "%matplotlib inline\n!ls\nfrom IPython.display import clear_output\nx = 6\nx * 7"),
        ("markdown", "Text"),
        ("code", "np.zeros(1)"),
        ("code", "%%writefile more.py\ny = 5"),
        ("code", "import more\ndisplay(x + more.y)\nx;"),
        ("code", "import check\n\ncheck.notebook()"),
    )
    report = ran(sums, {"tp.ipynb": notebook})
    assert [(cell, text.splitlines()[-1]) for cell, text in report.said] == [
        (1, "42"),
        (3, "NameError: name 'np' is not defined"),
        (5, "11"),
    ]
    assert report.ending.id == "viewing.run.cell-failed"


def test_an_endless_loop_is_interrupted_and_the_ends_of_what_it_printed_are_kept(sums, monkeypatch):
    monkeypatch.setattr(limits, "RUN_SECONDS", 2)
    script = "import time\nprint('first', 'x' * 99999, 'last')\nwhile True:\n    time.sleep(0.05)"
    report = ran(sums, {"loop.py": script})
    printed, where = (text for _, text in report.said)
    assert printed.startswith("first") and printed.endswith("last") and len(printed) < 40_000
    assert "loop.py" in where and report.ending.id == "viewing.run.time"
    assert [note.id for note in report.notes] == ["viewing.run.long-output"]


@pytest.mark.slow
def test_code_that_will_not_be_interrupted_is_ended_by_the_sandbox(sums, monkeypatch):
    monkeypatch.setattr(limits, "RUN_SECONDS", 0.5)
    monkeypatch.setattr(running, "GRACE_SECONDS", 0.5)
    deaf = "import signal\nsignal.signal(signal.SIGALRM, signal.SIG_IGN)\nwhile True: pass"
    report = ran(sums, {"a.ipynb": notebook_of(("code", "print(1)"), ("code", deaf))})
    assert report.said == [(1, "1")] and report.ending.args["cause"].id == "sandbox.cpu"


@pytest.mark.parametrize("backend", ["docker", "bubblewrap"])
def test_the_code_reaches_neither_this_machines_files_nor_its_ports(sums, tmp_path, backend):
    (own := tmp_path / "own.txt").write_text("ours")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        script = f"import os, socket\nprint(os.path.exists({str(own)!r}))\n"
        script += f"socket.create_connection(('127.0.0.1', {port}), 2)"
        report = ran(sums, {"a.py": script}, backend)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert report.said[0] == (0, "False") and report.ending.id == "viewing.run.failed"


@pytest.mark.parametrize("backend", ["docker", "none"])
def test_without_docker_nothing_is_run_and_the_marker_is_told(sums, tmp_path, monkeypatch, backend):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path.as_posix()}/absent")
    trace = tmp_path / "ran"
    files = {"a.py": f"open({str(trace)!r}, 'w')".encode()}
    report = Runs(lambda: sums, backend).start("digest", files, "a.py")
    assert until(lambda: report.ending).id == "viewing.run.no-sandbox"
    assert "Docker" in Wording("fr")(report.notes[0]) and not trace.exists()


def test_one_file_runs_at_a_time_and_asking_again_joins_it(sums):
    may_go_on = []
    runs = Runs(lambda: until(lambda: may_go_on) and sums, "docker")
    report = runs.start("one", {"a.py": b""}, "empty.py")
    assert runs.start("one", {}, "empty.py") is report
    with pytest.raises(RunUnderWay):
        runs.start("two", {}, "empty.py")
    may_go_on.append(True)
    assert until(lambda: report.ending).id == "viewing.run.no-code"
    second = runs.start("two", {}, "empty.py")
    assert until(lambda: second.ending) and runs.report("one", "empty.py") is report
