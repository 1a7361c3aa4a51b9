"""An MCP server on standard input and output that passes each call on to a hosted vault.

    python -m vault_librarian.server.bridge CLIENT URL [--read-only] [--workspace FOLDER]

A client's own HTTP transport would keep the token in its settings, and could not say which
repository it works in. The bridge lists its tools itself, so a client has them, and starts at once,
while the server is down.
"""

import secrets
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import anyio
import click
from mcp import MCPError, types
from mcp.server import Server

from .. import __version__
from ..clients.hooks.capture import start_saving
from ..clients.hooks.hosted import WAIT_SECONDS, naming
from ..clients.remote import Host, UnreachableError
from ..errors import InputError, LibrarianError
from ..memory.repositories import RemoteFolder
from . import prompts, resources, tools
from .core import INSTRUCTIONS, Request, client_name, run_stdio
from .workspace import Workspace

_CALL_SECONDS = 300  # a write may wait minutes for the vault's lock
_RETRY_SECONDS = 60


class _Bridge:
    """The handlers for one client."""

    def __init__(self, host: Host, is_read_only: bool, workspace: Workspace) -> None:
        self._host, self._is_read_only, self._workspace = host, is_read_only, workspace
        self._session = secrets.token_hex(16)  # by which `undo` knows this client's writes

    def server(self) -> Server[Any]:
        listed_tools = types.ListToolsResult(tools=tools.definitions(self._is_read_only))
        listed_prompts = types.ListPromptsResult(prompts=prompts.definitions(self._is_read_only))
        return Server(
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

    def _call_tool(self, request: Request) -> types.CallToolResult:
        names = [tool.name for tool in tools.definitions(self._is_read_only)]
        if (request.params or {}).get("name") not in names:  # though the token may allow it
            raise InputError(f"No such tool. The tools are: {', '.join(names)}.")
        try:
            return types.CallToolResult(**self._send(request))
        except LibrarianError as error:  # as a result, so that the model reads it
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)

    def _list_resources(self, request: Request) -> types.ListResourcesResult:
        """None, if the server fails. Clients ask as they start, and would drop the tools too."""
        with suppress(LibrarianError):
            return types.ListResourcesResult(**self._send(request))
        return types.ListResourcesResult(resources=[])

    def _send(self, request: Request) -> dict[str, Any]:
        """The server's result. A ping goes first, which tells a dead server from a long call."""
        try:
            self._host.request("ping", {}, WAIT_SECONDS)
        except LibrarianError as error:
            raise LibrarianError(
                f"Memory is not available, and nothing was done. {error}"
            ) from None
        params = dict(request.params or {}) | naming(RemoteFolder.of(self._workspace.folder))
        session = f"{quote((client_name(request) or '')[:100], errors='replace')}:{self._session}"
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


def _keep_sending(url: str) -> None:
    """Send turns that wait, so that they reach a server that is back though no more is said."""
    while True:
        time.sleep(_RETRY_SECONDS)
        with suppress(OSError):
            start_saving(url)


@click.command()
@click.argument("client")
@click.argument("url")
@click.option("--read-only", is_flag=True, help="Offer no tools that write.")
@click.option("--workspace", "folder", metavar="FOLDER", help="Where the client works.")
def main(client: str, url: str, read_only: bool, folder: str | None) -> None:
    """Serve the vault at URL to CLIENT, with the token that `librarian setup` stored."""
    try:
        host, workspace = Host.at(url, client), Workspace(folder)
    except LibrarianError as error:
        sys.exit(f"librarian: {error}")
    threading.Thread(target=_keep_sending, args=[host.url], daemon=True).start()
    run_stdio(_Bridge(host, read_only, workspace).server(), workspace)


if __name__ == "__main__":
    main()
