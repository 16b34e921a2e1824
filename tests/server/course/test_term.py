"""A term in Chromium: two labs, two markers, a team, an extension, a request and the total."""

import pytest

from tests.support.browser import browser  # noqa: F401
from tests.support.launches import register, secret
from tests.support.platforms import CLAIM, INSTRUCTOR, platform
from tests.support.servers import RIGHT, WRONG, until, write_assignment
from tests.support.whole_courses import in_days, serving_course, write_course
from tests.support.written_work import write_lab

pytestmark = pytest.mark.slow

END = """
[labs.one.lateness]
percent_per_day = 10

[labs.two.policy]
release = "staff"

[[staff]]
name = "Ida"
role = "instructor"
[[staff]]
name = "Ada"
groups = ["A"]
[[staff]]
name = "Max"
groups = ["B"]
"""
STUDENTS = {"ann": "Ann Lee", "bob": "Bob Ray", "cy": "Cy Roy"}
REPORT = {"report.md": b"The order of the terms does not matter.\n\nAdding zero changes nothing.\n"}


class Term:
    """`one` is out of 100, was due an hour ago, and is done alone.

    `two` is out of 120, with two questions to mark. It weighs three times as much, and Ann and Bob
    are a team in it.
    """

    def __init__(self, chromium, server, lms):
        self.chromium, self.server, self.lms, self.errors = chromium, server, lms, []

    def tab(self, address):
        tab = self.chromium.new_context().new_page()
        tab.set_default_timeout(120_000)
        tab.on("pageerror", lambda error: self.errors.append(str(error)))
        tab.goto(address)
        return tab

    def launch(self, user, lab=None, **login):
        """The tool's frame in the LMS's page."""
        login |= {"link": lab, CLAIM + "custom": {"lab": lab}} if lab else {"select": True}
        return self.tab(self.lms.course_page(user, **login)).frame_locator("[name=tool]")

    def student(self, user, lab):
        return self.launch(user, lab, name=STUDENTS[user], email=f"{user}@example.edu")

    def join(self, name):
        tab = self.tab(self.server.invitations[name])
        tab.locator("[name=password]").fill(f"the password of {name}")
        tab.get_by_role("button", name="Sign in").click()
        tab.get_by_role("heading", name="Labs and totals").wait_for()
        return tab

    def wait_for_lms(self, column, **grades):
        until(lambda: {user: self.lms.cell(user, column).grade for user in grades} == grades, 120)


def hand_in(frame, files):
    listed = [{"name": name, "mimeType": "text/plain", "buffer": b} for name, b in files.items()]
    frame.locator("[name=files]").set_input_files(listed)
    frame.get_by_role("button", name="Hand in").click()
    frame.locator(".checks").first.wait_for(state="attached")


def text_of(place):
    return " ".join(place.inner_text().split())


def table_of(tab, server):
    tab.goto(f"{server.url}/review")
    return [text_of(row) for row in tab.locator("#totals tbody tr").all()]


def mark(tab, name, points):
    """From the course's page, in the one hand-in of the marker's share."""
    tab.locator("#lab-two h2 a").click()
    tab.get_by_role("link", name="Start marking").click()
    assert name in text_of(tab.locator("body"))
    tab.locator("[name='points:questions']").fill(points)
    tab.locator("[name=reason]").fill("Read.")
    tab.get_by_role("button", name="Accept and go on").click()
    tab.wait_for_url("**/labs/two/review")


def test_a_term(browser, tmp_path):  # noqa: F811
    write_assignment(tmp_path / "one")
    write_lab(tmp_path / "two")
    (tmp_path / "teams.csv").write_text("team,student\nx,1\nx,2\n")
    top, one = 'timezone = "UTC"\nteams = "teams.csv"', f"teams = false\ndue = {in_days(-1 / 24)}"
    file = write_course(tmp_path, top, one, end=END)
    with serving_course(file) as server, platform("moodle") as lms:
        term = Term(browser, server, lms)
        ida, ada, marks = map(term.join, ("Ida", "Ada", "Max"))

        register(server, lms)
        dialog = term.launch("teacher", roles=[INSTRUCTOR])
        dialog.get_by_label("Course key").fill(secret(server, "key"))
        dialog.get_by_role("button", name="Connect").click()
        dialog.get_by_role("button", name="The course’s total").click()
        dialog.get_by_text("Activity added").wait_for()
        assert lms.items[0]["custom"] == {"lab": "total"}

        # Cy gets an extension before she hands in. Ann is late, and Bob never comes.
        ida.locator("#totals tr", has_text="Cy Roy").locator("td a").first.click()
        ida.locator("[name=due]").fill(in_days(2)[:16])
        with ida.expect_response(lambda response: response.request.method == "POST"):
            ida.get_by_role("button", name="Save", exact=True).click()
        hand_in(term.student("ann", "one"), RIGHT)
        hand_in(term.student("cy", "one"), WRONG)
        term.wait_for_lms("one", ann=18, cy=None)

        hand_in(term.student("bob", "two"), RIGHT | REPORT)
        hand_in(term.student("cy", "two"), WRONG | REPORT)
        mark(ada, "Ann Lee", "8")
        mark(marks, "Cy Roy", "20")
        assert marks.goto(f"{server.url}/labs/two/review/student?id=1").status == 404
        assert table_of(ida, server) == [
            "Ann Lee 1 90 108 Not released 90 not final",
            "Bob Ray 2 – 108 Not released – 67.5 so far",
            "Cy Roy 3 40 Not released 60 Not released 47.5 not final",
        ]
        page = term.student("ann", "total")
        assert "Results come later" in text_of(page.locator("#lab-two"))
        assert "Your total appears" in text_of(page.locator("#total"))

        ida.get_by_text("Missing hand-ins").click()
        ida.get_by_role("button", name="Give 0 to 1 student").click()
        ida.locator("#lab-two h2 a").click()
        ida.get_by_role("link", name="Publish", exact=True).click()
        ida.get_by_role("button", name="Publish now").click()
        term.wait_for_lms("two", ann=18, bob=18, cy=10)
        term.wait_for_lms("total", ann=18, bob=13.5, cy=None)

        # Ann questions the team's mark. It reaches Ada, who gave it.
        page = term.student("ann", "total")
        page.locator("#lab-two").get_by_role("link", name="Feedback").click()
        page.get_by_role("link", name="Question an item").click()
        page.locator("[name=item]").select_option("part:questions")
        page.locator("[name=message]").fill("Both answers are in the report.")
        page.locator("#request button").click()
        page.locator("blockquote", has_text="Both answers").wait_for()
        assert "request is waiting" in text_of(term.student("bob", "total").locator("#lab-two"))
        marks.goto(f"{server.url}/review")
        assert "request" not in text_of(marks.locator("#lab-two"))
        ada.goto(f"{server.url}/review")
        ada.get_by_role("link", name="1 regrade request").click()
        ada.get_by_role("link", name="Ann Lee").click()
        ada.locator("[name='answer:1']").fill("So they are.")
        ada.locator("[name='answer-points:1']").fill("20")
        with ada.expect_response(lambda response: response.request.method == "POST"):
            ada.locator("[id='send-answer:1']").click()

        assert table_of(ida, server) == [
            "Ann Lee 1 90 120 97.5",
            "Bob Ray 2 0 120 75",
            "Cy Roy 3 40 Not released 60 47.5 not final",
        ]
        assert lms.cell("ann", "total").grade == 18
        ida.get_by_role("link", name="Sent totals").click()
        ida.locator("[name=do][value=accept]").click()
        term.wait_for_lms("total", ann=19.5, bob=15, cy=None)
        page = term.student("ann", "total")
        assert "97.5 / 100" in text_of(page.locator("#total"))
        assert "request has an answer" in text_of(page.locator("#lab-two"))
        late = term.student("cy", "total")
        assert "your own date" in text_of(late.locator("#lab-one"))
        assert "47.5" not in text_of(late.locator("main"))
        assert term.errors == []
        for context in browser.contexts:
            context.close()
