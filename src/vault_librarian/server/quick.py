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

    Nothing else is answered meanwhile. So it waits until the vault has been indexed, and stands
    aside while another call is running, since the read might have to wait for that.
    """

    def __init__(
        self, server: Server[Any], access_for: Callable[[ServerRequestContext[Any]], Access]
    ) -> None:
        self._access_for, self._is_indexed = access_for, False
        stamp = {types.SERVER_INFO_META_KEY: server.server_info_stamp}
        self._modern = {"resultType": "complete", "_meta": stamp}  # what results have since 2026

    async def __call__(self, ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
        match ctx.method, ctx.params:
            case "tools/call", {"name": "search" | "read_note" as name, "arguments": dict(given)}:
                access = self._access_for(ctx)
            case _:
                return await call_next(ctx)
        if not self._is_indexed or access.vault.threads.borrowed_tokens:
            result = await call_next(ctx)
            self._is_indexed |= isinstance(result, dict) and not result.get("isError")
            return result
        text, is_error = run_tool(access, name, given)
        result = {"content": [{"type": "text", "text": text}], "isError": is_error}
        return result | self._modern if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS else result
