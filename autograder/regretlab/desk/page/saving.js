"use strict";
// Talking to the server. A mark stays in the browser's storage until the server has taken it.

const settings = JSON.parse(document.body.dataset.settings);
const $ = (selector) => document.querySelector(selector);
const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
const pageId = newId();
const number = (value) => String(Math.round(value * 100) / 100).replace("-", "−");
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Children that are strings stay text. Only what the server has rendered goes in `innerHTML`. */
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

const storagePrefix = `desk ${settings.course} ${settings.account} `;
const recall = (key, otherwise) => JSON.parse(localStorage.getItem(storagePrefix + key)) ?? otherwise;
const remember = (key, value) => localStorage.setItem(storagePrefix + key, JSON.stringify(value));
const forget = (key) => localStorage.removeItem(storagePrefix + key);
const marker = () => settings.account || recall("name", "");

async function call(name, request, { method = "POST", keepalive = false } = {}) {
  const query = method === "GET" ? `?${new URLSearchParams(request)}` : "";
  const body = query ? undefined : JSON.stringify({ page: pageId, marker: marker(), ...request });
  const headers = { "X-XSRFToken": settings.xsrf, "Content-Type": "application/json" };
  const options = { method, body, headers, keepalive, signal: AbortSignal.timeout(30_000) };
  const response = await fetch(`${settings.base}api/${name}${query}`, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  const said = await response.json().catch(() => ({ message: `The server said ${response.status}.` }));
  const message = response.status === 403 ? "You are logged out. Reload the page." : said.message;
  throw Object.assign(new Error(message), { status: response.status });
}
const read = (name, request = {}) => call(name, request, { method: "GET" });

const outbox = {
  // By action. Each has the `request`, a `label` for people, and why it was `refused`, if it was.
  letters: new Map(),
  failure: "",
  sending: Promise.resolve(),
  onSaved() {},
  onRefused() {},

  /** Take over what an earlier page left. */
  restore() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(`${storagePrefix}save `));
    for (const letter of keys.map((key) => JSON.parse(localStorage.getItem(key))).sort((a, b) => a.time - b.time)) {
      this.letters.set(letter.request.action, letter);
      if (letter.refused) this.onRefused(letter);
    }
  },

  post(request, label) {
    this.keep({ request: { marker: marker(), ...request }, label, time: Date.now() });
    this.flush();
    drawTrouble();
  },

  keep(letter) {
    this.letters.set(letter.request.action, letter);
    remember(`save ${letter.request.action}`, letter);
  },

  drop({ request }) {
    this.letters.delete(request.action);
    forget(`save ${request.action}`);
  },

  flush() {
    this.sending = this.sending.then(() => this.sendAll()).finally(drawTrouble);
    return this.sending;
  },

  async sendAll() {
    for (const [action, letter] of this.letters) {
      if (letter.refused) continue;
      try {
        const reply = await call("save", letter.request);
        if (this.letters.get(action) === letter) this.drop(letter);
        this.onSaved(letter.request, reply);
      } catch (error) {
        if (![400, 409].includes(error.status)) {
          this.failure = error.message;
          return;
        }
        // Keys that were pressed since built on this one, so they go with it.
        this.keep({ ...(this.letters.get(action) ?? letter), refused: error.message });
        this.onRefused(this.letters.get(action));
      }
    }
    this.failure = "";
  },
};
setInterval(() => outbox.failure && outbox.flush(), 2000);
