// Who is marking, and which question the address names.

function drawIdentity() {
  const [part, parts] = recall("share", [1, 1]);
  const anonymous = document.body.classList.toggle("anonymous", recall("anonymous", false));
  $("#names").replaceChildren(anonymous ? "Show names " : "Hide names ", make("kbd", {}, "H"));
  $("#marker").textContent = (marker() || "Who are you?") + (parts > 1 ? `, share ${part} of ${parts}` : "");
}

function askIdentity() {
  Object.assign($("#name"), { value: marker(), disabled: Boolean(settings.account) });
  [$("#part").value, $("#parts").value] = recall("share", [1, 1]);
  $("#part").max = $("#parts").value;
  $("#identity").showModal();
  $("#name").select();
  return new Promise((done) => ($("#identity").onclose = done));
}

/** Nothing is decided without a name. */
async function hasName() {
  if (!marker()) await askIdentity();
  return Boolean(marker());
}

$("#marker").onclick = askIdentity;
$("#parts").oninput = ({ target }) => ($("#part").max = target.value);
$("#identity form").onsubmit = () => {
  remember("name", $("#name").value.trim());
  remember("share", [$("#part").valueAsNumber, $("#parts").valueAsNumber]);
  drawIdentity();
};

/** Tell the other markers which answers this page shows. If that fails, the claim just lapses. */
function hold(students) {
  if (now.place) call("hold", { ...now.place, students }, { keepalive: true }).catch(() => {});
}

async function followAddress() {
  const { assignment, task, student = "", alone } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  await outbox.flush();
  if (hasUnsentComment()) halt.because(`Not saved (${label()}).`, $("#comment").value);
  if (!task) hold([]);
  Object.assign(now, { place: null, pile: null, action: "" });
  $("#home").hidden = Boolean(task);
  $("#marking").hidden = $("#unsaved").hidden = true;
  drawTrouble();
  if (task && (await hasName())) return openQuestion(assignment, task, { student, alone: Boolean(alone) });
  if (task) history.replaceState(null, "", "#");
  $("#home").hidden = false;
  document.title = "Marking desk";
  $("#where").textContent = $("#where").title;
  return showHome();
}

addEventListener("hashchange", () => { takeBoxes(); inTurn(followAddress); });
addEventListener("pagehide", () => { takeBoxes(); hold([]); });
addEventListener("beforeunload", (event) => {
  takeBoxes();
  const letter = outbox.letters.get(now.action);
  if (letter && !letter.refused) call("save", letter.request, { keepalive: true }).catch(() => {});
  if (outbox.failure || hasUnsentComment()) event.preventDefault();
});
addEventListener("resize", () => fitFormulas($("#marking")));
setInterval(() => now.pile && hold(Object.keys(now.pile.seen)), 30_000);
drawIdentity();
outbox.restore();
inTurn(followAddress);
