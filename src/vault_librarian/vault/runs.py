"""How the last rotation went, kept outside the vault for `schedule status` and the next context."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .. import user


class Run(NamedTuple):
    time: str
    is_ok: bool
    message: str


def last_run(root: Path) -> Run | None:
    stored = user.Store.of_vault(root, "rotation").read()
    return Run(**stored) if stored else None


def record_run(root: Path, is_ok: bool, message: str) -> None:
    """Note a run that has just ended. This needs no settings, since they may be what failed."""
    with user.Store.of_vault(root, "rotation").editing() as stored:
        stored.update(time=user.now().isoformat(timespec="seconds"), is_ok=is_ok, message=message)


@contextmanager
def recording_failure(root: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        record_run(root, False, str(error) or repr(error))
        raise
