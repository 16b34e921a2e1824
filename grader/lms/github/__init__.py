"""GitHub Classroom: its folder of repositories and its roster. It keeps no grades of ours."""

TITLE = "GitHub Classroom"
