"""What one round did, and whom it left out and why."""

from collections import defaultdict
from dataclasses import dataclass, field

from grader.intake.enrolment import listed
from grader.results import Author


@dataclass
class RoundReport:
    pulled: int = 0
    sent: list[str] = field(default_factory=list)
    """A line for each push."""
    notes: list[str] = field(default_factory=list)
    people: dict[str, dict[str, Author]] = field(default_factory=lambda: defaultdict(dict))
    """By what is to be said of them."""
    faults: int = 0

    def mention(self, what: str, *people: Author) -> None:
        self.people[what] |= {person.id: person for person in people}

    def fault(self, what: str, *people: Author) -> None:
        self.mention(what.rstrip("."), *people)
        self.faults += 1

    @property
    def remarks(self) -> list[str]:
        groups = (listed(what, people.values()) for what, people in self.people.items())
        return [*self.notes, *(line for lines in groups for line in lines)]
