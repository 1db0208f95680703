"""The system's Chromium and Firefox, which reach only this machine, and a Jupyter server."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from support import system
from support.courses import BIN

PATIENCE = 90  # seconds: only a backstop, on a machine that may be very busy
_LOAD_MATHJAX = """
    const script = document.createElement("script");
    script.src = document.currentScript.src.replace("latest.js", "MathJax.js");
    document.head.append(script);
"""


def mathjax(name="MathJax.js"):
    """nbgrader's pages load MathJax 2.7 from the web. Debian's libjs-mathjax stands in for that.

    Its fonts are another package, which a machine may have by itself.
    """
    return system.place(f"usr/share/javascript/mathjax/{name}")


@dataclass
class Tab:
    """`requests` is every address that the page asked for; `complaints` its console's errors."""

    page: object
    requests: list = field(default_factory=list)
    complaints: list = field(default_factory=list)

    def show(self, path):
        self.page.goto(path.as_uri())
        return self.page

    @property
    def text(self):
        return self.page.inner_text("body")


@contextmanager
def chromium():
    """Keep it no longer than a module: while it is open, this thread's event loop is taken."""
    program, environment = _find_chromium()
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    options = ["--disable-background-networking", "--no-proxy-server", offline]
    with (
        _playwright(environment) as playwright,
        playwright.chromium.launch(executable_path=program, args=options) as browser,
    ):
        yield browser


@contextmanager
def firefox():
    """As `chromium`, and not while that is open. It is a stock Firefox, over WebDriver BiDi."""
    program, environment = _find_firefox()
    with socket.socket() as closed, _playwright(environment) as playwright:
        closed.bind(("127.0.0.1", 0))  # never listens: the proxy for all but loopback
        offline = {
            "network.proxy.type": 1,
            "network.proxy.socks": "127.0.0.1",
            "network.proxy.socks_port": closed.getsockname()[1],
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            "network.dns.disabled": True,
        }
        with playwright.firefox.launch(
            channel="moz-firefox", executable_path=program, firefox_user_prefs=offline
        ) as browser:
            yield browser


@contextmanager
def _playwright(environment):
    if system.IS_DEBIAN and not mathjax().is_file():
        system.unpack("libjs-mathjax")
    with ExitStack() as stack:
        with patch.dict(os.environ, environment):  # Playwright's own driver needs libatomic
            playwright = stack.enter_context(sync_playwright())
        yield playwright


def _find_firefox():
    """The machine's own, or else Debian's unpacked."""
    for name in ("firefox-esr", "firefox"):
        if (program := shutil.which(name)) and not Path("/snap/firefox").exists():
            return program, {}
    assert system.IS_DEBIAN, "Install Firefox, and not as a snap."
    root = system.unpack("firefox-esr", "fonts-dejavu-core", "libatomic1")
    return root / "usr/lib/firefox-esr/firefox-esr", system.environment()


def _find_chromium():
    """The machine's own, or else Debian's unpacked, or else Playwright's download."""
    for name in ("chromium", "chromium-browser", "google-chrome"):
        # A snap cannot read pages under /tmp.
        if (program := shutil.which(name)) and not Path("/snap/chromium").exists():
            return program, {}
    if system.IS_DEBIAN:
        root = system.unpack("chromium", "fonts-dejavu-core", "libatomic1")
        return root / "usr/lib/chromium/chromium", system.environment()
    subprocess.run([BIN / "playwright", "install", "chromium"], check=True)
    return None, {}


@contextmanager
def new_tab(browser, **options):
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE * 1000)
        context.route(re.compile("^https://"), _offline)
        tab = Tab(context.new_page())
        tab.page.on("request", lambda request: tab.requests.append(request.url))
        tab.page.on(
            "console", lambda line: line.type == "error" and tab.complaints.append(line.text)
        )
        yield tab


def _offline(route):
    _, _, name = urlsplit(route.request.url).path.partition("/mathjax/2.7.7/")
    if name == "latest.js" and mathjax().is_file():
        route.fulfill(body=_LOAD_MATHJAX, content_type="text/javascript")
    elif mathjax(name).is_file():
        route.fulfill(path=mathjax(name))
    else:
        route.abort()


@contextmanager
def jupyter_server(root, home, *options):
    """Serve `root` on loopback, with the user's files under `home`. Yields (address, token)."""
    token, runtime, log = secrets.token_hex(), home / "runtime", home / "server.log"
    home.mkdir()
    folders = {"HOME": home, "JUPYTER_CONFIG_DIR": home / "config", "JUPYTER_RUNTIME_DIR": runtime}
    with log.open("w") as output:
        server = subprocess.Popen(
            [BIN / "jupyter-server", "--ip=127.0.0.1", "--port=0", "--allow-root", *options],
            cwd=root,
            env={**os.environ, **folders, "JUPYTER_TOKEN": token},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + PATIENCE
        info = runtime / f"jpserver-{server.pid}.json"  # written in place, so it may be empty
        while not ("is running at" in log.read_text() and info.exists() and info.read_text()):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        port = json.loads(info.read_bytes())["port"]
        yield f"http://127.0.0.1:{port}", token
    finally:
        server.terminate()
        try:
            server.wait(30)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()
