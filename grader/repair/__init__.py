"""Finds the smallest edits under which a student's own code passes. See docs/repair.md.

1. The checks run once more, to learn which lines each one needs (`oracle`). Lines that only failing
   checks run come first, with the line of an error and those that feed it (`suspects`).
2. Each statement gets its edits, the likeliest first (`candidates`). Besides the general ones, the
   reference's own terms are tried in the student's names (`reference`).
3. The sandbox answers one failed check's requests again for each candidate, and returns a digest of
   the answers. The judge runs the real checks on those that give something new (`search`).
4. Each edit must be needed, and unless it cures a sure error such as an unknown name, it must leave
   no check of its part failing in its function.
5. The mended code is graded in a new process, on the hand-in's own inputs (`confirming`).
"""

from grader.repair.confirming import Regrading
from grader.repair.repairer import Repairer

__all__ = ["Regrading", "Repairer"]
