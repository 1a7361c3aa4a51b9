"""Every question that the rest of the product asks of the index."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple
from unicodedata import is_normalized

from ..markdown.links import LinkKind
from ..model.entry import ANY_TIME, Entry, Task, project_key
from ..model.kinds import Kind
from ..model.marks import Mark
from ..vault.files import Role, Vault
from .database import IN_LIST, Database, memoized
from .filters import Filters
from .names import Names
from .passages import PLACE_BITS, Passages

_PAGE = 50
_OF_PROJECT = "(?1 IS NULL OR instr(' ' || projects || ' ', ' ' || ?1 || ' '))"

State = Literal["visible", "private", "unreadable", "pending"]


class File(NamedTuple):
    id: int
    path: str
    state: State
    role: Role
    day: str | None  # of a daily note, or the first of a weekly one
    original: str | None = None  # of a conflict copy
    date: str | None = None
    title: str | None = None
    problem: str | None = None
    size: int | None = None
    has_regions: bool = False
    is_unchecked: bool = False  # a region of it was edited, or is of format 1
    conflict_line: int | None = None  # of its first merge conflict
    secret_line: int | None = None  # of its first secret
    owners: str | None = None  # the keys of the projects that its properties name


class Link(NamedTuple):
    source: str
    line: int
    target: str  # as typed, since a new note can change what an old link means
    raw: str
    kind: LinkKind
    is_generated: bool


class Talk(NamedTuple):
    """One day of a conversation."""

    path: str
    title: str
    day: str
    projects: str
    last_prompt: str  # YYYY-MM-DD HH:MM
    prompts: int


class Index:
    """The visible notes as they were at the last refresh. Entries come oldest first.

    Copies in generated regions are not in it. Prose is, since it is searched: only `entry`,
    `prose_in` and `entries_matching` return it, for `generated.views.current` to check.
    """

    def __init__(self, db: Database, vault: Vault) -> None:
        self._db, self.memo, self.vault = db, db.memo, vault
        self.names, self.passages = Names(db, vault), Passages(db)

    def file(self, path: str) -> File | None:
        return next(iter(self._files("path = ?", path)), None)

    def files(self, *roles: Role) -> list[File]:
        """The files with any of these roles, or else all, by path."""
        return self._files(f"role {IN_LIST}", json.dumps(roles)) if roles else self._files("1")

    def notes_in(self, folder: str) -> list[File]:
        """The files with the role `note` in or below a folder, in any letter case."""
        span = (f"{folder}/", f"{folder}0") if folder else ("", "\U0010ffff")  # 0 follows /
        where = """id IN (SELECT id FROM files INDEXED BY files_by_folder
            WHERE role = 'note' AND path COLLATE NOCASE >= ? AND path COLLATE NOCASE < ?)"""
        return self._files(where, *span)

    def roles(self) -> dict[str, Role]:
        """Each file's role, by path and in no order. It costs a fraction of what `files` does."""
        sql = "SELECT path, role FROM files WHERE +state IN ('visible', 'unreadable')"
        return dict(self._db.execute(sql))

    @memoized
    def daily_paths(self) -> set[str]:
        sql = "SELECT path FROM files WHERE role = 'daily' AND +state IN ('visible', 'unreadable')"
        return set(self._db.column(sql))

    def files_dated(self, role: Role, first: str = "", last: str = ANY_TIME) -> list[File]:
        """The daily or weekly notes, or their conflict copies, from one day to another."""
        return self._files("role = ? AND day BETWEEN ? AND ?", role, first, last)

    def files_with_problems(self) -> list[File]:
        return self._files("problem IS NOT NULL")

    def files_with_secrets(self) -> list[File]:
        return self._files("secret_line")

    def files_with_regions(self) -> list[File]:
        return self._files("has_regions")

    def files_with_other_names(self) -> list[File]:
        """The notes that are symbolic or hard links, and those of which a read failed."""
        return self._files("is_unwatched")

    @memoized
    def unloaded(self) -> list[File]:
        """The notes that cannot be read, or hold a merge conflict, newest first."""
        problems = self.files_with_problems()
        files = [one for one in problems if one.state == "unreadable" or one.conflict_line]
        return sorted(files, key=lambda file: file.day or "", reverse=True)

    def unloaded_notice(self) -> str | None:
        """A line for a reply that may lack something, since a note could not be loaded."""
        files = self.unloaded()
        more = f" review lists {len(files) - 1} more." if files[1:] else ""
        return f"Not included: {files[0].problem}{more}" if files else None

    def notes_matching(self, filters: Filters, sort: str = "newest") -> Iterator[tuple[str, str]]:
        """The path and date of each note. A project's notes have an entry of its own.

        They are fetched in pages that grow, since most callers want only the first few.
        """
        where, *parameters = filters.on_files(self._db)
        if filters.project:
            where += """ AND f.id IN (SELECT file FROM entries
                WHERE projects != '' AND instr(' ' || projects || ' ', ?))"""
            parameters.append(f" {project_key(filters.project)} ")
        order = "f.date, f.path DESC" if sort == "oldest" else "f.date DESC, f.path"
        sql = f"""SELECT f.path, f.date FROM files f WHERE f.state = 'visible'
            AND f.date IS NOT NULL AND f.role NOT IN ('ignored', 'conflict', 'agents', 'index')
            AND {where} ORDER BY {order} LIMIT ? OFFSET ?"""
        done = 0
        while page := self._db.execute(sql, (*parameters, _PAGE + 10 * done, done)).fetchall():
            yield from page
            done += len(page)

    def days(self, role: Role, last: str = ANY_TIME) -> list[str]:
        """The days that have a daily note, or begin a weekly one, newest first."""
        sql = """SELECT DISTINCT day FROM files
            WHERE role = ? AND day <= ? AND +state != 'private' ORDER BY day DESC"""
        return self._db.column(sql, role, last)

    @memoized
    def talks(self, first: str, last: str, key: str | None = None) -> list[Talk]:
        """The conversations from one day to another, newest first: all, or those of a project."""
        sql = f"""SELECT path, coalesce(title, name), t.day, projects, last_prompt, prompts
            FROM talks t CROSS JOIN files ON id = file
            WHERE {_OF_PROJECT} AND t.day BETWEEN ?2 AND ?3
            ORDER BY last_prompt DESC, modified DESC, path"""
        return list(map(Talk._make, self._db.execute(sql, (key, first, last))))

    def days_of_talks(self, last: str = ANY_TIME, key: str | None = None) -> list[str]:
        """The days that have a conversation, of any project or of one, newest first."""
        sql = f"SELECT DISTINCT day FROM talks WHERE {_OF_PROJECT} AND day <= ?2 ORDER BY day DESC"
        return self._db.column(sql, key, last)

    def properties(self, paths: Iterable[str]) -> dict[str, dict[str, Any]]:
        """The properties of some notes, by path."""
        sql = f"SELECT path, properties FROM files WHERE path {IN_LIST} ORDER BY path"
        rows = self._db.execute(sql, (json.dumps(list(paths)),))
        return {path: json.loads(values or "{}") for path, values in rows}

    def values_of(self, key: str) -> dict[str, str]:
        """A property's value in each note where it is text, by path. Give `key` in lower case."""
        sql = """SELECT f.path, one.atom FROM files f, json_each(f.properties) one
            WHERE f.properties LIKE ? AND lower(one.key) = ? AND one.type = 'text'"""
        return dict(self._db.execute(sql, (f'%"{key}"%', key)))

    def notes_with_property(self, key: str) -> list[str]:
        """The notes that may have a property, and few others."""
        return self._db.column("SELECT path FROM files WHERE properties LIKE ?", f'%"{key}"%')

    def entry(self, file: int, line: int) -> Entry:
        return self._entries("e.file = ? AND e.line = ?", file, line)[0]

    def entries_in(self, path: str) -> list[Entry]:
        """A note's entries, in its own order."""
        return sorted(self._entries("f.path = ? AND NOT e.is_prose", path))

    def entries_at(self, places: Iterable[tuple[str, int]]) -> list[Entry]:
        """The entries that start at some paths and lines."""
        where = """(f.path, e.line) IN (SELECT json_extract(value, '$[0]'),
            json_extract(value, '$[1]') FROM json_each(?))"""
        return self._entries(where, json.dumps(list(places)))

    def prose_in(self, path: str) -> list[Entry]:
        return sorted(self._entries("f.path = ? AND e.is_prose", path))

    def entries_of_days(self, first: str, last: str) -> list[Entry]:
        where = "f.role = 'daily' AND f.day BETWEEN ? AND ? AND NOT e.is_prose"
        return self._entries(where, first, last)

    @memoized
    def entries_of_kind(self, kind: Kind) -> list[Entry]:
        return self._entries("e.kind != 'note' AND e.kind = ?", kind)

    def entries_matching(self, filters: Filters) -> list[Entry]:
        return self._entries(*filters.on_entries(self._db))

    def entries_of_projects(self, role: Role | None = None) -> list[Entry]:
        """All the entries of each note that has any of a project."""
        where = """f.id IN (SELECT file FROM entries WHERE projects != '') AND NOT e.is_prose
            AND f.role = coalesce(?, f.role)"""
        return self._entries(where, role)

    def entries_holding(self, text: str) -> list[Entry]:
        return self._entries("instr(e.text, ?) AND NOT e.is_prose", text)

    def entries_like(self, words: str, *, are_whole: bool = False) -> list[Entry]:
        """The entries that may hold some words, or be named by `path:line`, and not many others.

        That takes a scan of every note, unless the words `are_whole` and so have search terms.
        """
        operator, pattern = _longest_word(words)
        terms = _longest_terms(words) if are_whole else []
        holders = f"SELECT rowid >> {PLACE_BITS} FROM search WHERE search MATCH json_quote(?)"
        among = f"e.file IN ({' INTERSECT '.join([holders] * len(terms))})" if terms else "1"
        where = f"""{among} AND NOT e.is_prose
            AND +f.role IN ('daily', 'weekly', 'project', 'note', 'conversation', 'index')
            AND (e.text {operator} ? OR e.heading {operator} ? OR instr(?, f.path || ':') = 1)"""
        return self._entries(where, *terms, pattern, pattern, words.strip())

    def pinned(self) -> list[Entry]:
        return self._entries("e.is_pinned")

    def texts(self, paths: Iterable[str] | None = None) -> Iterator[tuple[str, str]]:
        """Each note's path, with what it says beyond what a template has too. Read them all."""
        among = "?" if paths is None else f"path {IN_LIST}"
        sql = f"""SELECT path, (SELECT group_concat(text, char(10)) FROM entries
                WHERE file = files.id AND NOT is_prose AND text NOT IN (SELECT text FROM entries
                    WHERE file IN (SELECT id FROM files WHERE role = 'template')))
            FROM files WHERE {among}"""
        rows = self._db.execute(sql, (paths is None or json.dumps(list(paths)),))
        return ((path, text) for path, text in rows if text)

    def count_entries(self) -> int:
        return int(self._db.column("SELECT count(*) FROM entries WHERE NOT is_prose")[0])

    def has_days_of(self, key: str) -> bool:
        """Whether any daily note has an entry of just this project."""
        sql = """SELECT 1 FROM entries JOIN files ON id = file
            WHERE projects != '' AND projects = ? AND role = 'daily' LIMIT 1"""
        return bool(self._db.column(sql, key))

    def last_activity(self, today: str) -> list[tuple[str, str]]:
        """Each set of projects with the date of its last entry, and again of its last tick."""
        sql = """SELECT projects, max(date) FROM entries
            WHERE projects != '' AND date <= ?1 GROUP BY projects
            UNION ALL SELECT projects, max(finished) FROM tasks
            WHERE projects != '' AND finished <= ?1 GROUP BY projects"""
        return self._db.execute(sql, (today,)).fetchall()

    def tasks(self, until: str, checklists: bool) -> list[Task]:
        """Every copy of every task, oldest first."""
        columns = ", ".join(f"t.{name}" for name in Task._fields[1:])
        sql = f"""SELECT f.path, {columns} FROM tasks t JOIN files f ON f.id = t.file
            WHERE (t.is_live OR ?) AND t.date <= ? ORDER BY t.date, f.path, t.line"""
        return list(map(Task._make, self._db.execute(sql, (checklists, until))))

    def marks(self) -> list[tuple[str, str, Mark]]:
        """Each mark, after the path of its source and the date of the note that it is in."""
        sql = """SELECT path, date, target, words, box, finished
            FROM marks JOIN files ON id = file ORDER BY date, path"""
        return [
            (source, date, Mark(*mark))
            for path, date, *mark in self._db.execute(sql).fetchall()
            if (source := self.names.resolve(mark[0], path))
        ]

    def links(
        self, *, sources: Iterable[str] | None = None, names: Iterable[str] | None = None
    ) -> list[Link]:
        """Every link, or those in some notes, or those to some file names."""
        where = f"f.path {IN_LIST}" if sources is not None else f"l.name {IN_LIST}"
        among = sources if sources is not None else names
        join = "CROSS JOIN" if among is None else "JOIN"  # the files come in order, with no sort
        sql = f"""SELECT f.path, l.line, l.target, l.raw, l.kind, l.is_generated FROM files f
            {join} links l ON f.id = l.file WHERE {"1" if among is None else where}
            ORDER BY f.path, l.rowid"""
        rows = self._db.execute(sql, () if among is None else (json.dumps(list(among)),))
        return list(map(Link._make, rows))

    def typed_links(self) -> Iterable[tuple[str, int, str, str]]:
        """The source, line, target and text of each link that is no copy and in no template."""
        sql = """SELECT path, line, target, raw FROM files CROSS JOIN links l ON id = file
            WHERE NOT is_generated AND +role NOT IN ('template', 'conflict')
            ORDER BY path, l.rowid"""
        return self._db.execute(sql)

    def linked_names(self) -> list[str]:
        return self._db.column("SELECT DISTINCT name FROM links")

    def named_by_agents(self) -> list[list[str]]:
        """The path and anchor of each note that `AGENTS.md` links to or names, in its order."""
        return list(json.loads(self._db.meta("linked") or "[]"))

    def typed_targets(self, names: Iterable[str]) -> list[tuple[str, str]]:
        """The name and target of each link that someone typed to one of these file names."""
        sql = f"SELECT name, target FROM links WHERE name {IN_LIST} AND NOT is_generated"
        return self._db.execute(sql, (json.dumps(list(names)),)).fetchall()

    def notes_with_doubtful_regions(self) -> list[str]:
        """The notes with a region that is unchecked, or links to a name that may not be visible."""
        sql = """SELECT DISTINCT path FROM links l JOIN files ON id = file WHERE is_generated
            AND (SELECT min(state = 'visible') FROM files WHERE name = l.name) IS NOT 1
            UNION SELECT path FROM files WHERE is_unchecked"""
        return self._db.column(sql)

    def notes_with_prose(self) -> list[str]:
        return self._db.column(
            "SELECT DISTINCT path FROM entries JOIN files ON id = file WHERE is_prose"
        )

    def tags(self) -> list[tuple[str, str]]:
        """Each note's path with each of its tags, in lower case."""
        sql = "SELECT path, tag FROM tags JOIN files ON id = file ORDER BY file, line"
        return self._db.execute(sql).fetchall()

    def tagged_paths(self) -> list[str]:
        return self._db.column("SELECT path FROM files WHERE id IN (SELECT file FROM tags)")

    def is_partial(self) -> bool:
        """Whether some notes are yet to be read, because the caller was in a hurry."""
        return bool(self._db.meta("partial"))

    def is_sound(self) -> bool:
        return self._db.column("PRAGMA quick_check") == ["ok"]

    def _files(self, where: str, *parameters: Any) -> list[File]:
        sql = f"""SELECT {", ".join(File._fields)} FROM files
            WHERE +state IN ('visible', 'unreadable') AND ({where}) ORDER BY +path"""
        return list(map(File._make, self._db.execute(sql, parameters)))

    def _entries(self, where: str, *parameters: Any) -> list[Entry]:
        sql = f"""SELECT f.path, e.line, e.text, e.last_line, e.section_line, e.heading, e.kind,
            iif(e.is_struck, 'superseded', e.status), e.date, e.projects, e.intro, e.intro_line,
            e.ends_in_intro, e.is_prose, e.is_pinned, e.is_undated
            FROM entries e JOIN files f ON f.id = e.file WHERE {where}"""
        entries = map(Entry._make, self._db.execute(sql, parameters))
        return sorted(entries, key=lambda entry: (entry.date, entry.path, entry.line))


def _longest_word(words: str) -> tuple[str, str]:
    """An SQL operator and its pattern, which find the longest of some words in any letter case."""
    if plain := re.findall(r"[a-z]+|[^\W\x00-\u2e7f]+", words.lower()):
        return "LIKE", f"%{max(plain, key=len)[:100]}%"
    # LIKE knows the cases of ASCII alone. A letter with an accent may be stored in two parts.
    bare = "".join(one if is_normalized("NFD", one) else " " for one in words[:1000].lower())
    word = max(re.findall(r"\w+", bare), key=len, default="")[:100]
    return "GLOB", f"*{''.join(f'[{one}{one.upper()}]' for one in word)}*"


def _longest_terms(words: str) -> list[str]:
    """The longest few search terms of some words. No pair of characters: a passage may split it."""
    from ..model.words import UNSPACED, terms_of

    apart = re.sub(f"[{UNSPACED}]", r" \g<0> ", words[:1000])
    return sorted(dict.fromkeys(terms_of(apart).split()), key=len, reverse=True)[:4]
