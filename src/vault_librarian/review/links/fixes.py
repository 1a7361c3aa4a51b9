"""The edits that point some links at another note."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches

from ...markdown.links import Link, retarget, target_of
from ...markdown.note import Note
from ...markdown.resolver import name_of, relative_path, stem
from ...markdown.text import Splice, splice
from ...model.calls import Call
from ..findings import edit
from ..survey import Survey
from .references import Reference


def can_link_to(survey: Survey, path: str) -> bool:
    """Whether any link opens a file. None does if its name has no extension, or has a `#`."""
    target = target_of(f"[[{survey.resolver.link_text(path)}]]")
    return survey.resolver.resolve(target or "") == path


def link_to(survey: Survey, path: str, source: str) -> str:
    """A link in the vault's style, which shows the note's name."""
    name = stem(path)
    return survey.index.names.link(path, name, source=source).replace(
        f"[{name}|{name}]", f"[{name}]"
    )


def relink(survey: Survey, links: Iterable[Reference], meant: str) -> list[Call]:
    """An edit for each link. The last first, so each finds its text."""
    raws, fixes = defaultdict(set), []
    for reference in links:
        raws[reference.source].add(reference.raw)
    for source in raws:
        note = survey.note(source)
        text = note.text
        for link in reversed(note.links):
            if link.raw in raws[source] and text.startswith(link.raw, link.start):
                change = Splice(link.start, link.end, _pointed(survey, source, note, link, meant))
                fixes.append(edit(source, text, change))
                text = splice(text, [change])
    return fixes


def _pointed(survey: Survey, source: str, note: Note, link: Link, meant: str) -> str:
    """The link, pointed at a note. An alias stays as its label, so that the sentence stands."""
    is_markdown = link.raw.endswith(")")
    path = relative_path(meant, source) if is_markdown else survey.resolver.link_text(meant)
    if survey.resolver.resolve(path, source) != meant:  # a note in the root has that path
        path = f"./{path}"
    is_bare = link.raw == f"[[{link.target}]]" and "#" not in link.target
    if is_bare and not get_close_matches(name_of(link.target), [name_of(meant)], cutoff=0.75):
        in_table = any(start <= link.start < end for start, end in note.outline.tables)
        path += ("\\|" if in_table else "|") + link.target
    return splice(link.raw, [retarget(link._replace(start=0), path)])
