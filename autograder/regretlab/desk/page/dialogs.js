// What opens over the marking screen: the list of answers, and pictures.

/** The keys work through these, as they do on the answer behind. */
const closeOverlays = () => document.querySelectorAll(".overlay[open]").forEach((each) => each.close());

/** It opens before it is filled, so that a name can be typed at once. */
function openList() {
  $("#filter").value = "";
  $("#list tbody").replaceChildren();
  $("#list").showModal();
  inTurn(fillList);
}

async function fillList() {
  await outbox.flush();
  const { piles } = await read("everyone", now.place);
  $("#list tbody").replaceChildren(...piles.map((pile) => {
    const open = () => { $("#list").close(); inTurn(() => move({ student: pile.student })); };
    const size = pile.who.length;
    const points = pile.points ?? pile.auto;
    return make("tr", { student: pile.student },
      make("td", {}, make("button", { onclick: open }, position(pile)), size > 1 && ` ${size} alike`),
      make("td", { className: "name" }, make("bdi", {}, pile.who.join(", "))),
      make("td", { className: "number" }, points === null ? "–" : number(points)),
      make("td", { className: pile.waits ? "wait" : "soft" }, pile.waits ? "to mark" : pile.by || "the grader"));
  }));
  filterList();
}

function filterList() {
  const sought = $("#filter").value.toLowerCase();
  for (const row of $("#list tbody").rows) row.hidden = !row.textContent.toLowerCase().includes(sought);
}

$("#filter").oninput = filterList;
$("#list form").onsubmit = () => inTurn(() => {
  const first = $("#list tbody tr:not([hidden])");
  if (!first) throw new Error("No answer in the list matches that.");
  return move({ student: first.student });
});

const viewer = { picture: null, turns: 0, zoom: 1 };

const firstPicture = () => (now.piece > 0 && $(".piece[aria-current=true] img")) || $("#work img");

function openPicture(picture, turns = 0) {
  if (!picture) return false;
  const piece = [...$("#pieces").children].indexOf(picture.closest(".piece"));
  if (piece >= 0) choosePiece(piece);
  Object.assign(viewer, { picture, turns: 0, zoom: 1 });
  if (!$("#viewer").open) $("#viewer").showModal();
  drawPicture({ turns });
  return true;
}

function nextPicture() {
  const pictures = [...document.querySelectorAll("#work img")];
  openPicture(pictures[(pictures.indexOf(viewer.picture) + 1) % pictures.length]);
}

/** At a zoom of 1 the picture just fits. */
function drawPicture({ turns = 0, zoom = 1 }) {
  viewer.turns = (viewer.turns + turns) % 4;
  viewer.zoom = Math.min(Math.max(viewer.zoom * zoom, 0.3), 12);
  const { naturalWidth: width, naturalHeight: height } = viewer.picture;
  const canvas = $("#viewer canvas"), pan = $("#pan");
  [canvas.width, canvas.height] = viewer.turns % 2 ? [height, width] : [width, height];
  const pen = canvas.getContext("2d");
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.rotate((viewer.turns * Math.PI) / 2);
  pen.drawImage(viewer.picture, -width / 2, -height / 2);
  const fit = Math.min(pan.offsetWidth / canvas.width, pan.offsetHeight / canvas.height);
  canvas.style.width = `${Math.floor(canvas.width * fit * viewer.zoom)}px`;
  pan.scrollTo((pan.scrollWidth - pan.clientWidth) / 2, (pan.scrollHeight - pan.clientHeight) / 2);
}

$("#pan").onpointermove = (event) => event.buttons && $("#pan").scrollBy(-event.movementX, -event.movementY);
$("#marking").addEventListener("click", ({ target }) => target.matches("img") && openPicture(target));
