"""Render a self-contained page. Every value is escaped, and none can run as script."""

import base64
import hashlib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from regretlab import markdown, times
from regretlab.plurals import counted

_TEMPLATES = Path(__file__).with_name("templates")
# Titles, messages and short answers recur on every page, and were most of the time that one took.
_line, _short_text = (lru_cache(maxsize=1000)(f) for f in (markdown.render_line, markdown.render))
_SHORT = 2000  # characters


def render(template_name: str, **context: Any) -> str:
    """Templates extend base.html. It gives them style.css and prose.css."""
    page = _environment().get_template(template_name).render(context)
    return page.encode(errors="replace").decode()  # a student's text may hold half a character


def number(value: float) -> str:
    """A mark as people write it: 7, 7.5 or 7.33."""
    return f"{round(value, 2) + 0:g}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style = "".join((_TEMPLATES / name).read_text("utf-8") for name in ("style.css", "prose.css"))
    environment.globals |= {"style": Markup(style), "style_hash": _hash(style)}
    environment.filters |= {"hash": _hash}
    environment.filters |= {"number": number, "counted": counted, "local": times.local}
    environment.filters |= {"markdown": _markdown, "maths": _line}
    return environment


def _markdown(text: str, pictures: dict[str, str] | None = None) -> Markup:
    return markdown.render(text, pictures) if pictures or len(text) > _SHORT else _short_text(text)


def _hash(text: str) -> str:
    """As a page's policy names a style or a script of its own."""
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
