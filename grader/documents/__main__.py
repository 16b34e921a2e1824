"""`python -m grader.documents SHEET... OUT.ngrams` hashes the text of handouts."""

from pathlib import Path

import click

from grader.assignment import SHEET_SUFFIX
from grader.documents.collect import handout_ngrams
from grader.documents.handouts import dump_ngrams
from grader.errors import UserError


@click.command()
@click.argument(
    "sheets", nargs=-1, required=True, type=click.Path(True, dir_okay=False, path_type=Path)
)
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
def main(sheets: tuple[Path, ...], out: Path) -> None:
    """Write the hashes by which text copied from SHEETS is recognised."""
    if out.suffix != SHEET_SUFFIX:
        raise click.UsageError(f"The last argument is the file to write: end it in {SHEET_SUFFIX}.")
    try:
        ngrams = handout_ngrams(tuple((file.as_posix(), file.read_bytes()) for file in sheets))
    except UserError as error:
        raise click.UsageError(str(error)) from None
    if not ngrams:
        raise click.UsageError("No text was found: give text, Markdown, docx, HTML or PDF files.")
    out.write_text(dump_ngrams(ngrams), "ascii", newline="\n")


if __name__ == "__main__":
    main()
