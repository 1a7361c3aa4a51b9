"""Answers the hooks of clients on other machines, through methods of our own beside MCP's.

They share `/mcp`, and with it the checks of the token, the host and the size of a request.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, Literal

from mcp import MCPError, types
from mcp.server import Server
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from .. import __version__, user
from ..clients.hooks.hosted import MAX_TEXT, MAX_TURNS
from ..clients.hooks.local import forget_given, reminder, start_context
from ..clients.remote import FOLDER_KEY, Status
from ..conversations.saving import capture, check_folder
from ..conversations.sources import Source
from ..conversations.turns import Conversation, Turn
from ..errors import RefusedError
from ..librarian import Librarian
from ..memory.projects.repositories import RemoteFolder
from ..model.caps import Cap
from ..model.entry import Voice
from ..reminders.prompts import has_subject
from .access import Access
from .core import Request, in_thread

_Id = Annotated[str, Field(max_length=1000)]
_Text = Annotated[str, Field(max_length=MAX_TEXT)]
_Name = Annotated[str, Field(min_length=1, max_length=4096)]
_EARLIEST, _LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


class _Folder(BaseModel):
    identities: Annotated[tuple[_Name, ...], Field(min_length=1, max_length=500)]
    repo: _Name | None


class _Turn(BaseModel):
    speaker: Voice
    text: _Text
    time: Annotated[AwareDatetime, Field(gt=_EARLIEST, lt=_LATEST)]
    id: _Id


class _Cap(BaseModel):
    limit: Annotated[int, Field(ge=1000)]
    unit: Literal["characters", "bytes"]


class _Context(BaseModel):
    conversation: _Id | None
    cap: _Cap | None
    is_new: bool


class _Recall(BaseModel):
    conversation: _Id | None
    prompt: _Text
    was_missed: bool  # the client never got an earlier reply


class _Capture(BaseModel):
    source: Source
    conversation: _Id
    turns: Annotated[list[_Turn], Field(max_length=MAX_TURNS)]


def add_methods(server: Server[Any], access_for: Callable[[Request], Access]) -> None:
    methods: dict[str, tuple[type[BaseModel], Callable[[Access, Any], Any]]] = {
        "status": (types.RequestParams, _status),
        "context": (_Context, _context),
        "recall": (_Recall, _recall),
        "capture": (_Capture, _capture),
    }
    for name, (params, handler) in methods.items():
        server.add_request_handler(f"librarian/{name}", params, in_thread(access_for, handler))


def folder_of(request: Request) -> RemoteFolder | None:
    """The folder that a client says it works in, if it is one of our hooks or our bridge."""
    if (sent := dict(request.meta or {}).get(FOLDER_KEY)) is None:
        return None
    try:
        return RemoteFolder(**dict(_Folder.model_validate(sent)))
    except ValidationError:
        raise MCPError(types.INVALID_PARAMS, f"{FOLDER_KEY} is malformed or too long.") from None


def _status(access: Access, params: object) -> dict[str, Any]:
    with access.librarian() as librarian:
        settings = librarian.session.vault().settings
        return Status(
            version=__version__,
            vault=user.vault_key(librarian.root),
            is_read_only=access.is_read_only,
            budget=settings.budget,
            conversations_folder=settings.conversations_folder,
            no_capture=_refusal(access, librarian),
        )._asdict()


def _context(access: Access, params: _Context) -> dict[str, Any]:
    with access.librarian(Cap(**dict(params.cap)) if params.cap else None) as librarian:
        return {"text": start_context(librarian, params.conversation, params.is_new)}


def _recall(access: Access, params: _Recall) -> dict[str, Any]:
    job = partial(reminder, cwd=access.cwd, conversation=params.conversation, prompt=params.prompt)
    with access.librarian() as librarian:
        if params.was_missed and params.conversation is not None:
            forget_given(librarian.root, params.conversation)
        return {"text": librarian.session.read(job) if has_subject(params.prompt) else ""}


def _capture(access: Access, params: _Capture) -> dict[str, Any]:
    """Save turns before replying, since the client then drops them. It drops refused ones too."""
    folder = access.cwd if isinstance(access.cwd, RemoteFolder) else None
    turns = [Turn(**dict(one)) for one in params.turns]
    conversation = Conversation(params.source, params.conversation, folder, turns=turns)
    with access.librarian() as librarian:
        refusal = _refusal(access, librarian)
        is_saved = not refusal and bool(capture(librarian.root, conversation).paths)
    return {"is_saved": is_saved, "refusal": refusal}


def _refusal(access: Access, librarian: Librarian) -> str:
    """Why no turn may be saved, or an empty string."""
    if access.is_read_only:
        return "No conversation is saved: the token, or the server, is read-only."
    try:
        check_folder(librarian.session.vault())
    except RefusedError as error:
        return access.redact(str(error))
    return ""
