"""Requests to Canvas that wait out its rate limit, and show the token to no other site."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests

from regretlab.errors import RegretlabError

TOKEN_VARIABLE = "CANVAS_TOKEN"
TIMEOUT_SECONDS = 30.0  # of silence
PAUSES = (1.0, 3.0, 10.0, 30.0)  # seconds before each further try
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_PORTS = {"https": 443, "http": 80}
_NEW_TOKEN = f"Make one in Canvas, under Account, Settings, and put it in {TOKEN_VARIABLE}."
Answer = TypeVar("Answer")


@dataclass
class CanvasSettings:
    site: str
    course: int

    def __post_init__(self) -> None:
        """Any address from the site will do."""
        url = urlsplit(self.site.strip() if "://" in self.site else f"https://{self.site.strip()}")
        is_safe = url.scheme == "https" or (url.scheme == "http" and url.hostname in _THIS_MACHINE)
        if not (is_safe and url.hostname and url.port != 0) or "@" in url.netloc:
            raise ValueError("set site to an address such as https://canvas.example.edu")
        self.site = f"{url.scheme}://{url.netloc.lower()}"


class Withheld(Exception):
    """Canvas answered, and did not give the file."""


class _Passing(Exception):
    """Worth another try. The message says what happened."""


class Session(requests.Session):
    """canvasapi's own has no timeout, tries nothing again, and sends the token anywhere."""

    def __init__(self, site: str, say: Callable[[str], None]) -> None:
        super().__init__()
        self._site, self._say, self._has_answered = site, say, False
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise RegretlabError(f"{TOKEN_VARIABLE} holds no access token. {_NEW_TOKEN}")
        self.auth = self._signed

    def rebuild_auth(self, request: requests.PreparedRequest, response: requests.Response) -> None:
        """For each redirect."""
        self._signed(request)

    def get(self, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        response = self._patiently(lambda: self._get(url, **options))
        for address in (response.url, response.links.get("next", {}).get("url", url)):
            if (origin := _origin(address)) != _origin(self._site):
                raise RegretlabError(
                    f"{self._site} sends requests on to {origin[0]}://{origin[1]}. If that is "
                    "Canvas, make it the site under [canvas] in regretlab.toml."
                )
        return response

    def download(self, url: str, size: int, most: int) -> bytes:
        """The first `most` bytes of a file that has `size`. Raises Withheld."""

        def attempt() -> bytes:
            with self._get(url, stream=True) as response:
                content = bytearray()
                for chunk in response.iter_content(2**18) if response.ok else ():
                    content += chunk
                    if len(content) > most:
                        break
            # For a file that it does not give, it may send its log-in page.
            if not response.ok or (len(content) != size if most >= size else len(content) < most):
                raise Withheld
            return bytes(content[:most])

        return self._patiently(attempt)

    def _signed(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers.pop("Authorization", None)
        if _origin(request.url or "") == _origin(self._site):
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _get(self, url: str, **options: Any) -> requests.Response:
        response = super().get(url, timeout=TIMEOUT_SECONDS, **options)
        status, self._has_answered = response.status_code, True
        if status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text):
            raise _Passing("is limiting the rate of requests")
        if status >= 500:
            raise _Passing(f"has a fault ({status})")
        is_ours = _origin(response.url) == _origin(self._site)
        if status == 401 and is_ours and "WWW-Authenticate" in response.headers:
            raise RegretlabError(f"The token has expired, or is not {self._site}'s. {_NEW_TOKEN}")
        return response

    def _patiently(self, attempt: Callable[[], Answer]) -> Answer:
        """The libraries' messages quote addresses that give access to files, so none is shown."""
        pauses = list(PAUSES)
        while True:
            try:
                return attempt()
            except _Passing as error:
                trouble = str(error)
            except requests.exceptions.SSLError:
                trouble, pauses = "has a certificate that cannot be verified", []
            except requests.RequestException:
                trouble, pauses = "does not answer", pauses if self._has_answered else []
            if not pauses:
                advice = "Pull again later" if self._has_answered else "Check the site's address"
                raise RegretlabError(f"{self._site} {trouble}. {advice}.")
            self._say(f"Canvas {trouble}. Trying again in {pauses[0]:g} s.")
            time.sleep(pauses.pop(0))


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or _PORTS.get(parts.scheme)
