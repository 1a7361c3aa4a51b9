"""What a vault's own settings change about how its notes are read and written."""

from typing import NamedTuple

from .kinds import Kind
from .tasks.settings import TaskSettings


class Conventions(NamedTuple):
    headings: tuple[tuple[Kind, str], ...] = ()  # the owner's own names for each kind
    tasks: TaskSettings = TaskSettings()


USUAL = Conventions()
