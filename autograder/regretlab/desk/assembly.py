"""The desk's page, put together from its files. One reply holds it, so all of it needs log-in."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Template
from markupsafe import Markup

from regretlab.course import ENGINE

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = [
    "saving",
    "turns",
    "home",
    "marking",
    "drawing",
    "pieces",
    "dialogs",
    "editor",
    "keys",
    "start",
]


def page(course: str, settings: dict[str, Any]) -> str:
    template = Template(str(_joined(_PAGE / "desk.html")), autoescape=True)
    parts = {"script": _script(), "style": _style(), "editor": _joined(_PAGE / "editor.html")}
    return template.render(**parts, settings=settings, course=course)


def policy() -> str:
    return (
        f"default-src 'none'; script-src {_hash(_script())}; style-src {_hash(_style())}; "
        "img-src data:; style-src-attr 'unsafe-inline'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'self'"
    )


def _script() -> Markup:
    return _joined(*(_PAGE / f"{name}.js" for name in _SCRIPTS))


def _style() -> Markup:
    return _joined(_PAGE / "desk.css", ENGINE / "pages" / "templates" / "prose.css")


@cache
def _joined(*paths: Path) -> Markup:
    return Markup("\n".join(path.read_text("utf-8") for path in paths))


@cache
def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
