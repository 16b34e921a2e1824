"""`[names]`: a course's own names for an assignment's classes, members, functions and files.

A student's code is never changed, and checks go on speaking the assignment's names. So:

- what stands for a student's work (the starter, the reference, variants and mistakes) is rewritten,
  and so is all wording: `folder.py`, with `code.py` for Python and `words.py` for prose;
- checks reach a member of a student's object through `sandbox/guest/course_names.py`, which knows
  the object's class. That is how two classes can name their `forward` differently, and why the ids
  of parts and checks never change. `checking.py` makes guest modules go that way too;
- names that a check puts in a message are changed in the result: `results.py`.

`table.py` reads the table and refuses what cannot work.
"""
