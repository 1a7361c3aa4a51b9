"""An MCP server that does nothing: the least time and memory that the SDK allows."""

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server


async def call_tool(request: object, params: object) -> types.CallToolResult:
    return types.CallToolResult(content=[])


async def serve() -> None:
    server = Server("empty", on_call_tool=call_tool)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(serve)
