"""Marks across the class: one question or one kind of figure at a time, like answers together."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.shared_work import with_shared_work
from grader.marking import mark_version
from grader.marking.across import Seen, agreement, awaits_mark, mark_many
from grader.marking.alike import (
    FoundAnswer,
    SameAnswer,
    answer_of,
    like_answers,
    outcomes_to_read,
    whole_text,
    words_in,
)
from grader.results import Outcome, msg
from grader.scoring import Action, ClearCheck, GiveItem, Grade, MarkCheck, TakeItem
from grader.server.logs import log
from grader.server.pages import go_to
from grader.server.refusals import Refused
from grader.server.review.forms import CREDITS
from grader.server.review.rows import ROW_KEYS, item_keys, written_checks
from grader.server.review.shared import review_page
from grader.server.rights import sees, visible_grades
from grader.server.sessions import Identity, SignedForm, Staff, text_of
from grader.server.site import Site, TheSite

GROUPS_ON_A_PAGE = 9
"""What a laptop's screen holds, since one key agrees with them all."""
KEPT_GROUPINGS = 200

router = APIRouter()


class Answers:
    """Everyone's written answers and their groups, kept so that each page opens at once."""

    def __init__(self, book: Gradebook) -> None:
        self._book, self._lock = book, threading.Lock()
        self._read: dict[str, tuple[int, dict[str, FoundAnswer]]] = {}
        self._grouped: dict[tuple[str, str], tuple[dict[str, FoundAnswer], list[list[SameAnswer]]]]
        self._grouped = {}

    def groups(self, check: str, grades: Mapping[str, Grade]) -> list[list[SameAnswer]]:
        """Marking does not change them, so a page holds the same groups when it is drawn again."""
        with self._lock:
            written = set(written_checks(self._book.rubric))
            stale = (s for s, g in grades.items() if self._read.get(s, (-1,))[0] < g.version)
            for grade in self._book.grades(stale):
                outcomes = outcomes_to_read(grade).items()
                own = {n: answer_of(o, grade.attempt) for n, o in outcomes if n in written}
                self._read[grade.student.id] = grade.version, own
            found = ((s, self._read.get(s, (0, {}))[1].get(check)) for s in sorted(grades))
            answers = {student: answer for student, answer in found if answer}
            # Shares have no student in common, so any one of them tells which share this is.
            key = check, min(grades, default="") + f" of {len(grades)}"
            if key not in self._grouped or self._grouped[key][0] != answers:
                if len(self._grouped) > KEPT_GROUPINGS:
                    self._grouped.clear()
                self._grouped[key] = answers, like_answers(answers)
            return self._grouped[key][1]


class ShownAnswer(NamedTuple):
    outcome: Outcome
    grades: list[Grade]
    """Of those who gave it."""


class AnswerGroup(NamedTuple):
    key: str
    answers: list[ShownAnswer]
    grades: list[Grade]
    shared_words: frozenset[str]
    """Those that are in each of its answers."""
    is_open: bool
    """Some of its points are still only a proposal."""

    def all_have(self, item: int) -> bool:
        return all(any(own.number == item for own in grade.items) for grade in self.grades)

    def pieces(self, text: str) -> Iterator[tuple[str, bool]]:
        """A text in pieces, each with whether it is a word that another answer lacks."""
        for piece in re.split(r"(\w+)", text) if self.answers[1:] else [text]:
            yield piece, bool(self.answers[1:]) and not self.shared_words >= set(words_in(piece))


def left_to_mark(site: Site, grades: Mapping[str, Grade]) -> dict[str, int]:
    """For each written check: how many students' points are still only a proposal."""
    left = dict.fromkeys(written_checks(site.rubric), 0)
    for grade in grades.values():
        for name, check in grade.checks.items():
            if name in left and check.auto_score is None and grade.parts[check.part].pending:
                left[name] += 1
    return left


def page_of(groups: list[list[SameAnswer]], student: str) -> int:
    """The page that holds a student's answer."""
    holding = (at for at, group in enumerate(groups) if any(student in same for same in group))
    return next(holding, 0) // GROUPS_ON_A_PAGE + 1


@router.get("/review/across")
def across(request: Request, site: TheSite, who: Staff, check: str = "", page: int = 0) -> Response:
    return _page(request, site, who, check, page)


@router.post("/review/across")
def mark_groups(
    request: Request, site: TheSite, who: Staff, form: SignedForm, check: str = "", page: int = 0
) -> Response:
    if check not in written_checks(site.rubric):
        raise Refused(404, msg("server.not-found"))
    verdict, _, group = text_of(form, "mark").partition(":")
    seen = _ticked(form, group, visible_grades(site, who))
    try:
        changed = mark_many(site.book, check, seen, _action_for(check, verdict), by=who.name)
    except UserError as error:
        said = Refused(422, msg("review.said", text=error.message))
        return _page(request, site, who, check, page, said)
    finally:
        site.changes.notify()
    log("staff.decided", name=who.name, students=len(seen) - len(changed))
    if changed:
        said = Refused(409, msg("review.across.changed", n=len(changed)))
        return _page(request, site, who, check, page, said)
    if verdict != "agree":
        return go_to(site.at.review("/across", check=check, page=page))
    left = left_to_mark(site, visible_grades(site, who))
    at = (names := list(left)).index(check)
    following = next((name for name in names[at:] + names[:at] if left[name]), None)
    return go_to(site.at.review("/across", check=following) if following else site.at.review())


@router.get("/review/across-version")
def page_state(
    request: Request, site: TheSite, who: Staff, check: str = "", page: int = 1
) -> dict[str, str]:
    """An open page asks, to show a colleague's marks."""
    grades, is_known = visible_grades(site, who), check in written_checks(site.rubric)
    groups = request.app.state.answers.groups(check, grades) if is_known else []
    return {"version": _stamp(_on_page(groups, page), grades)}


def _on_page(groups: list[list[SameAnswer]], page: int) -> list[list[SameAnswer]]:
    return groups[(page - 1) * GROUPS_ON_A_PAGE : page * GROUPS_ON_A_PAGE]


def _stamp(groups: list[list[SameAnswer]], grades: Mapping[str, Grade]) -> str:
    """Changes with the grade of anyone in these groups."""
    return str(sum(grades[s].version for group in groups for same in group for s in same))


def _ticked(form: FormData, group: str, visible: Mapping[str, Grade]) -> dict[str, Seen]:
    """The students of the ticked answers, in one group or in all."""
    seen = {}
    for answer in map(str, form.getlist("answer")):
        for value in form.getlist(f"student:{answer}") if answer.startswith(group) else ():
            found = re.fullmatch(r"(\d{1,18}) (\S*) (.+)", str(value), re.DOTALL)
            if found and found[3] in visible:
                seen[found[3]] = Seen(int(found[1]), found[2])
    return seen


def _action_for(check: str, verdict: str) -> Callable[[Grade], Action | None]:
    if verdict in CREDITS:
        return lambda _: MarkCheck(check, CREDITS[verdict])
    if verdict == "agree":
        return partial(agreement, check=check)
    if verdict == "clear":
        return lambda grade: ClearCheck(check) if grade.checks[check].by_staff else None
    if found := re.fullmatch(r"(give|take)-(\d{1,9})", verdict):
        action = (GiveItem if found[1] == "give" else TakeItem)(int(found[2]))
        return lambda _: action
    raise Refused(400, msg("server.bad-request"))


def _page(
    request: Request,
    site: Site,
    who: Identity,
    check: str,
    page: int,
    refused: Refused | None = None,
) -> Response:
    grades = visible_grades(site, who)
    left = left_to_mark(site, grades)
    if check not in left:
        check = next((name for name, count in left.items() if count), next(iter(left), ""))
    groups = request.app.state.answers.groups(check, grades) if check else []
    pages = max(1, -(-len(groups) // GROUPS_ON_A_PAGE))
    if not 1 <= page <= pages:
        waiting = (
            at
            for at, group in enumerate(groups)
            if any(awaits_mark(grades[student], check) for answer in group for student in answer)
        )
        page = next(waiting, 0) // GROUPS_ON_A_PAGE + 1
    shown = _on_page(groups, page)
    info, items = next((c for c in site.rubric.checks if c.id == check), None), site.book.items()
    keys = item_keys(items)
    return review_page(
        request,
        "across",
        refused.status if refused else 200,
        check=info,
        checks=[(c, left[c.id]) for name in left for c in site.rubric.checks if c.id == name],
        left=left.get(check, 0),
        groups=list(_shown(site, who, check, shown, grades)),
        items=[
            (item, keys.get(number, ""))
            for number, item in items.items()
            if info and item.part == info.part and not item.retired
        ],
        page=page,
        pages=pages,
        refused=refused,
        mark_version=mark_version,
        whole_text=whole_text,
        stamp=_stamp(shown, grades),
    )


def _shown(
    site: Site,
    who: Identity,
    check: str,
    groups: list[list[SameAnswer]],
    grades: Mapping[str, Grade],
) -> Iterator[AnswerGroup]:
    """Each answer is read in full for one of its authors."""
    may_name, outcomes = cache(partial(sees, site, who)), {}
    for whole in site.book.grades(answer[0] for group in groups for answer in group):
        if outcome := outcomes_to_read(with_shared_work(site.book, whole, may_name)).get(check):
            outcomes[whole.student.id] = outcome
    for key, group in zip(ROW_KEYS, groups, strict=False):
        answers = [
            ShownAnswer(outcomes[students[0]], [grades[student] for student in students])
            for students in group
            if students[0] in outcomes and all(check in grades[s].checks for s in students)
        ]
        if answers:
            words = [frozenset(words_in(answer_of(each.outcome, 0).text)) for each in answers]
            members = [grade for each in answers for grade in each.grades]
            is_open = any(awaits_mark(grade, check) for grade in members)
            yield AnswerGroup(key, answers, members, frozenset.intersection(*words), is_open)
