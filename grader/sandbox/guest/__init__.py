"""The only code of ours that runs in the sandbox. Students can read it.

It needs the standard library and numpy, and imports nothing else from `grader`.
"""
