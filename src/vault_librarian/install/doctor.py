"""Checks everything that memory depends on, and says how to fix what is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial

from .. import user
from ..errors import LibrarianError, SettingsError
from ..index.refresh import Progress
from ..librarian import Librarian
from .checks import clients, layout, machine
from .checks import vault as vault_checks
from .checks.findings import Finding, Verdict, run

_TABLES = ("vault", "capture", "embeddings", "summarizer")
_CHECKS = vault_checks.CHECKS | layout.CHECKS | machine.CHECKS | clients.CHECKS


@dataclass(frozen=True)
class Report:
    """The result of `doctor`."""

    is_healthy: bool
    findings: list[Finding]

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


def examine(vault: str | None, progress: Progress) -> Report:
    findings = run("Configuration", _configuration)
    try:
        librarian = Librarian(vault, progress=progress)
    except (LibrarianError, OSError) as error:
        root = None
        if _is_unset(vault) and (urls := clients.hosted_vaults()):
            findings.append(Finding("Vault", "ok", f"Hosted at {', '.join(urls)}."))
        else:
            findings.append(Finding("Vault", "fault", str(error)))
    else:
        with librarian:
            root = librarian.root
            findings.append(Finding("Vault", "ok", str(root)))
            for subject, check in _CHECKS.items():
                findings += run(subject, partial(check, librarian))
    findings += clients.connections(root)
    return Report(all(one.state != "fault" for one in findings), findings)


def _is_unset(vault: str | None) -> bool:
    """Whether no vault is named, and there is no default one."""
    try:
        user.find_vault(vault)
    except SettingsError:
        return True
    return False


def _configuration() -> Iterator[Verdict]:
    config = user.read_config()
    for key in config:
        meant = get_close_matches(key.lower(), _TABLES, 1, 0.75)
        if meant and key not in _TABLES:
            fix = f"In {user.config_file()}, write {meant[0]}."
            yield "fault", f"{key} is no setting, so it is ignored.", fix
        elif key == "exclude":
            yield "fault", "exclude is outside [capture], so it is ignored.", "Move it below that."
    if config:
        yield "ok", str(user.config_file()), ""
