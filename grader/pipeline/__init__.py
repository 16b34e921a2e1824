"""From an upload to a result. `submission` grades one; `classroom` grades many on an Executor."""
