import asyncio
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from unittest import mock

import httpx
import psutil
import pytest
from click.testing import CliRunner

from grader.assignment import load_assignment
from grader.cli import main
from grader.errors import GraderFault, UserError
from grader.pipeline import workers as workers_module
from grader.pipeline.cluster import executor
from grader.pipeline.jobs import Job, set_up
from grader.pipeline.workers import open_workers
from tests.support.assignments import (
    RIGHT,
    SETTINGS,
    SQUARES,
    grader_of,
    statuses,
    write_files,
    write_tiny,
)
from tests.support.clusters import DaskCluster, family_of, write_certificate
from tests.support.commands import PATIENCE, results_in, wait_until
from tests.support.needs import require
from tests.support.servers import SECRET, answers, free_port, graded, launch, upload

pytestmark = pytest.mark.slow

PROBES = """
from grader.judge import Answer, msg, probe

@probe()
def of_three(student):
    return Answer(repr(student.double(3)), msg("judge.first-fault", what="3"))
"""
MISTAKES = """
[squares]
title = { en = "Squared", fr = "Au carré" }
explanation = { en = "It squares.", fr = "Elle élève au carré." }
experiment = { en = "Try 3.", fr = "Essayez 3." }
parts = ["double"]
keeps = [0.3, 0.4]
ways = [{ "2 * x" = "x * x" }]
"""
BROKEN = """
from grader.errors import GraderFault
from grader.pipeline.cluster import on_worker

def grade(run, job):
    open("tried", "w").close()
    raise GraderFault("The engine is down.")

on_worker.grade = grade
"""
OTHER_CODE = "from grader.support import engine; engine.code_digest = lambda _: 'other'"
PARTS = frozenset({"double", "half"})


def job(code):
    return Job({"work.py": code.encode()}, b"secret", PARTS)


def write_with_mistake(home, settings):
    write_files(home, {"model/work.py": RIGHT})
    write_files(home / "tiny", {"probes.py": PROBES, "mistakes.toml": MISTAKES})
    return write_tiny(home / "tiny", settings=f'reference = "../model"{settings}')


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """With one worker, under a nanny as `dask worker` has it."""
    with DaskCluster(tmp_path_factory.mktemp("dask")) as started:
        started.worker = started.add_worker(nanny=True)
        started.wait_for(started.worker)
        yield started


@pytest.fixture
def tiny(tmp_path):
    return write_tiny(tmp_path / "tiny")


def workers_on(cluster, folder, said):
    return open_workers(load_assignment(folder), "none", None, cluster.address, said.extend)


def test_results_equal_local_ones_though_the_workers_cannot_see_our_disk(cluster, tmp_path):
    home = tmp_path / "home"
    write_files(home, {"shared/factor.txt": "2"})
    folder = write_with_mistake(home, SETTINGS + 'data = ["../shared/factor.txt"]')
    reads = RIGHT.replace("2 * x", "int(open('factor.txt').read()) * x")
    jobs = [job(code) for code in (reads, SQUARES, "def double(:")]
    with grader_of(folder) as grader:
        expected = [grader.grade(one) for one in jobs]
    key = set_up(load_assignment(folder), "none").key("digest", jobs[0].choice, {})

    with workers_on(cluster, folder, said := []) as workers:
        shutil.rmtree(home)
        assert [workers.submit(one).result(PATIENCE) for one in jobs] == expected
        assert b"squares" in workers.signatures().result(PATIENCE)
        assert workers.setup.key("digest", jobs[0].choice, {}) == key
        for process in (cluster.scheduler, cluster.worker):
            listening = []
            for member in family_of(process):
                with suppress(psutil.NoSuchProcess):  # the last student's may be ending
                    listening += [c for c in member.net_connections() if not c.raddr]
            assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
    assert set(statuses(expected[0]).values()) == {"passed"} and said == []
    assert [diagnosis.mistake for diagnosis in expected[1].diagnoses] == ["squares"]
    # Unlike `rglob`, `os.walk` goes on when a folder is removed under it.
    wait_until(lambda: all("test_hidden.py" not in files for *_, files in os.walk(cluster.folder)))


def test_a_server_grades_on_the_cluster_in_one_warm_container(cluster, tmp_path):
    require("docker")
    tiny, port = write_tiny(tmp_path / "tiny"), free_port()
    # The pids of a container count up from 1, and a new one would give the same again.
    code = "import os\n" + RIGHT.replace("return x / 2", "raise ValueError(f'pid={os.getpid()}')")
    # With no engine of its own, the server could not grade here.
    env = {"GRADER_HOOK_SECRET": SECRET, "DOCKER_HOST": f"unix://{tmp_path}/absent"}
    out, log = tmp_path / "out", tmp_path / "log"
    server = launch(tiny, out, port, log, "--cluster", cluster.address, env=env)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}") as client:
            wait_until(lambda: answers(client) or server.poll() is not None)
            for name in ("ann", "bob"):
                graded(client, upload(client, name, {"work.py": f"{code}# {name}".encode()}))
    finally:
        server.terminate()
    assert server.wait(PATIENCE) == 0, log.read_text()
    assert [result["score"] for result in results_in(out).values()] == [6, 6]
    pages = [page.read_text() for page in out.glob("feedback/*.html")]
    assert len({re.search(r"pid=(\d+)", page)[1] for page in pages}) == 2


def test_a_mistake_in_the_assignment_stops_the_start(cluster, tiny):
    write_tiny(tiny, hidden="import absent_module")
    with pytest.raises(UserError, match="absent_module"), workers_on(cluster, tiny, []):
        pass


def test_a_stop_that_comes_with_the_workers_answer_is_not_lost():
    async def tell():
        task = asyncio.current_task()
        client = mock.Mock(run=mock.AsyncMock(side_effect=lambda *_, **__: task.cancel()))
        await executor.Cluster._tell_all(mock.Mock(), client, print, [])
        await asyncio.sleep(0)

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(tell())


def test_a_worker_killed_in_mid_job_loses_nothing(cluster, tmp_path):
    victim = cluster.add_worker()
    cluster.wait_for(victim)
    gate, arrivals = tmp_path / "gate", tmp_path / "arrivals"
    arrivals.mkdir()
    # The first job of each worker waits in its sandbox until the gate opens.
    waits = f"""
import os, time
def half(x):
    return x / 2
def double(x):
    open(os.path.join({str(arrivals)!r}, str(os.getppid())), "w").close()
    while not os.path.exists({str(gate)!r}):
        time.sleep(0.02)
    return 2 * x
"""
    tiny = write_with_mistake(tmp_path, SETTINGS.replace("cpu = 0.5", "cpu = 60"))
    source = write_files(tmp_path / "class", {f"s{n}.py": f"{waits}# {n}" for n in range(5)})
    write_files(source, {"squares.py": SQUARES})
    words = ["grade", tiny, source, "--out", tmp_path / "out", "--sandbox", "none"]
    command = [sys.executable, "-m", "grader", *map(str, words), "--cluster", cluster.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        try:
            wait_until(lambda: len(list(arrivals.iterdir())) == 2 or run.poll() is not None)
            cluster.kill(victim)
            gate.touch()
            printed = run.communicate(timeout=PATIENCE)[0].decode()
        finally:
            run.kill()
    assert run.returncode == 0 and "is lost" in printed and "Traceback" not in printed, printed
    scores = {student: found["score"] for student, found in results_in(tmp_path / "out").items()}
    assert scores == {**{f"s{n}": 10 for n in range(5)}, "squares": 6}
    assert results_in(tmp_path / "out")["squares"]["diagnoses"] == ["squares"]


def test_a_frozen_worker_does_not_hold_its_job(cluster, tiny, monkeypatch):
    monkeypatch.setattr(executor, "SILENCE_SECONDS", 3.0)
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 1.0)  # it is not waited for at the end
    victim = cluster.add_worker()
    with workers_on(cluster, tiny, said := []) as workers:
        try:
            wait_until(lambda: workers.count == 2)
            psutil.Process(victim.pid).suspend()
            results = [workers.submit(job(RIGHT)) for _ in range(4)]
            assert len({str(statuses(future.result(PATIENCE))) for future in results}) == 1
            wait_until(lambda: "is lost" in str(said))
        finally:
            cluster.kill(victim)


def test_other_code_or_another_image_is_refused_and_a_broken_engine_costs_no_result(cluster, tiny):
    with workers_on(cluster, tiny, said := []) as workers:
        strangers = [
            cluster.add_worker(first=OTHER_CODE),
            cluster.add_worker(first="import platform; platform.python_version = lambda: '3.99'"),
            cluster.add_worker(first=BROKEN),
        ]
        wait_until(lambda: len(said) == 2 and workers.count == 2)
        results = [workers.submit(job(RIGHT)) for _ in range(4)]
        assert all(future.result(PATIENCE).versions["python"] != "3.99" for future in results)
        assert workers.count == 2 and (cluster.folder / "tried").exists()
    for stranger in strangers:
        cluster.kill(stranger)
    assert all("is refused" in line for line in said)
    assert "+other, not" in str(said) and "python 3.99" in str(said)


def test_over_tls_only_our_certificate_connects_and_a_lost_scheduler_is_no_zero(
    tiny, tmp_path, monkeypatch
):
    import dask

    ours, other = (write_certificate(tmp_path / name) for name in ("ours.pem", "other.pem"))

    def certificate(path):
        files = {"ca-file": str(ours), "client.cert": str(path)}
        return dask.config.set({f"distributed.comm.tls.{k}": v for k, v in files.items()})

    options = "--protocol", "tls", "--tls-ca-file", ours, "--tls-cert", ours
    with DaskCluster(tmp_path, *options) as secure:
        worker = secure.add_worker()
        monkeypatch.setattr("grader.pipeline.cluster.scheduler.CONNECT_SECONDS", 1)
        with (
            certificate(other),
            pytest.raises(UserError, match="one authority"),
            workers_on(secure, tiny, []),
        ):
            pass
        monkeypatch.undo()
        with certificate(ours), workers_on(secure, tiny, said := []) as workers:
            assert statuses(workers.submit(job(RIGHT)).result(PATIENCE))["any"] == "passed"
            secure.kill(secure.scheduler)
            secure.kill(worker)
            waiting = workers.submit(job(SQUARES))
            wait_until(lambda: any("scheduler" in line and "is lost" in line for line in said))
            secure.start_scheduler(secure.address.rpartition(":")[2])
            worker = secure.add_worker()
            assert statuses(waiting.result(PATIENCE))["any"] == "failed"

            monkeypatch.setattr(executor, "PATIENCE_SECONDS", 0)
            secure.kill(worker)
            with pytest.raises(GraderFault, match="has no worker"):
                workers.submit(job(RIGHT)).result(PATIENCE)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--cluster", "tcp://scheduler.example:8786"], "Without TLS"),
        (["--cluster", "tls://scheduler.example"], "DASK_DISTRIBUTED__COMM__TLS__CA_FILE"),
        (["--cluster", "http://localhost:8787/status"], "not a scheduler's address"),
        (["--cluster", ""], "not a scheduler's address"),
        (["--cluster", "localhost", "--jobs", "2"], "--nthreads"),
        (["--cluster", "localhost"], "mlp-grader[cluster]"),
    ],
)
def test_a_wrong_call_is_refused_before_any_connection(
    tiny, tmp_path, monkeypatch, options, advice
):
    monkeypatch.setattr("grader.pipeline.cluster.Cluster", None)
    if "[cluster]" in advice:
        monkeypatch.setattr(workers_module, "find_spec", lambda _: None)
    source = write_files(tmp_path / "class", {"ann.py": RIGHT})
    words = ["grade", str(tiny), str(source), "--out", str(tmp_path / "out"), *options]
    result = CliRunner().invoke(main, words)
    assert result.exit_code == 2 and advice in result.output
