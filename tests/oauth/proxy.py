"""nginx with TLS before a real server, as the hosting guide has it, and Chromium to visit it."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from hosting import hosted
from playwright.sync_api import sync_playwright

# The ports are free, since run.py gives the checks a network of their own.
PUBLIC = "https://localhost:8443"
OTHER_SITE = "https://127.0.0.1:9443"
GUIDE = Path(__file__).parents[2] / "docs/guides/hosting.md"
NGINX = """
daemon off; master_process off; user root; pid nginx.pid; error_log error.log;
events {}
http {
    log_format short '$request_method $uri $status';
    access_log access.log short;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    ssl_certificate site.pem; ssl_certificate_key site.key;
    server { listen 127.0.0.1:8443 ssl; %s }
    server { listen 127.0.0.1:9443 ssl; default_type text/html; return 200 'Another site'; }
}
"""
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]


def server():
    return hosted("--port", "8765", "--public-url", PUBLIC)


@contextmanager
def nginx(folder):
    """Runs in a folder that then holds `access.log`, and `ca.pem` for clients to trust."""
    new = "openssl req -x509 -newkey rsa:2048 -nodes -days 2"
    for command in (
        f"{new} -subj /CN=Tests -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        f"{new} -subj /CN=localhost -keyout site.key -out site.pem -CA ca.pem -CAkey ca.key"
        " -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost,IP:127.0.0.1",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    [location] = re.findall(r"(?ms)^```nginx\n(.*?)^```", GUIDE.read_text("utf-8"))
    (folder / "nginx.conf").write_text(NGINX % location)
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        try:
            while not is_listening(8443):
                assert proxy.poll() is None, (folder / "error.log").read_text()
                time.sleep(0.05)
            yield
        finally:
            proxy.terminate()


def is_listening(port):
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def chromium():
    """Yields a page. It alone takes the certificate on trust: every other client checks it."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield browser.new_page(ignore_https_errors=True, viewport={"width": 390, "height": 760})
        browser.close()


def allow(page, token):
    page.get_by_label("One of your tokens").fill(token)
    with page.expect_navigation():
        page.keyboard.press("Enter")
