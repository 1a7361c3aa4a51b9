"""Finds the folder that a client works in. Editors start a user's servers in the home folder."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ValidationError

from ..clients.folders import as_folder
from ..memory.projects.repositories import own_repository

_SCOPED = ("tools/call", "prompts/get")
_ANSWER_SECONDS = 2


class _Root(BaseModel):
    uri: str  # the SDK's own model refuses a bare path, which Cursor sends


class _Roots(BaseModel):
    roots: list[_Root] = []


class Workspace:
    """Middleware that keeps `folder` current: the client's first root, else `named`, else our own.

    A server that was started in a repository is where the work is, and does not ask. Any other
    asks at each call, since an editor can open another folder and keep its servers.
    """

    def __init__(self, named: str | None = None) -> None:
        self.folder = self._default = as_folder(named or "") or Path.cwd()
        self._asks = own_repository(Path.cwd(), apart_from=[Path.home()]) is None

    async def __call__(self, ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
        offered = ctx.session.client_capabilities
        if not (self._asks and ctx.method in _SCOPED and offered and offered.roots is not None):
            return await call_next(ctx)
        question, params = types.ListRootsRequest(), dict(ctx.params or {})
        if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            with suppress(Exception):  # refused, late or malformed: the last answer stands
                self._take(await ctx.session.send_request(question, _Roots, _ANSWER_SECONDS))
        elif isinstance(answers := params.pop("inputResponses", None), dict):
            with suppress(ValidationError):
                self._take(_Roots.model_validate(answers.get("roots")))
        else:  # since 2026, a client answers by making its call again
            return types.InputRequiredResult(input_requests={"roots": question})
        return await call_next(replace(ctx, params=params))

    def _take(self, answer: _Roots) -> None:
        folders = (as_folder(root.uri) for root in answer.roots)
        self.folder = next(filter(None, folders), self._default)
