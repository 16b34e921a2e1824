"""Canvas: its download, its grade file and its API."""

TITLE = "Canvas"
