"""Tries the copies that were set aside, when the graded code loses points."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from grader.results import Findings, Outcome, Repair, Review, msg
from grader.settings import Settings

if TYPE_CHECKING:
    from grader.judge.checks import Check

MAX_TRIES = 4

Paths = tuple[str, ...]


class Tried(NamedTuple):
    """What the hand-in earns with other files chosen."""

    credits: dict[str, float]
    typos: int = 0
    """How many typing slips were mended first."""


def doubt_on_rivals(
    rivals: Mapping[str, Sequence[str]],
    graded: Iterable[Outcome],
    judge_with: Callable[[Paths, frozenset[str]], tuple[Iterable[Outcome], Repair | None]],
    checks: Mapping[str, "Check"],
    settings: Settings,
) -> Findings:
    """A doubt, if choosing other files of the hand-in would earn more points.

    `judge_with` runs the checks of some parts, as if staff had chosen those files. It repairs
    code that raises an error, since a typing slip may hide the better copy.
    """
    before = {outcome.check: outcome.credit for outcome in graded}
    in_code = [checks[name].info for name in before if checks[name].calls_code]
    parts = frozenset(info.part for info in in_code if info.points)
    counted = {name for name in before if checks[name].info.part in parts}

    def gain(after: Tried, part: str) -> float:
        own = [checks[name].info for name in counted if checks[name].info.part == part]
        won = sum(info.points * (after.credits[info.id] - before[info.id]) for info in own)
        return round(settings.parts[part].points * won / sum(info.points for info in own), 6)

    def doubt_on(paths: Paths, after: Tried) -> Review:
        doubt = msg(
            "loading.better-copy",
            names=sorted(name for name, own in rivals.items() if set(own) & set(paths)),
            others=list(paths),
            count=len(counted),
            before=sum(before[name] == 1 for name in counted),
            after=sum(after.credits[name] == 1 for name in counted),
            # Scoring drops the doubt if the graded code earns as much once slips are charged.
            credits={name: after.credits[name] for name in sorted(counted)},
            **({"typos": after.typos} if after.typos else {}),
        )
        return Review(doubt, tuple(p for p in settings.parts if p in parts and gain(after, p)))

    as_is, mended = {}, {}
    for paths in _choices(rivals):
        outcomes, repair = judge_with(paths, parts)
        as_is[paths] = Tried({outcome.check: outcome.credit for outcome in outcomes})
        if repair and repair.has_only_typos:
            mended[paths] = Tried(as_is[paths].credits | repair.credits, len(repair.slips))
    # Only scoring knows the price of a slip, so a mended copy does not displace a sound one.
    doubts, most = [], 0.0
    for tries in filter(None, (as_is, mended)):
        gains = {p: round(sum(gain(tries[p], part) for part in parts), 6) for p in tries}
        best = max(gains, key=lambda paths: (gains[paths], -len(paths)))
        if gains[best] > most:
            doubts.append(doubt_on(best, tries[best]))
            most = gains[best]
    return Findings(reviews=tuple(doubts))


def _choices(rivals: Mapping[str, Sequence[str]]) -> list[Paths]:
    """Each name's likeliest rival, all at once. Then each file alone, the likeliest first."""
    together = tuple(sorted({paths[0] for paths in rivals.values()}))
    ranked = sorted((rank, path) for paths in rivals.values() for rank, path in enumerate(paths))
    return list(dict.fromkeys([together, *((path,) for _, path in ranked)]))[:MAX_TRIES]
