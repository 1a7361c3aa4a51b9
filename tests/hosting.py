"""A real `serve --http` on a free loopback port, and a vault with more than a context holds."""

import json
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from http.client import HTTPConnection

from conftest import COMMAND


@dataclass
class Caller:
    port: int
    token: str | None

    def post(self, method="tools/list", params=None, headers=(), body=None):
        sent = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        sent |= {"Authorization": f"Bearer {self.token}"} if self.token is not None else {}
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("POST", "/mcp", body or json.dumps(message), sent | dict(headers))
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def call(self, tool, headers=(), **arguments):
        response = self.post("tools/call", {"name": tool, "arguments": arguments}, headers)
        return json.loads(response.text)["result"]["content"][0]["text"]


@contextmanager
def hosted(*arguments):
    """Yields the server's port."""
    command = [*COMMAND, "serve", "--http", "--port", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield int(server.stderr.readline().rpartition(":")[2].removesuffix("/mcp\n"))
        finally:
            server.terminate()
            log = server.communicate()[1]
    assert "Traceback" not in log


def fill(vault, words="the queue drains faster when the workers share one connection", each=150):
    for back in range(5):
        day = date(2027, 1, 5) - timedelta(back)
        lines = (f"- Finding {back}-{number}: {words}.\n" for number in range(each))
        vault.write(f"daily/{day}.md", "## Discoveries\n" + "".join(lines))
