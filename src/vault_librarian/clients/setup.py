"""Connects a client or disconnects it. Every change is worked out before any file is touched."""

import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from .. import user
from ..conversations.saving import check_folder
from ..errors import ConflictError, InputError, StorageError
from ..index.refresh import Progress, quietly
from ..markdown.text import plural
from ..vault import disk
from ..vault.files import Vault
from ..vault.settings import read_settings
from .hooks.capture import discard
from .hooks.parts import parts_needed
from .known import CLIENTS, Hook
from .registration import (
    NAME,
    TRUST_STEP,
    Launch,
    awaits_trust,
    installed_jobs,
    with_hook,
    with_server,
)
from .settings_file import SettingsFile
from .transcripts import count_importable

_QUESTION = """Capture copies what you type in {client}, and each final reply, to notes in
{folder}. Secrets of known formats and text in <private> tags are left out.
Whatever syncs or backs up the vault will get those notes too.
Capture conversations?"""


@dataclass(frozen=True)
class Step:
    """A change to one of a client's files."""

    what: str
    before: SettingsFile
    after: SettingsFile
    is_removal: bool


@dataclass(frozen=True)
class Outcome:
    """The result of `setup`."""

    summary: str
    changes: list[str]
    by_hand: list[str]

    def __str__(self) -> str:
        left = ["", "Left to do by hand:", *(f"- {one}" for one in self.by_hand)]
        return "\n".join([*self.changes, self.summary, *(left if self.by_hand else [])])


def connect(
    name: str,
    vault: str | None,
    *,
    read_only: bool,
    dry_run: bool,
    recall: bool = True,
    capture: bool | None = None,
    ask: Callable[[str], bool] = lambda question: False,
    progress: Progress = quietly,
) -> Outcome:
    """Connect a client. With `capture` unset, an earlier yes for this vault holds, or we `ask`."""
    client, root = CLIENTS[name](), user.find_vault(vault)
    opened = Vault.open(root)
    folder = root / opened.settings.conversations_folder
    if capture and not client.turn_hooks:
        able = [other for other, describe in CLIENTS.items() if describe().turn_hooks]
        raise InputError(f"{client.title} cannot be captured. These can: {', '.join(able)}.")
    launch = replace(Launch.of_this_install(root, read_only), recalls=recall)
    if capture is None and client.turn_hooks:
        question = _QUESTION.format(client=client.title, folder=folder)
        capture = "capture" in installed_jobs(name, root) or ask(question)
    if capture:
        check_folder(opened)
    steps = needed_steps(name, replace(launch, captures=bool(capture)))
    changes = _carry_out(steps, dry_run)
    if not (capture or dry_run):
        discard(name)
    by_hand = [TRUST_STEP] * awaits_trust(client) + list(client.by_hand if steps else ())
    summary = f"{client.title} {_tense(steps, dry_run)} connected to {root}."
    if client.turn_hooks:
        summary += f"\nRecall on a prompt is {'on' if recall else 'off'}. " + (
            f"Conversations are saved in {folder}.\n"
            f"To keep a project out, list it under [capture] exclude in {user.config_file()}."
            if capture
            else "Conversations are not saved: --capture turns that on."
        )
        if count := count_importable(root, name, progress):
            named = ["--vault", str(root)] if vault else []
            command = shlex.join(["librarian", "import", name, *named])
            summary += f"\n`{command}` would import {plural(count, 'past conversation')}."
    return Outcome(summary, changes, by_hand)


def disconnect(name: str, *, dry_run: bool) -> Outcome:
    steps = needed_steps(name, None)
    changes = _carry_out(steps, dry_run)
    if not dry_run:
        discard(name)
    return Outcome(f"{CLIENTS[name]().title} {_tense(steps, dry_run)} disconnected.", changes, [])


def needed_steps(name: str, launch: Launch | None) -> list[Step]:
    """The changes that make a client start us this way or, with no launch, not at all."""
    client = CLIENTS[name]()
    budget = read_settings(launch.vault).budget if launch else 0
    servers = SettingsFile.read(client.servers_file)
    steps = [Step("server", servers, with_server(servers, client, launch), not launch)]

    def add(what: str, hook: Hook, commands: list[str]) -> None:
        last = steps[-1].after  # steps on one file follow each other
        file = last if hook.file == last.path else SettingsFile.read(hook.file)
        steps.append(Step(what, file, with_hook(file, hook, commands), is_removal=not commands))

    if hook := client.hook:
        count = parts_needed(budget, hook.cap)
        add("start hook", hook, _hook_commands(name, launch, count) if launch else [])
    for moment, hook in client.turn_hooks.items():
        add(f"{moment} hook", hook, launch.turn_commands(name, moment) if launch else [])
    if client.skills:
        skill = SettingsFile.read(client.skills / NAME / "SKILL.md")
        text = _skill(launch) if launch else None
        steps.append(Step("skill", skill, SettingsFile(skill.path, text), not launch))
    return [step for step in steps if step.before != step.after]


def _hook_commands(name: str, launch: Launch, count: int) -> list[str]:
    parts = [("--part", str(n + 1), "--of", str(count)) for n in range(count)]
    return [launch.shell_line("hook", name, *(part if count > 1 else ())) for part in parts]


def _skill(launch: Launch) -> str:
    text = files(__package__).joinpath("SKILL.md").read_text("utf-8")
    if launch.is_read_only:
        text = text.partition("## Write")[0] + "This memory is read-only: do not write to it.\n"
    return text.replace("{command}", launch.shell_line())


def _carry_out(steps: list[Step], dry_run: bool) -> list[str]:
    """Save the changes, unless this is a dry run, and return a line about each."""
    for step in steps:
        if disk.is_read_only(step.before.path):
            raise StorageError(f"Nothing was changed: {step.before.path} is read-only.")
    for step in [] if dry_run else steps:
        try:
            _save(step.before, step.after)
        except disk.OvertakenError:
            raise ConflictError(f"{step.before.path} changed meanwhile. Run this again.") from None
    verbs = ("Would write", "Would remove") if dry_run else ("Wrote", "Removed")
    return [f"{verbs[one.is_removal]} the {one.what}: {one.before.path}" for one in steps]


def _tense(steps: list[Step], dry_run: bool) -> str:
    return "is already" if not steps else "would be" if dry_run else "is now"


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
        disk.replace(path, before.text.encode(), after.text.encode())
