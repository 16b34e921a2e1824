"""What one round did, and whom it left out and why."""

from collections import defaultdict
from dataclasses import dataclass, field

from grader.intake.enrolment import label, listed
from grader.results import Author


@dataclass
class Report:
    pulled: int = 0
    sent: list[str] = field(default_factory=list)
    """A line for each push."""
    notes: list[str] = field(default_factory=list)
    people: dict[str, list[Author]] = field(default_factory=lambda: defaultdict(list))
    """By what is to be said of them."""
    faults: int = 0

    def mention(self, what: str, *people: Author) -> None:
        self.people[what] += (person for person in people if person not in self.people[what])

    def fault(self, what: str, *people: Author) -> None:
        self.mention(what.rstrip("."), *people)
        self.faults += 1

    @property
    def remarks(self) -> list[str]:
        groups = (listed(what, map(label, people)) for what, people in self.people.items())
        return [*self.notes, *(line for lines in groups for line in lines)]
