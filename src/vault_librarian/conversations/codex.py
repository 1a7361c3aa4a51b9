"""Reads a transcript of Codex: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`."""

from pathlib import Path

from .records import as_name, as_record, records, text_of, time_of
from .turns import Conversation, Turn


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
        match payload.get("item") if payload.get("type") == "item_completed" else payload:
            case {"type": "user_message", "message": s} | {"type": "UserMessage", "content": s}:
                conversation.add(Turn("person", text_of(s), time))
            case {"phase": "commentary"}:
                pass
            case {"type": "agent_message", "message": s} | {
                "type": "AgentMessage",
                "content": s,
            }:
                conversation.add(Turn("assistant", text_of(s), time))
    conversation.id = conversation.id or path.stem
    return conversation


def _may_be_event(line: bytes) -> bool:
    return not any(kind in line[:100] for kind in (b'"response_item"', b'"compacted"'))
