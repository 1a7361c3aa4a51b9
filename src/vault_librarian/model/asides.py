"""What a reply adds to an entry that it shows apart from its note: its place, and its projects."""

from ..patterns import regex
from .entry import project_key, tagged_projects

ASIDE = regex(r"(?: \(under (?P<under>.{1,400})\)| #project/\S++)(?: #project/\S++){0,50}+\Z")


def missing_tags(projects: str, text: str = "", path: str = "") -> str:
    """The tags of those projects that are named neither in a text nor by a folder in a path.

    Without them, a reply for all projects would pass one project's entry off as holding in all.
    """
    if not projects:
        return ""
    named = {*tagged_projects(text).split(), *map(project_key, path.split("/")[:-1])}
    return " ".join(f"#project/{key}" for key in projects.split() if key not in named)


def aside_of(under: str, tags: str) -> str:
    """What a list adds to an entry's first line, since it shows the entry apart from its place."""
    return f" (under {under})" * bool(under) + f" {tags}" * bool(tags)


def with_aside(text: str, aside: str) -> str:
    first, *rest = text.partition("\n")
    return "".join([first, aside, *rest])
