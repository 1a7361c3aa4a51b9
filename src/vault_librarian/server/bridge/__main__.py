"""The bridge's command, which `setup --url` installs.

python -m vault_librarian.server.bridge CLIENT URL [--read-only] [--workspace FOLDER]
"""

import sys
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import click

from ...clients.hooks.capture import start_saving
from ...clients.remote import Host
from ...errors import LibrarianError

_LISTING_SECONDS = 10
_RETRY_SECONDS = 60


@click.command()
@click.argument("client")
@click.argument("url")
@click.option("--read-only", is_flag=True, help="Offer no tools that write.")
@click.option("--workspace", "folder", metavar="FOLDER", help="Where the client works.")
def main(client: str, url: str, read_only: bool, folder: str | None) -> None:
    """Serve the vault at URL to CLIENT, with the token that `librarian setup` stored."""
    try:
        host = Host.at(url, client)
    except LibrarianError as error:
        sys.exit(f"librarian: {error}")
    listing: SimpleQueue[dict[str, Any]] = SimpleQueue()
    threading.Thread(target=_prefetch, args=[host, listing], daemon=True).start()
    threading.Thread(target=_keep_sending, args=[host.url], daemon=True).start()
    from .handlers import Bridge

    Bridge(host, read_only, folder, listing).run()


def _prefetch(host: Host, listing: SimpleQueue[dict[str, Any]]) -> None:
    """List the resources while the SDK loads. Clients ask for them before the first turn."""
    with suppress(LibrarianError):
        listing.put(host.request("resources/list", {}, _LISTING_SECONDS))


def _keep_sending(url: str) -> None:
    """Send turns that wait, so that they reach a server that is back though no more is said."""
    while True:
        time.sleep(_RETRY_SECONDS)
        with suppress(OSError):
            start_saving(url)


main()
