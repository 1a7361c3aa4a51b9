"""A conversation as every source gives it: what was typed, and each final reply."""

from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b
from typing import NamedTuple

from ..memory.projects.repositories import RemoteFolder
from ..model.entry import Voice
from .sources import Source

MAX_TURNS = 20_000
MAX_CHARACTERS = 100_000_000  # of a conversation's turns together, before they are shortened


class Turn(NamedTuple):
    """A typed prompt, a final reply, or the summary that a client wrote to compact the rest."""

    speaker: Voice
    text: str  # as it came: saving cleans it
    time: datetime | None = None
    id: str = ""  # a hook's own, which tells a repeated event from the same words said again
    cwd: str | None = None  # where it was said, if that may not be where the conversation began


@dataclass
class Conversation:
    source: Source
    id: str  # the client's, which its hooks and its transcript share
    cwd: str | RemoteFolder | None = None
    title: str | None = None
    turns: list[Turn] = field(default_factory=list)
    repo: str | None = None  # its remote or folder, if it is known to have been in a repository
    too_large: list[int] = field(default_factory=list)  # its transcript's lines that were not read
    characters: int = field(default=0, compare=False)  # of all that was added

    @property
    def key(self) -> str:
        return key_of(self.id)

    def add(self, turn: Turn) -> None:
        """Add a turn from a transcript. Of several replies in a row, the last is the final one."""
        if turn.text.strip():
            if self.turns and turn.speaker == self.turns[-1].speaker == "assistant":
                self.turns.pop()
            self.append(turn)

    def append(self, turn: Turn) -> None:
        """Add a turn as it is. Raises ValueError past the limits, so that reading stops there."""
        self.turns.append(turn)
        self.characters += len(turn.text)
        if len(self.turns) > MAX_TURNS or self.characters > MAX_CHARACTERS:
            raise ValueError(
                f"a conversation is over the limit of {MAX_TURNS:,} turns "
                f"or {MAX_CHARACTERS:,} characters"
            )


def key_of(text: str) -> str:
    """A short hash. That of a conversation's id ends its note's name."""
    return blake2b(text.encode(errors="replace"), digest_size=5).hexdigest()
