import pytest

from grader.server.sessions import Identity
from tests.support.browser import PHONE, browser, overflows, tab  # noqa: F401
from tests.support.servers import (
    PASSWORD,
    RIGHT,
    WRONG,
    graded,
    receiving,
    serving,
    session_cookie,
    until,
    upload,
)

SETTINGS = 'mode = "suggested"\n[policy]\nrelease = "staff"'


@pytest.mark.slow
def test_a_browser_goes_through_upload_review_and_publish(tmp_path, browser, tab):  # noqa: F811
    with receiving() as lms, serving(tmp_path, {"GRADER_RESULT_URL": lms.url}, SETTINGS) as server:
        student = browser.new_page(viewport=PHONE)
        [(name, value)] = session_cookie(server, Identity("ann", "Ann Lee")).items()
        student.context.add_cookies([{"name": name, "value": value, "url": server.url}])
        student.goto(server.url)
        file = {"name": "sums.py", "mimeType": "text/x-python", "buffer": WRONG["sums.py"]}
        student.set_input_files("[name=files]", file)
        assert student.inner_text("#chosen") == "sums.py" and not overflows(student)
        student.get_by_role("button", name="Hand in").click()
        student.get_by_text("Two and three make five.").wait_for(state="attached")
        assert "A negative number" not in student.content()
        graded(server.client, upload(server.client, "bo", RIGHT, "Bo Chen"))

        def press(key):
            with tab.expect_navigation():
                tab.keyboard.press(key)

        def fill(key, text):
            tab.keyboard.press(key)
            tab.keyboard.type(text)
            tab.keyboard.press("Escape")

        tab.goto(server.url)
        tab.get_by_label("Your name").fill("Ada")
        tab.get_by_label("Password").fill(PASSWORD)
        press("Enter")
        tab.keyboard.press("j")
        press("Enter")
        assert tab.inner_text("h1") == "Ann Lee" and "abs(a)" in tab.inner_text("#work")
        tab.keyboard.press("ArrowDown")
        fill("Shift+P", "20")
        fill("Shift+C", "Mind the signs.")
        press("Enter")
        assert tab.inner_text("h1") == "Bo Chen"
        press("Control+Enter")
        assert "Nothing needs a look." in tab.inner_text("main") and not lms.posts

        tab.goto(f"{server.url}/review/publish")
        tab.get_by_role("button", name="Publish now").click()
        assert until(lambda: lms.posts)[0]["score"] == 100
        student.reload()
        assert "60 / 100" in student.inner_text(".total")
        assert "Mind the signs." in student.inner_text("main")

        # What has gone to the LMS changes only once the difference is accepted.
        until(lambda: not server.site.outbox.waiting())
        tab.goto(f"{server.url}/review/student?id=bo")
        tab.get_by_role("textbox", name="Small numbers").fill("30")
        tab.keyboard.press("Enter")
        tab.get_by_role("alert").get_by_text("Points need a reason").wait_for()
        tab.keyboard.type("copied\n")
        tab.get_by_role("status").get_by_text("copied").wait_for()
        tab.get_by_role("link", name="Publish").click()
        assert len(lms.posts) == 1
        tab.get_by_role("button", name="Accept the ticked changes").click()
        assert until(lambda: lms.posts[1:])[0]["score"] == 90

        tab.set_viewport_size(PHONE)
        graded(server.client, upload(server.client, "cy", {"notes.txt": b"no code"}))
        tab.goto(f"{server.url}/review")
        reason = tab.locator("td.standing").bounding_box()
        assert reason["x"] + reason["width"] <= PHONE["width"]
        for path in ("", "/class", "/publish", "/student?id=ann", "/across", "/items", "/export"):
            tab.goto(f"{server.url}/review{path}")
            assert not overflows(tab), path
        tab.errors[:] = [error for error in tab.errors if "status of 422" not in error]
        assert not tab.errors and all(url.startswith(server.url) for url in tab.requests)
        student.close()
