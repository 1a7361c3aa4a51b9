"""Checks of this machine: the search model and the schedule."""

from collections.abc import Iterator

from ...librarian import Librarian
from ...search import meaning
from .. import schedule
from .findings import Check, Verdict


def _model(librarian: Librarian) -> Iterator[Verdict]:
    status, is_ready = librarian.session.read(
        lambda index: (meaning.status(index), meaning.is_ready(index))
    )
    yield ("ok", status, "") if is_ready else ("note", status, "Run `librarian index`.")


def _schedule(librarian: Librarian) -> Iterator[Verdict]:
    status = schedule.status(librarian.root)
    yield "fault" if status.problem else "ok" if status.scheduler else "note", str(status), ""


CHECKS: dict[str, Check] = {"Model": _model, "Schedule": _schedule}
