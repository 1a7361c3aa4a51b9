"""The schedulers of each system, and how each is told to rotate a vault."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
from abc import ABC, abstractmethod
from html import escape
from pathlib import Path

from .. import user
from ..errors import InputError, StorageError

_HOUR = 9  # after any likely `day_starts`, so that a week is summarised on the day after it

# A scheduler starts with next to no environment. These say where the user's own files are.
_FOLDERS = ("HOME", "LIBRARIAN_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")
_GUARDED_BY_MACOS = (
    "Desktop",
    "Documents",
    "Downloads",
    "Library/Mobile Documents",
    "Library/CloudStorage",
)

_SYSTEMD_SERVICE = """\
[Unit]
Description=Vault Librarian: weekly summaries and rotation

[Service]
Type=oneshot
Nice=10
ExecStart={command}
"""
_SYSTEMD_TIMER = f"""\
[Unit]
Description=Vault Librarian: weekly summaries and rotation

[Timer]
OnCalendar=*-*-* {_HOUR:02}:00
Persistent=true

[Install]
WantedBy=timers.target
"""
_WINDOWS_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2020-01-01T{hour:02}:00:00</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions>
    <Exec>
      <Command>"{program}"</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"""


class Scheduler(ABC):
    """One scheduler's job for one vault."""

    program: str
    pace = f"daily at {_HOUR:02}:00, or as soon after as the computer is on"
    encoding = "utf-8"

    def __init__(self, root: Path) -> None:
        self.root, self.name = root, job_name(root)

    @abstractmethod
    def files(self) -> dict[Path, str]:
        """The files that describe the job, with their text."""

    @abstractmethod
    def start(self) -> None:
        """Register the job, whose files are in place, instead of any earlier version."""

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def is_registered(self) -> bool: ...

    def preview(self) -> dict[str, str]:
        """All that installing writes, by where it goes."""
        return {str(path): text for path, text in self.files().items()}

    def caution(self) -> str | None:
        """What the user may have to do before the job can run."""
        return None

    def _command(self) -> list[str]:
        """What the job runs. Variables go in arguments, since Task Scheduler can set none."""
        values = {name: os.path.abspath(path) for name in _FOLDERS if (path := os.getenv(name))}
        values["PATH"] = os.pathsep.join(dict.fromkeys(filter(os.path.isabs, os.get_exec_path())))
        words = [sys.executable, "-P", "-m", "vault_librarian", "schedule", "rotate"]
        words += ["--vault", str(self.root), *(f"--env={k}={v}" for k, v in values.items())]
        if any(character < " " for word in words for character in word):
            raise InputError(
                "A scheduler cannot hold a path with a line break or a tab. Rename it."
            )
        return words

    def _state_file(self, suffix: str) -> Path:
        return user.folder("state").absolute() / f"{self.name}{suffix}"

    def _run(self, *arguments: str, text: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([self.program, *arguments], input=text, capture_output=True)

    def _run_checked(self, *arguments: str, text: bytes = b"") -> None:
        if (done := self._run(*arguments, text=text)).returncode:
            raise self._failure(done)

    def _failure(self, done: subprocess.CompletedProcess[bytes]) -> StorageError:
        encoding = "oem" if sys.platform == "win32" else "utf-8"
        complaint = (done.stderr or done.stdout).decode(encoding, "replace").strip().rstrip(".")
        return StorageError(f"{self.program} failed: {complaint}. Fix that, or use --scheduler.")


class Systemd(Scheduler):
    """A systemd user timer."""

    program = "systemctl"

    def files(self) -> dict[Path, str]:
        folder = Path(os.getenv("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
        program, *arguments = self._command()
        words = [program, *(one.replace("$", "$$") for one in arguments)]
        escaped = (re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%") for word in words)
        command = " ".join(f'"{word}"' for word in escaped)
        return {
            folder / f"{self.name}.service": _SYSTEMD_SERVICE.format(command=command),
            folder / f"{self.name}.timer": _SYSTEMD_TIMER,
        }

    def start(self) -> None:
        self._run_checked("--user", "daemon-reload")
        self._run_checked("--user", "enable", "--now", f"{self.name}.timer")

    def stop(self) -> None:
        self._run_checked("--user", "disable", "--now", f"{self.name}.timer")

    def is_registered(self) -> bool:
        return not self._run("--user", "is-enabled", f"{self.name}.timer").returncode

    def is_running(self) -> bool:
        """Whether there is a user manager. Containers, and some logins, have only the program."""
        return not self._run("--user", "show-environment").returncode


class Cron(Scheduler):
    """A line in the user's crontab."""

    program = "crontab"
    pace = "every three hours"  # cron never makes up for a time when the computer was off

    def files(self) -> dict[Path, str]:
        """A script that holds the command, as a long PATH would pass cron's 1,000 characters."""
        return {self._state_file(".sh"): f"#!/bin/sh\nexec {shlex.join(self._command())}\n"}

    def start(self) -> None:
        self._replace_ours(os.fsencode(self._line()))

    def stop(self) -> None:
        self._replace_ours()

    def is_registered(self) -> bool:
        return any(self.name.encode() in line and line[:1] != b"#" for line in self._crontab())

    def preview(self) -> dict[str, str]:
        return super().preview() | {"crontab": self._line() + "\n"}

    def _line(self) -> str:
        command = f"/bin/sh {shlex.quote(str(self._state_file('.sh')))} # rotates {self.root}"
        return "17 */3 * * * " + command.replace("%", r"\%")  # to cron, % starts a new line

    def _crontab(self) -> list[bytes]:
        """Its lines. One that cannot be read is an error, or it would be replaced as if empty."""
        done = self._run("-l")
        if done.returncode and not re.search(b"no crontab|no such file", done.stderr.lower()):
            raise self._failure(done)
        return done.stdout.removesuffix(b"\n").split(b"\n") if done.stdout else []

    def _replace_ours(self, *ours: bytes) -> None:
        others = [line for line in self._crontab() if self.name.encode() not in line]
        self._run_checked("-", text=b"".join(line + b"\n" for line in [*others, *ours]))


class Launchd(Scheduler):
    """A launch agent on macOS."""

    program = "launchctl"

    def files(self) -> dict[Path, str]:
        agent = {
            "Label": self.name,
            "ProgramArguments": self._command(),
            "StartCalendarInterval": {"Hour": _HOUR, "Minute": 0},
            "RunAtLoad": True,  # launchd makes up for sleep, but not for being shut down
            "ProcessType": "Background",
            "MaterializeDatalessFiles": True,  # or a note that iCloud has evicted cannot be read
        }
        plist = Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"
        return {plist: plistlib.dumps(agent).decode()}

    def start(self) -> None:
        if self.is_registered():
            self.stop()
        self._run_checked("bootstrap", self._domain(), *map(str, self.files()))

    def stop(self) -> None:
        self._run_checked("bootout", f"{self._domain()}/{self.name}")

    def is_registered(self) -> bool:
        return not self._run("print", f"{self._domain()}/{self.name}").returncode

    def caution(self) -> str | None:
        guarded = [Path("/Volumes"), *(Path.home().resolve() / one for one in _GUARDED_BY_MACOS)]
        if any(map(self.root.is_relative_to, guarded)):
            return (
                "macOS may keep the job out of this folder. It has just been started: check it "
                "with `librarian schedule status`, which says how to let it in."
            )
        return None

    def _domain(self) -> str:
        if sys.platform == "win32":
            raise InputError("launchd is for macOS. Leave --scheduler out.")
        return f"gui/{os.getuid()}"


class TaskScheduler(Scheduler):
    """A task in the Windows Task Scheduler."""

    program = "schtasks"
    encoding = "utf-16"

    def files(self) -> dict[Path, str]:
        python, *arguments = self._command()
        text = _WINDOWS_TASK.format(
            hour=_HOUR,
            program=escape(python.replace("python.exe", "pythonw.exe")),  # which opens no window
            arguments=escape(subprocess.list2cmdline(arguments), quote=False),
        )
        return {self._state_file(".xml"): text}

    def start(self) -> None:
        self._run_checked("/Create", "/F", "/TN", self.name, "/XML", str(self._state_file(".xml")))

    def stop(self) -> None:
        self._run_checked("/Delete", "/F", "/TN", self.name)

    def is_registered(self) -> bool:
        return not self._run("/Query", "/TN", self.name).returncode


def job_name(root: Path) -> str:
    return f"vault-librarian-{user.vault_key(root)}"
