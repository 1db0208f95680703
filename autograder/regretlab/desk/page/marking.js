// The marking screen: one question, one pile of answers, and the draft of its mark.

const now = {
  place: null, // {assignment, task}
  question: null,
  rubric: null,
  pile: null,
  last: "", // the student who was shown last
  draft: null,
  action: "", // everything done to one pile at one visit is saved, and undone, as one
  comments: [],
  typing: 0,
};
const COMMENT_KEYS = 9;
const KINDS = { review: "Review", answer: "Answer", wrong: "Group", blank: "Blanks" };
const position = (pile) => `${KINDS[pile.kind]} ${pile.number}`;
const paragraphs = (text) => text.split("\n\n").map((part) => part.trim()).filter(Boolean);
const undoKey = () => `undo ${marker()} ${now.place.assignment} ${now.place.task}`;

async function openQuestion(assignment, task, student) {
  const question = await read("question", { assignment, task });
  Object.assign(now, { place: { assignment, task: question.task }, question, comments: [], pile: null, last: "" });
  $("#marking").classList.toggle("exercise", question.isCode);
  $("#title").innerHTML = question.title;
  $("#asked").innerHTML = question.asked;
  $("#model").innerHTML = question.model || "The master has none.";
  $("#where").textContent = assignment;
  document.title = `${$("#title").textContent} · Marking desk`;
  await show({ student });
}

async function show(wanted) {
  const reply = await call("show", { ...now.place, share: recall("share", [1, 1]), ...wanted });
  const pile = reply.pile && { ...reply.pile, alone: Boolean(wanted.alone) };
  Object.assign(now, { pile, rubric: reply.rubric, draft: pile?.draft, action: newId() });
  now.last = pile?.student ?? now.last;
  // Comments keep their keys for as long as they are in use.
  now.comments = [...new Set([...now.comments, ...reply.comments])].filter((c) => reply.comments.includes(c));
  history.replaceState(null, "", address({ ...now.place, ...(pile && { student: pile.alias }) }));
  const others = reply.others.filter((name) => name !== marker());
  $("#others").textContent = others.length ? `Also here: ${others.join(", ")}` : "";
  $("#marking").hidden = false;
  $("#pile").hidden = $("#form").hidden = !pile;
  $("#finished").hidden = Boolean(pile);
  drawProgress(reply.progress);
  drawRubric();
  if (pile) drawPile(pile);
  else await drawFinished(reply.progress);
  $("#work").scrollTop = 0;
  $("#work").focus({ preventScroll: true });
}

const showAgain = () => inTurn(() => show({ student: now.last, alone: now.pile?.alone }));

/** Leave this pile, but only once its mark is safe. */
async function move(wanted) {
  if (!takeBoxes()) return;
  await outbox.flush();
  if (!recall(`save ${now.action}`)) await show({ student: now.last, ...wanted });
}

async function undo() {
  takeBoxes();
  await outbox.flush();
  const actions = recall(undoKey(), []);
  if (!actions.length) throw new Error("There is nothing of yours to undo on this question.");
  const dropLast = () => remember(undoKey(), actions.slice(0, -1));
  const { students } = await call("undo", { ...now.place, action: actions.at(-1) }).catch((error) => {
    if (error.status === 409) dropLast();
    throw error;
  });
  dropLast();
  forget(`save ${now.action}`);
  outbox.show();
  await show({ student: students[0] });
}

// Changing the draft

function change(changes) {
  clearTimeout(now.typing);
  now.pile.touched = true;
  const { items, adjustment, comment } = Object.assign(now.draft, { comment: $("#comment").value }, changes);
  const request = { ...now.place, action: now.action, seen: now.pile.seen, rubric: now.rubric.version };
  outbox.post({ ...request, items, adjustment, comment }, `${$("#title").textContent}, ${position(now.pile)}`);
  drawDraft(changes);
}

function toggleItem(index) {
  const { items } = now.rubric;
  if (!items[index]) return;
  const family = (n) => items[n].parent ?? n;
  const { items: chosen, adjustment, loose } = now.draft;
  const others = chosen.filter((n) => family(n) !== family(index));
  change({
    items: chosen.includes(index) ? others : [...others, index],
    adjustment: loose ? null : adjustment || null,
    loose: false,
  });
}

function toggleComment(text) {
  if (!text) return;
  const parts = paragraphs($("#comment").value);
  const sought = soughtComment(parts);
  if (sought && text.toLowerCase().includes(sought)) parts.pop();
  const rest = parts.filter((part) => part !== text);
  change({ comment: (rest.length < parts.length ? rest : [...parts, text]).join("\n\n") });
}

/** The paragraph that is being typed narrows the list of comments. */
function soughtComment(parts) {
  const last = parts.at(-1) ?? "";
  return now.comments.includes(last) ? "" : last.toLowerCase();
}

function keep() {
  const { pile: { kept, touched }, draft: { items, adjustment } } = now;
  if (touched && (items.length || adjustment !== null)) change({});
  else if (kept) change(kept);
}

/** Save what has been typed. False if the points are not a number. */
function takeBoxes() {
  if (!now.pile) return true;
  const typed = $("#adjustment").value.trim().replace(",", ".").replace("−", "-");
  const adjustment = typed === "" ? null : Number(typed);
  if (adjustment !== null && !Number.isFinite(adjustment)) {
    if ($("#comment").value !== now.draft.comment) change({});
    outbox.complain(`“${typed}” is not a number, so it was not saved.`);
    return false;
  }
  if (adjustment !== now.draft.adjustment) change({ adjustment, loose: false });
  else if ($("#comment").value !== now.draft.comment) change({});
  return true;
}

outbox.onSaved = (request, reply) => {
  const key = `undo ${request.marker} ${request.assignment} ${request.task}`;
  remember(key, [...new Set([...recall(key, []), request.action])].slice(-100));
  if (!now.pile) return;
  if (request.action !== now.action) {
    // It was kept from before this page was loaded, and has only now got through.
    if (now.pile.student in request.seen && !recall(`save ${now.action}`)) showAgain();
    return;
  }
  Object.assign(now.pile, { given: reply.given, settled: true });
  drawProgress(reply.progress);
  drawGiven(now.pile);
  drawNotices(now.pile);
};
outbox.onOvertaken = (request) => request.action === now.action && showAgain();

// Drawing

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
  const { outOfStep } = now.question;
  $("#out-of-step").hidden = !outOfStep;
  $("#out-of-step span").textContent = `The rubric has changed under ${counted(outOfStep, "mark")}.`;
}

function drawPile(pile) {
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
  $("#answer").innerHTML = pile.answer || "<i class=soft>There is nothing here.</i>";
  $("#old-answer").innerHTML = pile.oldAnswer || "<i class=soft>It was blank.</i>";
  $("#old").hidden = $("#new-label").hidden = pile.oldAnswer === null;
  $("#verdict").hidden = !pile.message;
  $("#message").textContent = pile.message;
  drawNotices(pile);
  drawGiven(pile);
  drawDraft(pile.draft);
}

function drawNotices(pile) {
  const size = Object.keys(pile.seen).length;
  const heldBy = pile.heldBy.filter((name) => name !== marker());
  const notice = (className, ...parts) => make("p", { className }, ...parts);
  const keepIt = (text) => !pile.settled && make("button", { onclick: keep }, `${text} `, make("kbd", {}, "K"));
  $("#notices").replaceChildren(...[
    heldBy.length && notice("notice", `${heldBy.join(" and ")} has this open.`),
    pile.changed && !pile.settled &&
      notice("notice", "This answer changed after it was marked. Mark it again, or ", keepIt("keep the mark")),
    ...(pile.settled ? [] : pile.doubts).map((doubt) => notice("notice", `${doubt} Give a mark, or `, keepIt(`keep ${number(pile.kept.points)}`))),
    ...pile.review.map((reason) => notice("notice", make("b", {}, "For review: "), `${reason} `,
      pile.given.points === null && keepIt("Keep the grader’s mark"))),
    pile.kind === "blank" && notice("info", `${counted(size, "blank answer")}. `,
      !pile.doubts.length && "A blank scores 0 by itself. ", "A mark or comment here goes to each."),
    pile.kind === "wrong" && size > 1 &&
      notice("info", `${size} answers behave alike. Your mark and comment go to all of them.`),
    pile.extra && notice("info", `The formgrader adds ${number(pile.extra)} of extra credit.`),
  ].filter(Boolean));
}

function drawGiven({ given, history }) {
  const when = (at) => at ? `, ${new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}` : "";
  const points = given.points ?? given.auto;
  $("#score").replaceChildren(points === null ? "–" : number(points), make("small", {}, ` / ${number(now.question.points)}`));
  const auto = now.question.isCode ? `. The grader gave ${number(given.auto)}` : "";
  $("#given summary").textContent = given.points !== null ? `By ${given.by}${when(given.at)}${auto}`
    : given.auto === null ? "Not marked" : "The grader’s mark";
  const line = (entry) => `${entry.points === null ? "No mark" : number(entry.points)} by ${entry.by}${when(entry.at)}. ${entry.why}`;
  $("#given ul").replaceChildren(...(history.length ? history.map(line) : ["No earlier marks."]).map((text) => make("li", {}, text)));
}

/** Only the boxes among `changes` are written to, as the marker may be typing in another. */
function drawDraft(changes) {
  document.querySelectorAll(".item").forEach((item, n) => (item.ariaPressed = now.draft.items.includes(n)));
  if ("adjustment" in changes) $("#adjustment").value = changes.adjustment ?? "";
  if ("comment" in changes) $("#comment").value = changes.comment;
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
