"""Finds the parts that cannot be judged on this machine, and says how to get what they need."""

from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec

from grader.assignment import Assignment
from grader.errors import UserError
from grader.messages import Wording
from grader.results import Message, msg
from grader.sandbox import Backend, prepare
from grader.settings import Text


def unmet(assignment: Assignment, backend: Backend) -> dict[str, Text]:
    """For each such part, what it lacks and how to get it. This installs nothing."""
    found = {}
    for part, needs in assignment.settings.requirements.items():
        causes = []
        packages = [name.partition(".")[0] for name in needs.modules if backend == "none"]
        if absent := [name for name in packages if not find_spec(name)]:
            causes.append(msg("requires.modules", names=absent))
        if backend == "none":
            causes += _wrong_versions(needs.packages, packages)
        if assignment.data_of(part) is None:
            files = [*needs.data, *needs.secret_data]
            causes.append(msg("requires.data", files=files, folders=list(needs.data_from)))
        if causes:
            found[part] = _explained(assignment, part, causes)
    return found


def available(assignment: Assignment, backend: Backend) -> tuple[Assignment, dict[str, Text]]:
    """The assignment without the parts that cannot be judged, and why each was left out."""
    left_out = unmet(assignment, backend)
    assignment = assignment.without(left_out)
    installed = [part for part, needs in assignment.settings.requirements.items() if needs.packages]
    try:
        prepare(backend, assignment.sandbox, assignment.folder)
    except UserError as error:
        if not installed:
            raise
        cause = msg("requires.packages", cause=str(error).rstrip("."))
        left_out |= {part: _explained(assignment, part, [cause]) for part in installed}
        assignment = assignment.without(installed)
        prepare(backend, assignment.sandbox, assignment.folder)  # fails too if they are blameless
    return assignment, left_out


def insist(assignment: Assignment, backend: Backend) -> None:
    """Grades with a part missing would be wrong, so none is given."""
    for part, why in unmet(assignment, backend).items():
        raise UserError(msg("grading.part-cannot-be-graded", part=part, why=why))


def _wrong_versions(packages: tuple[str, ...], modules: list[str]) -> Iterator[Message]:
    """One that is absent may be here under another name, as a build for the GPU or the Mac.

    Then a line that is named after a module, for any platform, holds for what provides that module.
    """
    from importlib.metadata import distributions, packages_distributions

    from packaging.requirements import InvalidRequirement, Requirement

    def versions(name: str) -> list[str]:
        return [found.version for found in distributions(name=name)][:1]

    lines = []
    for text in packages:
        with suppress(InvalidRequirement):  # a path asks for no version
            lines.append(Requirement(text))
    here = {
        line: versions(line.name) for line in lines if not line.marker or line.marker.evaluate()
    }
    if not all(here.values()):
        for line in lines:
            if line.name in modules and not here.get(line) and find_spec(line.name):
                providers = packages_distributions().get(line.name, ())
                here[line] = [version for name in providers for version in versions(name)]
    for line, found in here.items():
        if found and not any(line.specifier.contains(each, prereleases=True) for each in found):
            wanted = str(line.specifier)
            yield msg("requires.version", name=line.name, found=found[0], versions=wanted)


def _explained(assignment: Assignment, part: str, causes: list[Message]) -> Text:
    advice = assignment.settings.requirements[part].advice
    wordings = Wording("en"), Wording("fr")
    en, fr = (" ".join([*map(say, causes), say(advice)]) for say in wordings)
    return Text(en=en, fr=fr)
