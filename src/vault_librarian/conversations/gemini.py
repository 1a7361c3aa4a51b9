"""Reads a transcript of Gemini CLI: `~/.gemini/tmp/PROJECT/chats/session-*.jsonl`, or `.json`."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from . import records
from .cleaning import cleaned
from .records import Record, as_list, as_name, as_record, as_string, text_of, time_of
from .turns import Conversation, Turn


def read(path: Path) -> Conversation | None:
    """The conversation in a transcript, or None if it is a sub-agent's."""
    conversation = Conversation("gemini", "")
    facts, turns = _replayed(_records(path, conversation.too_large))
    if facts.get("kind") == "subagent":
        return None
    conversation.id = as_name(facts.get("sessionId")) or path.stem
    conversation.title = as_string(facts.get("summary"))
    with suppress(OSError):
        root = (path.parent.parent / ".project_root").read_text("utf-8", "replace")
        conversation.cwd = as_name(root.strip())
    for turn in filter(None, turns):
        if turn.speaker != "person" or cleaned("person", turn.text):
            conversation.add(turn)
    return conversation


def _records(path: Path, too_large: list[int]) -> Iterable[Record]:
    """The log's records. Earlier versions wrote a whole conversation as one."""
    if path.suffix != ".json":
        return records.records(path, too_large)
    with path.open("rb") as file:
        if records.is_too_large(whole := file.read(records.MAX_RECORD_BYTES + 1)):
            raise ValueError(f"it is over {records.RECORD_LIMIT}")
    if not (record := records.parsed(whole)) and whole:
        raise ValueError("its JSON is broken, or is not a conversation")
    return [record]


def _replayed(log: Iterable[Record]) -> tuple[Record, Iterable[Turn | None]]:
    """The conversation's facts and turns, once each update and rewind in the log is applied.

    A `$patch` is not: it trims the history for the model, and we want what was said.
    """
    facts: Record = {}
    turns: dict[str, Turn | None] = {}  # by the id of each message
    for record in log:
        if "$rewindTo" in record:
            while as_string(record["$rewindTo"]) in turns:
                turns.popitem()
        elif "id" in record:
            turns[str(record["id"])] = _turn(record)
        else:
            facts |= as_record(record.get("$set", record))
            listed = map(as_record, as_list(facts.pop("messages", None)))
            turns |= {str(one.get("id", n)): _turn(one) for n, one in enumerate(listed)}
    return facts, turns.values()


def _turn(message: Record) -> Turn | None:
    # What is displayed is what was typed, without the files that an `@` brought in.
    text = text_of(message.get("displayContent") or message.get("content"))
    time = time_of(message.get("timestamp"))
    if message.get("type") == "gemini" and not message.get("toolCalls"):
        return Turn("assistant", text, time)
    return Turn("person", text, time) if message.get("type") == "user" else None
