"""Checks of the assistants: their connections, their hooks and what those capture."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...clients.hooks.capture import catch_up, waiting
from ...clients.hooks.outcomes import outcomes
from ...clients.hooks.vaults import Location
from ...clients.known import CLIENTS, Client, Setting
from ...clients.launch import Launch, shell_line
from ...clients.registration import (
    TRUST_STEP,
    awaits_trust,
    installed,
    installed_commands,
    server_entry,
)
from ...clients.remote import Host
from ...clients.settings_file import SettingsFile
from ...clients.steps import needed_steps
from ...clients.transcripts import newest
from ...conversations.excluded import exclusions
from ...conversations.saving import check_folder
from ...errors import LibrarianError
from ...markdown.text import plural
from ...vault.files import Vault
from ...vault.settings import AGENTS, read_settings
from . import hooks
from .findings import Check, Finding, Verdict, run

_SAVING_SECONDS = 5
_ENOUGH = 3  # transcripts without a turn, to suspect the format


def connections(root: Path | None) -> list[Finding]:
    """The findings on each client, and each hosted vault. They need no local vault that opens."""
    findings = []
    for name, describe in CLIENTS.items():
        findings += run(describe().title, partial(_client, name, root))
        findings += run(f"{describe().title}'s transcripts", partial(_transcripts, name))
    for url in hosted_vaults():
        findings += run(f"Recall from {url}", partial(_recall, url))
        findings += run(f"Capture to {url}", partial(_capture, url))
    if not any(describe().folder.exists() for describe in CLIENTS.values()):
        fix = f"Run `librarian setup CLIENT`, with one of: {', '.join(CLIENTS)}."
        findings.append(Finding("Assistants", "note", "None was found.", fix))
    return findings


def hosted_vaults() -> list[str]:
    """The URL of each one that a client is connected to."""
    return sorted({str(launch.vault) for launch in _launches() if launch.is_hosted})


def _launches() -> Iterator[Launch]:
    for name in CLIENTS:
        with suppress(LibrarianError, OSError):  # its settings are broken, which its own line says
            if launch := installed(name):
                yield launch


def _is_on(job: str, vault: Location) -> bool:
    """Whether any client's hooks do this job for a vault."""
    return any(job in launch.jobs and launch.vault == vault for launch in _launches())


def _recall(vault: Location) -> Iterator[Verdict]:
    if (failure := outcomes(vault).get("recall")) and _is_on("recall", vault):
        fix = "`librarian index` prepares it. " * isinstance(vault, Path)
        yield (
            "note",
            "It failed at {}. {}".format(*failure),
            f"{fix}This clears with the next prompt.",
        )


def _capture(vault: Location) -> Iterator[Verdict]:
    excluded = exclusions()
    catch_up(vault, _SAVING_SECONDS)  # so that a fault which has been fixed is not reported
    last, count = outcomes(vault), len(waiting(vault))
    if count and "saving" in last:
        found = f"{plural(count, 'turn')} could not be saved. {last['saving'][1]}"
        yield "fault", found, "They are kept until that is fixed."
    elif count:
        yield "note", f"{plural(count, 'turn')} will be saved once the vault is free.", ""
    if not _is_on("capture", vault):
        return
    if isinstance(vault, Path):
        check_folder(Vault.open(vault))
    if "capture" in last:
        fix = "`librarian import` may add it. " * isinstance(vault, Path)
        found = "A turn was missed at {}. {}".format(*last["capture"])
        yield "fault", found, f"{fix}This clears with the next turn."
    time, name = last.get("saved", ("", ""))
    found = f"The last was at {time}, from {CLIENTS[name]().title}." if time else "None yet."
    yield "ok", found + f" Excluded: {', '.join(excluded)}." * bool(excluded), ""


def _client(name: str, root: Path | None) -> Iterator[Verdict]:
    """The first thing that is wrong with a client's connection, or that it is sound."""
    client, launch = CLIENTS[name](), installed(name)
    if launch:
        yield from _connection(client, launch, root)
    elif server_entry(SettingsFile.read(client.servers_file), client):
        yield "note", f"Connected by hand in {client.servers_file}, and not checked.", ""
    elif client.hook and installed_commands(client.hook):
        yield "fault", "It has the start hook, but not the server.", _setup_step(name)
    elif (client.sessions or client.folder).exists():  # we make Copilot's folder for VS Code
        yield "note", "Not connected.", _setup_step(name)


def _connection(client: Client, launch: Launch, root: Path | None) -> Iterator[Verdict]:
    if not shutil.which(launch.python):
        yield (
            "fault",
            f"It starts {launch.python}, which is gone.",
            _setup_step(launch.client, launch),
        )
    elif isinstance(launch.vault, Path) and not (launch.vault / AGENTS).exists():
        fix = f"{_setup_step(launch.client)} If the vault has moved, add --vault and its path."
        yield "fault", f"It opens {launch.vault}, which is no vault.", fix
    else:
        yield from _settings(client, launch, root)


def _settings(client: Client, launch: Launch, root: Path | None) -> Iterator[Verdict]:
    """What `setup` would change and, if what is there can work, how it does."""
    setup, (budget, no_capture) = _setup_step(launch.client, launch), _terms(launch)
    steps = needed_steps(launch.client, launch, budget)
    changes = ", ".join(one.what for one in steps)
    if not all(one.is_refinement for one in steps):
        yield "fault", f"Missing or out of date: {changes}.", setup
        return
    if steps:
        yield "note", f"There is a newer version of: {changes}.", setup
    if no_capture and "capture" in launch.jobs:
        yield "fault", f"Captured turns are dropped. {no_capture}", ""
    elif awaits_trust(client):
        yield "fault", "A hook is not trusted.", TRUST_STEP
    elif client.hook and (switch := client.hook.off_switch) and _is_set(switch):
        yield "fault", "Its hooks are turned off.", f"Remove {switch.key} from {switch.file}."
    else:
        yield from _in_use(client, launch, root)


def _in_use(client: Client, launch: Launch, root: Path | None) -> Iterator[Verdict]:
    """What running the hooks shows and, unless one is broken, what the connection does."""
    for state, found in hooks.problems(client, launch.is_hosted):
        yield state, found, ""
        if state == "fault":
            return
    if not launch.is_hosted and root not in (None, launch.vault):
        yield "note", f"Connected to another vault, {launch.vault}.", ""
    else:
        found = f"Connected{f' to {launch.vault}' * launch.is_hosted}"
        found += ", read-only." if launch.is_read_only else "."
        recall, capture = ("on" if job in launch.jobs else "off" for job in ("recall", "capture"))
        jobs_line = f" Recall on a prompt is {recall}, and capture is {capture}."
        yield "ok", found + jobs_line * bool(client.turn_hooks), ""


def _terms(launch: Launch) -> tuple[int, str]:
    """The size of the vault's context, and why its server refuses turns. This tries the token."""
    if isinstance(launch.vault, Path):
        return read_settings(launch.vault).budget, ""
    status = Host(launch.vault, launch.client).status()
    return status.budget, status.no_capture


def _transcripts(name: str) -> Iterator[Verdict]:
    """Clients change their formats without notice, and a reader then finds nothing, silently."""
    files = newest(name)
    if empty := [file for file, has_turns in files.items() if not has_turns]:
        found = f"No turns in {len(empty)} of the newest {len(files)}, such as {empty[0]}."
        if len(empty) == len(files) >= _ENOUGH:
            yield "fault", found, "The format may have changed: upgrade Vault Librarian to import."
        else:
            yield "note", found, "That is as it should be if nothing was typed there."
    elif files:
        yield "ok", f"{len(files)} checked, and each can be imported.", ""


def _is_set(setting: Setting) -> bool:
    return SettingsFile.read(setting.file).at(*setting.key.split(".")) is setting.value


def _setup_step(name: str, launch: Launch | None = None) -> str:
    """The command that sets a client up, for the vault that it has now if there is a launch."""
    words = ["librarian", "setup", name]
    if launch:
        words += ["--url" if launch.is_hosted else "--vault", str(launch.vault)]
    return f"Run `{shell_line(words)}`."


CHECKS: dict[str, Check] = {
    "Recall": lambda librarian: _recall(librarian.root),
    "Capture": lambda librarian: _capture(librarian.root),
}
