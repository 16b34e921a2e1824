"""Keeps the files of starter/ that come from the reference in step with it."""

from collections.abc import Iterator

from grader.assignment import Assignment, read_folder, write_folder
from grader.assignment.starter import TO_DO, emptied_files, in_english
from grader.authoring.translated_starter import mistranslations
from grader.results import Files


def starter_of(assignment: Assignment) -> Files:
    """The reference's files that have a marked region, emptied.

    Their marks are in both languages, unless the file has a translation.
    """
    reference = assignment.reference
    made = emptied_files(read_folder(reference), assignment.settings.code.names, reference)
    translated = assignment.translations["fr"]
    return {name: in_english(data) if name in translated else data for name, data in made.items()}


def write_starter(assignment: Assignment) -> None:
    written = read_folder(assignment.folder / "starter")
    for name, content in starter_of(assignment).items():
        if written.get(name) != content:  # one that is right may stay inherited
            write_folder(assignment.home / "starter", {name: content})


def drift(assignment: Assignment) -> Iterator[str]:
    """How starter/ differs from what the reference gives, and a translation from starter/."""
    made = starter_of(assignment)
    for name, content in made.items():
        written = assignment.starter.get(name, b"").replace(b"\r\n", b"\n")
        if in_english(written) != in_english(content):
            yield (
                f"starter/{name} is not what the reference's marked regions give: "
                "run `grader validate` with --write-starter."
            )
    for name, content in assignment.starter.items():
        if name not in made and in_english(TO_DO.encode()) in content:
            yield f"starter/{name} was made from regions that the reference has no more: delete it."
    yield from mistranslations(assignment)
