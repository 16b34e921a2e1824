"""How a student's numbers are laid out beside the right ones."""

from grader.results import Value

USUAL_DIGITS = 4
MOST_DIGITS = 12


def digits_for(expected: Value, got: Value | None, cell: tuple[int, int] | None = None) -> int:
    """Enough significant digits for two values that differ (at `cell`) not to look the same."""
    pairs = [
        (a, b)
        for i, rows in enumerate(zip(expected.rows, got.rows if got else (), strict=False))
        for j, (a, b) in enumerate(zip(*rows, strict=False))
        if cell is None or cell == (i, j)
    ]
    for digits in range(USUAL_DIGITS, MOST_DIGITS + 1):
        if any(f"{a:.{digits}g}" != f"{b:.{digits}g}" for a, b in pairs):
            return digits
    return USUAL_DIGITS


def cut_sides(value: Value) -> set[str]:
    """The sides on which the array goes on beyond what is shown."""
    shape = value.shape or ()
    height, width = (1, 1, *shape)[-2:]
    top, left = value.corner
    cut = {
        "top": top > 0,
        "left": left > 0,
        "bottom": top + len(value.rows) < height,
        "right": left + len(value.rows[0]) < width,
    }
    return {side for side, goes_on in cut.items() if goes_on}
