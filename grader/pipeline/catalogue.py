"""An assignment's mistakes with their signatures, and its rubric.

Signatures are computed from the mutants once and kept in the cache. A student kit, which has no
mutant, carries them in a file instead.
"""

from collections.abc import Callable
from contextlib import suppress

import msgspec

from grader.assignment import Assignment, read_folder
from grader.assignment.own_messages import message_files, read_messages
from grader.errors import UserError
from grader.intake import unpack
from grader.judge.diagnosis import Known, Signatures
from grader.judge.mistakes import MISTAKES_FILE, load_mistakes, problems_in_mistakes
from grader.judge.suite import Suite, undefined_names, ungraded_names
from grader.judge.symptoms import question_of
from grader.loading import find_program
from grader.results import Choice, Files, Rubric, digest_of
from grader.sandbox.environment import fingerprint
from grader.settings.reading import problems_of, refuse
from grader.support.disk import swapped_in
from grader.support.engine import engine_version
from grader.support.paths import cache_dir

SIGNATURES_FILE = "signatures.msgpack"


def rubric_of(assignment: Assignment, suite: Suite) -> Rubric:
    """What is wrong in the author's files is raised here, before any student is graded."""
    if not (assignment.folder / SIGNATURES_FILE).is_file():
        refuse(problems_beside(assignment, suite))
    mistakes = {known.info.id: known.info for known in catalogue(assignment)}
    return Rubric(assignment.settings, suite.infos, mistakes, assignment.messages)


def problems_beside(assignment: Assignment, suite: Suite, is_whole: bool = True) -> list[str]:
    """What is wrong in the author's files, beyond what loading the suite finds."""
    problems = problems_of(lambda: assignment.starter)
    if not problems:  # a reference that cannot be read defines nothing
        problems += ungraded_names(suite, assignment)
    problems += undefined_names(suite)
    for file in message_files(assignment.folder):
        problems += problems_of(read_messages, file)
    if (assignment.folder / MISTAKES_FILE).is_file():
        code = None
        try:
            code = reference_code(assignment) or reference_files(assignment)
        except UserError as error:
            problems.append(str(error))
        questions = [*(probe.name for probe in suite.probes), *map(question_of, suite.checks)]
        problems += problems_in_mistakes(assignment, code, questions if is_whole else None)
    return problems


def catalogue(assignment: Assignment) -> tuple[Known, ...]:
    """The mistakes. Their signatures may be missing."""
    if stored := _stored(assignment):
        return stored.mistakes
    return tuple(
        Known(mistake.info(name), mistake.parts, mistake.any_answer)
        for name, mistake in load_mistakes(assignment).items()
    )


def reference_files(assignment: Assignment) -> Files:
    """The model hand-in, as the judge would see it."""
    if not assignment.reference.is_dir():
        raise UserError(
            f"There is no reference solution in {assignment.reference}: "
            "put it there, or correct `reference` in assignment.toml."
        )
    return unpack(read_folder(assignment.reference))[0]


def reference_code(assignment: Assignment) -> Files:
    """The files of the model hand-in that hold the graded code: those that mutants change."""
    files = reference_files(assignment)
    return {name: files[name] for name in find_program(files, assignment, Choice()).graded_files}


def known_signatures(assignment: Assignment, compute: Callable[[], Signatures]) -> Signatures:
    if stored := _stored(assignment):
        return stored
    from filelock import FileLock

    code, parts = reference_code(assignment), assignment.settings.judged_parts
    key = fingerprint(engine_version(), assignment.fingerprint, digest_of(code), sorted(parts))
    file = cache_dir() / f"signatures-{key}.msgpack"
    with FileLock(file.with_suffix(".lock")):
        with suppress(FileNotFoundError, msgspec.DecodeError):  # a power cut can leave it empty
            return msgspec.msgpack.decode(file.read_bytes(), type=Signatures)
        table = compute()
        with swapped_in(file) as partial:
            partial.write_bytes(msgspec.msgpack.encode(table))
        return msgspec.msgpack.decode(file.read_bytes(), type=Signatures)


def _stored(assignment: Assignment) -> Signatures | None:
    file = assignment.folder / SIGNATURES_FILE
    return msgspec.msgpack.decode(file.read_bytes(), type=Signatures) if file.is_file() else None
