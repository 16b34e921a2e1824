"""Everything that a kit holds, by path."""

import json

import msgspec
from msgspec.structs import replace

from grader.assignment import Assignment
from grader.authoring.translated_starter import mistranslations
from grader.errors import UserError
from grader.feedback.guide import guides
from grader.intake.kit_files import LAUNCHER, sealed, starter_marks
from grader.intake.names import KIT_ENGINE
from grader.judge.diagnosis import Signatures
from grader.judge.symptoms import question_of
from grader.kit.engine import LIBRARIES, distributions_of, engine_files, requirements
from grader.kit.leaks import refuse_leaks
from grader.kit.public import own_data, public_files
from grader.kit.sources import libraries
from grader.kit.starter import imported_by, starter_files
from grader.messages import Wording
from grader.pipeline.catalogue import SIGNATURES_FILE, catalogue, reference_files
from grader.pipeline.requirements import unmet
from grader.pipeline.submission import Grader
from grader.results import Files, digest_of
from grader.sandbox.preparation import data_files, prepare
from grader.selfcheck.manifest import ASSIGNMENT_FOLDER, MANIFEST_FILE, Manifest
from grader.settings import Language, Part, Settings
from grader.settings.lateness import Lateness
from grader.support.paths import bundled
from grader.support.requirements import package_of

# A student who runs pytest in the kit's folder means their own tests.
NOT_FOR_PYTEST = b'collect_ignore_glob = ["*"]\n'
LAUNCHER_WORDS = ("old-python", "no-engine", "packages", "install", "damaged")


def kit_files(assignment: Assignment, language: Language) -> Files:
    """Raises UserError if they would hold what students must not get."""
    if problem := next(mistranslations(assignment), None):
        raise UserError(f"No kit was written: {problem}")
    settings = assignment.settings
    public, imported = public_files(assignment)
    data = {n: f.read_bytes() for n, f in data_files(settings.sandbox, assignment.folder).items()}
    say = Wording(language)
    starter = starter_files(assignment, say)
    texts = guides(assignment, starter)
    written = {f"guide/{name[6:]}": text.encode() for name, text in texts.items()}
    refuse_leaks(assignment, {**public, **data, **assignment.starters, **written})

    needs, wants = _requirements(assignment, imported)
    ours = {
        **texts,
        LAUNCHER: f"{_launcher(say)}\n{starter_marks(starter)}",
        "requirements.txt": _requirements_file(sorted({*needs, *wants}), settings, say),
    }
    if taken := [name for name in starter if name.lower() in map(str.lower, ours)]:
        raise UserError(f"The kit has its own {taken[0]}. Rename the one in starter/.")
    top = {**starter, **{name: sealed(name, text) for name, text in ours.items()}}

    at_home = replace(
        settings,
        language=language,
        reference="",
        parts={name: _part_at_home(assignment, name) for name in settings.parts},
        lateness=Lateness(),  # it names students
        sandbox=replace(settings.sandbox, data=tuple(data)),
    )
    inside = {**public, **data, SIGNATURES_FILE: msgspec.msgpack.encode(_signatures(assignment))}
    translations = {each: dict(files) for each, files in assignment.translations.items()}
    manifest = Manifest(at_home, dict(assignment.starter), digest_of(top), translations)
    engine = {
        **engine_files(),
        **{f"{ASSIGNMENT_FOLDER}/{name}": content for name, content in inside.items()},
        MANIFEST_FILE: msgspec.msgpack.encode(manifest),
        "needs.txt": "".join(f"{line}\n" for line in needs).encode(),
        "conftest.py": NOT_FOR_PYTEST,
    }
    return top | {f"{KIT_ENGINE}/{name}": content for name, content in engine.items()}


def _launcher(say: Wording) -> str:
    """check.py. It holds its own words, which it needs when the engine cannot start."""
    words = {name: say(f"kit.launcher.{name}") for name in LAUNCHER_WORDS}
    template = (bundled("templates") / "kit" / LAUNCHER).read_text("utf-8")
    return template.replace("WORDS = {}", f"WORDS = {json.dumps(words, indent=4)}")


def _requirements(assignment: Assignment, imported: set[str]) -> tuple[list[str], list[str]]:
    """What the self-check cannot start without, and what else the student's work will need.

    The latter is what the starter imports, and what the sandbox preloads for every student, such as
    matplotlib for figures, if the reference uses it.
    """
    settings = assignment.settings
    extras = (part.requires for part in settings.parts.values() if part.requires)
    optional = libraries(module for extra in extras for module in extra.modules)
    needed = distributions_of(libraries(imported) - optional) | set(LIBRARIES)
    solution = libraries(imported_by(reference_files(assignment)))
    wanted = libraries(imported_by(assignment.starter))
    wanted |= solution & libraries(settings.sandbox.preload)
    listed = settings.sandbox.packages
    return requirements(needed, listed), requirements(distributions_of(wanted - optional), listed)


def _part_at_home(assignment: Assignment, name: str) -> Part:
    """Secret data that stays with the assignment is for hidden checks, so it is not looked for."""
    part = assignment.settings.parts[name]
    if not part.requires:
        return part
    kept = own_data(assignment, name)
    elsewhere = tuple(file for file in part.requires.secret_data if file not in kept)
    return replace(part, requires=replace(part.requires, secret_data=elsewhere))


def _signatures(assignment: Assignment) -> Signatures:
    if not catalogue(assignment):
        return Signatures({}, ())
    assignment = assignment.without(unmet(assignment, "none"))
    with Grader(assignment, prepare("none", assignment.sandbox, assignment.folder)) as grader:
        public = [question_of(info.id) for info in grader.judge.suite.infos if info.public]
        return grader.signatures.public(public)


def _requirements_file(needs: list[str], settings: Settings, say: Wording) -> str:
    """In ASCII, since pip reads it in the system's encoding."""
    lines = list(needs)
    names = set(map(package_of, needs))
    if others := [line for line in settings.sandbox.packages if package_of(line) not in names]:
        lines += ["", f"# {say('kit.also-when-grading')}"]
        lines += [f"# {line}" for line in others]
    return "\n".join(lines) + "\n"
