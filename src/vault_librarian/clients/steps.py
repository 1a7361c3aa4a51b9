"""The changes to a client's files that connect it or disconnect it: worked out, and then saved."""

import os
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ..errors import ConflictError, StorageError
from ..vault import disk
from .hooks.parts import parts_needed
from .known import CLIENTS, Client, Hook
from .launch import Launch
from .registration import NAME, installed, with_hook, with_server
from .settings_file import SettingsFile


@dataclass(frozen=True)
class Step:
    """A change to one of a client's files."""

    what: str
    before: SettingsFile
    after: SettingsFile
    is_removal: bool

    @property
    def is_refinement(self) -> bool:
        """Whether an earlier version's would still work. On Windows it quoted hooks otherwise."""
        before, after = ((one.text or "").replace('\\"', "") for one in (self.before, self.after))
        return bool(before) and (self.what in ("server", "skill") or before == after)


def needed_steps(name: str, launch: Launch | None, budget: int = 0) -> list[Step]:
    """The changes that make a client start us this way or, with no launch, not at all."""
    client = CLIENTS[name]()
    servers = SettingsFile.read(client.servers_file)
    steps = [Step("server", servers, with_server(servers, client, launch), not launch)]

    def add_hook(what: str, hook: Hook, commands: list[str]) -> None:
        last = steps[-1].after  # steps on one file follow each other
        file = last if hook.file == last.path else SettingsFile.read(hook.file)
        steps.append(Step(what, file, with_hook(file, hook, commands), is_removal=not commands))

    def add_file(what: str, path: Path, text: str | None) -> None:
        steps.append(Step(what, SettingsFile.read(path), SettingsFile(path, text), not text))

    if hook := client.hook:
        count = parts_needed(budget, hook.cap)
        add_hook("start hook", hook, launch.start_hooks(count) if launch else [])
    for moment, hook in client.turn_hooks.items():
        add_hook(f"{moment} hook", hook, launch.turn_hooks(moment) if launch else [])
    if client.plugin:
        add_file("plugin", client.plugin, _packaged("opencode.js") if launch else None)
    if client.skills:
        add_file("skill", client.skills / NAME / "SKILL.md", _skill(name, launch))
    return [step for step in steps if step.before != step.after]


def check_writable(steps: list[Step]) -> None:
    for step in steps:
        if disk.is_read_only(step.before.path):
            raise StorageError(f"Nothing was changed: {step.before.path} is read-only.")


def take(steps: list[Step], client: Client) -> None:
    """Save each change, unless the client is running and would overwrite it."""
    if steps and client.must_be_closed and _is_running(client.folder):
        raise ConflictError(
            f"Nothing was changed: {client.title} is running, and would overwrite its settings. "
            "Quit it, from its menu or tray icon, and run this again."
        )
    for step in steps:
        _save(step.before, step.after)


def _skill(name: str, launch: Launch | None) -> str | None:
    """The skill's text. It teaches the command line, which cannot reach a hosted vault.

    Copilot CLI and VS Code read one folder, so there the first that is connected has its way.
    """
    sharing = (one for one in CLIENTS if CLIENTS[one]().skills == CLIENTS[name]().skills)
    launches = (launch if one == name else installed(one) for one in sharing)
    if not (launch := next((one for one in launches if one and not one.is_hosted), None)):
        return None
    text = _packaged("SKILL.md")
    if launch.is_read_only:
        text = text.partition("## Write")[0] + "This memory is read-only: do not write to it.\n"
    return text.replace("{command}", launch.command_line())


def _packaged(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _is_running(folder: Path) -> bool:
    """Whether an Electron app holds the lock in its settings folder."""
    if os.name == "nt":
        return (folder / "lockfile").exists()  # which Windows deletes when its process ends
    with suppress(OSError, ValueError, OverflowError):
        os.kill(int(os.readlink(folder / "SingletonLock").rpartition("-")[2]), 0)  # no signal
        return True
    return False


def _save(before: SettingsFile, after: SettingsFile) -> None:
    path = Path(os.path.realpath(before.path))  # a link into a dotfiles folder stays a link
    if after.text is None:
        before.path.unlink()
        with suppress(OSError):  # the user has put more in the folder
            before.path.parent.rmdir()
    elif before.text is None:
        disk.create(path, after.text.encode())
        path.chmod(0o600)  # clients go on to keep keys in these files
    else:
        try:
            disk.replace(path, before.text.encode(), after.text.encode())
        except disk.OvertakenError:
            raise ConflictError(f"{before.path} changed meanwhile. Run this again.") from None
