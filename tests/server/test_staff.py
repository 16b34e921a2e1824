"""Members of staff: invited, signed in, given a role, and removed."""

import time
from unittest import mock

import lxml.html
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.errors import UserError
from grader.marking import staff
from grader.marking.staff import Invitee, launched, set_listed_staff
from grader.results import Author
from tests.support.desks import send
from tests.support.gradebooks import book, hand_in  # noqa: F401
from tests.support.staff import add_member, visiting

PASSWORD = "correct horse battery"


@pytest.fixture
def lab(book):  # noqa: F811
    hand_in(book, Author("a", "Ann Lee")), hand_in(book, Author("b", "Bea Ray"))
    with visiting(book) as visitors:
        yield visitors


def link_on(page):
    return lxml.html.fromstring(page.text).get_element_by_id("invitation").text


def later(hours):
    return mock.patch("time.time", return_value=time.time() + 3600 * hours)


def sign_in(client, name, password=PASSWORD):
    return client.post("/login", data={"name": name, "password": password}).status_code


def test_an_invited_marker_chooses_a_password_and_signs_in_with_it_the_next_day(lab):
    owner, ada = lab.owner(), lab.stranger()
    typed = {"do": "invite", "name": " Ada  Byron ", "id": "Ada@Example.org"}
    link = link_on(send(owner, owner.get("/review/staff"), typed, "invite"))
    assert [ada.get(link).status_code for _ in range(2)] == [200, 200]
    assert ada.post(link, data={"password": "short"}).status_code == 422
    assert ada.post(link, data={"password": PASSWORD}).is_redirect
    assert "No work has been shared" in ada.get("/review").text
    assert lab.stranger().post(link, data={"password": "another password"}).status_code == 401

    assert send(owner, owner.get("/review/staff"), {"method": "evenly"}, "share").is_redirect
    with later(hours=13):
        assert ada.get("/review").status_code == 401
        assert sign_in(ada, "ada@example.org", "another password") == 401
        assert sign_in(ada, "ADA@example.org ") == 303
        assert "Ann Lee" in ada.get("/review/class").text
    assert PASSWORD.encode() not in b"".join(f.read_bytes() for f in lab.book.folder.glob("*.sq*"))


def test_an_invitation_expires_and_a_new_password_ends_earlier_sessions(lab):
    add_member(lab.book, "Ada")
    earlier, anew = lab.member("Ada"), lab.stranger()
    link = link_on(lab.owner().submit("/review/staff", do="link", member="Ada"))
    with later(hours=24 * 7 + 1):
        assert "has expired" in anew.get(link).text
    assert earlier.get("/review").status_code == 200
    anew.post(link, data={"password": PASSWORD})
    assert (earlier.get("/review").status_code, anew.get("/review").status_code) == (401, 200)


def test_a_new_role_and_a_removal_hold_from_the_next_request(lab):
    invitation = staff.invite(lab.book, Invitee("Ada", "ada"))
    ada, owner = lab.stranger(), lab.owner()
    ada.post(invitation.link(""), data={"password": PASSWORD})
    for role, status in (("instructor", 200), ("marker", 403), ("instructor", 200)):
        assert owner.submit("/review/staff", do="save", member="ada", role=role).is_redirect
        assert ada.get("/review/publish").status_code == status
    assert ada.submit("/review/staff", do="remove", member="ada").status_code == 422
    spare = staff.new_invitation(lab.book, invitation.member).link("")
    assert owner.submit("/review/staff", do="remove", member="ada").is_redirect
    assert ada.get("/review").status_code == sign_in(ada, "ada") == 401
    assert ada.get(spare).status_code == 401
    staff.invite(lab.book, Invitee("Ada", "ada"))
    assert ada.get("/review").status_code == 401


def test_the_shared_password_and_the_one_time_link_work_beside_members(book):  # noqa: F811
    add_member(book, "Ada")
    with visiting(book, password="the shared password") as lab:
        assert sign_in(owner := lab.stranger(), "Anyone", "the shared password") == 303
        assert owner.get("/review/staff").status_code == 200
    with visiting(book) as lab:
        owner, key = lab.stranger(), lab.app.state.staff_login.link.partition("=")[2]
        assert sign_in(owner, "Anyone", "") == sign_in(owner, "Ada", "") == 401
        assert owner.post("/login", data={"name": "Anyone", "key": key}).is_redirect
        assert owner.get("/review/staff").status_code == 200


def test_signing_in_as_oneself_gives_no_fresh_tries_at_other_passwords(lab):
    member, client = add_member(lab.book, "Ada"), lab.stranger()
    with mock.patch.object(staff, "member_with_password", side_effect=[None, member] * 10):
        statuses = [sign_in(client, "Ada") for _ in range(20)]
    assert statuses == [*[401, 303] * 9, 401, 429]


@pytest.mark.parametrize(
    ("invitee", "said"),
    [
        (Invitee("ADA", "other"), "has this name already"),
        (Invitee("Other", "ADA@example.org"), "on the staff already"),
        (Invitee(" ", "x"), "Give a name"),
        (Invitee("A\x1b[2J", "x"), "Give a name"),
        (Invitee("Other", "x" * 300), "at most 254"),
    ],
)
def test_an_invitation_that_cannot_be_says_why(lab, invitee, said):
    add_member(lab.book, "Ada")
    with pytest.raises(UserError, match=said):
        staff.invite(lab.book, invitee)


def test_the_staff_follows_a_courses_list(lab):
    home, ada, bob = lab.book, Invitee("Ada", "ada"), Invitee("Bob", "bob", "instructor")

    def invited(*listed):
        return [invitation.member.name for invitation in set_listed_staff(home, listed)]

    add_member(home, "Eve")
    staff.join(home, set_listed_staff(home, [ada, bob])[0].key, PASSWORD)
    assert invited(ada, bob) == ["Bob"]
    staff.remove(home, staff.find_member(home, "bob"))
    assert invited(bob) == []
    assert [member.name for member in staff.active_members(home)] == ["Eve"]
    assert invited(ada, bob) == ["Ada"]


def test_a_launch_finds_an_invited_member_by_address_but_never_promotes_by_it(lab):
    home = lab.book
    add_member(home, "Ada"), add_member(home, "Bob", "instructor")
    assert launched(home, Author("lti-1", "A. B."), "ADA@example.org", "marker", 1).name == "Ada"
    other = launched(home, Author("lti-2", "Bob"), "bob@example.org", "marker", 1)
    assert (other.name, other.role) == ("Bob (2)", "marker")
    assert launched(home, Author("lti-2", "Bob"), "", "instructor", 1).role == "instructor"
    staff.change(home, staff.find_member(home, "lti-2"), "marker")
    assert launched(home, Author("lti-2", "Bob"), "", "instructor", 1).role == "marker"


def test_the_command_invites_shares_lists_and_removes(lab):
    def grader(command, *words, status=0):
        done = CliRunner().invoke(main, ["staff", command, str(lab.book.folder), *words])
        assert done.exit_code == status, done.output
        return done.output

    assert "Nobody is on the staff" in grader("list")
    link = grader("invite", "Ada Byron", "ada@example.org").splitlines()[1]
    assert link.startswith("http://testserver/join/") and lab.stranger().get(link).is_success
    grader("invite", "Bob")
    assert "Ada Byron: 1 of 1 final" in grader("share")
    assert "Bob: 2 of 2 final" in grader("give", "ann lee", "bob")
    assert "Instructor" in grader("change", "ada byron", "--role", "instructor")
    bob = lab.member("Bob")
    assert "signed out" in grader("remove", "Bob")
    assert bob.get("/review").status_code == 401
    assert "No marker: 2 of 2" in grader("list")
    assert "Nobody on the staff has" in grader("link", "Bob", status=2)
