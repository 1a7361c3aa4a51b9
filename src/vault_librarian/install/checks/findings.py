"""What a check is, and what it finds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from ...errors import LibrarianError
from ...librarian import Librarian

State = Literal["ok", "note", "fault"]  # a note is something that works, and could work better
Verdict = tuple[State, str, str]  # the state, what was found, and the fix
Check = Callable[[Librarian], Iterator[Verdict]]


@dataclass(frozen=True)
class Finding:
    """One line of the report."""

    subject: str
    state: State
    message: str
    mend: str = ""  # the fix; the name is a key in the JSON output

    def __str__(self) -> str:
        line = f"{self.state:<6}{self.subject}: {self.message}".replace("\n", "\n      ")
        return f"{line}\n      {self.mend}" if self.mend else line


def run(subject: str, check: Callable[[], Iterator[Verdict]]) -> list[Finding]:
    """A check's findings. An error becomes a fault, so that the other checks still run."""
    try:
        return [Finding(subject, *verdict) for verdict in check()]
    except (LibrarianError, OSError) as error:
        return [Finding(subject, "fault", str(error))]
