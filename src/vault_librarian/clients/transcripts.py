"""What `setup` and `doctor` say about the transcripts that a client keeps."""

from pathlib import Path
from typing import Any

from ..conversations.importing import TRANSCRIPT_READERS, Import, files_of
from ..conversations.saving import made_clean
from ..errors import LibrarianError
from ..index.refresh import Progress
from ..session import Session

_NEWEST = 20


def count_importable(root: Path, source: Any, progress: Progress) -> int:
    """How many conversations `import` would add, or add to."""
    if source not in TRANSCRIPT_READERS:
        return 0
    run = Import(Session(root, progress=progress), source, since=None, dry_run=True, cwd=None)
    try:
        run.run(None)
    except LibrarianError:  # there are none, or the vault has no place for them
        return 0
    return run.counts["new"]


def newest(source: Any) -> dict[Path, bool]:
    """The newest transcripts that are not empty files, and whether each yields a turn."""
    if source not in TRANSCRIPT_READERS:
        return {}
    files = (file for file in files_of(source) if file.stat().st_size)
    latest = sorted(files, key=lambda file: file.stat().st_mtime, reverse=True)[:_NEWEST]
    return {file: _yields_turns(source, file) for file in latest}


def _yields_turns(source: str, file: Path) -> bool:
    try:
        conversation = TRANSCRIPT_READERS[source](file)
    except Exception:  # a format that changed can fail in any way
        return False
    if conversation is None:  # a sub-agent's, which was understood
        return True
    return any(turn.speaker == "person" for turn in made_clean(conversation).turns)
