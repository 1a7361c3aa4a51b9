"""The bridge's answers to a client. Starting never waits for the server, and needs none."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server

from ... import __version__
from ...clients.hooks.hosted import naming
from ...clients.remote import Host, UnreachableError
from ...errors import InputError, LibrarianError
from ...memory.projects.repositories import RemoteFolder
from .. import prompts, resources, tools
from ..access import session_id
from ..core import INSTRUCTIONS, Request, client_name, run_stdio
from ..workspace import Workspace

_PING_SECONDS = 10  # a new TLS connection takes four round trips, and a link may lose some
_CALL_SECONDS = 300  # a write may wait minutes for the vault's lock
_STARTING_SECONDS = 60


class Bridge:
    """The handlers for one client."""

    def __init__(
        self,
        host: Host,
        is_read_only: bool,
        folder: str | None,
        listing: SimpleQueue[dict[str, Any]],
    ) -> None:
        self._host, self._is_read_only, self._workspace = host, is_read_only, Workspace(folder)
        self._listing, self._starting_until = listing, time.monotonic() + _STARTING_SECONDS
        self._nonce = secrets.token_hex(16)  # by which `undo` knows this client's writes

    def run(self) -> None:
        listed_tools = types.ListToolsResult(tools=tools.definitions(self._is_read_only))
        listed_prompts = types.ListPromptsResult(prompts=prompts.definitions(self._is_read_only))
        server: Server[Any] = Server(
            "vault-librarian",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=_in_thread(lambda request: listed_tools),
            on_call_tool=_in_thread(self._call_tool),
            on_list_resources=_in_thread(self._list_resources),
            on_list_resource_templates=_in_thread(lambda request: resources.TEMPLATES),
            on_read_resource=_in_thread(lambda one: types.ReadResourceResult(**self._send(one))),
            on_list_prompts=_in_thread(lambda request: listed_prompts),
            on_get_prompt=_in_thread(lambda one: types.GetPromptResult(**self._send(one))),
        )
        run_stdio(server, self._workspace)

    def _call_tool(self, request: Request) -> types.CallToolResult:
        names = [tool.name for tool in tools.definitions(self._is_read_only)]
        if (request.params or {}).get("name") not in names:  # though the token may allow it
            raise InputError(f"No such tool. The tools are: {', '.join(names)}.")
        try:
            return types.CallToolResult(**self._send(request))
        except LibrarianError as error:  # as a result, so that the model reads it
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)

    def _list_resources(self, request: Request) -> types.ListResourcesResult:
        """The resources. At the start, those fetched by now, if any: the first turn is waiting."""
        if time.monotonic() > self._starting_until:
            return types.ListResourcesResult(**self._send(request))
        self._starting_until = 0
        with suppress(Empty):
            return types.ListResourcesResult(**self._listing.get(timeout=0.1))
        return types.ListResourcesResult(resources=[])

    def _send(self, request: Request) -> dict[str, Any]:
        """The server's result. A ping goes first, which tells a dead server from a long call."""
        self._starting_until = 0
        try:
            self._host.request("ping", {}, _PING_SECONDS)
        except LibrarianError as error:
            raise LibrarianError(
                f"Memory is not available, and nothing was done. {error}"
            ) from None
        params = dict(request.params or {}) | naming(RemoteFolder.of(self._workspace.folder))
        session = session_id(client_name(request) or "", self._nonce)
        try:
            return self._host.request(request.method, params, _CALL_SECONDS, session=session)
        except UnreachableError as error:
            raise LibrarianError(f"{error} The call may have been carried out.") from None


def _in_thread(handler: Callable[[Request], Any]) -> Callable[[Request, Any], Any]:
    async def handle(request: Request, params: object) -> Any:
        try:
            return await anyio.to_thread.run_sync(handler, request, abandon_on_cancel=True)
        except LibrarianError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from error

    return handle
