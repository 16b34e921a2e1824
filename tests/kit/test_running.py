import os
import signal
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner

from grader.assignment import load_assignment
from grader.cli import main
from grader.kit.writing import write_kit
from tests.support.kits import (
    RIGHT,
    RIGHT_DATES,
    WRONG_DATES,
    check,
    dates,
    variables,
    with_mistake,
)
from tests.support.packaging import write_folder

pytestmark = pytest.mark.slow

# As on Windows and macOS: a new interpreter for each process, with no supervisor.
NO_FORK = (
    "import runpy, sys; sys.path.insert(0, '_selfcheck'); from grader.sandbox import unconfined;"
    "unconfined.CAN_FORK = False; sys.argv.pop(0); runpy.run_path('check.py', {}, '__main__')"
)
posix = pytest.mark.skipif(os.name == "nt", reason="needs signals and terminals of POSIX")


def save(kit, source):
    (kit / "dates.py").write_text(source, "utf-8")


@pytest.mark.parametrize("encoding", ["cp1252", "cp437"])
def test_a_legacy_console_gets_text_that_it_can_show(kit, encoding):
    write_folder(kit, with_mistake("delta-not-propagated") | {"图 1.txt": b"-"})
    status, said = check(kit, "--lang", "fr", "--pack", encoding=encoding)
    assert status == 1
    assert f"et non {'δ' if encoding == 'cp437' else 'delta'}" in said
    assert "Rétropropagation" in said
    assert "δ⁽¹⁾" in (kit / "self-check.html").read_text("utf-8")


def test_it_diagnoses_on_a_system_that_cannot_fork(kit):
    write_folder(kit, with_mistake("bias-missing"))
    status, said = check(kit, python=[sys.executable, "-c", NO_FORK])
    assert status == 1
    assert "The bias is left out" in said


def test_an_endless_loop_takes_the_full_limit_only_once(tmp_path):
    folder, kit = dates(tmp_path / "dates").folder, tmp_path / "kit"
    with (folder / "assignment.toml").open("a") as settings:
        settings.write("cpu = 1\n")
    write_kit(load_assignment(folder), kit)
    loop = "def {}(*_):\n    while True: pass\n"
    save(kit, loop.format("is_leap") + loop.format("days_in_month"))
    for options in ([], ["-c", NO_FORK]):
        status, said = check(kit, python=[sys.executable, *options])
        assert status == 1
        assert "stopped after 1 s of computing. Look for a loop that never ends" in said
        assert "stopped after 0.1 s" in said
        assert "dates.py, line 2" in said


def test_files_named_like_libraries_do_not_break_it(small_kit):
    save(small_kit, RIGHT_DATES)
    for name in ("grader", "assignment", "random", "re", "numpy", "click", "conftest"):
        (small_kit / f"{name}.py").write_text("raise SystemExit('mine')\n")
    assert check(small_kit)[0] == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent"], "ni fichier ni dossier absent"),
        (["--wtach"], "Vérifier de nouveau à chaque enregistrement"),
        (["mon", "dossier"], "entre guillemets"),
        (["--watch", "--pack"], "ne vont pas ensemble"),
    ],
)
def test_a_wrong_call_exits_with_2_and_is_explained_in_french(dates_kit, arguments, words):
    status, said = check(dates_kit, "--lang=FR", *arguments)
    assert status == 2
    assert words in said


def test_the_page_never_replaces_a_file_of_the_students(small_kit):
    save(small_kit, RIGHT_DATES)
    status, said = check(small_kit, "--page", "dates.py")
    assert status == 0
    assert "The page was not written" in said
    assert (small_kit / "dates.py").read_text("utf-8") == RIGHT_DATES


@posix
def test_watch_checks_once_for_each_save_and_stops_at_ctrl_c(small_kit):
    with subprocess.Popen(
        [sys.executable, "check.py", "--watch"],
        cwd=small_kit,
        env=variables(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:

        def next_run():
            lines = iter(process.stdout.readline, "")
            return next(line for line in lines if line.startswith("Public checks passed"))

        def replace_with(source):
            while not process.stdout.readline().startswith("Waiting"):
                assert process.poll() is None
            (small_kit / "dates.py~").write_text(source, "utf-8")
            (small_kit / "dates.py~").replace(small_kit / "dates.py")

        try:
            assert "0 of 2" in next_run()
            replace_with(WRONG_DATES)
            assert "1 of 2" in next_run()
            replace_with(RIGHT_DATES)
            assert "2 of 2" in next_run()
            while not process.stdout.readline().startswith("Waiting"):
                assert process.poll() is None
            process.send_signal(signal.SIGINT)
            assert process.stdout.read() == ""
            assert process.wait() == 0
        finally:
            process.kill()


def test_pack_lists_then_zips_the_students_files_alone(small_kit):
    save(small_kit, WRONG_DATES)
    write_folder(small_kit, {"notes/é.md": b"Mine.", ".git/HEAD": b"x", ".DS_Store": b"x"})
    status, said = check(small_kit, "--pack")
    assert status == 1
    assert "hold: 1 kB dates.py 1 kB notes/é.md Some checks fail" in said

    save(small_kit, RIGHT_DATES)
    assert check(small_kit, "--pack")[0] == 0
    with zipfile.ZipFile(small_kit / "dates-hand-in.zip") as archive:
        assert archive.namelist() == ["dates.py", "notes/é.md"]
    assert check(small_kit, "dates-hand-in.zip")[0] == 0


def test_pack_keeps_a_zip_that_it_did_not_make(small_kit):
    (small_kit / "dates-hand-in.zip").write_bytes(b"mine")
    status, said = check(small_kit, "--pack")
    assert status == 2
    assert "Move it or rename it" in said
    assert (small_kit / "dates-hand-in.zip").read_bytes() == b"mine"


@posix
@pytest.mark.parametrize(("answer", "written"), [(b"non\n", False), (b"\n", True)])
def test_in_a_terminal_pack_asks_first(small_kit, answer, written):
    save(small_kit, RIGHT_DATES)
    ours, theirs = os.openpty()
    os.write(ours, answer)
    command = [sys.executable, "check.py", "--pack"]
    subprocess.run(command, cwd=small_kit, stdin=theirs, stdout=theirs, timeout=120)
    os.close(theirs)
    os.close(ours)
    assert (small_kit / "dates-hand-in.zip").exists() == written


def test_grader_check_packs_beside_the_work(tmp_path):
    write_folder(tmp_path / "work", RIGHT)
    assert CliRunner().invoke(main, ["check", "mlp", f"{tmp_path}/work", "--pack"]).exit_code == 0
    with zipfile.ZipFile(tmp_path / "mlp-hand-in.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == RIGHT


def test_a_part_whose_package_is_missing_is_left_out_and_named(tmp_path):
    folder = dates(tmp_path / "dates").folder
    with (folder / "assignment.toml").open("a") as settings:
        settings.write(
            '[parts.months.requires]\nmodules = ["almanac_of_ours"]\n'
            'advice = { en = "Ask for the almanac.", fr = "Demandez un almanach." }\n'
        )
    write_kit(load_assignment(folder), tmp_path / "kit")
    assert "almanac" not in (tmp_path / "kit/_selfcheck/needs.txt").read_text()
    save(tmp_path / "kit", RIGHT_DATES.replace("return 30 if", "return 0 if"))
    status, said = check(tmp_path / "kit")
    assert status == 0
    page = (tmp_path / "kit/self-check.html").read_text("utf-8")
    for words in ("Not checked here", "Ask for the almanac."):
        assert words in said
        assert words in page
