"""`librarian serve`, the only command that imports the MCP SDK."""

import click

from .shared import Command, named_vault


@click.command(cls=Command)
@click.option("--read-only", is_flag=True, help="Offer no tools that write.")
def serve(read_only: bool) -> None:
    """Run the MCP server."""
    from ..server.stdio import serve_stdio

    serve_stdio(named_vault(), read_only=read_only)
