"""Connects a client or disconnects it. Every change is worked out before any file is touched."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from .. import user
from ..conversations.saving import check_folder
from ..errors import ConflictError, InputError, SettingsError
from ..index.refresh import Progress, quietly
from ..markdown.text import plural
from ..vault.files import Vault
from ..vault.settings import AGENTS
from .hooks.capture import catch_up, discard, waiting_from
from .hooks.vaults import Location
from .known import CLIENTS
from .launch import Jobs, Launch, shell_line
from .registration import (
    TRUST_STEP,
    awaits_trust,
    installed,
    installed_jobs,
)
from .remote import Host
from .restrictions import Restrictions
from .steps import Step, check_writable, needed_steps, take
from .transcripts import count_importable

_QUESTION = """Capture copies what you type in {client}, and each final reply, to notes in
{folder}. Secrets of known formats and text in <private> tags are left out.
Whatever syncs or backs up the vault will get those notes too.
Capture conversations?"""
_SENDING_SECONDS = 10

Ask = Callable[[str], bool]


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
    dry_run: bool,
    read_only: bool | None = None,
    recall: bool | None = None,
    capture: bool | None = None,
    ask: Ask = lambda question: False,
    progress: Progress = quietly,
) -> Outcome:
    """Connect a client. What is None stays as it was. For a new vault, capture needs a new yes."""
    kept = None if vault or os.environ.get("LIBRARIAN_VAULT") else _own_vault(name)
    root = kept or user.find_vault(vault)
    opened, restrictions = Vault.open(root), Restrictions.of(name, read_only, recall)
    folder = str(root / opened.settings.conversations_folder)
    launch = Launch(name, root, restrictions.is_read_only)
    launch = _with_jobs(launch, restrictions, capture, ask, folder, installed_jobs(launch))
    if "capture" in launch.jobs:
        check_folder(opened)
    outcome = _install(launch, restrictions, opened.settings.budget, folder, dry_run, capture)
    if kept:
        outcome = outcome.adding("It keeps its own vault. To connect another, pass --vault.")
    if count := count_importable(root, name, progress):
        named = ["--vault", str(root)] if vault or kept else []
        command = shell_line(["librarian", "import", name, *named])
        return outcome.adding(f"`{command}` would import {plural(count, 'past conversation')}.")
    return outcome


def connect_hosted(
    host: Host,
    token: str,
    *,
    dry_run: bool,
    read_only: bool | None,
    recall: bool | None,
    capture: bool | None,
    ask: Ask,
) -> Outcome:
    """Connect a client to a hosted vault. Nothing is changed unless the server takes the token."""
    status, restrictions = host.status(token), Restrictions.of(host.client, read_only, recall)
    if status.no_capture and capture:
        raise InputError(f"Nothing can be captured there. {status.no_capture}")
    launch = Launch(host.client, host.url, restrictions.is_read_only or status.is_read_only)
    folder = f"{status.conversations_folder}/ at {host.url}"
    reached = user.Store.of_vault(host.url, "vaults")  # by each client. It outlasts the token
    is_same = reached.read().get(host.client, status.vault) == status.vault
    if not (is_same or dry_run or capture is False):
        _settle_waiting(host, ask)
    agreed = installed_jobs(launch) if is_same else ()
    launch = _with_jobs(
        launch, restrictions, False if status.no_capture else capture, ask, folder, agreed
    )
    outcome = _install(launch, restrictions, status.budget, folder, dry_run, capture)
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
    if not dry_run:
        Restrictions().save(name)
    return Outcome(f"{CLIENTS[name]().title} {_tense(steps, dry_run)} disconnected.", changes, [])


def _own_vault(name: str) -> Path | None:
    """The folder that a client is connected to, if it is still a vault and is not the default."""
    vault = launch.vault if (launch := installed(name)) else None
    if not (isinstance(vault, Path) and (vault / AGENTS).exists()):
        return None
    with suppress(SettingsError):  # there is no default
        return None if vault == user.find_vault(None) else vault
    return vault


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
    launch: Launch,
    restrictions: Restrictions,
    capture: bool | None,
    ask: Ask,
    folder: str,
    agreed: Jobs,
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
    return replace(
        launch, jobs=("recall",) * (not restrictions.has_no_recall) + ("capture",) * capture
    )


def _install(
    launch: Launch,
    restrictions: Restrictions,
    budget: int,
    folder: str,
    dry_run: bool,
    capture: bool | None,
) -> Outcome:
    client, steps = CLIENTS[launch.client](), needed_steps(launch.client, launch, budget)
    changes = _carry_out(launch.client, launch, steps, dry_run)
    if not dry_run:
        restrictions.save(launch.client)
        if capture is False and (count := discard(launch.client, launch.vault)):
            changes.append(f"Dropped {plural(count, 'turn')} that waited to be saved.")
    by_hand = [TRUST_STEP] * awaits_trust(client) + list(client.by_hand if steps else ())
    lines = [f"{client.title} {_tense(steps, dry_run)} connected to {launch.vault}."]
    if restrictions.is_read_only:
        lines.append("It has no tools that write: --read-write gives it those.")
    if client.turn_hooks:
        lines.append(_account_of(launch.jobs, folder))
    return Outcome("\n".join(lines), changes, by_hand)


def _account_of(jobs: Jobs, folder: str) -> str:
    """What the hooks do on each turn, and how to change that."""
    recall = "on." if "recall" in jobs else "off: --recall turns it on."
    capture = "Conversations are not saved: --capture turns that on."
    if "capture" in jobs:
        capture = (
            f"Conversations are saved in {folder}.\n"
            f"To keep a project out, list it under [capture] exclude in {user.config_file()}."
        )
    return f"Recall on a prompt is {recall} {capture}"


def _carry_out(name: str, launch: Launch | None, steps: list[Step], dry_run: bool) -> list[str]:
    """Save the changes, unless this is a dry run, and return a line about each."""
    check_writable(steps)
    verbs = ("Would write", "Would remove") if dry_run else ("Wrote", "Removed")
    lines = [f"{verbs[one.is_removal]} the {one.what}: {one.before.path}" for one in steps]
    if dry_run:
        return lines
    before = installed(name)
    take(steps, CLIENTS[name]())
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


def _tense(steps: list[Step], dry_run: bool) -> str:
    return "is already" if not steps else "would be" if dry_run else "is now"
