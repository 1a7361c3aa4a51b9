"""Has the system's own scheduler rotate a vault, and tells whether that is working."""

import os
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from .. import user
from ..errors import StorageError
from ..vault.runs import Run, last_run
from .schedulers import Cron, Launchd, Scheduler, Systemd, TaskScheduler, job_name

SCHEDULERS: dict[str, type[Scheduler]] = {
    "systemd": Systemd,
    "cron": Cron,
    "launchd": Launchd,
    "schtasks": TaskScheduler,
}

_OVERDUE = timedelta(days=8)
_REINSTALL = "Run `librarian schedule install`."


@dataclass(frozen=True)
class Status:
    """The result of `schedule status`."""

    scheduler: str | None  # None if nothing is scheduled
    last_run: Run | None
    problem: str | None  # what is wrong, and what to do about it

    def __str__(self) -> str:
        lines = [f"Not scheduled. {_REINSTALL}", "Last run: never."]
        if self.scheduler:
            lines[0] = f"Scheduled with {self.scheduler}: {SCHEDULERS[self.scheduler].pace}."
        if run := self.last_run:
            lines[1] = f"Last run: {run.time}, {f'ok. {run.message}' if run.is_ok else 'failed.'}"
        return "\n".join([*lines, *filter(None, [self.problem])])


def install(root: Path, name: str | None = None) -> str:
    """Schedule a vault's rotation, in place of any schedule that it has."""
    name = name or _default_scheduler(root)
    job = SCHEDULERS[name](root)
    if not shutil.which(job.program):
        raise StorageError(
            f"{job.program} is not installed. Install {name}, or choose with --scheduler."
        )
    files = job.files()
    new_files = [path for path in files if not path.exists()]
    for path, text in files.items():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_text(text, job.encoding, "surrogateescape")
    try:
        job.start()
    except StorageError:
        for path in new_files:
            path.unlink()
        raise
    with _record(root).editing() as record:
        if record.get("scheduler", name) != name:
            _uninstall(SCHEDULERS[record["scheduler"]](root))
        now = user.now().isoformat(timespec="seconds")
        record.update(scheduler=name, python=sys.executable, time=now)
    done = f"Scheduled the rotation of {root} with {name}: {job.pace}."
    return "\n".join(filter(None, [done, job.caution()]))


def preview(root: Path, name: str | None = None) -> str:
    """What `install` would write, for any system's scheduler."""
    files = SCHEDULERS[name or _default_scheduler(root)](root).preview()
    return "\n".join(f"==> {place}\n{text}" for place, text in files.items()).rstrip()


def remove(root: Path) -> str:
    """Remove the job from every scheduler, so that it goes even if our record of it is lost."""
    names = " and ".join(name for name, kind in SCHEDULERS.items() if _uninstall(kind(root)))
    _record(root).delete()
    return f"Removed the schedule from {names}." if names else "Nothing was scheduled."


def status(root: Path) -> Status:
    """The state of a vault's schedule, even if its settings are broken or its folder is gone."""
    record, run = _record(root).read(), last_run(root)
    name = record["scheduler"] if record.keys() == {"scheduler", "python", "time"} else None
    problem = _why_not_starting(root, record, run) if name else None
    if not problem and run and not run.is_ok:
        problem = f"The last rotation failed: {run.message}\nFix that, and run `librarian rotate`."
    return Status(name, run, problem)


def _record(root: Path) -> user.Store:
    """What `install` last did: the `scheduler`, the `python` that it runs, and the `time`."""
    return user.Store(user.folder("state") / f"{job_name(root)}.json")


def _why_not_starting(root: Path, record: dict[str, str], run: Run | None) -> str | None:
    """Why no rotation would even start, and so none could record its failure."""
    name, job = record["scheduler"], SCHEDULERS[record["scheduler"]](root)
    if not _is_active(job) or not all(path.exists() for path in job.files()):
        return f"The {name} entry is gone or disabled. {_REINSTALL}"
    if not os.path.exists(record["python"]):
        return f"The entry runs {record['python']}, which is gone. {_REINSTALL}"
    latest = max(map(datetime.fromisoformat, [record["time"], run.time if run else record["time"]]))
    if user.now() - latest > _OVERDUE:
        return f"Nothing has run since {latest.date()}. Check that {name} is running."
    return None


def _default_scheduler(root: Path) -> str:
    if own := {"darwin": "launchd", "win32": "schtasks"}.get(sys.platform):
        return own
    return "systemd" if shutil.which(Systemd.program) and Systemd(root).is_running() else "cron"


def _is_active(job: Scheduler) -> bool:
    with suppress(StorageError):  # it is not for this user
        return bool(shutil.which(job.program)) and job.is_registered()
    return False


def _uninstall(job: Scheduler) -> bool:
    """Stop a job and delete its files, and return whether there was anything to remove."""
    if was_active := _is_active(job):
        job.stop()
    files = [path for path in job.files() if path.exists()]
    for path in files:
        path.unlink()
    return was_active or bool(files)
