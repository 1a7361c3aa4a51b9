"""`librarian serve`, the only command that imports the MCP SDK, and the tokens that it accepts."""

from functools import partial

import click
from click.core import ParameterSource

from ..server import grants, tokens
from .shared import Command, common_options, named_vault, show


@click.command(cls=Command)
@click.option("--read-only", is_flag=True, help="Offer no tools that write.")
@click.option("--workspace", metavar="FOLDER", help="The open folder, which names the project.")
@click.option("--http", is_flag=True, help="Serve each token's vault over streamable HTTP.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Another name that clients reach it by."
)
@click.option(
    "--public-url", metavar="URL", help="Its HTTPS address. Lets assistants sign in with OAuth."
)
def serve(
    read_only: bool,
    workspace: str | None,
    http: bool,
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    public_url: str | None,
) -> None:
    """Run the MCP server, on standard input and output or over HTTP."""
    if http:
        if workspace is not None:
            raise click.UsageError("--workspace is for one client, so it cannot go with --http.")
        from ..server.http import serve_http

        say = partial(click.echo, err=True)
        serve_http(host, port, allow_host, public_url, read_only=read_only, say=say)
        return
    source_of = click.get_current_context().get_parameter_source
    if ParameterSource.COMMANDLINE in map(source_of, ("host", "port", "allow_host", "public_url")):
        raise click.UsageError("--host, --port, --allow-host and --public-url need --http.")
    from ..server.core import serve_stdio

    serve_stdio(named_vault(), read_only=read_only, folder=workspace)


@click.group(params=common_options())
def token() -> None:
    """Add, list or revoke the tokens that `serve --http` accepts."""


@token.command(cls=Command)
@click.argument("name")
@click.option("--read-only", is_flag=True, help="It can change nothing.")
def add(name: str, read_only: bool) -> None:
    """Print a new token for the vault. It is shown only this once."""
    show(tokens.add(name, named_vault(), read_only=read_only))


@token.command("list", cls=Command)
def list_() -> None:
    """List the tokens by name, with their vaults and their OAuth grants."""
    show(grants.listing())


@token.command(cls=Command)
@click.argument("name")
def revoke(name: str) -> None:
    """Refuse a token and its grants, or one grant, from the next request on."""
    show(grants.revoke(name) if "/" in name else tokens.revoke(name))
