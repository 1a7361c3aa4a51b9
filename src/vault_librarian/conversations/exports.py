"""Reads the data exports of ChatGPT and Claude.ai, one conversation at a time."""

import codecs
import json
import zipfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from ..patterns import regex
from . import records
from .records import Record, as_list, as_name, as_record, as_string, text_of, time_of
from .sources import Source
from .turns import Conversation, Turn

FILE_NAME = regex(r"(?:.*/)?conversations(?:-\d+)?\.json")

_CHUNK = 1 << 20

_BETWEEN = regex(r"[\s,\[\]]*")
_CITATION = regex(r"\ue200[^\ue201]{0,500}\ue201|[\ue200-\ue206]|【[\d:]+†[^】]{0,200}】")
_ENTITY = regex(r'\ue200entity\ue202\["[^"]*", ?"([^"]*)"[^\ue201]{0,500}\ue201')


def read(path: Path, source: Source) -> Iterator[Conversation]:
    """The conversations in a zip or a JSON file. Raises ValueError with the cause if it is none."""
    key, convert = ("mapping", _chatgpt) if source == "chatgpt" else ("chat_messages", _claude)
    for number, record in enumerate(chain.from_iterable(map(_objects, _json_files(path))), 1):
        if number > records.MAX_RECORDS:
            raise ValueError(f"it is over the limit of {records.MAX_RECORDS:,} conversations")
        if key in record:
            yield convert(record)
        elif "mapping" in record or "chat_messages" in record:
            other = "claude-ai" if source == "chatgpt" else "chatgpt"
            raise ValueError(f"it is another service's export. Use `import {other}`")


def _json_files(path: Path) -> Iterator[IO[bytes]]:
    on_disk = path.stat().st_size
    if path.suffix.lower() != ".zip":
        records.check_size(on_disk, on_disk)
        with path.open("rb") as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        if not (members := [x for x in archive.infolist() if FILE_NAME.fullmatch(x.filename)]):
            raise ValueError("the zip has no conversations.json")
        # `zipfile` stops at the size that a member declares, but unpacks other methods at one go.
        records.check_size(sum(one.file_size for one in members), on_disk)
        if {one.compress_type for one in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise ValueError("the zip is packed by an unusual method. Unpack it first")
        for member in sorted(members, key=lambda one: one.filename):
            with archive.open(member) as packed:
                yield packed


def _objects(file: IO[bytes]) -> Iterator[Record]:
    """The objects of a JSON array, with only a few in memory at once."""
    text, end, decoder = "", 0, json.JSONDecoder()
    decode = codecs.getincrementaldecoder("utf-8-sig")("replace").decode
    while True:
        start = gap.end() if (gap := _BETWEEN.match(text, end)) else end
        if text[start : start + 1] not in "{":
            raise ValueError("it is not a JSON list of conversations")
        try:
            record, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise ValueError("its JSON is nested too deeply") from None
        except ValueError:
            if more := _more(file, text[end:].encode()):
                text, end = text[end:] + decode(more), 0
            elif start < len(text):
                raise ValueError("its JSON is broken or cut short") from None
            else:
                return
        else:
            yield record


def _more(file: IO[bytes], begun: bytes) -> bytearray:
    """About as much again as there is of an unfinished object, or as its limits leave room for."""
    room, values = records.MAX_RECORD_BYTES - len(begun), records.values_in(begun)
    if room < 0 or values > records.MAX_VALUES:
        raise ValueError(f"its JSON is broken, or a conversation is over {records.RECORD_LIMIT}")
    more = bytearray()
    while len(more) <= min(len(begun), room) and values <= records.MAX_VALUES:
        if not (chunk := file.read(_CHUNK)):
            break
        more += chunk
        values += records.values_in(chunk)
    return more


def _chatgpt(record: Record) -> Conversation:
    """The branch that was last shown, of a tree that has one for each edit and retry."""
    id = record.get("conversation_id") or record.get("id") or record.get("create_time")
    conversation = Conversation("chatgpt", as_name(str(id)), title=as_string(record.get("title")))
    nodes, branch = dict(as_record(record["mapping"])), []
    at = as_string(record.get("current_node"))
    at = at if at in nodes else next(reversed(nodes), "")
    while node := as_record(nodes.pop(at, None)):
        branch.append(as_record(node.get("message")))
        at = as_string(node.get("parent"))
    time = time_of(record.get("create_time"))
    for message in reversed(branch):
        time = time_of(message.get("create_time")) or time
        role, content = as_record(message.get("author")).get("role"), message.get("content")
        is_hidden = as_record(message.get("metadata")).get("is_visually_hidden_from_conversation")
        if role in ("user", "assistant") and message.get("recipient") in ("all", None):
            parts = [] if is_hidden else as_list(as_record(content).get("parts"))
            text = _CITATION.sub("", _ENTITY.sub(r"\1", text_of(parts)))
            conversation.add(Turn("person" if role == "user" else "assistant", text, time))
    return conversation


def _claude(record: Record) -> Conversation:
    id = record.get("uuid") or record.get("created_at")
    conversation = Conversation("claude-ai", as_name(str(id)), title=as_string(record.get("name")))
    for message in map(as_record, as_list(record["chat_messages"])):
        time = time_of(message.get("created_at")) or time_of(record.get("created_at"))
        blocks = as_list(message.get("content"))  # where there are any, `text` has reasoning too
        kinds = [as_record(block).get("type") for block in blocks]
        start = max((n for n, kind in enumerate(kinds) if kind == "tool_result"), default=0)
        text = text_of(blocks[start:]) or text_of(blocks or message.get("text"))
        is_typed = message.get("sender") == "human"
        conversation.add(Turn("person" if is_typed else "assistant", text, time))
    return conversation
