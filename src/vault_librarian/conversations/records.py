"""What the readers share: JSON that may be torn, huge, or of any shape."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from ..patterns import regex

Record = dict[str, Any]

MAX_FILE_BYTES = 5_000_000_000
MAX_RECORDS = 1_000_000
MAX_RECORD_BYTES = 64_000_000
MAX_VALUES = 3_000_000  # in a record. Parsed, `{},` takes 24 times the room
RECORD_LIMIT = f"the limit of {MAX_RECORD_BYTES // 10**6} MB or {MAX_VALUES:,} values"

_MAX_RATIO, _ANY_RATIO_BYTES = 100, 500_000_000  # JSON packs to a tenth or so
_MAX_NAME = 4096
_UNFIT_IN_NAME = regex(r"[\0\ud800-\udfff]")


def records(
    path: Path, too_large: list[int], may_matter: Callable[[bytes], bool] = bool
) -> Iterator[Record]:
    """The objects on a file's lines. The number of a line that is `too_large` is added to that.

    A client that is killed leaves a broken line, which is skipped.
    """
    for number, line in enumerate(_lines(path), 1):
        if number > MAX_RECORDS:
            raise ValueError(f"it is over the limit of {MAX_RECORDS:,} lines")
        if b"{" not in line or not may_matter(line):
            continue
        if is_too_large(line):
            too_large.append(number)
        elif record := parsed(line):
            yield record


def parsed(raw: bytes) -> Record:
    """The object in some JSON, or an empty one."""
    with suppress(ValueError, RecursionError):
        return as_record(json.loads(raw.decode("utf-8-sig", "replace")))
    return {}


def is_too_large(raw: bytes) -> bool:
    return len(raw) > MAX_RECORD_BYTES or (len(raw) > MAX_VALUES and values_in(raw) > MAX_VALUES)


def values_in(raw: bytes) -> int:
    """The most values that some JSON can have, found without parsing it."""
    return sum(map(raw.count, b",[{"))


def check_size(size: int, on_disk: int) -> None:
    """Refuse a file by its unpacked size."""
    if size > MAX_FILE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_FILE_BYTES // 10**9} GB")
    if size > max(_ANY_RATIO_BYTES, _MAX_RATIO * on_disk):
        raise ValueError(f"it unpacks to over the limit of {_MAX_RATIO} times its size")


def _lines(path: Path) -> Iterator[bytes]:
    """A transcript's lines. Codex compresses one that has been idle for a week."""
    check_size(on_disk := path.stat().st_size, on_disk)
    if path.suffix != ".zst":
        with path.open("rb") as file:
            yield from _line_starts(file, on_disk)
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path) as packed:
            yield from _line_starts(packed, on_disk)
    except zstd.ZstdError as error:
        raise ValueError(f"it cannot be decompressed: {error}") from error


def _line_starts(file: BufferedIOBase, on_disk: int) -> Iterator[bytes]:
    """Each line, or of a huge one just enough to show that it is."""
    size, is_start = 0, True
    while part := file.readline(MAX_RECORD_BYTES + 1):
        check_size(size := size + len(part), on_disk)
        if is_start:
            yield part
        is_start = part.endswith(b"\n")


def as_record(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_name(value: Any) -> str:
    """An id, a folder or a remote, as a path and a note can hold it."""
    return _UNFIT_IN_NAME.sub("\ufffd", as_string(value)[:_MAX_NAME])


def text_of(content: Any) -> str:
    """The words of a message, which is a string or a list of blocks. Not tools or reasoning."""
    texts = []
    for block in content if isinstance(content, list) else [content]:
        match block:
            case {"thought": True}:
                continue
            case str(text) | {"text": str(text)}:
                if as_record(block).get("type", "text") in ("text", "Text"):
                    texts.append(text)
    return "\n\n".join(texts)


def time_of(value: Any) -> datetime | None:
    """An ISO instant, or seconds since 1970."""
    with suppress(ValueError, TypeError, OverflowError, OSError):
        is_iso = isinstance(value, str)
        time = datetime.fromisoformat(value) if is_iso else datetime.fromtimestamp(value, UTC)
        return time.replace(tzinfo=time.tzinfo or UTC) if 1970 < time.year < 2500 else None
    return None
