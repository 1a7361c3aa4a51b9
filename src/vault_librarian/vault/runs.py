"""How the last rotation went, kept outside the vault for `schedule status` and the next context."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from . import user


@dataclass(frozen=True)
class Run:
    time: str
    is_ok: bool
    message: str


def last_run(root: Path) -> Run | None:
    with suppress(OSError, ValueError, TypeError):
        return Run(**json.loads(_path(root).read_bytes()))
    return None


def record_run(root: Path, run: Run) -> None:
    _path(root).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _path(root).write_text(json.dumps(asdict(run)))


def _path(root: Path) -> Path:
    return user.state_folder() / f"{user.vault_key(root)}-rotation.json"
