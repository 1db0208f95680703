// Cells, files and pages from elsewhere in the submission that could be this answer.

function drawPieces({ pieces, alias }) {
  $("#loose").hidden = !pieces.length;
  $("#piece-keys").hidden = pieces.length < 2;
  $("#pieces").replaceChildren(...pieces.map((piece, index) => {
    const file = new URLSearchParams({ ...now.place, student: alias, piece: piece.id });
    return make("article", { className: "piece paper" },
      make("div", { className: "row" },
        make("b", {}, `${index + 1} of ${pieces.length}`),
        make("bdi", { className: "name soft" }, piece.label),
        piece.isNew && make("span", { className: "tag" }, "new since it was marked"),
        make("button", { onclick: () => togglePiece(index) }, make("span"), " ", make("kbd", {}, "G"))),
      piece.score !== null && make("p", { className: "info" }, `The tests give this ${number(piece.score)} of ${number(now.question.points)}.`),
      ...piece.takenFor.map((title) => make("p", { className: "info" }, "Taken as the answer to ", make("span", { innerHTML: title }))),
      make("div", { className: "prose", innerHTML: piece.html }),
      piece.file && make("p", {}, make("a", { href: `${settings.base}file?${file}`, download: "" }, `Download the ${piece.file} file`)));
  }));
}

/** Only a person can tell that one answer runs on into another's. */
function drawBlanks({ blanks, alias }) {
  const link = ({ task, title }) => make("a", { href: address({ ...now.place, task, student: alias, alone: 1 }), innerHTML: title });
  $("#blanks").hidden = !blanks.length;
  $("#blanks").replaceChildren("If this also answers a question that they left blank, mark it there: ",
    ...blanks.flatMap((each) => ["; ", link(each)]).slice(1));
}

function drawAssigned() {
  [...$("#pieces").children].forEach((card, index) => {
    const isAssigned = now.draft.assigned.includes(now.pile.pieces[index].id);
    card.ariaCurrent = index === now.piece;
    card.querySelector("button").ariaPressed = isAssigned;
    card.querySelector("button span").textContent = isAssigned ? "Taken as the answer" : "Take as the answer";
  });
}

function choosePiece(index) {
  now.piece = index;
  drawAssigned();
  $("#pieces").children[index].scrollIntoView({ block: "nearest" });
}

function stepPiece(step) {
  const { length } = now.pile.pieces;
  if (!length) return false;
  choosePiece((now.piece + step + length) % length);
  $("#pieces").children[now.piece].scrollIntoView({ block: "start" });
  return true;
}

/** Code that the tests have scored brings its points with it, so only one such piece can be taken. */
function togglePiece(index) {
  const { pieces } = now.pile, piece = pieces[index];
  if (!piece) return false;
  const { top } = $("#pieces").children[index].getBoundingClientRect();
  const wasInSight = top < $("#work").getBoundingClientRect().bottom;
  choosePiece(index);
  if (!wasInSight) return halt.miss("g", "That piece was out of sight. It is shown now.");
  const takes = !now.draft.assigned.includes(piece.id);
  const rivals = pieces.filter((each) => each === piece || (piece.score !== null && each.score !== null)).map((each) => each.id);
  const assigned = [...now.draft.assigned.filter((id) => !rivals.includes(id)), ...(takes ? [piece.id] : [])];
  if (piece.score === null) return change({ assigned });
  return change({ assigned, items: [], adjustment: takes ? now.rubric.none.adjustment + piece.score : null, loose: true });
}
