"""What names mean: where a link leads, how to write one, and which note a caller names."""

import re
from collections import defaultdict
from contextlib import suppress

from ..errors import AmbiguousError, InputError, NotFoundError
from ..markdown.links import format_link, target_of
from ..markdown.note import Note
from ..markdown.resolver import Resolver, name_of, relative_path
from ..markdown.text import fold
from ..patterns import regex
from ..periods.dates import leading_date
from ..vault.files import Vault, has_text
from ..vault.privacy import is_within
from ..vault.settings import AGENTS
from .database import Database, memoized

_FILE_NAME = regex(r"`([^`\n]{1,200}\.md)`|(?<!\S)@([\w./-]{1,200}\.md)\b")


class Names:
    """The names of all files. Private ones can win a link, which then counts as unresolved."""

    def __init__(self, db: Database, vault: Vault) -> None:
        self._db, self.memo = db, db.memo
        self._vault = vault

    @property
    @memoized
    def resolver(self) -> Resolver:
        return Resolver(lambda name: list(self._states(name)))

    @memoized
    def is_shown(self, path: str) -> bool:
        """Whether there is a file at a path that a reply may name."""
        return self._states(name_of(path)).get(path) in ("visible", "unreadable")

    def is_private(self, path: str) -> bool:
        return self._states(name_of(path)).get(path) == "private"

    def resolve(self, target: str, source: str) -> str | None:
        """The file that a link opens, if a reply may name it."""
        if target.startswith("#"):
            return source
        path = self.resolver.resolve(target, source)
        return path if path and self.is_shown(path) else None

    def meant_by_agents(self, agents: Note) -> list[tuple[str, str]]:
        """The path and anchor of each note that `AGENTS.md` links to, or names by its whole path.

        An agent's workspace has `MEMORY.md` in backticks, where a vault would have a link.
        """
        found = [
            (self._linked_by_agents(x.target), x.target.partition("#")[2]) for x in agents.links
        ]
        for name in _FILE_NAME.finditer(agents.without_comments(0, len(agents.text))):
            path = (name[1] or name[2]).removeprefix("./")
            is_note = path in self._states(name_of(path)) and self._vault.role_of(path)[0] in (
                "note",
                "project",
            )
            found += [(path, "")] if is_note else []
        return list(
            dict.fromkeys((path, anchor) for path, anchor in found if path and path != AGENTS)
        )

    def _linked_by_agents(self, target: str) -> str | None:
        """The note that a link in `AGENTS.md` means. No clipping can capture one to knowledge."""
        found = self.resolver.candidates(target, AGENTS)
        folder = () if "/" in target else (self._vault.settings.knowledge_folder,)
        return min(found, key=lambda path: not is_within(path, folder), default=None)

    @memoized
    def link_target(self, path: str) -> str:
        """How to link to a note: by path where a hidden folder may yet get one of its name."""
        is_restricted = self._vault.settings.is_restricted
        return path.removesuffix(".md") if is_restricted else self.resolver.link_text(path)

    def link(self, path: str, label: str, anchor: str = "", *, source: str = "") -> str:
        """A link as Obsidian would write it in the note `source`, or else in the vault's root."""
        settings = self._vault.settings
        target = path if settings.links_by_path else self.link_target(path)
        if settings.link_paths == "relative":
            target = relative_path(path, source)
            if self.resolver.resolve(target, source) not in (None, path):
                target = f"./{target}"
        target = target.removesuffix(".md")
        return format_link(target, label, anchor, is_markdown=settings.markdown_links)

    def wikilink(self, path: str, label: str) -> str:
        """The link in Obsidian's default style, which is the same whatever a machine's settings."""
        return format_link(self.link_target(path), label)

    def find_note(self, name: str, *, exactly: bool = False) -> str:
        """The visible file with a path, link name or alias. `exactly` refuses to choose."""
        name = clean_name(name)
        found = list(filter(self.is_shown, self._candidates(name)))
        if not found:
            found = sorted({path for path, one in self.aliases() if one.lower() == name.lower()})
            found, exactly = found or self._of_period(name), True
        if len(found) > 1 and exactly:
            raise AmbiguousError(f"{name!r} names several notes. Give the whole path.", found)
        if not found:
            from difflib import get_close_matches

            sql = "SELECT name, path FROM files WHERE state = 'visible' ORDER BY path"
            paths = {key: path for key, path in self._db.execute(sql) if has_text(path)}
            close = [paths[one] for one in get_close_matches(name_of(name)[:200], paths, 3, 0.75)]
            hint = f"Did you mean {', '.join(close)}?" if close else "Search for it."
            raise NotFoundError(f"No note has that name. {hint}")
        return found[0]

    def aliases(self) -> list[tuple[str, str]]:
        """Each note's path with each of its aliases."""
        sql = """SELECT f.path, value.atom FROM files f, json_tree(f.properties, '$.aliases') value
            WHERE f.properties LIKE '%"aliases"%' AND value.type = 'text'"""
        return self._db.execute(sql).fetchall()

    def of_all_files(self, *, with_private: bool = True) -> Resolver:
        """A resolver that has read every name in one query, for a job that needs most of them."""
        named = defaultdict(list)
        sql = "SELECT name, path FROM files WHERE ? OR state IN ('visible', 'unreadable')"
        for name, path in self._db.execute(sql, (with_private,)):
            named[name].append(path)
        return Resolver(lambda name: named.get(name, ()))

    @memoized
    def _states(self, name: str) -> dict[str, str]:
        """The state of each file with a name, by path."""
        return dict(self._db.execute("SELECT path, state FROM files WHERE name = ?", (name,)))

    def _of_period(self, name: str) -> list[str]:
        """The notes of the day or week that a name such as `yesterday` stands for."""
        sql = (
            "SELECT path FROM files WHERE role = ? AND day = ? AND state = 'visible' ORDER BY path"
        )
        name = name.partition("#")[0]
        with suppress(InputError):
            if re.search(r"(?i)week$|\dw|-w\d", name):
                return self._db.column(
                    sql, "weekly", str(self._vault.periods.parse_week(name).start)
                )
            if not (dated := leading_date(name)) or not dated[1]:
                return self._db.column(sql, "daily", str(self._vault.periods.parse_day(name)))
        return []

    def _candidates(self, name: str) -> list[str]:
        """The files that a link from the root could open, where a folder's name is whole."""
        if exact := self._db.column("SELECT path FROM files WHERE path IN (?1, ?1 || '.md')", name):
            return exact[:1]
        wanted = "/" + fold(name.partition("#")[0]).strip().removeprefix("./").lstrip("/")
        found = self.resolver.candidates(name)
        return [path for path in found if f"/{fold(path)}".endswith((wanted, f"{wanted}.md"))]


def clean_name(name: str) -> str:
    """A note's name without the brackets, label or Windows slashes that it may come with."""
    name = name.strip().removeprefix("!")
    return (name.startswith("[") and target_of(name)) or name.replace("\\", "/")
