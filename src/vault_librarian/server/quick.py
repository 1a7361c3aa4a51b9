"""Answers quick reads on the event loop, for a server that has only one client."""

from collections.abc import Callable
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from .access import Access
from .tools import run_tool


class QuickReads:
    """Middleware that spares a read a thread and the SDK's models, which take a sixth of a search.

    Nothing else is answered meanwhile, so it leaves to a thread any read that might have to wait.
    """

    def __init__(
        self, server: Server[Any], access_for: Callable[[ServerRequestContext[Any]], Access]
    ) -> None:
        self._access_for = access_for
        stamp = {types.SERVER_INFO_META_KEY: server.server_info_stamp}
        self._modern = {"resultType": "complete", "_meta": stamp}  # what results have since 2026

    async def __call__(self, ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
        match ctx.method, ctx.params:
            case "tools/call", {"name": "search" | "read_note" as name, "arguments": dict(given)}:
                access = self._access_for(ctx)
            case _:
                return await call_next(ctx)
        if not (reply := access.vault.if_current(lambda: run_tool(access, name, given))):
            return await call_next(ctx)
        text, is_error = reply
        result = {"content": [{"type": "text", "text": text}], "isError": is_error}
        return result | self._modern if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS else result
