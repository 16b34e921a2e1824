"""Gets grades to their destinations: a grade file, an LMS's API, an LTI column, the webhook.

Every route asks the same modules:

- `points`: the number that a destination gets;
- `ownership`: whether what a destination holds is ours to replace, or a person's;
- `sending`: how a send is noted in the ledger, and what follows when it fails or gets no answer.

`export/` and `sync/` are the two commands, and `queue` is what the server owes. What is particular
to an LMS is in `grader/lms/`.
"""
