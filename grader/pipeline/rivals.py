"""Tries the copies that were set aside, when the graded code loses points."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from grader.results import Findings, Outcome, Review, msg
from grader.settings import Settings

if TYPE_CHECKING:
    from grader.judge.checks import Check

MAX_TRIES = 4

Paths = tuple[str, ...]


def doubt_on_rivals(
    rivals: Mapping[str, Sequence[str]],
    graded: Iterable[Outcome],
    outcomes_with: Callable[[Paths, frozenset[str]], Iterable[Outcome]],
    checks: Mapping[str, "Check"],
    settings: Settings,
) -> Findings:
    """A doubt, if choosing other files of the hand-in would earn more points.

    `outcomes_with` runs the checks of some parts, as if staff had chosen those files.
    """
    before = {outcome.check: outcome for outcome in graded}
    in_code = [checks[name].info for name in before if checks[name].calls_code]
    parts = frozenset(info.part for info in in_code if info.points)
    counted = {name for name in before if checks[name].info.part in parts}

    def tried(paths: Paths) -> dict[str, Outcome]:
        return {outcome.check: outcome for outcome in outcomes_with(paths, parts)}

    def gain(after: Mapping[str, Outcome], part: str) -> float:
        own = [checks[name].info for name in counted if checks[name].info.part == part]
        won = sum(info.points * (after[info.id].credit - before[info.id].credit) for info in own)
        return round(settings.parts[part].points * won / sum(info.points for info in own), 6)

    def passed(outcomes: Mapping[str, Outcome]) -> int:
        return sum(outcomes[name].status == "passed" for name in counted)

    tries = {paths: tried(paths) for paths in _choices(rivals)}
    gains = {paths: sum(gain(after, part) for part in parts) for paths, after in tries.items()}
    best = max(gains, key=lambda paths: (round(gains[paths], 6), -len(paths)))
    if round(gains[best], 6) <= 0:
        return Findings()
    doubt = msg(
        "loading.better-copy",
        names=sorted(name for name, paths in rivals.items() if set(paths) & set(best)),
        others=list(best),
        count=len(counted),
        before=passed(before),
        after=passed(tries[best]),
        # Scoring drops the doubt if the graded code earns as much once its slips are charged.
        credits={name: tries[best][name].credit for name in sorted(counted)},
    )
    moved = tuple(part for part in settings.parts if part in parts and gain(tries[best], part))
    return Findings(reviews=(Review(doubt, moved),))


def _choices(rivals: Mapping[str, Sequence[str]]) -> list[Paths]:
    """Each name's likeliest rival, all at once. Then each file alone, the likeliest first."""
    together = tuple(sorted({paths[0] for paths in rivals.values()}))
    ranked = sorted((rank, path) for paths in rivals.values() for rank, path in enumerate(paths))
    return list(dict.fromkeys([together, *((path,) for _, path in ranked)]))[:MAX_TRIES]
