// When a key may act. It acts at once on what is on the screen, or the desk stops and says so.

let turn = Promise.resolve();
let shownAt = 0; // when the screen last finished changing

const isBusy = () => document.body.ariaBusy === "true";
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

/** An event can wait in the browser's queue, so what counts is when it was made. */
const isEarly = (event) => isBusy() || event.timeStamp < shownAt;

/** One change of the screen at a time. Only one that `stays` on its answer leaves the comment open. */
function inTurn(work, { stays = false } = {}) {
  document.body.ariaBusy = true;
  if (!stays) {
    $("#comment").readOnly = true;
    if (document.activeElement.matches("#comment, #adjustment")) leaveBox();
  }
  const mine = (turn = turn
    .then(work)
    .catch((error) => halt.because(error.message))
    .then(painted)
    .then(() => {
      if (turn !== mine) return;
      shownAt = performance.now();
      document.body.ariaBusy = $("#comment").readOnly = false;
    }));
}

const leaveBox = () => $("#work").focus({ preventScroll: true });

/** While the desk is stopped no key acts, since each was meant to follow one that did not. */
const halt = {
  reasons: new Map(), // each with any comment that it has kept from being saved
  missed: "",

  get on() {
    return this.reasons.size > 0;
  },

  because(reason, comment = "") {
    this.reasons.set(reason, comment);
    closeOverlays();
    drawTrouble();
  },

  /** Note a key or a click that did nothing. `reason` counts if the desk had not yet stopped. */
  miss(key, reason = "That came before the screen was ready.") {
    this.missed += key.length === 1 ? key : ` [${key}] `;
    if (this.on) drawTrouble();
    else this.because(reason);
  },

  release(event) {
    if (isEarly(event)) return;
    this.reasons.clear();
    this.missed = "";
    [...outbox.letters.values()].filter((letter) => letter.refused).forEach((letter) => outbox.drop(letter));
    drawTrouble();
  },
};

function drawTrouble() {
  const letters = [...outbox.letters.values()];
  const waits = letters.some((letter) => !letter.refused);
  const failing = waits && outbox.failure;
  $("#halt").hidden = !halt.on;
  $("#reasons").replaceChildren(...(halt.on ? [
    ...[...halt.reasons].map(([reason, comment]) => make("p", {}, reason, comment && make("q", {}, comment))),
    halt.missed && make("p", {}, "These did nothing: ", make("samp", {}, halt.missed.trim())),
  ].filter(Boolean) : []));
  $("#failure").hidden = !failing;
  $("#failure span").textContent = outbox.failure;
  const failed = failing || letters.some((letter) => letter.refused) || !$("#unsaved").hidden;
  $("#saved").textContent = failed ? "Not saved" : waits ? "Saving…" : "Saved";
  $("#saved").className = failed ? "bad" : "soft";
}

// It never has the focus: Enter or a space would then press it, and a comment would lose its cursor.
$("#go-on").onmousedown = (event) => event.preventDefault();
$("#go-on").onclick = (event) => halt.release(event);
