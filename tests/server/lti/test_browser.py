"""Chromium, with third-party cookies blocked, and the tool in the frame of another site."""

import shutil

import pytest
from msgspec.structs import replace

from grader.assignment import Assignment, load_assignment
from grader.server.lti import launching
from grader.settings.policy import Policy
from tests.support.browser import browser  # noqa: F401
from tests.support.launches import lti, register, secret
from tests.support.platforms import INSTRUCTOR, platform
from tests.support.servers import serving, until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def strict(browser):  # noqa: F811
    flags = ["--test-third-party-cookie-phaseout"]
    with browser.browser_type.launch(executable_path=shutil.which("chromium"), args=flags) as it:
        yield it


@pytest.fixture
def unpartitioned(monkeypatch):
    """As a browser that ignores `Partitioned`, and so takes no cookie in a frame."""
    monkeypatch.setattr(launching, "COOKIE", launching.COOKIE.removesuffix("; Partitioned"))


def visit(chromium, lms, user, **login):
    """A new person opens the activity. Gives their tab, and the tool's frame in it."""
    page = chromium.new_context().new_page()
    page.goto(lms.course_page(user, **login))
    return page, page.frame_locator("[name=tool]")


def test_from_launch_to_the_grade_in_the_lms(strict, tmp_path):
    mlp = load_assignment("mlp")
    held = Assignment(mlp.folder, replace(mlp.settings, policy=Policy(release="staff")))
    with serving(tmp_path, assignment=held) as server, platform("moodle") as lms:
        register(server, lms)
        _, dialog = visit(strict, lms, "9", roles=[INSTRUCTOR], select=True)
        dialog.get_by_label("Course key").fill(secret(server, "key"))
        dialog.get_by_role("button", name="Connect").click()
        dialog.get_by_text("Activity added").wait_for()

        _, student = visit(strict, lms, "2", name="Zoé Roy")
        student.locator("[name=files]").set_input_files(sorted(mlp.reference.glob("*.py")))
        student.get_by_role("button", name="Hand in").click()
        student.locator(".checks").first.wait_for(timeout=120_000)
        assert student.locator(".total").count() == 0

        _, staff = visit(strict, lms, "9", roles=[INSTRUCTOR], name="Ada")
        staff.locator("[href='/review/class']").click()
        staff.get_by_role("link", name="Zoé Roy").click()
        most = server.book.grade(server.book.find("Zoé Roy").id).max_score
        staff.locator("[name='points:']").fill(f"{0.85 * most:g}")
        staff.locator("[name=reason]").fill("The report came on paper.")
        staff.locator("[name=comment]").fill("Clear code.")
        staff.get_by_role("button", name="Accept and go on").click()
        until(lambda: "1 not released" in lti(server, "status"))
        assert lms.scores == []
        staff.get_by_role("link", name="Publish", exact=True).click()
        staff.get_by_role("button", name="Publish now").click()

        until(lambda: lms.scores)
        assert (lms.cell("2").grade, lms.cell("2").comments) == (17, ["Clear code."])
        _, student = visit(strict, lms, "2", name="Zoé Roy")
        student.get_by_role("link", name="Attempt 1").click()
        student.get_by_text("Clear code.").wait_for()
        assert student.locator(".total b").inner_text() == f"{0.85 * most:g}"
        assert len(lms.scores) == 1


def test_without_cookies_in_the_frame_the_same_login_works_in_a_window(
    strict, moodle, unpartitioned
):
    page, frame = visit(strict, moodle, "2")
    with page.context.expect_page() as opened:
        frame.get_by_role("link", name="Open in a new window").click()
    opened.value.get_by_role("button", name="Hand in").wait_for()
    assert opened.value.url.endswith("/me")


def test_without_cookies_deep_linking_uses_canvas_storage_and_moodle_gets_advice(
    server, strict, canvas, moodle, unpartitioned
):
    _, dialog = visit(strict, canvas, "9", roles=[INSTRUCTOR], course="8", select=True)
    dialog.get_by_label("Course key").fill(secret(server, "key"))
    dialog.get_by_role("button", name="Connect").click()
    dialog.get_by_text("Activity added").wait_for()
    assert len(canvas.items) == 1

    _, dialog = visit(strict, moodle, "9", roles=[INSTRUCTOR], select=True)
    assert "without selecting content" in dialog.get_by_role("alert").inner_text()


def test_a_finished_registration_tells_the_lms_to_close_its_dialog(server, strict):
    with platform("canvas") as lms:
        query = f"openid_configuration={lms.url}/configuration&registration_token=once"
        page = strict.new_page()
        page.goto(f"{lms.url}/storage")
        heard = page.evaluate(
            """src => new Promise(resolve => {
                onmessage = event => resolve(event.data);
                document.body.append(Object.assign(document.createElement("iframe"), {src}));
            })""",
            f"{secret(server, 'invite')}?{query}",
        )
    assert heard == {"subject": "org.imsglobal.lti.close"}
