"""The student's terminal: their language, in characters that it can show."""

import sys
from typing import Any

from grader.feedback import printable
from grader.messages import Wording
from grader.results import Message
from grader.settings import Language


class Console:
    def __init__(self, language: Language) -> None:
        self.say = Wording(language)
        self.encoding: str = sys.stdout.encoding or "utf-8"

    def line(self, text: str = "") -> None:
        print(printable(text, self.encoding), flush=True)

    def tell(self, message: Message | str, /, **args: Any) -> None:
        self.line(self.say(message, **args))

    def warn(self, message: Message | str, /, **args: Any) -> None:
        print(printable(self.say(message, **args), self.encoding), file=sys.stderr, flush=True)

    def agrees(self, question: str) -> bool:
        """Yes, unless someone is there to say no."""
        if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
            return True
        try:
            answer = input(printable(self.say(question), self.encoding) + " ")
        except EOFError:
            return False
        return answer.strip().lower() in ("", "y", "yes", "o", "oui")
