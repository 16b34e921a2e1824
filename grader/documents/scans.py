"""Has a hand-in's scanned pages read, one at a time and up to their limit."""

from msgspec.structs import replace

from grader.documents import limits
from grader.documents.capped import Budget, Caps
from grader.documents.formats.text import continues
from grader.documents.model import Block, Cause, Unreadable


class ScanReader:
    """For one hand-in. A page takes seconds, so pages have a time of their own."""

    def __init__(self, caps: Caps) -> None:
        seconds = 2 * caps.file_seconds
        self.budget = Budget(replace(caps, file_seconds=seconds, hand_in_seconds=8 * seconds))
        self.pages_left = limits.SCANS

    def read(self, name: str, blocks: list[Block]) -> tuple[list[Block], Cause | None]:
        """The blocks with each scan replaced by what it holds, and why one was not, if so."""
        result: list[Block] = []
        causes: list[Cause] = []
        found_something = False
        for block in blocks:
            if block.kind != "scan":
                result.append(block)
                continue
            try:
                page = self._page(name, block)
            except Unreadable as error:
                causes.append(error.cause)
                page = as_pictures([block])
            found_something |= bool(page)
            if page and result and _runs_on(result[-1], page[0]):
                result[-1] = replace(result[-1], text=f"{result[-1].text} {page.pop(0).text}")
            result += page
        return result, next(iter(causes), None if found_something else "scanned")

    def _page(self, name: str, scan: Block) -> list[Block]:
        if not limits.HAS_OCR:
            raise Unreadable("no-ocr")
        if not (self.pages_left and scan.data):
            raise Unreadable("scans")
        self.pages_left -= 1
        blocks = self.budget.run("scan", name, scan.data, list[Block])
        if blocks == [Block("picture")]:
            self.pages_left += 1
            return as_pictures([scan])
        return [replace(block, page=scan.page) for block in blocks]


def as_pictures(blocks: list[Block]) -> list[Block]:
    """The same blocks, with each scan taken for a mere picture."""
    return [replace(b, kind="picture") if b.kind == "scan" else b for b in blocks]


def _runs_on(last: Block, first: Block) -> bool:
    return last.kind == first.kind == "text" and continues(last.text, first.text, full=False)
