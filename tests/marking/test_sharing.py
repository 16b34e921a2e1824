from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import UserError
from grader.gradebook.shares import shares
from grader.gradebook.staff import Member
from grader.marking import decide, release_class, staff
from grader.marking.averages import averages, compared
from grader.marking.dealing import Pile, deal, teams_from
from grader.marking.groups import keep_group_list, student_groups
from grader.marking.sharing import Marked, Plan, SharedLab, give, progress, share_out, update_shares
from grader.results import Author
from grader.scoring import Close, MarkCheck
from tests.support.gradebooks import book, change_rubric, hand_in  # noqa: F401
from tests.support.staff import add_member

GROUPS = b"id,name,group\n1,Ann Lee,TD 1\n2,Bob Ray,TD 1\n3,Cy Roy,TD 2\n4,Di Sun,TD 3\n5,Ed Wu,\n"


@pytest.fixture
def lab(book):  # noqa: F811
    return SharedLab(book, book)


def markers(lab):
    """Each student's marker, by first name."""
    update_shares(lab)
    return {s: share.marker.partition("@")[0] for s, share in shares(lab.book).items()}


@given(
    sizes=st.lists(st.integers(1, 3), max_size=30),
    count=st.integers(1, 5),
    groups=st.integers(0, 6),
)
@settings(max_examples=60, derandomize=True, deadline=None)
def test_every_hand_in_gets_one_marker_groups_stay_whole_and_even_shares_differ_by_one(
    sizes, count, groups
):
    team = tuple(Member(str(n), str(n), "marker") for n in range(count))
    piles = [
        Pile(tuple(f"{n}.{k}" for k in range(size)), f"g{n % groups}" if groups else "", True, team)
        for n, size in enumerate(sizes)
    ]
    early = deal(piles[: len(piles) // 2], {}, by_group=bool(groups))
    dealt = deal(piles, early, by_group=bool(groups))
    assert dealt.keys() == {pile.students for pile in piles} and early.items() <= dealt.items()
    if groups:
        assert len({(p.group, dealt[p.students]) for p in piles}) == len({p.group for p in piles})
    else:
        loads = [Counter(dealt.values())[member.id] for member in team]
        assert max(loads) - min(loads) <= 1


def test_a_chain_of_partners_is_one_team():
    assert teams_from("abcd", [("a", "b"), ("c", "b")]) == [("a", "b", "c"), ("d",)]


def test_a_team_stays_together_and_a_late_hand_in_goes_to_who_has_the_fewest(lab):
    add_member(lab.home, "ada"), add_member(lab.home, "bob")
    lab.book.enrol([Author("absent")])
    hand_in(lab.book, "a", "b"), hand_in(lab.book, "c"), hand_in(lab.book, "d")
    assert markers(lab) == {}
    share_out(lab, Plan("evenly"))
    assert markers(lab) == {"a": "ada", "b": "ada", "c": "bob", "d": "ada"}
    hand_in(lab.book, "absent")
    assert markers(lab)["absent"] == "bob"
    hand_in(lab.book, "c", "d")
    assert markers(lab)["c"] == markers(lab)["d"]


def test_sharing_again_moves_only_what_nobody_has_begun_or_given_by_hand(lab):
    ada = add_member(lab.home, "ada")
    for student in "abcd":
        hand_in(lab.book, student)
    share_out(lab, Plan("evenly"))
    decide(lab.book, "b", [MarkCheck("sorts", 0.5)], by="ada")
    release_class(lab.book, by="ada")
    give(lab, "d", ada)
    add_member(lab.home, "bob")
    assert set(markers(lab).values()) == {"ada"}
    share_out(lab, Plan("evenly"))
    assert markers(lab) == {"a": "bob", "b": "ada", "c": "bob", "d": "ada"}
    staff.remove(lab.home, ada)
    assert set(markers(lab).values()) == {"bob"}


def test_markers_get_their_groups_and_what_is_nobodys_is_shown(lab):
    for student in "12345":
        hand_in(lab.book, student)
    lab.book.put_blob("roster", GROUPS)
    add_member(lab.home, "ada", groups=["td 1"])
    bob = add_member(lab.home, "bob", groups=["TD 2"])
    assert markers(lab) == {"1": "ada", "2": "ada", "3": "bob"}
    rows = [
        (r.marker and r.marker.name, r.handed_in)
        for r in progress(lab, map(Marked.of, lab.book.grades()))
    ]
    assert rows == [("ada", 2), ("bob", 1), (None, 2)]
    staff.change(lab.home, bob, groups=["TD 3"])
    add_member(lab.home, "eve", groups=["TD 2"])
    assert markers(lab) == {"1": "ada", "2": "ada", "3": "eve", "4": "bob"}


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffNom;Prénom;Groupe\r\nLee;Ann;TD 1\r\nRay;Bob;Aucun groupe\r\n".encode(),
        "id\tteam\tgroup\n001\tT9\t TD 1 \n2\tT9\t\n".encode("utf-16"),
        "Numéro d'identification,Groupe\n1.0,TD 1\n".encode("cp1252"),
    ],
)
def test_a_list_of_groups_is_read_as_people_save_it(lab, content):
    lab.book.enrol([Author("1", "Ann Lee"), Author("2", "Bob Ray")])
    keep_group_list(lab.book, content, "groups.csv")
    assert student_groups(lab.book) == {"1": "TD 1"}


def test_sharing_says_what_it_lacks(lab):
    with pytest.raises(UserError, match="Invite a marker"):
        share_out(lab, Plan("evenly"))
    add_member(lab.home, "ada")
    with pytest.raises(UserError, match="No student has a group"):
        share_out(lab, Plan("group"))
    with pytest.raises(UserError, match="gives nobody a group"):
        keep_group_list(lab.book, b"id,name\n1,Ann\n", "list.csv")


def test_a_gap_is_shown_only_when_it_is_large_and_not_down_to_chance():
    def gap(own, others):
        return compared({"ada": own, "bob": others}, 10)["ada"].gap

    assert gap([8, 9, 8, 9, 8, 9], [5, 6, 5, 6, 5, 6]) == 3
    assert gap([8, 9, 8, 9], [5, 6, 5, 6, 5, 6]) is None
    assert gap([10, 0, 10, 10, 0, 10], [0, 10, 0, 10, 0, 10]) is None
    assert gap([5.5] * 50, [5] * 50) is None


def test_averages_count_a_team_once_and_credit_who_marked_and_not_who_confirmed(lab):
    change_rubric(lab.book, essay="suggested")
    for n in range(11):
        hand_in(lab.book, f"s{n}", f"partner{n}")
    for n in range(5):
        decide(lab.book, f"s{n}", [MarkCheck("explains", 0.5)], by="ada")
        [waiting] = lab.book.grade(f"s{n + 5}").reviews
        decide(lab.book, f"s{n + 5}", [Close(waiting.key)], by="bob")
    part, check = averages(lab.book, {grade.student.id: grade for grade in lab.book.grades()})
    assert (part.subject.id, check.subject.id) == ("essay", "explains")
    assert check.by_marker == part.by_marker == {"ada": (10, 5, -10), "bob": (20, 5, 10)}
