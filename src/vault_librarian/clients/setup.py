"""Connects a client or disconnects it. Every change is worked out before any file is touched."""

import os
from collections.abc import Callable, Iterator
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
from .hooks.capture import catch_up, discard, waiting_from
from .hooks.parts import parts_needed
from .hooks.vaults import Location
from .known import CLIENTS, Hook
from .launch import Jobs, Launch, shell_line
from .registration import (
    NAME,
    TRUST_STEP,
    awaits_trust,
    installed,
    installed_jobs,
    with_hook,
    with_server,
)
from .remote import Host
from .settings_file import SettingsFile
from .transcripts import count_importable

_QUESTION = """Capture copies what you type in {client}, and each final reply, to notes in
{folder}. Secrets of known formats and text in <private> tags are left out.
Whatever syncs or backs up the vault will get those notes too.
Capture conversations?"""
_SENDING_SECONDS = 10

Ask = Callable[[str], bool]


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


@dataclass(frozen=True)
class Outcome:
    """The result of `setup`."""

    summary: str
    changes: list[str]
    by_hand: list[str]

    def adding(self, line: str) -> "Outcome":
        return replace(self, summary=f"{self.summary}\n{line}")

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
    ask: Ask = lambda question: False,
    progress: Progress = quietly,
) -> Outcome:
    """Connect a client. With `capture` unset, an earlier yes for this vault holds, or we `ask`."""
    root = user.find_vault(vault)
    opened = Vault.open(root)
    folder = str(root / opened.settings.conversations_folder)
    launch = Launch(name, root, read_only)
    launch = _with_jobs(launch, recall, capture, ask, folder, installed_jobs(launch))
    if "capture" in launch.jobs:
        check_folder(opened)
    outcome = _install(launch, opened.settings.budget, folder, dry_run, capture)
    if count := count_importable(root, name, progress):
        command = shell_line(["librarian", "import", name, *(["--vault", str(root)] * bool(vault))])
        return outcome.adding(f"`{command}` would import {plural(count, 'past conversation')}.")
    return outcome


def connect_hosted(
    host: Host,
    token: str,
    *,
    read_only: bool,
    dry_run: bool,
    recall: bool,
    capture: bool | None,
    ask: Ask,
) -> Outcome:
    """Connect a client to a hosted vault. Nothing is changed unless the server takes the token."""
    status = host.status(token)
    if status.no_capture and capture:
        raise InputError(f"Nothing can be captured there. {status.no_capture}")
    launch = Launch(host.client, host.url, read_only or status.is_read_only)
    folder = f"{status.conversations_folder}/ at {host.url}"
    reached = user.Store.of_vault(host.url, "vaults")  # by each client. It outlasts the token
    is_same = reached.read().get(host.client, status.vault) == status.vault
    if not (is_same or dry_run or capture is False):
        _settle_waiting(host, ask)
    agreed = installed_jobs(launch) if is_same else ()
    launch = _with_jobs(
        launch, recall, False if status.no_capture else capture, ask, folder, agreed
    )
    outcome = _install(launch, status.budget, folder, dry_run, capture)
    if not dry_run:
        host.save_token(token, status.is_read_only)
        with reached.editing() as vaults:
            vaults[host.client] = status.vault
    if "recall" in launch.jobs:
        outcome = outcome.adding("For recall, each prompt goes to the server, less its secrets.")
    return outcome.adding("The token is read-only.") if status.is_read_only else outcome


def disconnect(name: str, *, dry_run: bool) -> Outcome:
    steps = needed_steps(name, None)
    changes = _carry_out(name, None, steps, dry_run)
    return Outcome(f"{CLIENTS[name]().title} {_tense(steps, dry_run)} disconnected.", changes, [])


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


def _settle_waiting(host: Host, ask: Ask) -> None:
    """Keep what was said for one vault out of another, which a new token at its URL reaches."""
    catch_up(host.url, _SENDING_SECONDS)
    if count := len(waiting_from(host.client, host.url)):
        found = (
            f"This token is for another vault than the last, with {plural(count, 'turn')} unsent."
        )
        if not ask(f"{found} Save what is unsent in this one?"):
            raise ConflictError(
                f"Nothing was changed. {found} First give a token for the last vault, or pass "
                "--no-capture once to drop what is unsent."
            )


def _with_jobs(
    launch: Launch, recall: bool, capture: bool | None, ask: Ask, folder: str, agreed: Jobs
) -> Launch:
    """The launch, with what its hooks are to do on each turn."""
    client = CLIENTS[launch.client]()
    if not client.turn_hooks:
        if capture:
            able = [other for other, describe in CLIENTS.items() if describe().turn_hooks]
            raise InputError(f"{client.title} cannot be captured. These can: {', '.join(able)}.")
        return launch
    if capture is None:
        question = _QUESTION.format(client=client.captured_as or client.title, folder=folder)
        capture = "capture" in agreed or ask(question)
    return replace(launch, jobs=("recall",) * recall + ("capture",) * capture)


def _install(
    launch: Launch, budget: int, folder: str, dry_run: bool, capture: bool | None
) -> Outcome:
    client, steps = CLIENTS[launch.client](), needed_steps(launch.client, launch, budget)
    changes = _carry_out(launch.client, launch, steps, dry_run)
    if capture is False and not dry_run and (count := discard(launch.client, launch.vault)):
        changes.append(f"Dropped {plural(count, 'turn')} that waited to be saved.")
    by_hand = [TRUST_STEP] * awaits_trust(client) + list(client.by_hand if steps else ())
    summary = f"{client.title} {_tense(steps, dry_run)} connected to {launch.vault}."
    if client.turn_hooks:
        summary += f"\nRecall on a prompt is {'on' if 'recall' in launch.jobs else 'off'}. " + (
            f"Conversations are saved in {folder}.\n"
            f"To keep a project out, list it under [capture] exclude in {user.config_file()}."
            if "capture" in launch.jobs
            else "Conversations are not saved: --capture turns that on."
        )
    return Outcome(summary, changes, by_hand)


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


def _carry_out(name: str, launch: Launch | None, steps: list[Step], dry_run: bool) -> list[str]:
    """Save the changes, unless this is a dry run, and return a line about each."""
    for step in steps:
        if disk.is_read_only(step.before.path):
            raise StorageError(f"Nothing was changed: {step.before.path} is read-only.")
    verbs = ("Would write", "Would remove") if dry_run else ("Wrote", "Removed")
    lines = [f"{verbs[one.is_removal]} the {one.what}: {one.before.path}" for one in steps]
    if dry_run:
        return lines
    client, before = CLIENTS[name](), installed(name)
    if steps and client.must_be_closed and _is_running(client.folder):
        raise ConflictError(
            f"Nothing was changed: {client.title} is running, and would overwrite its settings. "
            "Quit it, from its menu or tray icon, and run this again."
        )
    for step in steps:
        _save(step.before, step.after)
    if before and not (launch and launch.vault == before.vault):
        lines += _leave(name, before.vault)
    return lines


def _leave(name: str, vault: Location) -> Iterator[str]:
    """Save what waits for a vault, delete the client's token, and yield a line about each."""
    catch_up(vault, _SENDING_SECONDS)
    if isinstance(vault, str):
        Host(vault, name).forget_token()
        yield f"Removed the token for {vault}. `librarian token revoke` on the server ends it."
    if count := len(waiting_from(name, vault)):
        folder = user.turn_queue(vault)
        yield f"Kept {plural(count, 'unsaved turn')} in {folder}, for when it is connected again."


def _is_running(folder: Path) -> bool:
    """Whether an Electron app holds the lock in its settings folder."""
    if os.name == "nt":
        return (folder / "lockfile").exists()  # which Windows deletes when its process ends
    with suppress(OSError, ValueError, OverflowError):
        os.kill(int(os.readlink(folder / "SingletonLock").rpartition("-")[2]), 0)  # no signal
        return True
    return False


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
        try:
            disk.replace(path, before.text.encode(), after.text.encode())
        except disk.OvertakenError:
            raise ConflictError(f"{before.path} changed meanwhile. Run this again.") from None
