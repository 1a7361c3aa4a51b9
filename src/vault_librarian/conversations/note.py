"""A conversation's note: its name, its opening, and where each new turn goes.

A turn is a callout, and below it a comment with a hash of its words:

    > [!question] You · 2027-01-04 10:32
    > Why does the export time out?
    <!-- turn p3f9c2a71d0 -->

The comment outlives the words, so a turn that was edited or forgotten is not added again. It also
ends each turn with a line of its own, which keeps two of them apart in a union merge.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from itertools import takewhile
from typing import NamedTuple

from ..markdown.diff import narrow_gaps
from ..markdown.escaping import as_quote
from ..markdown.links import format_link, unlink
from ..markdown.properties import write_value
from ..markdown.resolver import relative_path, stem
from ..markdown.text import Splice, normalise, shorten, splice
from ..memory.projects.project import Project
from ..model.entry import CALLOUTS, TURN
from ..model.secrets import MASK, without_secrets
from ..patterns import regex
from ..vault.files import MAX_NOTE_BYTES, Vault
from .cleaning import PRIVATE, shortened
from .sources import ASSISTANTS
from .turns import Conversation, Turn, key_of

UNTITLED = "Conversation"

_MARK = regex(r"(?m)^<!-- turn (?P<words>[pas]\w{10})(?: (?P<event>\w+))? -->")
_UNFIT_IN_TITLE = regex(r'[\\/:*"<>|?#^\[\]()`$%~=\x00-\x1f]+')

_NOT_IN_TITLE = regex(r"\AImplement the following plan:\W*(?:Plan:)?|https?://(?:www\.)?")
_SENTENCE_END = regex(r"[.?!]\s|[\n。？！]")
_LEAST_TITLE = 20  # characters


class _Mark(NamedTuple):
    words: str  # the speaker's initial, and a hash
    event: str  # a hash of the hook's id, if it was captured
    end: int


def title_of(conversation: Conversation) -> str:
    """The client's title, or else the first words typed, as a file name can hold them."""
    prompts = (turn.text for turn in conversation.turns if turn.speaker == "person")
    return next(filter(None, map(as_title, [conversation.title or "", *prompts])), UNTITLED)


def as_title(text: str) -> str:
    """A text's first sentence, or as much of it as a name has room for."""
    text = _NOT_IN_TITLE.sub("", unlink(text[:400])).replace(MASK, "").replace(PRIVATE, "")
    if end := _SENTENCE_END.search(text, _LEAST_TITLE):
        text = text[: end.start()]
    words = _UNFIT_IN_TITLE.sub(" ", text)
    title = shorten(without_secrets(words), 60 if words.isascii() else 48).strip(" .,;-_")
    title = re.sub(r"[ ,;-]+…", "…", title)
    return title[:1].upper() + title[1:]


def folder_for(vault: Vault, day: date) -> str:
    return f"{vault.settings.conversations_folder}/{day.year}"


def name_for(day: date | str, title: str, key: str) -> str:
    if sys.getfilesystemencoding() != "utf-8":  # in which Obsidian reads every name
        title = title.encode("ascii", "ignore").decode().strip() or UNTITLED
    return f"{day} {title} ({key}).md"


def opening(vault: Vault, conversation: Conversation, day: date, project: Project | None) -> str:
    """A new note's properties and title."""
    values = {
        "date": str(day),
        "day": _link_to_day(vault, day),
        "project": project and _link_to(vault, day, project),
        "source": conversation.source,
        "conversation": conversation.id,
    }
    lines = [f"{key}: {write_value(value)}" for key, value in values.items() if value]
    return "\n".join(["---", *lines, "---", f"# {title_of(conversation)}", ""])


def with_turns(
    vault: Vault, saved: str, conversation: Conversation, once_saved: Counter[str] | None
) -> tuple[str, list[str]]:
    """The note with the turns that it never had, and their hashes.

    A transcript's turns go in their order, less those `once_saved`. If that is None they are a
    hook's, and go last.
    """
    text = normalise(saved)
    marks = [_Mark(one["words"], one["event"] or "", one.end()) for one in _MARK.finditer(text)]
    added: dict[int, list[str]] = defaultdict(list)
    size = 0
    is_live = once_saved is None
    if once_saved is None:
        new = [(turn, len(text)) for turn in _unseen(conversation, marks)]
    else:
        new = list(_missing(conversation, marks, once_saved))
    for turn, after in new:
        following = TURN.search(text, after)
        at = following.start() if following else len(text)
        block = _rendered(vault, conversation, turn, is_live)
        added[at].append(f"{block}\n\n" if following else f"\n{block}\n")
        if (size := size + len(block)) > MAX_NOTE_BYTES:  # which the draft will refuse
            break
    if len(text) in added and not text.endswith("\n"):
        added[len(text)].insert(0, "\n")
    splices = [Splice(at, at, "".join(blocks)) for at, blocks in added.items()]
    return splice(saved, splices), [_hash(conversation, turn) for turn, _ in new]


def _unseen(conversation: Conversation, marks: list[_Mark]) -> Iterator[Turn]:
    """A hook's turns, less an event that came twice, and a turn that was imported just now."""
    seen = {(mark.words, mark.event) for mark in marks}
    last = marks[-1][:2] if marks else None
    imported = {mark.words for mark in takewhile(lambda mark: not mark.event, marks[:-4:-1])}
    for turn in conversation.turns:
        words, event = _hash(conversation, turn), _event(turn)
        if words in imported:
            imported.remove(words)
        elif not (turn.id and (words, event) in seen) and last != (words, event):
            seen.add(last := (words, event))
            imported.clear()
            yield turn


def _missing(
    conversation: Conversation, marks: list[_Mark], once_saved: Counter[str]
) -> Iterator[tuple[Turn, int]]:
    """A transcript's turns that have no mark, each with the offset that it has to follow."""
    had, wanted = [one.words for one in marks], [_hash(conversation, t) for t in conversation.turns]
    lacking = Counter(wanted) - (Counter(had) | Counter({one: once_saved[one] for one in wanted}))
    for gone, added in narrow_gaps(had, wanted) if lacking else []:
        # A hook may word a reply or a summary differently from the transcript.
        captured = [n for n in gone if marks[n].event]
        unmatched, at = Counter(had[n][0] for n in captured), gone.start
        for words, turn in ((wanted[n], conversation.turns[n]) for n in added):
            if turn.speaker != "person" and unmatched[words[0]]:
                unmatched[words[0]] -= 1
                at = next((n + 1 for n in range(at, gone.stop) if had[n][0] == words[0]), gone.stop)
            elif lacking[words]:
                lacking[words] -= 1
                following = at if captured and captured[-1] >= at else gone.stop
                yield turn, marks[following - 1].end if following else 0


def _rendered(vault: Vault, conversation: Conversation, turn: Turn, is_live: bool) -> str:
    name = "You" if turn.speaker == "person" else ASSISTANTS[conversation.source]
    time = (turn.time or datetime.now()).astimezone(vault.periods.zone)
    body = without_secrets(as_quote(shortened(turn.speaker, turn.text)))
    title = f"{CALLOUTS[turn.speaker]} {name} · {time:%Y-%m-%d %H:%M}"
    event = f" {_event(turn)}" if is_live else ""
    return f"> {title}\n{body}\n<!-- turn {_hash(conversation, turn)}{event} -->"


def _hash(conversation: Conversation, turn: Turn) -> str:
    return turn.speaker[0] + key_of(conversation.id + "".join(turn.text.split()))


def _event(turn: Turn) -> str:
    return key_of(turn.id)


def _link_to_day(vault: Vault, day: date) -> str:
    path, settings = vault.periods.day_path(day), vault.settings
    if not (settings.markdown_links or settings.links_by_path):
        return f"[[{stem(path)}]]"
    return _link(vault, day, path if settings.links_by_path else stem(path), stem(path))


def _link_to(vault: Vault, day: date, project: Project) -> str:
    path = f"{project.folder}/context"
    return _link(vault, day, path, project.name) if project.folder else project.name


def _link(vault: Vault, day: date, path: str, label: str) -> str:
    """A link in the vault's style, from the note of a conversation that began on a day."""
    if vault.settings.link_paths == "relative":
        path = relative_path(path, f"{folder_for(vault, day)}/")
    return format_link(path.removesuffix(".md"), label, is_markdown=vault.settings.markdown_links)
