// What each key does. The buttons that show a key press it.

const next = () => inTurn(() => move({ to_mark: true }));
const ARROWS = {
  ArrowLeft: () => inTurn(() => move({ step: now.pile ? -1 : 0 })),
  ArrowRight: () => inTurn(() => move({ step: 1 })),
};
// An action returns false if it has nothing to act on.
const KEYS = {
  anywhere: {
    h: () => { remember("anonymous", !recall("anonymous", false)); drawIdentity(); },
    "?": () => $("#help").showModal(),
  },
  question: {
    ...ARROWS,
    Enter: () => (now.pile ? next() : $("#onward").click()),
    n: next,
    u: () => inTurn(undo),
    l: openList,
    e: () => inTurn(openEditor),
  },
  pile: {
    ...Object.fromEntries([..."123456789"].flatMap((digit) => [
      [digit, () => toggleItem(digit - 1)],
      [`Shift ${digit}`, () => toggleComment(now.comments[digit - 1])],
    ])),
    0: () => change({ ...now.rubric.none, loose: true }),
    f: () => change({ ...now.rubric.full, loose: !now.rubric.full.items.length }),
    k: keep,
    c: () => typeIn($("#comment")),
    a: () => typeIn($("#adjustment")),
    g: () => togglePiece(now.piece),
    p: () => stepPiece(1),
    "Shift p": () => stepPiece(-1),
    z: () => openPicture(firstPicture()),
    r: () => openPicture(firstPicture(), 1),
    "[": () => showMember(-1),
    "]": () => showMember(1),
  },
  viewer: {
    "+": () => drawPicture({ zoom: 1.4 }),
    "=": () => drawPicture({ zoom: 1.4 }),
    "-": () => drawPicture({ zoom: 1 / 1.4 }),
    r: () => drawPicture({ turns: 1 }),
    z: nextPicture,
  },
};

function showMember(step) {
  const { members, student, alone } = now.pile;
  inTurn(() => move({ student: members[(members.indexOf(student) + step + members.length) % members.length], alone }));
}

function typeIn(box) {
  if (now.pile.gone) return false;
  box.focus();
  if (box.matches("input")) box.select();
  return true;
}

const PAUSE = 1500; // milliseconds, after which a letter is not part of the same sentence
const letters = { at: 0, marked: "" }; // when the last came, and any among them that changed the mark

/** Do what the key does, or stop. `label` is what the marker would call it. */
function press(key, event, label = key) {
  if (!$("#home").hidden) return KEYS.anywhere[key]?.();
  // An arrow marks nothing, so it can wait for its turn.
  if (halt.on || (isEarly(event) && !(key in ARROWS && now.place))) return halt.miss(label);
  if ($("#viewer").open && key in KEYS.viewer) return KEYS.viewer[key]();
  closeOverlays();
  takeBoxes();
  const action = KEYS.anywhere[key] ?? (now.place && KEYS.question[key]) ?? (now.pile && KEYS.pile[key]);
  if (!/^[a-z ]$/.test(key) || event.timeStamp - letters.at > PAUSE) letters.marked = "";
  const before = now.changes;
  // A letter in the number's box is a word that was meant for the comment.
  const isWord = event.target.matches("#adjustment") && /^[a-z]$/.test(key) && !"cnu".includes(key);
  if (halt.on || isWord || !action || action() === false) {
    const acted = letters.marked && ` Just before it, ${letters.marked.toUpperCase()} did change the mark.`;
    halt.miss(label, `That key has nothing to do here. To write a comment, press C first.${acted}`);
  }
  if (now.changes > before && /^[a-z]$/.test(key)) letters.marked = key;
  letters.at = event.timeStamp;
}

/** The key's name in `KEYS`, or "" if it is the browser's. */
function nameOf(event) {
  const { target, code, shiftKey, altKey } = event;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const command = (event.ctrlKey || event.metaKey) && !altKey; // with Alt it is AltGr, which some keyboards need for [
  if (key === "Enter") return key;
  if (command) return key === "z" && !target.matches("#adjustment") ? "u" : "";
  if (altKey && /^(Arrow|\w$)/.test(key)) return "";
  const scrolls = target.matches(".prose *") && target.scrollWidth > target.clientWidth;
  if (key in ARROWS) return scrolls || target.closest("#adjustment, #viewer") ? "" : key;
  if (key.length > 1) return "";
  if (shiftKey && /^Digit[1-9]/.test(code) && !/\d/.test(key)) return `Shift ${code.at(-1)}`;
  return shiftKey && key === "p" ? "Shift p" : key;
}

/** Whether the browser should have the key after all: as part of a number, to scroll, or to press a button. */
function isNative(key, event) {
  const { target } = event;
  if ($("#home").hidden && (halt.on || isEarly(event))) return false;
  if (!$("#home").hidden) return !(key in KEYS.anywhere);
  if (target.matches("#adjustment")) return /^[-+−\d.,]$/.test(key);
  return key === " " || (key === "Enter" && target.matches("a, button, summary"));
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.isComposing || $("dialog[open]:not(.overlay)")) return;
  if (halt.on && event.key === "Enter" && event.altKey && !event.ctrlKey) {
    event.preventDefault();
    if (!event.repeat) halt.release(event);
    return;
  }
  if (target.matches("#comment, #adjustment") && event.key === "Escape") return leaveBox();
  if (target.matches("#comment") && !target.readOnly) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    leaveBox();
  }
  if (target.matches("#adjustment") && halt.on && /^(Backspace|Delete)$/.test(event.key)) event.preventDefault();
  const key = nameOf(event);
  if (!key || isNative(key, event)) return;
  if (/^[\d.]$/.test(key) && now.pile && !now.pile.gone && !now.rubric.items.length && !halt.on && !isEarly(event)) {
    closeOverlays();
    typeIn($("#adjustment")); // and the key lands there
    return;
  }
  event.preventDefault();
  if (event.repeat) return;
  if (target.matches("#adjustment") && !halt.on) leaveBox();
  press(key, event, key === "u" || key === "Enter" ? key : event.key);
});

// A click obeys the same rule as a key. This runs before the control's own handler.
document.addEventListener("click", (event) => {
  const control = event.target.closest("#marking :is(button, input, textarea:read-only), #marking img");
  if (!control || control.dataset.key || !(halt.on || isEarly(event))) return;
  event.preventDefault();
  event.stopPropagation();
  halt.miss("click");
}, { capture: true });

document.addEventListener("click", (event) => {
  const button = event.target.closest("a, button, summary, #alone");
  if (button?.matches("[data-close]")) button.closest("dialog").close();
  if (button?.dataset.key) press(button.dataset.key, event, "click");
  // After a click, Enter still means "next", and not that button again.
  if (event.detail && event.target.isConnected && button?.closest("#marking, header") && !$("dialog[open]")) leaveBox();
});
