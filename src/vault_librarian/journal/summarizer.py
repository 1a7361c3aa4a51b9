"""The program that writes a week's prose unattended, if the user's configuration names one."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass

from ..errors import SettingsError, StorageError
from ..vault import user

MAX_PROSE = 20_000
REQUEST = (
    "Summarise this week's notes in one or two short paragraphs of plain prose: what moved, what "
    "was decided and why, and what is still open. Use only these notes. Print only the summary."
)


@dataclass(frozen=True)
class Summarizer:
    command: list[str]
    budget: int
    timeout: float

    @classmethod
    def configured(cls) -> "Summarizer | None":
        table = user.read_config().get("summarizer")
        if not table:
            return None
        try:
            command = table["command"]
            words = shlex.split(command) if isinstance(command, str) else list(map(str, command))
            words[0] = os.path.expanduser(words[0])
            return cls(words, int(table.get("budget", 8000)), float(table.get("timeout", 300)))
        except (LookupError, TypeError, ValueError):
            raise SettingsError(
                f"[summarizer] in {user.config_file()} needs a `command`, "
                "and numbers for `budget` and `timeout`."
            ) from None

    def write(self, material: str) -> str:
        name = self.command[0]
        try:
            # An empty folder, so that an assistant run this way finds no vault or project to load.
            with tempfile.TemporaryDirectory() as folder:
                status, prose, complaint = self._run(material, folder)
        except subprocess.TimeoutExpired:
            raise StorageError(f"The summarizer {name} took over {self.timeout:g} s.") from None
        except OSError as error:
            raise StorageError(f"The summarizer {name} did not start: {error.strerror}.") from error
        if status:
            last_line = complaint.strip().rpartition("\n")[2][:200]
            raise StorageError(f"The summarizer {name} failed with status {status}. {last_line}")
        if not 0 < len(prose.strip()) <= MAX_PROSE:
            amount = f"over {MAX_PROSE:,} characters" if prose.strip() else "nothing"
            raise StorageError(f"The summarizer {name} printed {amount}.")
        return prose.strip()

    def _run(self, material: str, folder: str) -> tuple[int, str, str]:
        pipe = subprocess.PIPE
        with subprocess.Popen(
            self.command,
            cwd=folder,
            env=os.environ | {"LIBRARIAN_HOOK": "off"},
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                prose, complaint = process.communicate(material, self.timeout)
            except BaseException:
                if sys.platform != "win32":  # its children would hold the pipes open
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
                raise
        return process.returncode, prose, complaint
