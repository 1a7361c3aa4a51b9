"""Reading, creating and editing whole notes."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..errors import ConflictError, InputError, NotFoundError
from ..generated.update import updated
from ..generated.views import as_view, read_note, through_view
from ..index.names import clean_name
from ..index.queries import Index
from ..markdown import edits
from ..markdown.note import TAG, Note
from ..markdown.properties import as_strings, read_properties
from ..markdown.resolver import name_of, stem
from ..markdown.text import normalise
from ..model.calls import argument, tool
from ..model.secrets import without_secrets
from ..vault.draft import Draft
from ..vault.files import Vault, has_text, is_note, revision_of

_PARTIAL = "-part"


@dataclass(frozen=True)
class Page:
    """A note, or as much of it as was asked for and fits."""

    path: str
    revision: str
    text: str
    section: str | None = None
    next_offset: int | None = None

    def __str__(self) -> str:
        lines = [f"{self.path} (revision {self.revision})", "", self.text.rstrip("\n")]
        if self.next_offset:
            again = f"{tool('read_note')} again with {argument('offset', self.next_offset)}"
            lines += ["", f"[There is more. Call {again}.]"]
        return "\n".join(lines)


def read(
    index: Index, name: str, section: str | None, offset: int, fit: Callable[[str], str]
) -> Page:
    """A page of a note. `fit` gives as much of a text as the caller can take."""
    path = index.names.find_note(name)
    if not has_text(path) and not path.endswith(".base"):
        raise InputError(f"{path} is an attachment. Only notes, canvases and bases can be read.")
    saved = read_note(index, path)
    whole = text = normalise(saved)
    if section := _section(name, path, section):
        text = whole[slice(*Note(saved).span_of(section))]
    if not 0 <= offset <= len(text):
        raise InputError(f"offset must be from 0 to {len(text)}.")
    page = fit(text[offset:])
    end = offset + len(page)
    revision = revision_of(saved) + ("" if page == whole else _PARTIAL)
    return Page(path, revision, page, section, end if end < len(text) else None)


def create(
    draft: Draft, index: Index, name: str, text: str, section: str | None, tags: Sequence[str]
) -> str:
    """Make a note. A bare name goes in the knowledge folder, and `./Name` in the vault's root."""
    vault, path = draft.vault, clean_name(name)
    if not posixpath.basename(path):
        raise InputError("Give the new note a name.")
    path = path if is_note(path) else f"{path}.md"
    if "/" not in path:
        for twin in index.names.resolver.files_named(name_of(path)):
            if index.file(twin):
                raise ConflictError(
                    f"{twin} exists. Add to it, or give a whole path for the new note."
                )
        path = posixpath.join(vault.settings.knowledge_folder, path)
    path = path.removeprefix("./")
    note = _with_tags(_new_note(vault, stem(path), normalise(text).strip("\n"), section), tags)
    return _outcome(draft, path := draft.create(path, note), f"Created {path}.")


def append(
    draft: Draft, index: Index, name: str, text: str, section: str | None, tags: Sequence[str]
) -> str:
    if not text.strip() and not tags:
        raise InputError("There is no text to add.")
    path = _editable(index, name, " To make a new note, use create.")
    section = _section(name, path, section)
    if text.strip():
        _change(draft, index, path, partial(edits.append, text=text, section=section))
    draft.edit(path, partial(_with_tags, tags=tags))
    return _outcome(draft, path, f"Added to {path}{f', under {section}' if section else ''}.")


def edit(
    draft: Draft,
    index: Index,
    name: str,
    text: str | None,
    *,
    find: str | None,
    section: str | None,
    revision: str | None,
    properties: Mapping[str, Any] | None,
) -> str:
    path = _editable(index, name)
    if find is None and text is not None:
        section = _section(name, path, section)
    has_place = find is not None or bool(section or revision)
    if (text is None and (find is not None or section or not properties)) or (
        text is not None and not has_place
    ):
        names = map(argument, ("text", "find", "section", "revision", "properties"))
        raise InputError("Give {} with one of {}, {} or {}; or {}.".format(*names))
    if find is not None and section:
        raise InputError(f"Give {argument('find')} or {argument('section')}, not both.")
    view = read_note(index, path)
    if revision and revision.strip().removesuffix(_PARTIAL) != revision_of(view):
        raise ConflictError(f"{path} has changed since that revision. Read it again, then edit.")

    def change(old: str) -> str:
        if text is not None and find is not None:
            old = edits.replace_text(old, without_secrets(find), text)
        elif text is not None and section:
            old = edits.replace_section(old, section, text)
        elif text is not None and (revision or "").strip().endswith(_PARTIAL):
            either = f"{argument('find')} or {argument('section')}"
            raise ConflictError(f"Only part of {path} was read. Edit with {either}.")
        elif text is not None:
            old = edits.replace_all(old, text)
        return edits.set_properties(old, properties or {})

    _change(draft, index, path, change)
    message = f"Edited {path}." if draft.changes else f"{path} already reads that way."
    return _outcome(draft, path, message)


def _outcome(draft: Draft, path: str, message: str) -> str:
    if draft.vault.is_private(path, draft.read(path)):
        return f"{path} is private now. Only its owner can undo that, by removing the mark."
    return message


def _change(draft: Draft, index: Index, path: str, change: Callable[[str], str]) -> None:
    """Change a note as its caller saw it. Its stale copies are renewed first."""

    def changed(saved: str) -> str:
        fresh = updated(index, path, saved)
        is_same = fresh == saved or as_view(index, path, fresh) == as_view(index, path, saved)
        return through_view(index, path, change, fresh if is_same else saved)

    draft.edit(path, changed)


def _new_note(vault: Vault, title: str, text: str, section: str | None) -> str:
    """The template, filled in. Properties that the text starts with stay as they are typed."""
    from ..rendering.templates import render

    own = read_properties(text)
    if own.problem:
        raise InputError(f"The text starts with properties that cannot be read: {own.problem}.")
    body = text[own.end :].strip("\n")
    body = edits.append("", body, section).rstrip("\n") if section else body
    values = {"title": title, "day": vault.periods.today()}
    note = render(vault, "note.md", values | {"text": body})
    if body and note == render(vault, "note.md", values | {"text": ""}):  # it has no place for text
        note = f"{note}\n{body}\n"
    if not own.end:
        return note
    given = read_properties(note)
    typed = {key.lower() for key in own.values}
    missing = {key: value for key, value in given.values.items() if key.lower() not in typed}
    return edits.set_properties(f"{text[: own.end].rstrip()}\n{note[given.end :]}", missing)


def _editable(index: Index, name: str, hint: str = "") -> str:
    try:
        path = index.names.find_note(name, exactly=True)
    except NotFoundError as error:
        raise NotFoundError(f"{error}{hint}") from None
    if not is_note(path):
        raise InputError(f"{path} is not a Markdown note.")
    return path


def _section(name: str, path: str, section: str | None) -> str | None:
    """The section that was asked for, by itself or as in `Note#Section`."""
    in_name = "" if "#" in path else clean_name(name).partition("#")[2]
    return (section or in_name).strip() or None


def _with_tags(saved: str, tags: Sequence[str]) -> str:
    typed = (name.strip() for tag in tags for name in tag.split(","))
    names = [name.removeprefix("#") for name in typed if name]
    for name in names:
        if not TAG.fullmatch(f"#{name}"):
            raise InputError(f"{name[:40]!r} cannot be a tag. Use letters, digits, -, _ and /.")
    own = read_properties(normalise(saved)).get("tags") if names else None
    known = {tag.removeprefix("#").lower() for tag in as_strings(own)}
    new = [name for name in dict.fromkeys(names) if name.lower() not in known]
    items = own if isinstance(own, list) else [] if own in (None, "") else [own]
    return edits.set_properties(saved, {"tags": items + new}) if new else saved
