"""How the hooks of a turn last went. They fail in silence, so `doctor` has to speak for them."""

from typing import Any, Literal

from ... import user
from .vaults import Location

Job = Literal["recall", "capture", "saving"]


def outcomes(location: Location) -> dict[str, Any]:
    """Each job that is failing, with its time and cause, and under "saved" the last capture."""
    return _store(location).read()


def record_problem(location: Location, job: Job, cause: str) -> None:
    """Note why a job failed or, with no cause, that it works again."""
    if cause or job in outcomes(location):
        with _store(location).editing() as stored:
            stored[job] = (_now(), cause)
            if not cause:
                del stored[job]


def record_saved(location: Location, source: str) -> None:
    with _store(location).editing() as stored:
        stored["saved"] = (_now(), source)


def _store(location: Location) -> user.Store:
    return user.Store.of_vault(location, "hooks")


def _now() -> str:
    return f"{user.now():%Y-%m-%d %H:%M}"
