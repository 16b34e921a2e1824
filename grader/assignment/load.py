"""Loads an assignment, and refuses settings that make no sense or would leak a secret."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from grader.assignment.copies import refuse_old_copies
from grader.assignment.folders import find_assignment
from grader.assignment.graded_code import with_names
from grader.assignment.layers import REFERENCE, Layer, layers_of, place_of_setting
from grader.assignment.merged import merged_folder, sources_of
from grader.assignment.model import Assignment
from grader.errors import UserError
from grader.settings import Settings
from grader.settings.reading import refuse, table_at
from grader.settings.sandbox import FOR_STAFF
from grader.support.paths import located

DEDUCTIONS = ("missing-import",)
NOT_IN_A_NAME = '/\\:*?"<>|'


def load_assignment(name: str | Path, as_written: bool = False) -> Assignment:
    """Load a folder, or else the bundled assignment of that name, with all that it inherits.

    With `as_written`, its `[names]` are not put in: that is for copying its files, not for grading.
    """
    return assignment_of(tuple(layers_of(find_assignment(name))), as_written)


def assignment_of(layers: tuple[Layer, ...], as_written: bool = False) -> Assignment:
    refuse_old_copies(layers)
    folder, settings = layers[0].folder, msgspec.convert(layers[0].merged, Settings)
    if len(layers) > 1 or settings.names:
        settings = msgspec.structs.replace(settings, reference=REFERENCE)
        folder = merged_folder(sources_of(layers, settings), folder)
    if table_at(layers[0].merged, ["code", "names"]) is None:
        reference = (folder / settings.reference).resolve()
        code = with_names(settings.code, folder, reference, settings.names)
        settings = msgspec.structs.replace(settings, code=code)
    problems = []
    if settings.names and not as_written:
        from grader.assignment.names.cache import renamed_assignment  # most have no use for it

        try:
            folder, settings = renamed_assignment(layers, settings)
        except UserError as error:
            problems.append(str(error))
    assignment = Assignment(folder, settings, layers=layers)
    refuse([*_incoherences(assignment), *problems])
    return _guarded(assignment)


def _incoherences(assignment: Assignment) -> Iterator[str]:
    """A setting that names something must name something that is there, or it does nothing."""
    settings, code = assignment.settings, assignment.settings.code

    def at(why: str, *keys: str) -> str:
        return f"{place_of_setting(assignment.layers, keys)}: {why}."

    if not settings.name.strip() or set(settings.name) & set(NOT_IN_A_NAME):
        yield at(f"`name` goes into file names. Give one without any of {NOT_IN_A_NAME}", "name")
    for kind in settings.deductions.keys() - set(DEDUCTIONS):
        yield at(
            f"there is no deduction '{kind}'. Choose {', '.join(DEDUCTIONS)}", "deductions", kind
        )
    for name in code.methods.keys() - set(code.names):
        yield at(f"{name} is not in `names`. Add it there, or correct it", "code", "methods", name)
    modules = {("adapter",): code.adapter} | {("supplied", n): m for n, m in code.supplied.items()}
    for keys, module in modules.items():
        if module and f"{module}.py" not in assignment.guest:
            yield at(f"there is no guest/{module}.py. Write it, or correct the name", "code", *keys)
    if not any(part.enabled and part.points for part in settings.parts.values()):
        yield at("no part carries points. Give one some, or switch one on", "parts")


def _guarded(assignment: Assignment) -> Assignment:
    """The reference and secret data must lie where nothing takes them to students."""
    folder, layers = assignment.folder, assignment.layers
    shared = [located(folder, entry) for entry in assignment.settings.sandbox.data]
    for_staff, places = [assignment.reference], list(shared)
    if folder != assignment.home:  # the originals are no less secret, and a link may lead to one
        for layer in layers:
            for_staff += [layer.reference, *(layer.folder / name for name in FOR_STAFF)]
            places += [located(layer.folder, entry) for entry in assignment.settings.sandbox.data]
        places += [inner for place in places for inner in place.rglob("*") if inner.is_symlink()]
    for place in (place.resolve() for place in places):
        for kept in for_staff:
            if kept.is_relative_to(place) or place.is_relative_to(kept):
                raise UserError(
                    f"{place_of_setting(layers, ['sandbox', 'data'])}: students could read "
                    f"{kept}. Put what they may read in a folder of its own, and list that."
                )
    for name, part in assignment.settings.parts.items():
        paths = assignment.data_of(name) or {}
        for secret in paths.keys() & set(part.requires.secret_data if part.requires else ()):
            path = paths[secret].resolve()
            exposed = any(path.is_relative_to(place.resolve()) for place in (folder, *shared))
            if exposed and not path.is_relative_to(folder / "hidden"):
                where = place_of_setting(layers, ["parts", name, "requires", "secret_data"])
                raise UserError(f"{where}: students could read {path}. Move it into hidden/.")
    return assignment
