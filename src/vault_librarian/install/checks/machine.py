"""Checks of this machine: the search model and the schedule."""

import platform
import sysconfig
from collections.abc import Iterator

from ...librarian import Librarian
from ...search import meaning
from ...search.model import missing_package
from .. import schedule
from .findings import Check, Verdict


def _model(librarian: Librarian) -> Iterator[Verdict]:
    if package := missing_package():
        yield "note", *_why_keywords_only(package)
        return
    status, is_ready = librarian.session.read(
        lambda index: (meaning.status(index), meaning.is_ready(index))
    )
    yield ("ok", status, "") if is_ready else ("note", status, "Run `librarian index`.")


def _why_keywords_only(package: str) -> tuple[str, str]:
    system = sysconfig.get_config_var("HOST_GNU_TYPE") or sysconfig.get_platform()
    found = (
        f"Search runs on keywords alone: {package} is not installed. It is left out where it had "
        f"no wheel, and this is Python {platform.python_version()} on {system}."
    )
    fix = (
        "To search by meaning, install again with `uv tool install --python 3.13 '.[meaning]'`. "
        "On Linux that needs glibc 2.27 or later, not musl."
    )
    return found, fix


def _schedule(librarian: Librarian) -> Iterator[Verdict]:
    status = schedule.status(librarian.root)
    yield "fault" if status.problem else "ok" if status.scheduler else "note", str(status), ""


CHECKS: dict[str, Check] = {"Model": _model, "Schedule": _schedule}
