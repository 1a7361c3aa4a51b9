"""How the hooks of a turn last went. They fail in silence, so `doctor` has to speak for them."""

from pathlib import Path
from typing import Any, Literal

from ... import user

Job = Literal["recall", "capture", "saving"]


def outcomes(root: Path) -> dict[str, Any]:
    """Each job that is failing, with its time and cause, and under "saved" the last capture."""
    return _store(root).read()


def record_problem(root: Path, job: Job, cause: str) -> None:
    """Note why a job failed or, with no cause, that it works again."""
    if cause or job in outcomes(root):
        with _store(root).editing() as stored:
            stored[job] = (_now(), cause)
            if not cause:
                del stored[job]


def record_saved(root: Path, source: str) -> None:
    with _store(root).editing() as stored:
        stored["saved"] = (_now(), source)


def _store(root: Path) -> user.Store:
    return user.Store.of_vault(root, "hooks")


def _now() -> str:
    return f"{user.now():%Y-%m-%d %H:%M}"
