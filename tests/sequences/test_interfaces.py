"""The same action has the same effect, through whichever interface it comes."""

from contextlib import closing

import pytest

from tests.support.desks import desk, send
from tests.support.packaging import write_folder
from tests.support.servers import WRONG
from tests.support.terms import Term

WHY = ["--reason", "read"]
ACTIONS = {
    "a part": (
        ["--part", "signs", "--points", "12,5/60", *WHY],
        {"points:signs": "12,5/60", "reason": "read"},
        {"manual_signs": "12,5/60"},
    ),
    "the total": (
        ["--points", "77", *WHY],
        {"points:": "77", "reason": "read"},
        {"manual_total": 77},
    ),
    "a comment": (
        ["--comment", " Well done\r\nTry again "],
        {"comment": " Well done\r\nTry again "},
        {"comment": " Well done\nTry again "},
    ),
    "an extension": (["--extend", "2200-01-01"], {"due": "2200-01-01"}, None),
    "accepting": (["--close", "all"], {"do": "accept"}, None),
    "a release": (["--release"], {"do": "release"}, None),
}


@pytest.fixture(scope="module")
def term(lab, tmp_path_factory):
    """A pair for each action and interface, such as `0-desk-a` and `0-desk-b`."""
    folder = tmp_path_factory.mktemp("term")
    pairs = [f"{n}-{way}" for n in range(len(ACTIONS) + 1) for way in ("command", "desk", "sheet")]
    for pair in pairs:
        write_folder(folder / "in" / f"{pair}-a", WRONG)
    rows = (f"{pair},{pair}-{member}\n" for pair in pairs for member in "ab")
    (folder / "groups.csv").write_text("team,student\n" + "".join(rows))
    with closing(Term(folder, *lab)) as opened:
        opened.run("grade", folder / "in", "--groups", folder / "groups.csv")
        yield opened


def effect(term, pair):
    grades = term.grades()
    return [
        (g.score, g.marks, g.comment, g.due, g.released, g.to_mark, [d.kind for d in g.doubts])
        for g in (grades[f"{pair}-a"], grades[f"{pair}-b"])
    ]


@pytest.mark.parametrize(("number", "name"), list(enumerate(ACTIONS, 1)))
def test_an_action_has_one_effect_on_the_whole_team(term, number, name):
    options, fields, cells = ACTIONS[name]
    term.run("adjust", f"{number}-command-a", *options)
    expected = effect(term, f"{number}-command")
    assert expected[0] == expected[1] != effect(term, "0-command")[0]

    staff = term.server.staff
    assert send(staff, desk(staff, f"{number}-desk-a"), {"do": "save"} | fields).is_redirect
    assert effect(term, f"{number}-desk") == expected
    if cells:
        term.type(f"{number}-sheet-a", **cells)
        assert effect(term, f"{number}-sheet") == expected


@pytest.mark.parametrize(("typed", "complaint"), [("61", "from 0 to 60"), ("9/10", "out of 60")])
def test_wrong_points_meet_the_same_refusal(term, typed, complaint):
    before, staff = term.grades(), term.server.staff
    options = "--part", "signs", "--points", typed, *WHY
    assert complaint in term.run("adjust", "0-command-a", *options, status=[2])
    fields = {"points:signs": typed, "reason": "read"}
    assert complaint in send(staff, desk(staff, "0-desk-a"), fields).text
    with pytest.raises(AssertionError, match=complaint):
        term.type("0-sheet-a", manual_signs=typed)
    term.type("0-sheet-a", manual_signs=None)
    assert term.grades() == before
