// What opens over the marking screen: the list of answers, and pictures.

async function openList() {
  const { piles } = await read("everyone", now.place);
  $("#list tbody").replaceChildren(...piles.map((pile) => {
    const open = () => { $("#list").close(); inTurn(() => move({ student: pile.student })); };
    const size = pile.who.length;
    const points = pile.points ?? pile.auto;
    return make("tr", {},
      make("td", {}, make("button", { onclick: open }, position(pile)), size > 1 && ` ${size} alike`),
      make("td", { className: "name" }, make("bdi", {}, pile.who.join(", "))),
      make("td", { className: "number" }, points === null ? "–" : number(points)),
      make("td", { className: pile.waits ? "wait" : "soft" }, pile.waits ? "to mark" : pile.by || "the grader"));
  }));
  $("#filter").value = "";
  $("#list").showModal();
}

$("#filter").oninput = ({ target }) => {
  for (const row of $("#list tbody").rows) row.hidden = !row.textContent.toLowerCase().includes(target.value.toLowerCase());
};
$("#list form").onsubmit = () => $("#list tbody tr:not([hidden]) button")?.click();

const viewer = { picture: null, turns: 0, zoom: 1 };

function openPicture(picture, turns = 0) {
  if (!picture) return;
  Object.assign(viewer, { picture, turns: 0, zoom: 1 });
  if (!$("#viewer").open) $("#viewer").showModal();
  drawPicture({ turns });
}

function nextPicture() {
  const pictures = [...document.querySelectorAll("#work img")];
  const here = $("#viewer").open ? pictures.indexOf(viewer.picture) : -1;
  openPicture(pictures[(here + 1) % pictures.length]);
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
