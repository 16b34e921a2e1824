"""Closing a server whose loops are in the middle of a step."""

import threading
import time

from grader.marking import decide
from grader.scoring import Comment
from grader.server.background import Changes, Loop, SideProcess
from grader.server.run import open_desk
from tests.support.written_work import questions_book


def events(caplog):
    return [record.getMessage() for record in caplog.records]


def test_closing_waits_for_the_folder_to_hold_the_last_mark(tmp_path, monkeypatch, caplog):
    def slowly(_, function, *arguments):
        time.sleep(0.1)
        return function(*arguments)

    monkeypatch.setattr(Loop, "patience", 0.05)
    monkeypatch.setattr(SideProcess, "call", slowly)
    questions_book(tmp_path, {"ann": ["Yes."]}).close()
    with open_desk(tmp_path, "none") as server:
        decide(server.site.book, "ann", [Comment("The last word")], by="Ada")
    assert "The last word" in (tmp_path / "feedback/ann.html").read_text("utf-8")
    assert not [event for event in events(caplog) if event.startswith("folder.")]


def test_a_step_that_closing_does_not_wait_for_is_not_reported_as_stalled(caplog):
    begun, closed, finished = (threading.Event() for _ in range(3))

    class Slow(Loop):
        patience = 0

        def step(self):
            begun.set()
            closed.wait()
            raise OSError("the gradebook is closed")

        def finish(self):
            finished.set()

    with Slow("slow", Changes()).running():
        begun.wait()
    closed.set()
    assert finished.wait(30)
    assert events(caplog) == ["slow.cut-short"]
