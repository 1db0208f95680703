// Draws the marking screen from `now`.

function drawProgress(progress) {
  const { left, undecided, groups } = progress;
  $("#left").textContent = [
    (left || !groups) && `${left} left`,
    groups && `${undecided} of ${counted(groups, "group")} undecided`,
  ].filter(Boolean).join(", ");
  Object.assign($("#done"), completion(progress));
}

function drawRubric() {
  const { items, notes, warning } = now.rubric;
  $("#items").replaceChildren(...items.map((item, index) =>
    make("button", { className: item.parent === null ? "item" : "item partial", onclick: () => toggleItem(index) },
      make("kbd", {}, index < 9 ? index + 1 : "·"),
      make("b", { className: item.points < 0 ? "bad" : "" }, (item.points < 0 ? "" : "+") + number(item.points)),
      make("span", { className: "prose", innerHTML: item.html }))));
  if (warning) $("#items").append(make("p", { className: "wait" }, warning));
  $("#notes").innerHTML = notes + now.question.preamble;
  $("#adjustment-label").replaceChildren(items.length ? "Adjustment " : "Points ", make("kbd", {}, "A"));
  $("#none").hidden = !items.length;
}

function drawOutOfStep() {
  const { outOfStep } = now.question;
  $("#out-of-step").hidden = !outOfStep;
  $("#out-of-step span").textContent = `The rubric has changed under ${counted(outOfStep, "mark")}.`;
}

function drawPile(pile, comment) {
  const size = pile.members.length;
  $("#position").textContent = pile.kind === "blank" ? "Blanks" : `${position(pile)} of ${pile.of}`;
  $("#who").textContent = pile.who;
  $("#late").hidden = !pile.secondsLate;
  $("#late").textContent = `${counted(Math.ceil(pile.secondsLate / 3600), "hour")} late`;
  const whose = new URLSearchParams({ assignment: now.place.assignment, student: pile.student });
  $("#evidence").href = `${settings.base}evidence?${whose}#${now.place.task.split("/").at(-1)}`;
  $("#members").hidden = size === 1;
  $("#member").textContent = `Showing ${pile.members.indexOf(pile.student) + 1} of ${size}`;
  $("#alone").checked = pile.alone;
  const nothing = pile.pieces.length ? "Its own cell is blank. Other work is shown below." : "There is nothing here.";
  $("#answer").innerHTML = pile.answer || `<i class=soft>${nothing}</i>`;
  $("#old-answer").innerHTML = pile.oldAnswer || "<i class=soft>There was nothing here.</i>";
  $("#old").hidden = pile.oldAnswer === null;
  $("#new-label").hidden = pile.oldAnswer === null && !pile.isDifference;
  $("#new-label").textContent = pile.isDifference ? "Since it was marked: + added, − removed" : "Now";
  $("#verdict").hidden = !pile.message;
  $("#message").innerHTML = pile.message;
  drawPieces(pile);
  drawBlanks(pile);
  drawNotices(pile);
  drawGiven(pile);
  drawDraft({ ...pile.draft, comment });
  fitFormulas($("#work"));
}

/** A formula that is a little too wide is set smaller. One that is far too wide scrolls. */
function fitFormulas(part) {
  const formulas = [...part.querySelectorAll(".display")];
  formulas.forEach((each) => (each.style.fontSize = ""));
  const shares = formulas.map((each) => each.clientWidth / each.scrollWidth);
  formulas.forEach((each, n) => shares[n] < 1 && (each.style.fontSize = `${Math.max(shares[n] - 0.02, 0.6)}em`));
}

/** A refused comment is still in its box, so the one that it would replace is shown below. */
function drawUnsaved() {
  $("#unsaved").hidden = !hasUnsentComment();
  $("#unsaved").replaceChildren("This comment is not saved yet. Your next key saves it",
    ...(now.savedComment ? [", in place of ", make("q", {}, now.savedComment)] : ["."]));
  drawTrouble();
}

function drawNotices(pile) {
  const size = Object.keys(pile.seen).length;
  const heldBy = pile.heldBy.filter((name) => name !== marker());
  const notice = (className, ...parts) => make("p", { className }, ...parts);
  const keepIt = (text) => !pile.settled && make("button", { onclick: keep }, `${text} `, make("kbd", {}, "K"));
  $("#notices").replaceChildren(...[
    pile.gone && notice("notice", "This answer no longer counts, so it takes no mark or comment. Enter moves on."),
    heldBy.length && notice("notice", `${heldBy.join(" and ")} has this open.`),
    pile.changed && !pile.settled &&
      notice("notice", "This answer changed after it was marked. Mark it again, or ", keepIt("keep the mark")),
    ...(pile.settled ? [] : pile.doubts).map((doubt) => notice("notice", `${doubt} Give a mark, or `, keepIt(`keep ${number(pile.kept.points)}`))),
    pile.elsewhere && !pile.settled && notice("notice", "The answer may be in what is shown below. If none of it is, ",
      keepIt(`keep ${number(pile.kept.points)}`)),
    ...pile.review.map((reason) => notice("notice", make("b", {}, "For review: "), `${reason} `,
      pile.given.points === null && keepIt("Keep the grader’s mark"))),
    pile.kind === "blank" && notice("info", `${counted(size, "blank answer")}. `,
      !pile.doubts.length && "A blank scores 0 by itself. ", size > 1 && "A mark or comment here goes to each."),
    pile.kind === "wrong" && size > 1 &&
      notice("info", `${size} answers behave alike. Your mark and comment go to all of them.`),
    pile.extra && notice("info", `The formgrader adds ${number(pile.extra)} of extra credit.`),
  ].filter(Boolean));
}

function drawGiven({ given, history }) {
  const when = (at) => at ? `, ${new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}` : "";
  const points = given.points ?? given.auto;
  $("#score").replaceChildren(points === null ? "–" : number(points), make("small", {}, ` / ${number(now.question.points)}`));
  const auto = now.question.byMachine ? `. The grader gave ${number(given.auto)}` : "";
  $("#given summary").textContent = given.points !== null ? `By ${given.by}${when(given.at)}${auto}`
    : given.auto === null ? "Not marked" : "The grader’s mark";
  const line = (entry) => `${entry.points === null ? "No mark" : number(entry.points)} by ${entry.by}${when(entry.at)}. ${entry.why}`;
  $("#given ul").replaceChildren(...(history.length ? history.map(line) : ["No earlier marks."]).map((text) => make("li", {}, text)));
}

/** Only the boxes among `changes` are written to, as the marker may be typing in another. */
function drawDraft(changes) {
  document.querySelectorAll(".item").forEach((item, n) => (item.ariaPressed = now.draft.items.includes(n)));
  if ("adjustment" in changes) $("#adjustment").value = changes.adjustment ?? "";
  if ("comment" in changes && $("#comment").value !== changes.comment) $("#comment").value = changes.comment;
  drawAssigned();
  drawComments();
}

function drawComments() {
  const parts = paragraphs($("#comment").value);
  const found = now.comments.filter((text) => text.toLowerCase().includes(soughtComment(parts)));
  $("#comments").replaceChildren(...(found.length ? found : now.comments).slice(0, COMMENT_KEYS).map((text) => {
    const key = now.comments.indexOf(text) + 1;
    return make("button", { title: text, ariaPressed: parts.includes(text), onclick: () => toggleComment(text) },
      make("kbd", {}, key <= COMMENT_KEYS ? `⇧${key}` : "·"), make("span", {}, text));
  }));
}

async function drawFinished({ left, blank }) {
  $("#finished-title").textContent = left ? "Nothing is left for you here" : "This question is done";
  $("#finished-text").textContent = [
    left && `Other markers have ${counted(left, "answer")} open or in their share.`,
    blank && `${counted(blank, "answer")} ${blank === 1 ? "is" : "are"} blank.`,
  ].filter(Boolean).join(" ");
  Object.assign($("#onward"), { href: "#", textContent: "All questions" });
  const { assignment, task } = now.place;
  const { tasks } = await read("overview", now.place);
  const here = tasks.findIndex((each) => each.task === task);
  const next = [...tasks.slice(here + 1), ...tasks.slice(0, here)].find((each) => each.left);
  if (next) Object.assign($("#onward"), { href: address({ assignment, task: next.task }), innerHTML: `Next: ${next.title}` });
}
