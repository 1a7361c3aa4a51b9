"""Reads a transcript of Claude Code: `~/.claude/projects/FOLDER/SESSION.jsonl`."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..model.entry import Voice
from ..patterns import regex
from .records import Record, as_list, as_name, as_record, as_string, records, text_of, time_of
from .turns import Conversation, Turn

_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}  # best first
_REFUSAL = regex(r"The user doesn't want to proceed with this tool use\..*the user said:\n")
_PLAN_FOOTER = regex(r"(?s)\nIf you need specific details from before (?:exiting|compac).*")
_SUMMARY_FRAME = regex(
    r"(?s)\AThis session is being continued.*?\n\s*(?:Analysis:.*?\n(?=Summary:))?(?:Summary:)?"
    r"|\n(?:Please continue|Continue) the conversation from where.*"
)


def read(path: Path) -> Conversation | None:
    """The conversation in a transcript, or None if it is a sub-agent's."""
    conversation, titles, seen = Conversation("claude-code", path.stem), [], {""}
    queue: deque[str] = deque()  # what was typed while the assistant worked
    reply: list[Turn] = []  # final, unless a tool call follows
    is_sub_agent = False
    for record in records(path, conversation.too_large, _may_hold_words):
        kind, uuid = as_string(record.get("type")), as_string(record.get("uuid"))
        if record.get("isSidechain"):
            is_sub_agent = True
            continue
        if uuid and uuid in seen:
            continue
        seen.add(uuid)
        message, time = as_record(record.get("message")), time_of(record.get("timestamp"))
        said = partial(Turn, time=time, cwd=as_name(record.get("cwd")))
        if kind in _TITLES:
            titles.append(record)
        elif kind == "assistant" and message.get("model") != "<synthetic>":
            reply.append(said("assistant", text_of(message.get("content"))))
            if any(block.get("type") == "tool_use" for block in _blocks(record)):
                reply.clear()
        elif (typed := list(_typed(record, queue))) or kind == "user":
            _end_reply(conversation, reply)
            speaker: Voice = "summary" if record.get("isCompactSummary") else "person"
            for text in typed:
                if not (kind == "attachment" and _was_just_said(conversation, text)):
                    conversation.add(said(speaker, text))
        if kind == "user":
            _note_origin(conversation, record)
    _end_reply(conversation, reply)
    conversation.title = _title(titles, seen)
    return None if is_sub_agent and not conversation.turns else conversation


def _note_origin(conversation: Conversation, record: Record) -> None:
    """Take the id, and the folder in which it began. A branch there shows it is a repository."""
    cwd = as_name(record.get("cwd"))
    conversation.id = as_name(record.get("sessionId")) or conversation.id
    conversation.cwd = conversation.cwd or cwd
    if record.get("gitBranch") and cwd == conversation.cwd:
        conversation.repo = cwd


def _title(titles: list[Record], seen: set[str]) -> str | None:
    """The latest title of the best kind. One whose leaf is not here is another conversation's."""
    own = [one for one in reversed(titles) if as_string(one.get("leafUuid")) in seen]
    texts = (one.get(key) for kind, key in _TITLES.items() for one in own if one["type"] == kind)
    return next(filter(None, map(as_string, texts)), None)


def _may_hold_words(line: bytes) -> bool:
    """False for most of a transcript's bytes, which then need no parsing: progress and results."""
    if b'"type":"progress"' in line[:600]:
        return False
    clues = (b'"type":"text"', b"the user said:", b'"answers":')
    return b'"type":"tool_result"' not in line[:600] or any(clue in line for clue in clues)


def _typed(record: Record, queue: deque[str]) -> Iterator[str]:
    """What the person says in a record: a prompt, a word put in, a refusal or an answer."""
    match record:
        case {"type": "queue-operation", "operation": "enqueue"}:
            queue.append(text_of(record.get("content")))
        case {"type": "queue-operation", "operation": "popAll"}:  # back into the editor
            queue.clear()
        case {"type": "queue-operation", "operation": operation} if queue:
            text = queue.popleft()  # one that is dequeued gets a record of its own
            if operation == "remove":
                yield text
        case {"attachment": {"type": "queued_command", "commandMode": "prompt"} as queued}:
            if _is_human(queued):
                yield text_of(queued.get("prompt"))
        case {"type": "user", "isCompactSummary": True, "message": {"content": content}}:
            yield _SUMMARY_FRAME.sub("", _PLAN_FOOTER.sub("", text_of(content)))
        case {"type": "user", "message": {"content": content}} if _is_human(record):
            for block in _blocks(record):
                if refusal := _REFUSAL.match(result := as_string(block.get("content"))):
                    yield result[refusal.end() :]
            answers = as_record(as_record(record.get("toolUseResult")).get("answers"))
            yield "\n\n".join(f"> {asked}\n\n{answer}" for asked, answer in answers.items())
            yield _PLAN_FOOTER.sub("", text_of(content))


def _is_human(record: Record) -> bool:
    is_injected = record.get("isMeta") or record.get("isVisibleInTranscriptOnly")
    return not is_injected and as_record(record.get("origin")).get("kind", "human") == "human"


def _blocks(record: Record) -> Iterator[Record]:
    return map(as_record, as_list(as_record(record.get("message")).get("content")))


def _was_just_said(conversation: Conversation, text: str) -> bool:
    """Whether the queue has given this prompt already: later versions record it twice."""
    last = conversation.turns[:-6:-1]
    return any(turn.speaker == "person" and turn.text == text for turn in last)


def _end_reply(conversation: Conversation, parts: list[Turn]) -> None:
    if text := "\n\n".join(part.text for part in parts).strip():
        conversation.append(parts[-1]._replace(text=text))
    parts.clear()
