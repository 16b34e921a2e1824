import io
import subprocess
import sys
import time
import zipfile

import psutil
import pytest
from PIL import Image

from grader.documents import read_documents
from grader.documents.capped import Budget, Caps
from grader.documents.model import Unreadable
from grader.documents.pictures import Look
from grader.errors import GraderFault
from grader.support.children import capped_child

NOTE = b"We wrote this ourselves, and it is short."
SLOW = rb"Some \textbf{bold} and $x^2$ text. " * 25_000


def causes(documents):
    return {
        unread.args["file"]: unread.args["cause"].id.rpartition(".")[2]
        for unread in documents.unread
    }


def child():
    read_documents({"a.txt": NOTE}, {})
    return capped_child().process


def test_the_child_stays_warm():
    assert child().pid == child().pid


def test_a_file_over_the_time_cap_costs_only_itself():
    first = child()
    documents = read_documents({"a.tex": SLOW, "b.txt": NOTE}, {}, Caps(file_seconds=0.5))
    assert (causes(documents), list(documents.prose)) == ({"a.tex": "time"}, ["b.txt"])
    assert not first.is_running()


def test_a_hand_in_has_a_budget_for_all_its_files():
    caps = Caps(file_seconds=0.2, hand_in_seconds=0.1)
    documents = read_documents({"a.tex": SLOW, "b.txt": NOTE}, {}, caps)
    assert causes(documents) == {"a.tex": "time", "b.txt": "time"}


def test_a_file_over_the_memory_cap_is_stopped():
    caps = Caps(memory=child().memory_info().rss + 2**21)
    assert causes(read_documents({"a.tex": SLOW}, {}, caps)) == {"a.tex": "memory"}


def test_a_stalled_machine_is_our_fault_and_not_the_students():
    child().suspend()
    with pytest.raises(GraderFault, match="overloaded"):
        read_documents({"a.txt": NOTE}, {}, Caps(file_seconds=0.05, wall_seconds=0.3))
    assert read_documents({"a.txt": NOTE}, {}).prose


def test_a_child_that_died_between_files_is_replaced():
    process = child()
    process.kill()
    process.wait(30)
    assert read_documents({"a.txt": NOTE}, {}).prose


def test_the_child_ends_with_a_parent_that_is_killed_in_mid_file():
    script = (
        "from grader.documents import read_documents; from grader.support import children;"
        "read_documents({'a.txt': b'x'}, {});"
        "print(children.capped_child().process.pid, flush=True);"
        "read_documents({'a.tex': rb'\\emph{x} ' * 900_000}, {})"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        orphan = psutil.Process(int(parent.stdout.readline()))
        time.sleep(0.3)
        parent.kill()
    for _ in range(500):
        try:
            if orphan.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.01)
    orphan.kill()
    pytest.fail("the child outlived its parent")


def test_a_module_in_the_working_folder_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "markdown_it.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    capped_child().stop()
    assert read_documents({"a.md": NOTE}, {}).prose


def test_an_office_file_that_unpacks_to_too_much_is_refused_unopened():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("word/document.xml", "")
        archive.infolist()[0].file_size = 2**30
    assert causes(read_documents({"a.docx": data.getvalue()}, {})) == {"a.docx": "unpacked"}


def test_too_much_text_is_refused():
    assert causes(read_documents({"a.txt": b"many words " * 100_000}, {})) == {
        "a.txt": "characters"
    }


def test_a_picture_with_too_many_pixels_is_refused_undecoded():
    data = io.BytesIO()
    Image.new("1", (10_000, 9_000)).save(data, "PNG")
    with pytest.raises(Unreadable, match="pixels"):
        Budget().run("picture", "a.png", data.getvalue(), Look)
