"""Reads a transcript of Codex: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`."""

from pathlib import Path

from ..model.entry import Voice
from .records import as_name, as_record, as_string, records, text_of, time_of
from .turns import Conversation, Turn

# Each event that is a message, with who says it and the key of its words.
_MESSAGES: dict[str, tuple[Voice, str]] = {
    "user_message": ("person", "message"),
    "UserMessage": ("person", "content"),
    "agent_message": ("assistant", "message"),
    "AgentMessage": ("assistant", "content"),
}


def read(path: Path) -> Conversation | None:
    """The conversation in a transcript, or None if it is a sub-agent's.

    Only events are read: the `response_item` records repeat them, mixed with injected text.
    """
    conversation = Conversation("codex", "")
    for record in records(path, conversation.too_large, _may_be_event):
        time, payload = time_of(record.get("timestamp")), as_record(record.get("payload"))
        if record.get("type") == "session_meta" and not conversation.id:
            if "subagent" in as_record(payload.get("source")):
                return None
            conversation.id = as_name(payload.get("id"))
            conversation.cwd = as_name(payload.get("cwd"))
            if git := as_record(payload.get("git")):
                conversation.repo = as_name(git.get("repository_url")) or conversation.cwd
        is_wrapped = payload.get("type") == "item_completed"
        event = as_record(payload.get("item")) if is_wrapped else payload
        kind = as_string(event.get("type"))
        if kind in _MESSAGES and event.get("phase") != "commentary":
            speaker, key = _MESSAGES[kind]
            conversation.add(Turn(speaker, text_of(event.get(key)), time))
    conversation.id = conversation.id or path.stem
    return conversation


def _may_be_event(line: bytes) -> bool:
    return not any(kind in line[:100] for kind in (b'"response_item"', b'"compacted"'))
