"""Searches for the few edits under which the checks pass, within a fixed amount of work."""

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from grader.repair.candidates import Candidates
from grader.repair.code import ParsedCode, own_lines
from grader.repair.edits import CodeEdit, edited
from grader.repair.oracle import (
    ENDLESS,
    Oracle,
    SandboxLost,
    Verdicts,
    is_of_our_calling,
    passed_a_limit,
)
from grader.repair.reference import ReferenceTerms
from grader.repair.suspects import Suspects
from grader.repair.syntax import syntax_edits
from grader.repair.unwritten import Unwritten
from grader.repair.versions import EditedCode, FoundEdit
from grader.results import Outcome

MOST_EDITS = 3
MOST_WORK = 7_000_000
"""For one hand-in, as `Oracle` counts it."""
MOST_WORK_IF_ENDLESS = 1_500_000
"""For code that loops, after its first run: candidates are slow, and the slip is in the loop."""
MOST_WORK_ON_RIVALS = 600_000
"""Once an edit is found, for those that would explain the same failure better."""
MOST_CANDIDATES = 10_000
BATCH = 40
FIRST_LOOK, SECOND_LOOK, SIDE_LOOK = 600, 1800, 150
"""Candidates tried on the first failed check, in two turns, and between them on each other one."""
MOST_TARGETS = 4
PATIENCE = 120
"""Once an edit mends its own part, this many more are tried, for one that mends the rest too."""
MOST_PARTIAL = 6
"""Of the edits that mend only some checks of their part, those that are fully judged."""
MOST_SYNTAX, MOST_ADAPTED, MOST_WHILE_LOADING = 30, 10, 10
MOST_RELOADS = 40
"""Edits outside any function that are screened. Each needs the files loaded anew."""


@dataclass
class Finds:
    """What the candidates for one version have given so far."""

    tried: dict[str, int] = field(default_factory=dict)
    """How many were tried on each check."""
    seen: set[object] = field(default_factory=set)
    """The edits that passed some check, and so were looked at."""
    hardest: list[str] = field(default_factory=list)
    """The checks that have refused an edit, the latest first."""
    partial: list[tuple[CodeEdit, str]] = field(default_factory=list)
    """The edits that passed one check, with that check, and failed another of its part."""
    best: EditedCode | None = None
    """With the best edit that mends its whole part, or that gets past an error."""
    past_error: tuple[CodeEdit, str] | None = None
    """The first edit that cured a sure error and gave another, with its check."""


class Search:
    def __init__(
        self,
        oracle: Oracle,
        reference: ReferenceTerms,
        unwritten: Unwritten,
        hints: Collection[str],
    ) -> None:
        """`hints` name the functions in which the diagnosed mistakes are usually made."""
        self._hints = hints
        self._oracle, self._reference, self._unwritten = oracle, reference, unwritten
        self.candidates = self._reloads = self._adaptations = 0
        self._limit = MOST_WORK

    def first_version(self, code: ParsedCode) -> EditedCode:
        self._oracle.open(code.texts)
        survey = self._oracle.survey()
        assert survey
        return EditedCode(code, survey, self._unwritten.others(code, survey.outcomes, survey.lines))

    def mend(self, version: EditedCode, limit: int = MOST_WORK) -> EditedCode:
        """The best version that more edits lead to, which may be this one."""
        best = version
        if len(version.steps) == MOST_EDITS or version.passed == len(version.survey.outcomes):
            return best
        if _is_endless(version) and not version.steps:
            limit = self._oracle.work + MOST_WORK_IF_ENDLESS
        self._limit = limit
        for better in self._improvements(version):
            # An edit that may be a false lead gets only half of what is left.
            share = 1 if self._is_trusted(better) else 2
            reached = self.mend(better, self._oracle.work + (limit - self._oracle.work) // share)
            self._limit = limit
            if self._is_trusted(reached) and reached.passed > best.passed:
                best = reached
            if share == 1 or not best.failing:
                break
        return best

    def _is_trusted(self, version: EditedCode) -> bool:
        """An edit that leaves its own function wrong may have helped by chance."""
        checks = self._oracle.checks
        for step in version.steps:
            own = checks[step.check]
            routines = (r for r in version.code.routines if (r.script.file, r.name) == step.routine)
            lines = {(step.routine[0], line) for routine in routines for line in routine.lines}
            for name in () if step.edit.sure else version.failing:
                comparable = checks[name].info.part == own.info.part and (
                    own.cpu or not checks[name].cpu
                )
                if comparable and not lines.isdisjoint(version.survey.lines[name]):
                    return False
        return True

    @property
    def _is_spent(self) -> bool:
        return self._oracle.work >= self._limit or self.candidates >= MOST_CANDIDATES

    def _improvements(self, version: EditedCode) -> Iterator[EditedCode]:
        """Versions with one more edit, the most promising first."""
        candidates, finds = Candidates(version.code, self._reference, self._unwritten), Finds()
        definitions = candidates.of_definitions(" ".join(text for _, text in _errors(version)))
        surest = [edit for edit in definitions if edit.rarity < 0.55]
        if better := self._parsing(version) or self._reloaded(version, surest[:4]):
            yield better
            return
        targets = self._targets(version)
        raised = version.survey.outcomes[targets[0]].raised if targets else None
        if raised and (raised.file, raised.line) not in version.survey.lines[targets[0]]:
            # The error came once, while loading, so only loading anew can try an edit of it.
            edits = candidates.ranked({(raised.file, raised.line): 0}, typing_only=False)
            reloading = [edit._replace(reloads=True) for edit in edits[:MOST_WHILE_LOADING]]
            finds.best = self._reloaded(version, reloading)
        hints = () if version.steps else self._hints
        suspects = Suspects(version, self._oracle.checks, self._unwritten.names, hints)
        ranked: dict[tuple[str, bool], list[CodeEdit]] = {}

        def look(target: str, most: int, typing: bool = False) -> None:
            if finds.best or self._is_spent:
                return
            if (target, typing) not in ranked:
                lines = suspects.of(target, targets[: targets.index(target)])
                ranked[target, typing] = candidates.ranked(lines, typing)
            start = 0 if typing else finds.tried.get(target, 0)
            finds.tried[target] = start if typing else most
            self._try(version, target, ranked[target, typing][start:most], finds)

        for target in () if _is_endless(version) else targets[:1]:
            look(target, BATCH, typing=True)
        finds.best = finds.best or self._reloaded(version, definitions[len(surest) :][:3])
        for index, target in enumerate(targets):
            look(target, SIDE_LOOK if index else FIRST_LOOK)
            # No one edit mends it, so there may be a second slip behind the first.
            if finds.past_error and not finds.best:
                finds.best = self._judged(version, *finds.past_error, strict=False)
                finds.past_error = None
        for target in targets[:1]:
            look(target, SECOND_LOOK)
        if not finds.best:
            yield from self._partial(version, finds)
        for target in targets[:1]:
            look(target, MOST_CANDIDATES)
        if best := finds.best:
            edits = ranked.get((best.steps[-1].check, False), [])
            rivals = candidates.rivals_of(best.steps[-1].edit, edits)
            yield self._as_good(version, best, [e for e in rivals if e.splices not in finds.seen])

    def _as_good(self, version: EditedCode, best: EditedCode, rivals: list[CodeEdit]) -> EditedCode:
        """The first of the rivals that mends as much as the best edit, or else that one."""
        finds, limit = Finds(), self._limit
        self._limit = self._oracle.work + MOST_WORK_ON_RIVALS
        self._try(version, best.steps[-1].check, rivals, finds)
        self._limit = limit
        return finds.best if finds.best and finds.best.passed >= best.passed else best

    def _parsing(self, version: EditedCode) -> EditedCode | None:
        """Mend a syntax error that some check met, or that took a method away."""
        errors = (o.raised for o in version.survey.outcomes.values() if o.raised)
        met = {(e.file, e.line) for e in errors if e.type == "SyntaxError"}
        damage = [(s, d) for s in version.code.scripts.values() for d in s.damage]
        damage.sort(key=lambda each: (each[1].file, each[1].line) not in met)
        for script, each in damage[:3]:
            is_met = (each.file, each.line) in met
            if is_met or script.is_in_definition(each.line):
                edits = syntax_edits(script, each.line)[: MOST_SYNTAX if is_met else 3]
                if better := self._reloaded(version, edits, is_met):
                    return better
        return None

    def _reloaded(
        self, version: EditedCode, edits: Sequence[CodeEdit], any_is_better: bool = False
    ) -> EditedCode | None:
        """The best of some edits that need the files loaded anew."""
        best = None
        first = next(name for name in version.survey.outcomes if not version.survey.passes(name))
        for edit in edits:
            if self._is_spent or (best and not best.failing):
                break
            if best and not self._gets_further(version, edit, best):
                continue
            reached = self._judged(version, edit, first, strict=False)
            moved = reached and edit.sure and _errors(reached) != _errors(version)
            floor = best.passed if best else version.passed - bool(any_is_better or moved)
            if reached and reached.passed > floor:
                best = reached
        return best

    def _gets_further(self, version: EditedCode, edit: CodeEdit, best: EditedCode) -> bool:
        """Whether the edit passes the first check that the best so far fails."""
        names = [name for name in best.failing if not best.survey.outcomes[name].waits_for]
        try:
            swaps = self._made(version, edit)
            outcomes = (self._oracle.outcome(name, swaps, best.survey)[0] for name in names[:1])
            return all(outcome.status == "passed" for outcome in outcomes)
        except SandboxLost:
            return False

    def _targets(self, version: EditedCode) -> list[str]:
        """Failed checks to screen on: the simplest of the first part, then some that differ."""
        survey, checks = version.survey, self._oracle.checks
        parts = list(dict.fromkeys(check.info.part for check in checks.values()))
        failed = [name for name in version.failing if not survey.outcomes[name].waits_for]
        # Each candidate would wait for the same limit.
        failed = [name for name in failed if not passed_a_limit(survey.outcomes[name])]

        def simplicity(name: str) -> tuple[object, ...]:
            check = checks[name]
            size = 0 if check.cpu else len(survey.lines[name]) // 4
            return bool(check.cpu), parts.index(check.info.part), size, survey.work[name] // 2000

        kinds: dict[object, str] = {}
        for name in sorted(failed, key=simplicity):
            outcome = survey.outcomes[name]
            cause = (
                outcome.raised.line if outcome.raised else outcome.message and outcome.message.id
            )
            if not (kinds and checks[name].cpu):
                kinds.setdefault((cause, survey.lines[name]), name)
        return list(kinds.values())[:MOST_TARGETS]

    def _try(self, version: EditedCode, target: str, edits: list[CodeEdit], finds: Finds) -> None:
        """Screen the edits on one check, and judge those that pass it."""
        oracle, code, survey = self._oracle, version.code, version.survey
        # Changing over from one way of trying to the other costs most, so it is done seldom.
        chunks = (edits[at : at + 5 * BATCH] for at in range(0, len(edits), 5 * BATCH))
        edits = [
            e for chunk in chunks for e in sorted(chunk, key=lambda e: e.reloads and not e.sure)
        ]
        hopeless = {""}
        requests, left, is_recorded = 0, PATIENCE, False
        while edits and left > 0 and not self._is_spent:
            size = 1 if edits[0].reloads else BATCH // 8 if oracle.checks[target].cpu else BATCH
            batch = edits[: next((i for i, e in enumerate(edits[:size]) if i and e.reloads), size)]
            try:
                if batch[0].reloads:
                    self._reloads += 1
                    digests = [f"new {len(edits)}" if self._reloads <= MOST_RELOADS else ""]
                else:
                    if not (is_recorded and oracle.holds(code.texts)):
                        oracle.open(code.texts)
                        same, requests = oracle.record(target, survey)
                        hopeless, is_recorded = hopeless | {same}, True
                    digests = oracle.screen(target, [code.swaps(each) for each in batch], survey)
                batch = batch[: len(digests)]
                for edit, digest in zip(batch, digests, strict=True):
                    self.candidates += 1
                    at_error = not finds.past_error and _is_at_error(version, target, edit)
                    if (digest in hopeless and not at_error) or edit.splices in finds.seen:
                        continue
                    if self._is_spent:
                        break
                    outcome, asked = oracle.outcome(target, self._made(version, edit), survey)
                    if self._needs_adapting(survey.outcomes[target], outcome):
                        # The code now runs, and only loading it anew can find its own names.
                        edit = edit._replace(reloads=True)
                        outcome, _ = oracle.outcome(target, self._made(version, edit), survey)
                    if outcome.status == "passed":
                        self._consider(version, edit, target, finds)
                        if finds.best and not finds.best.failing:
                            return
                    elif asked <= requests:  # the same answers to the same requests fail again
                        hopeless.add(digest)
                    before, now = survey.outcomes[target].raised, outcome.raised
                    if at_error and before and (not now or now.text != before.text):
                        finds.past_error = edit, target
            except SandboxLost:
                pass
            edits = edits[len(batch) :]
            left -= len(batch) if finds.best else 0

    def _needs_adapting(self, before: Outcome, now: Outcome) -> bool:
        """Whether an edit has cured an error that kept the adapter from seeing the class."""
        if not (before.raised and before.raised.file) or self._adaptations >= MOST_ADAPTED:
            return False
        is_built = before.raised.function == "__init__" and now.status == "passed"
        is_needed = is_built or is_of_our_calling(now)
        self._adaptations += is_needed
        return is_needed

    def _made(self, version: EditedCode, edit: CodeEdit) -> list[list[object]]:
        """Load the version with the edit. Gives the functions to exchange, if that will do."""
        if edit.reloads:
            self._oracle.open(edited(version.code.texts, [edit]))
            return []
        if not self._oracle.holds(version.code.texts):
            self._oracle.open(version.code.texts)
            self._oracle.survey()  # a function must have been loaded to be exchanged
        return version.code.swaps(edit)

    def _consider(self, version: EditedCode, edit: CodeEdit, target: str, finds: Finds) -> None:
        """Judge an edit that passes one check, first on those that have refused others."""
        finds.seen.add(edit.splices)
        checks, swaps = self._oracle.checks, self._made(version, edit)
        own = [n for n in version.failing if checks[n].info.part == checks[target].info.part]
        # Once a part is mended, only an edit that mends more is worth a look.
        wanted = version.failing if finds.best else own
        last = [name for name in own[-1:] if not checks[name].cpu]
        for name in list(dict.fromkeys([*finds.hardest, *last]))[:4]:
            if name != target and (name in wanted or version.survey.passes(name)):
                outcome, _ = self._oracle.outcome(name, swaps, version.survey)
                if outcome.status == "failed":
                    finds.hardest.insert(0, name)
                    finds.partial += [(edit, target)] * (name in own)
                    return
        reached = self._judged(version, edit, target, strict=True, hardest=finds.hardest)
        if reached and not self._is_trusted_last(reached):
            finds.partial.append((edit, target))
            finds.hardest[:0] = [name for name in reached.failing if name in own][:1]
        elif reached and (not finds.best or reached.passed > finds.best.passed):
            finds.best = reached
            finds.hardest[:0] = [name for name in reached.failing if name in version.failing][:1]

    def _is_trusted_last(self, version: EditedCode) -> bool:
        last = EditedCode(version.code, version.survey, version.failing, version.steps[-1:])
        return self._is_trusted(last)

    def _partial(self, version: EditedCode, finds: Finds) -> Iterator[EditedCode]:
        """The two edits that mend most, of those that leave something wrong in their part."""
        by_check: dict[str, list[CodeEdit]] = {}
        for edit, target in finds.partial:
            by_check.setdefault(target, []).append(edit)
        turns = [(i, t, e) for t, edits in by_check.items() for i, e in enumerate(edits)]
        judged = (
            self._judged(version, edit, target, strict=False)
            for _, target, edit in sorted(turns, key=lambda turn: turn[0])[:MOST_PARTIAL]
            if not self._is_spent
        )
        better = [each for each in judged if each and each.passed > version.passed]
        yield from sorted(better, key=lambda each: -each.passed)[:2]

    def _judged(
        self,
        version: EditedCode,
        edit: CodeEdit,
        target: str,
        strict: bool,
        hardest: list[str] | None = None,
    ) -> EditedCode | None:
        """The version with this edit, unless it breaks what worked: one check if `strict`."""

        def gives_up(survey: Verdicts) -> bool:
            doubted = survey.doubtful - version.survey.doubtful
            worked = filter(version.survey.passes, survey.outcomes)
            broken = [name for name in worked if name in doubted or not survey.passes(name)]
            broken = [name for name in broken if self._oracle.checks[name].info.points]
            if hardest is not None:
                hardest[:0] = broken[:1]
            if _is_endless(version) and not edit.sure and _raised(survey) - _errors(version):
                return True  # any error ends a loop
            return len(broken) > (0 if strict else 2)

        try:
            survey = self._oracle.survey(self._made(version, edit), gives_up)
        except SandboxLost:
            return None
        if survey is None:
            return None
        code = version.code.with_texts(edited(version.code.texts, [edit]))
        if _line_count(code) != _line_count(version.code) and not edit.reloads:
            # Only the exchanged function has its new line numbers.
            lines = version.survey.lines
            if any(not survey.passes(name) for name in survey.outcomes):
                return self._judged(version, edit._replace(reloads=True), target, strict)
            survey.lines = lines
        if self._goes_around(version.code, code, survey) or _skips_error(version, edit, survey):
            return None
        routine = code.routine_at(edit.file, edit.splices[0].start)
        step = FoundEdit(edit, target, (edit.file, routine.name if routine else ""))
        failing = self._unwritten.others(code, survey.outcomes, survey.lines)
        return EditedCode(code, survey, failing, (*version.steps, step))

    def _goes_around(self, before: ParsedCode, after: ParsedCode, survey: Verdicts) -> bool:
        """Whether an edit drops the use of a graded function that is still wrong.

        The slip is then in that function, and a check that now passes does so by chance.
        """
        failed = (survey.lines.get(name, ()) for name in survey.outcomes if not survey.passes(name))
        wrong = {routine.name for routine in after.routines_on(set().union(*failed))}
        return any(
            _uses(after, name) < _uses(before, name) for name in wrong & self._unwritten.names
        )


def _skips_error(version: EditedCode, edit: CodeEdit, survey: Verdicts) -> bool:
    """Whether the edit only keeps a statement that raised from running. The slip is in that one."""
    errors = (o.raised for o in version.survey.outcomes.values() if o.raised and o.raised.file)
    script, ran = version.code.scripts[edit.file], set().union(*survey.lines.values())
    if any("\n" in new + script.text[start:end] for start, end, new in edit.splices):
        return False  # the lines have other numbers now
    changed = {script.line_of(splice.start) for splice in edit.splices if splice.text.strip()}
    for line in {e.line for e in errors if e.file == edit.file and e.type != "SyntaxError"}:
        statements = (
            s for r in version.code.routines_on({(edit.file, line)}) for s in r.statements
        )
        for statement in (each for each in statements if line in own_lines(each)):
            lines = {(edit.file, number) for number in own_lines(statement)}
            was_run = any(not lines.isdisjoint(each) for each in version.survey.lines.values())
            is_meant = isinstance(statement, ast.Raise) or not changed.isdisjoint(
                own_lines(statement)
            )
            if was_run and not is_meant and lines.isdisjoint(ran):
                return True
    return False


def _uses(code: ParsedCode, name: str) -> int:
    return sum(routine.reads[name] for routine in code.routines)


def _line_count(code: ParsedCode) -> int:
    return sum(len(script.lines) for script in code.scripts.values())


def _errors(version: EditedCode) -> set[tuple[str, str]]:
    return _raised(version.survey)


def _raised(survey: Verdicts) -> set[tuple[str, str]]:
    raised = (outcome.raised for outcome in survey.outcomes.values())
    return {(each.type, each.text) for each in raised if each}


def _is_endless(version: EditedCode) -> bool:
    return any(kind in (ENDLESS, "RecursionError") for kind, _ in _errors(version))


def _is_at_error(version: EditedCode, target: str, edit: CodeEdit) -> bool:
    """Whether the edit corrects something that is surely wrong, where the check's error is."""
    raised = version.survey.outcomes[target].raised
    if not (edit.sure and raised and raised.file == edit.file):
        return False
    script = version.code.scripts[edit.file]
    return any(script.line_of(splice.start) == raised.line for splice in edit.splices)
