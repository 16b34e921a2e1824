"""Deals teams out among markers. Pure functions: `sharing` reads and stores."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from grader.gradebook.staff import Member
from grader.intake.matching import group_key


class Pile(NamedTuple):
    """The work of one student or team, which has one marker."""

    students: tuple[str, ...]
    group: str
    """The `group_key` of its group. Empty if it has none, or if work is shared evenly."""
    has_work: bool
    markers: tuple[Member, ...]
    """Those who may be given it."""


def teams_from(students: Iterable[str], links: Iterable[tuple[str, str]]) -> list[tuple[str, ...]]:
    """Everyone once, with all to whom a chain of links joins them."""
    team_of = {student: {student} for student in students}
    for one, other in links:
        if team_of[one] is not team_of[other]:
            joined = team_of[one] | team_of[other]
            team_of.update(dict.fromkeys(joined, joined))
    return sorted({tuple(sorted(team)) for team in team_of.values()})


def claimants(pile: Pile) -> list[Member]:
    """The markers who have this pile's group among theirs."""
    return [m for m in pile.markers if pile.group and pile.group in map(group_key, m.groups)]


def deal(
    piles: Sequence[Pile], kept: Mapping[tuple[str, ...], str], *, by_group: bool
) -> dict[tuple[str, ...], str]:
    """The id of each team's marker. Those in `kept` have theirs already.

    By group, a group goes to the markers who have it. Any other goes whole to one who has no groups
    of their own, or else to nobody. Evenly, a team goes to the marker who has the fewest, once it
    has handed in.
    """
    dealt, load = dict(kept), Counter[str]()
    holders: dict[str, Counter[str]] = defaultdict(Counter)
    lots: dict[object, list[Pile]] = defaultdict(list)
    for pile in piles:
        if pile.students in kept:
            load[kept[pile.students]] += pile.has_work or bool(pile.group)
            holders[pile.group][kept[pile.students]] += 1
        elif pile.group and not claimants(pile):
            lots[pile.group, pile.markers].append(pile)
        elif pile.has_work or pile.group:
            lots[pile.students].append(pile)
    # The largest first, so that the small ones even out the loads.
    for lot in sorted(lots.values(), key=len, reverse=True):
        first = lot[0]
        free = [m for m in first.markers if not (by_group and m.groups)]
        if named := claimants(first):
            chosen = min(named, key=lambda m: load[m.id]).id
        elif free:
            has_group = holders[first.group] if first.group else Counter()
            chosen = min(free, key=lambda m: (-has_group[m.id], load[m.id])).id
        else:
            continue
        load[chosen] += len(lot)
        dealt.update((pile.students, chosen) for pile in lot)
    return dealt
