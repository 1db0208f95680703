"""The links of the README and the manual lead somewhere, and the README's example is real."""

import functools
import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from support.courses import CHECKOUT, copy_real_course, run

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


@functools.cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    pairs = zip(tokens(page), tokens(page)[1:], strict=False)
    titles = [text.content for opening, text in pairs if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def resolves(page, address):
    link = urlsplit(address)
    target = page.parent / unquote(link.path) if link.path else page
    return target.exists() and (not link.fragment or link.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_resolves(page):
    inline = [child for token in tokens(page) for child in token.children or []]
    addresses = filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline))
    relative = [address for address in addresses if not urlsplit(address).scheme]
    assert [address for address in relative if not resolves(page, address)] == []


def test_the_readmes_proof_gets_the_counterexample_that_it_shows(tmp_path):
    code, shown = [token.content for token in tokens(PAGES[0]) if token.type == "fence"][:2]
    release = copy_real_course(tmp_path).release("ps1_bandits")
    printed = run(release, "python", "-c", f"from regretkit import check\n{code}").stdout
    assert printed.startswith(shown.removesuffix("…\n"))
