"""Cuts a note's entries into passages, and gives each its record and its terms."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from hashlib import blake2b

from ...markdown.properties import as_strings
from ...markdown.resolver import stem
from ...model.entry import ABOUT, PASSAGE_BYTES, TRAIL, Entry, Excerpt
from ...model.headings import kind_of_heading
from ...model.languages import ENGLISH, LANGUAGES, UNKNOWN, Language, language_of, main_language
from ...model.parsing.turns import turns_in
from ...model.superseded import SUPERSEDED
from ...model.words import label_term, terms_of
from ...patterns import regex
from ..database import Row
from ..passages import RECORD, Flag, embedded_text
from .reading import Reading

_FRAGMENT_BYTES = 50
_MAX_NAMES = 500  # characters
_BOOKKEEPING = regex(r"(?:date[ _-]?)?(?:created|modified|updated|edited|date)|cssclass.*|private")
_LABEL = regex(r"[-*+>\s]*+(?:\[.\] )?[*_]*+([^:：\n]{1,30}+)(?::[*_]*\s|：)")
_SPEAKERS = {None: 0, "person": Flag.PERSON, "assistant": Flag.ASSISTANT}
_EMPTY_HASH = blake2b(digest_size=8)
_PLACES = {language.code: place for place, language in enumerate(LANGUAGES)}


def passage_rows(read: Reading) -> tuple[Row, Row]:
    """A note's rows for the tables `passages` and `wordings`."""
    file, name, entries = read.file.id, _names(read), [*read.entries, *_about(read)]
    is_template = read.file.role == "template"
    passages, sizes = [], dict[Language, int]()
    for entry, start, end, said in _passages(entries):
        text = entry.text[start:end]
        language, size = language_of(text), len(text.encode())
        sizes[language] = sizes.get(language, 0) + size
        passages.append((entry, start, end, text, language, _flags(entry, text, size, said)))
    main = main_language(sizes)
    # What is too short to tell is in its note's language. But English is no reason to miss a word.
    assumed = UNKNOWN if main is ENGLISH else main
    main_place, shared_flags = _PLACES[main.code], Flag.TEMPLATE * is_template
    records, terms, heading, context = [], [], None, ""
    for entry, start, end, text, language, flags in passages:
        if entry.heading != heading:
            heading = entry.heading
            context = " ".join([_shared_terms(one, main) for one in (name, *heading.split(TRAIL))])
        language = assumed if language is UNKNOWN else language
        key = _EMPTY_HASH.copy()  # in half the time that a new one takes
        key.update(embedded_text(name, entry.heading, text).encode())
        day = 0 if entry.is_undated else _ordinal(entry.date)
        place, flags = _PLACES[language.code], flags | shared_flags
        span = entry.line, start, end
        records.append(RECORD.pack(key.digest()[::-1], *span, day, place, flags, main_place))
        label = _label_term(found[1]) if (found := _LABEL.match(text)) else ""
        terms.append(f"{context} {terms_of(text, language)} {label}")
    about = entries[-1].text if entries[-1].line == ABOUT else None
    counted_as = 0 if is_template else main_place
    return (
        (None, file, sum(sizes.values()), counted_as, b"".join(records)),
        (file, name, about, bytearray("\n".join(terms), "utf-8")),  # which binds sooner than bytes
    )


def _about(read: Reading) -> list[Entry]:
    """An entry for a note's properties and its headings that stand alone, if search needs one."""
    note, lines = read.note, []
    if read.has_turns and read.entries:  # its properties are ours, and say nothing
        return []
    for key, value in note.properties.values.items():
        if (
            value is not None
            and not _is_bookkeeping(key)
            and (text := ", ".join(as_strings(value)))
        ):
            lines.append(f"{key}: {text}")
    if note.outline.headings and read.file.role != "daily":
        lines += [
            heading.text
            for heading, _, end in note.sections
            if not note.text[heading.end : end].strip()
            if not kind_of_heading(heading.text, read.conventions.headings)
            if note.line_at(heading.start) not in read.generated
        ]
    if read.entries and not lines:
        return []
    text = "\n".join(lines)
    return [Entry(read.file.path, ABOUT, text, date=read.date, is_undated=read.is_undated)]


@lru_cache(maxsize=1024)
def _is_bookkeeping(key: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(key.lower()))


def _names(read: Reading) -> str:
    """A note's name, aliases and title, each spelling once."""
    names = [stem(read.file.path).replace("_", " "), *read.note.properties.strings("aliases")]
    names += [read.title] if read.title else []
    if names[1:]:
        names = list({re.sub(r"[\W_]", "", name.lower()): name for name in names}.values())
    return ", ".join(names)[:_MAX_NAMES]


def _passages(entries: list[Entry]) -> Iterator[tuple[Entry, int, int, int]]:
    """Each passage's entry, start and end, and the flags that tell who said it."""
    parts = [
        (*excerpt, _SPEAKERS[speaker] | Flag.STARTS_TURN * starts_turn)
        for excerpt, speaker, starts_turn in turns_in(entries)
    ]
    for entry, start, end, said in parts or [(one, 0, len(one.text), 0) for one in entries]:
        if _stays_whole(entry):
            yield entry, start, end, said
            continue
        for passage in Excerpt(entry, start, end).split():
            yield *passage, said
            said &= ~Flag.STARTS_TURN


def _stays_whole(entry: Entry) -> bool:
    """Whether an entry is short, or a decision, which needs its reason and its successor."""
    text = entry.text
    if len(text.encode()) <= PASSAGE_BYTES:
        return True
    return entry.kind == "decision" and bool(
        len(text) < 4 * PASSAGE_BYTES or SUPERSEDED.search(text)
    )


def _flags(entry: Entry, text: str, size: int, flags: int) -> int:
    """A passage's flags, given those of its speaker."""
    if entry.kind != "note":  # it was written down on purpose, whoever spoke last
        flags &= ~Flag.ASSISTANT
    if not flags & Flag.PERSON:  # whose questions and asides are worth as much as the rest
        if text.rstrip().endswith(("?", "？")):
            flags |= Flag.ASKS
        if size < _FRAGMENT_BYTES and entry.kind == "note":
            flags |= Flag.FRAGMENT
    if entry.status == "superseded":
        flags |= Flag.SUPERSEDED
    return flags | Flag.ABOUT if entry.line == ABOUT else flags


@lru_cache(maxsize=256)
def _shared_terms(text: str, language: Language) -> str:
    """The terms of a name or heading, which all the passages below it have."""
    return terms_of(text, language)


@lru_cache(maxsize=4096)
def _label_term(label: str) -> str:
    return label_term(terms_of(label).split())


def _ordinal(day: str) -> int:
    return date.fromisoformat(day).toordinal() if day else 0
