"""Notes, their history and the projects, as MCP resources."""

from urllib.parse import quote, unquote

from mcp import types

from ..errors import NotFoundError
from ..librarian import Librarian
from ..vault.files import is_note
from .access import Access

_MARKDOWN = "text/markdown"
_TEMPLATES = [
    types.ResourceTemplate(
        name=name, uri_template=f"librarian://{name}/{slot}", description=text, mime_type=_MARKDOWN
    )
    for name, slot, text in (
        ("note", "{+path}", "A note, by its path or name."),
        ("history", "{+path}", "The writes to a note, with diffs."),
        ("project", "{name}", "A project's context, decisions and notes."),
    )
]
TEMPLATES = types.ListResourceTemplatesResult(resource_templates=_TEMPLATES)
_PAGE = 500


def list_resources(
    access: Access, params: types.PaginatedRequestParams | None
) -> types.ListResourcesResult:
    """A page of resources. The cursor is the last path on the page before."""
    cursor, uris = params.cursor if params else None, {}
    with access.librarian() as librarian:
        files = librarian.session.read(lambda index: index.files())
        if not cursor:
            names = [row.project.name for row in librarian.list_projects().projects]
            uris["librarian://projects"] = "Projects"
            uris |= {f"librarian://project/{quote(name)}": f"Project {name}" for name in names}
        paths = [file.path for file in files if is_note(file.path) and file.path > (cursor or "")]
        uris |= {f"librarian://note/{quote(path)}": path for path in paths[:_PAGE]}
    page = [types.Resource(uri=uri, name=name, mime_type=_MARKDOWN) for uri, name in uris.items()]
    next_cursor = paths[_PAGE - 1] if len(paths) > _PAGE else None
    return types.ListResourcesResult(resources=page, next_cursor=next_cursor)


def list_templates(access: Access, params: object) -> types.ListResourceTemplatesResult:
    return TEMPLATES


def read_resource(
    access: Access, params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    with access.librarian() as librarian:
        text = _text(librarian, params.uri)
    content = types.TextResourceContents(uri=params.uri, mime_type=_MARKDOWN, text=text)
    return types.ReadResourceResult(contents=[content])


def _text(librarian: Librarian, uri: str) -> str:
    kind, _, name = unquote(uri.removeprefix("librarian://")).partition("/")
    match kind:
        case "projects":
            return str(librarian.list_projects())
        case "project":
            return librarian.show_project(name)
        case "note":
            return librarian.read_note(name).text
        case "history":
            return str(librarian.history(name, removed=False))
    raise NotFoundError("There is no such resource. List the resource templates.")
