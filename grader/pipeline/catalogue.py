"""An assignment's mistakes with their signatures, and its rubric.

Signatures are computed from the mutants once and kept in the cache. A student kit, which has no
mutant, carries them in a file instead.
"""

from collections.abc import Callable, Collection
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from grader.assignment import Assignment, read_folder
from grader.errors import UserError
from grader.intake import unpack
from grader.judge.diagnosis import Known, Signatures, wrong_answers
from grader.judge.mistakes import MISTAKES_FILE, load_mistakes, mutant, verify_mistakes
from grader.judge.probes import Signature
from grader.judge.suite import Suite, verify_names
from grader.loading import find_program
from grader.results import Choice, Files, Rubric, digest_of
from grader.sandbox.environment import fingerprint
from grader.support.disk import swapped_in
from grader.support.engine import engine_version
from grader.support.paths import cache_dir

SIGNATURES_FILE = "signatures.msgpack"


def rubric_of(assignment: Assignment, suite: Suite) -> Rubric:
    """What is wrong in the author's files is raised here, before any student is graded."""
    if not (assignment.folder / SIGNATURES_FILE).is_file():
        verify_names(suite)
        if (assignment.folder / MISTAKES_FILE).is_file():
            probes = [probe.name for probe in suite.probes]
            verify_mistakes(assignment, reference_code(assignment), probes)
    mistakes = {known.info.id: known.info for known in catalogue(assignment)}
    return Rubric(assignment.settings, suite.infos, mistakes, assignment.messages)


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


def known_signatures(
    assignment: Assignment,
    signature_of: Callable[[Files, Signature | None, Collection[str]], Signature],
) -> Signatures:
    if stored := _stored(assignment):
        return stored
    from filelock import FileLock

    code, parts = reference_code(assignment), assignment.settings.judged_parts
    key = fingerprint(engine_version(), assignment.fingerprint, digest_of(code), sorted(parts))
    file = cache_dir() / f"signatures-{key}.msgpack"
    with FileLock(file.with_suffix(".lock")):
        with suppress(FileNotFoundError, msgspec.DecodeError):  # a power cut can leave it empty
            return msgspec.msgpack.decode(file.read_bytes(), type=Signatures)
        right, mistakes = signature_of(code, None, parts), load_mistakes(assignment)

        def complete(known: Known) -> Known:
            name = known.info.id
            mutants = (mutant(code, name, way) for way in mistakes[name].ways)
            answers = (signature_of(files, right, known.parts) for files in mutants)
            ways = (wrong_answers(signature, right) for signature in answers)
            return replace(known, signatures=tuple(ways))

        table = Signatures(right, tuple(map(complete, catalogue(assignment))))
        with swapped_in(file) as partial:
            partial.write_bytes(msgspec.msgpack.encode(table))
        return msgspec.msgpack.decode(file.read_bytes(), type=Signatures)


def _stored(assignment: Assignment) -> Signatures | None:
    file = assignment.folder / SIGNATURES_FILE
    return msgspec.msgpack.decode(file.read_bytes(), type=Signatures) if file.is_file() else None
