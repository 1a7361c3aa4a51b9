"""Checks of the assistants: their connections, their hooks and what those capture."""

import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...clients.hooks.capture import catch_up, waiting
from ...clients.hooks.outcomes import outcomes
from ...clients.known import CLIENTS, Setting
from ...clients.registration import (
    TRUST_STEP,
    Launch,
    awaits_trust,
    hook_commands,
    installed_jobs,
    server_entry,
)
from ...clients.settings_file import SettingsFile
from ...clients.setup import needed_steps
from ...clients.transcripts import newest
from ...conversations.excluded import exclusions
from ...conversations.saving import check_folder
from ...errors import LibrarianError
from ...librarian import Librarian
from ...markdown.text import plural
from ...vault.settings import AGENTS
from .findings import Check, Finding, Verdict, run

_SAVING_SECONDS = 5
_TELLING = 3  # transcripts, of which none yields a turn, that are no coincidence


def connections(root: Path | None) -> list[Finding]:
    """The findings on each client, which need no vault that opens."""
    findings = []
    for name, describe in CLIENTS.items():
        findings += run(describe().title, partial(_client, name, root))
        if describe().turn_hooks:
            findings += run(f"{describe().title}'s transcripts", partial(_transcripts, name))
    if not any(describe().folder.exists() for describe in CLIENTS.values()):
        fix = f"Run `librarian setup CLIENT`, with one of: {', '.join(CLIENTS)}."
        findings.append(Finding("Assistants", "note", "None was found.", fix))
    return findings


def _recall(librarian: Librarian) -> Iterator[Verdict]:
    if (failure := outcomes(librarian.root).get("recall")) and _is_on("recall", librarian.root):
        found = "It failed at {}. {}".format(*failure)
        yield "note", found, "`librarian index` prepares it. This clears with the next prompt."


def _capture(librarian: Librarian) -> Iterator[Verdict]:
    root, excluded = librarian.root, exclusions()
    catch_up(root, _SAVING_SECONDS)  # so that a fault which has been mended is not reported
    last, count = outcomes(root), len(waiting(root))
    if count and "saving" in last:
        found = f"{plural(count, 'turn')} could not be saved. {last['saving'][1]}"
        yield "fault", found, "They are kept until that is mended."
    elif count:
        yield "note", f"{plural(count, 'turn')} will be saved once the vault is free.", ""
    if not _is_on("capture", root):
        return
    check_folder(librarian.session.vault())
    if "capture" in last:
        found = "A turn was missed at {}. {}".format(*last["capture"])
        yield "fault", found, "`librarian import` adds it. This clears with the next turn."
    time, name = last.get("saved", ("", ""))
    found = f"The last was at {time}, from {CLIENTS[name]().title}." if time else "None yet."
    yield "ok", found + f" Excluded: {', '.join(excluded)}." * bool(excluded), ""


def _is_on(job: str, root: Path) -> bool:
    """Whether any client's hooks do this job for a vault."""
    for name in CLIENTS:
        with suppress(LibrarianError):  # its settings are broken, which its own line says
            if job in installed_jobs(name, root):
                return True
    return False


def _client(name: str, root: Path | None) -> Iterator[Verdict]:
    """The first thing that is wrong with a client's connection, or that it is sound."""
    client = CLIENTS[name]()
    entry = server_entry(SettingsFile.read(client.servers_file), client)
    if launch := Launch.of_entry(entry):
        jobs = installed_jobs(name, launch.vault)
        launch = replace(launch, recalls="recall" in jobs, captures="capture" in jobs)
    has_hook = bool(client.hook and hook_commands(SettingsFile.read(client.hook.file), client.hook))
    setup = _setup_step(name, launch, has_hook and bool(client.turn_hooks))
    if not entry:
        if has_hook:
            yield "fault", "It has the start hook, but not the server.", setup
        elif client.folder.exists():
            yield "note", "Not connected.", setup
    elif launch is None:
        yield "note", f"Connected by hand in {client.servers_file}, and not checked.", ""
    elif not shutil.which(launch.python):
        yield "fault", f"It starts {launch.python}, which is gone.", setup
    elif not (launch.vault / AGENTS).exists():
        yield "fault", f"It opens {launch.vault}, which is no vault.", _setup_step(name, None)
    elif steps := needed_steps(name, launch):
        yield "fault", f"Missing or out of date: {', '.join(one.what for one in steps)}.", setup
    elif awaits_trust(client):
        yield "fault", "A hook is not trusted.", TRUST_STEP
    elif client.hook and (switch := client.hook.off_switch) and _is_set(switch):
        yield "fault", "Its hooks are turned off.", f"Remove {switch.key} from {switch.file}."
    elif root not in (None, launch.vault):
        yield "note", f"Connected to another vault, {launch.vault}.", ""
    else:
        found = "Connected, read-only." if launch.is_read_only else "Connected."
        recall, capture = ("on" if one else "off" for one in (launch.recalls, launch.captures))
        jobs_line = f" Recall on a prompt is {recall}, and capture is {capture}."
        yield "ok", found + jobs_line * bool(client.turn_hooks), ""


def _transcripts(name: str) -> Iterator[Verdict]:
    """Clients change their formats without notice, and a reader then finds nothing, silently."""
    files = newest(name)
    if barren := [file for file, has_turns in files.items() if not has_turns]:
        found = f"No turns in {len(barren)} of the newest {len(files)}, such as {barren[0]}."
        if len(barren) == len(files) >= _TELLING:
            yield "fault", found, "The format may have changed: upgrade Vault Librarian to import."
        else:
            yield "note", found, "That is as it should be if nothing was typed there."
    elif files:
        yield "ok", f"Each of the newest {len(files)} yields turns.", ""


def _is_set(setting: Setting) -> bool:
    return SettingsFile.read(setting.file).at(*setting.key.split(".")) is setting.value


def _setup_step(name: str, launch: Launch | None, has_hooks: bool = False) -> str:
    """The command that sets a client up again as it was."""
    words = ["librarian", "setup", name]
    if launch:
        words += ["--vault", str(launch.vault), *["--read-only"] * launch.is_read_only]
        words += ["--no-recall"] * (has_hooks and launch.captures and not launch.recalls)
    return f"Run `{shlex.join(words)}`."


CHECKS: dict[str, Check] = {"Recall": _recall, "Capture": _capture}
