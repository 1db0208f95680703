"""Someone at the desk, in a browser."""

import os
import re
from contextlib import contextmanager

from playwright.sync_api import expect

from support.browser import PATIENCE, chromium, firefox

expect.set_options(timeout=PATIENCE * 1000)
launch = {"chromium": chromium, "firefox": firefox}[os.environ.get("DESK_BROWSER", "chromium")]
_HOLD_BACK = """request => {
    const real = fetch, {promise, resolve} = Promise.withResolvers();
    window.fetch = (address, options) =>
        real(address, options).finally(() => address.includes(`/api/${request}`) && promise);
    window.letThrough = () => { window.fetch = real; resolve(); };
}"""


class Marker:
    def __init__(self, tab, address, name):
        self.tab, self.page = tab, tab.page
        self.page.on("pageerror", lambda error: tab.complaints.append(str(error)))
        self.page.goto(address)
        self.name = name

    def open(self, task, student=""):
        self.page.evaluate(f"location.hash = 'assignment=tiny&task={task}&student={student}'")
        if self.name:
            self.page.fill("#name", self.name)
            self.page.keyboard.press("Enter")
            self.name = ""
        expect(self.page).to_have_url(re.compile(f"%2F{task}"))  # as the desk rewrites it
        return self.press()

    def known(self):
        """As one who has given their name before."""
        self.page.evaluate("name => remember('name', name)", self.name)
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.page.wait_for_selector("body[aria-busy=false]")
        self.page.wait_for_selector("body[aria-busy=false]")
        self.page.evaluate("outbox.sending")
        expect(self["#saved"]).not_to_have_text("Saving…")
        return self

    def stopped(self, reason):
        """Read why the desk has stopped, and go on."""
        expect(self["#halt"]).to_contain_text(reason)
        expect(self.press().press("Alt+Enter")["#halt"]).to_be_hidden()
        return self

    @contextmanager
    def slow(self, request):
        """Replies to this request are held back until the block ends."""
        self.page.evaluate(_HOLD_BACK, request)
        yield self.page.keyboard
        self.page.evaluate("letThrough()")
        self.press()

    def __getitem__(self, selector):
        return self.page.locator(selector)

    @property
    def student(self):
        return self.page.evaluate("now.pile?.student")
