"""Checks for entries on one subject: decisions that may clash, and lessons learnt again."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..advice.comparer import comparer_for
from ..advice.likeness import Peers
from ..advice.statements import gist, key_terms, statement
from ..markdown.text import Splice, fold, plural
from ..memory.annotating import annotate
from ..memory.decisions import standing
from ..model.calls import call
from ..model.entry import Entry, in_scope
from ..patterns import regex
from ..vault.privacy import is_within
from .findings import Finding, edit, quote
from .inverted import InvertedIndex
from .survey import Survey

_SURE = 2.5  # the likeness that a finding needs, where a receipt needs 0: nobody asked for it
_SURE_IF_UNDONE = 1  # if the later one says that it ends something, and the model agrees
_MAX_EMBEDDED = 150  # texts in one review. Any further pairs go by words
_LESSON_WORDS = 3  # that two entries share at the least, if they are one lesson
_UNDOES = regex(
    r"(?i)^(?:do not|don['’]t|never|no|stop|drop|remove|rename|replace)\b|\bno longer\b"
)


def rival_decisions(survey: Survey) -> Iterator[Finding]:
    """Like decisions that both stand, within one scope: two projects may well differ."""
    reported = set()
    for old, new in sorted(_rivals(survey), key=lambda pair: pair[1].date, reverse=True):
        if old in reported:
            continue
        reported.add(old)
        earlier, later = gist(old.text), gist(new.text)
        message = (
            f"{quote(earlier)} ({old.date}) stands beside {quote(later)} ({new.date}). "
            "If the later one replaces it:"
        )
        link = survey.index.names.link(new.path, new.date, source=old.path)
        marked = annotate(old.text, old._replace(line=1), f"Superseded by {link}")
        text = survey.note(old.path).text
        start = text.find(old.text)
        change = Splice(start, start + len(old.text), marked)
        fixes = [edit(old.path, text, change) if start >= 0 else call("read_note", note=old.path)]
        yield Finding("rival decisions", old.path, old.line, message, fixes, earlier + later)


def _rivals(survey: Survey) -> Iterator[tuple[Entry, Entry]]:
    """Pairs, the earlier one first. Words nominate them, and the model may turn them down."""
    scopes: dict[str, Peers] = defaultdict(Peers)
    nominated = []
    for new in standing(survey.index, survey.project):
        peers, said = scopes[new.projects], statement(new.text)
        for old in peers.sharing_words(said, 3):
            earlier = statement(old.text)
            undoes = bool(_UNDOES.search(said.text) and not _UNDOES.search(earlier.text))
            adds_detail = earlier.terms < said.terms or said.terms < earlier.terms
            if (undoes or not adds_detail) and fold(gist(old.text)) != fold(gist(new.text)):
                score, needed = peers.likeness(old, said), _SURE_IF_UNDONE if undoes else _SURE
                nominated += [(score, needed, old, new)] * (score > needed)
        peers.add(new)
    comparer = comparer_for(survey.index, _MAX_EMBEDDED) if nominated else None
    for score, needed, old, new in sorted(nominated, reverse=True):
        said = statement(new.text)
        if comparer and comparer.can_read(said) and comparer.can_read(statement(old.text)):
            if scopes[new.projects].likeness(old, said, comparer.similarity) > needed:
                yield old, new
        elif score > _SURE:
            yield old, new


def recurring_lessons(survey: Survey) -> Iterator[Finding]:
    """Discoveries of several days or projects that no knowledge note has, commonest first."""
    index = survey.index
    journal = {file.path for file in index.files("daily", "project")}
    found = [one for one in index.entries_of_kind("discovery") if one.path in journal]
    groups: dict[Entry, list[Entry]] = {}
    lessons = [one for one in found if in_scope(one.projects, survey.project)]
    for old, new in _retold(lessons):
        if new not in groups:
            groups[new] = groups.setdefault(old, [old])
            groups[new].append(new)
    distinct = [group for first, group in groups.items() if group[0] == first]
    known = InvertedIndex(_knowledge(survey) if distinct else [], iter)
    for group in sorted(distinct, key=len, reverse=True):
        days = {one.date for one in group}
        projects = {key for one in group for key in one.projects.split()}
        last = group[-1]
        words = key_terms(gist(last.text))
        if max(len(days), len(projects)) < 2 or any(
            3 * len(words & passage) >= 2 * len(words) for passage in known.candidates(words)
        ):
            continue
        spread = plural(len(days), "day") + f", in {len(projects)} projects" * (len(projects) > 1)
        message = f"{quote(gist(last.text))} was learnt on {spread}. Give it a knowledge note."
        sources = dict.fromkeys(index.names.link(one.path, one.date) for one in group[-5:])
        title = " ".join(re.findall(r"[\w-]+", gist(last.text))[:8])[:60]
        text = f"{gist(last.text)}\n\nSeen on {', '.join(sources)}."
        fix = call("write_note", note=title, text=text, create=True)
        yield Finding("recurring lesson", last.path, last.line, message, [fix], gist(group[0].text))


def _knowledge(survey: Survey) -> list[frozenset[str]]:
    """The words of each entry of the knowledge notes."""
    folder = (survey.index.vault.settings.knowledge_folder,)
    paths = [path for path in survey.topics if is_within(path, folder)]
    return [key_terms(entry.text) for path in paths for entry in survey.index.entries_in(path)]


def _retold(lessons: Sequence[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Pairs, the earlier one first, that have at least half of their words in common."""
    peers = Peers()
    for new in lessons:
        said = statement(new.text)
        for old in peers.sharing_words(said, 3):
            theirs = statement(old.text).terms
            shared = len(said.terms & theirs)
            if shared >= _LESSON_WORDS and 4 * shared >= len(said.terms) + len(theirs):
                yield old, new
        peers.add(new)
