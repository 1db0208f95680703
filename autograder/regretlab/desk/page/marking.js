// The marking screen: one question, one pile of answers, and the draft of its mark.

const now = {
  place: null, // {assignment, task}
  question: null,
  rubric: null,
  pile: null,
  last: "", // the student who was shown last
  draft: null,
  action: "", // everything done to one pile at one visit is saved, and undone, as one
  changes: 0, // numbers the saves, so that one that was held up cannot replace a later one
  savedComment: "",
  piece: 0, // which of the pile's pieces the keys act on
  comments: [],
  typing: 0,
};
const COMMENT_KEYS = 9;
const KINDS = { review: "Review", answer: "Answer", wrong: "Group", blank: "Blanks" };
const position = (pile) => `${KINDS[pile.kind]} ${pile.number}`;
const label = () => `${$("#title").textContent}, ${position(now.pile)}`;
const paragraphs = (text) => text.split("\n\n").map((part) => part.trim()).filter(Boolean);
const undoKey = () => `undo ${marker()} ${now.place.assignment} ${now.place.task}`;

async function openQuestion(assignment, task, wanted) {
  const question = await read("question", { assignment, task });
  Object.assign(now, { place: { assignment, task: question.task }, question, rubric: null, comments: [], pile: null, last: "" });
  $("#marking").classList.toggle("exercise", question.byMachine);
  $("#title").innerHTML = question.title;
  $("#asked").innerHTML = question.asked;
  $("#model").innerHTML = question.model || "The master has none.";
  $("#where").textContent = assignment;
  document.title = `${$("#title").textContent} · Marking desk`;
  await show(wanted);
  fitFormulas($("#question"));
}

/** With `only`, it is the same answer again, and what the marker has typed stays in the comment. */
async function show(wanted) {
  const reply = await call("show", { ...now.place, share: recall("share", [1, 1]), ...wanted });
  if (wanted.only && !reply.pile) return showGone();
  const pile = reply.pile && { ...reply.pile, alone: Boolean(wanted.alone) };
  const typed = wanted.only && $("#comment").value !== now.savedComment ? $("#comment").value : null;
  const sameRubric = JSON.stringify(reply.rubric) === JSON.stringify(now.rubric);
  Object.assign(now, { pile, rubric: reply.rubric, draft: pile?.draft, savedComment: pile?.draft.comment, action: newId(), piece: 0 });
  now.last = pile?.student ?? now.last;
  // Comments keep their keys for as long as they are in use.
  now.comments = [...new Set([...now.comments, ...reply.comments])].filter((c) => reply.comments.includes(c));
  history.replaceState(null, "", address({ ...now.place, ...(pile && { student: pile.alias }), ...(pile?.alone && { alone: 1 }) }));
  const others = reply.others.filter((name) => name !== marker());
  $("#others").textContent = others.length ? `Also here: ${others.join(", ")}` : "";
  $("#marking").hidden = false;
  $("#pile").hidden = $("#form").hidden = !pile;
  $("#finished").hidden = Boolean(pile);
  drawProgress(reply.progress);
  if (!sameRubric) drawRubric();
  drawOutOfStep();
  if (pile) drawPile(pile, typed ?? pile.draft.comment);
  drawUnsaved();
  $("#work").scrollTop = 0;
  if (!document.activeElement.matches("#comment")) leaveBox();
  if (pile) await Promise.allSettled([...document.querySelectorAll("#answer img, .piece:first-child img")].map((each) => each.decode()));
  else await drawFinished(reply.progress);
}

/** The answer no longer counts. It stays on the screen, so that the comment does. */
function showGone() {
  Object.assign(now.pile, { gone: true, settled: true });
  now.action = newId();
  drawDraft(Object.assign(now.draft, { items: [], adjustment: null, comment: $("#comment").value }));
  drawNotices(now.pile);
}

const showAgain = () =>
  inTurn(() => now.place && show({ student: now.last, alone: now.pile?.alone, only: Boolean(now.pile) }), { stays: true });

/** If not, the desk has stopped: the next key was not meant for this answer. */
async function allSaved() {
  await outbox.flush();
  const isSaved = !outbox.letters.has(now.action) && !hasUnsentComment();
  if (!isSaved && !halt.on) halt.because("The desk stays on this answer until all of it is saved.");
  return isSaved;
}

const hasUnsentComment = () => Boolean(now.pile) && !now.pile.gone && $("#comment").value !== now.draft.comment;

async function move(wanted) {
  if (await allSaved()) await show({ student: now.last, ...wanted });
}

async function undo() {
  if (!(await allSaved())) return;
  const actions = recall(undoKey(), []);
  if (!actions.length) throw new Error("There is nothing of yours to undo on this question.");
  const dropLast = () => remember(undoKey(), actions.slice(0, -1));
  const { students } = await call("undo", { ...now.place, action: actions.at(-1) }).catch((error) => {
    if (error.status === 409) {
      dropLast();
      showAgain();
    }
    throw error;
  });
  dropLast();
  now.action = newId();
  await show({ student: students[0] });
}

// Changing the draft

/** The points go too only once the marker has chosen some: a comment confirms no earlier mark. */
function change(changes) {
  const { pile } = now;
  if (pile.gone) return false;
  clearTimeout(now.typing);
  pile.marked ||= "adjustment" in changes;
  const { items, adjustment, comment, assigned } = Object.assign(now.draft, { comment: $("#comment").value }, changes);
  const request = { ...now.place, action: now.action, number: ++now.changes, seen: pile.seen, rubric: now.rubric.version };
  $("#unsaved").hidden = true;
  outbox.post({ ...request, items: pile.marked ? items : null, adjustment, comment, assigned }, label());
  drawDraft(changes);
  return true;
}

function toggleItem(index) {
  const { items } = now.rubric;
  if (!items[index]) return false;
  const family = (n) => items[n].parent ?? n;
  const { items: chosen, adjustment, loose } = now.draft;
  const others = chosen.filter((n) => family(n) !== family(index));
  return change({
    items: chosen.includes(index) ? others : [...others, index],
    adjustment: loose ? null : adjustment || null,
    loose: false,
  });
}

function toggleComment(text) {
  if (!text) return false;
  const parts = paragraphs($("#comment").value);
  const sought = soughtComment(parts);
  if (sought && text.toLowerCase().includes(sought)) parts.pop();
  const rest = parts.filter((part) => part !== text);
  return change({ comment: (rest.length < parts.length ? rest : [...parts, text]).join("\n\n") });
}

/** The paragraph that is being typed narrows the list of comments. */
function soughtComment(parts) {
  const last = parts.at(-1) ?? "";
  return now.comments.includes(last) ? "" : last.toLowerCase();
}

function keep() {
  const { pile: { kept, marked, elsewhere }, draft: { items, adjustment } } = now;
  if (marked && (items.length || adjustment !== null)) return change({});
  return Boolean(kept) && change({ ...kept, ...(elsewhere && { assigned: [] }) });
}

/** Save what has been typed. While the desk is stopped or busy, it stays in its box. */
function takeBoxes() {
  if (!now.pile || halt.on || isBusy()) return;
  const typed = $("#adjustment").value.trim();
  const adjustment = typed === "" ? null : Number(typed.replace(",", ".").replace("−", "-"));
  const isNumber = adjustment === null || Number.isFinite(adjustment);
  if (isNumber && adjustment !== now.draft.adjustment) change({ adjustment, loose: false });
  else if (hasUnsentComment()) change({});
  if (isNumber) return;
  halt.because(`“${typed}” is not a number, so it was not saved.`);
  drawDraft({ adjustment: now.draft.adjustment });
}

outbox.onSaved = (request, reply) => {
  const key = `undo ${request.marker} ${request.assignment} ${request.task}`;
  remember(key, [...new Set([...recall(key, []), request.action])].slice(-100));
  if (!now.pile) return;
  if (request.action !== now.action) {
    // It was kept from before this page was loaded, and has only now got through.
    if (now.pile.student in request.seen && !outbox.letters.has(now.action)) showAgain();
    return;
  }
  now.savedComment = request.comment;
  Object.assign(now.pile, { given: reply.given, settled: !reply.waits });
  drawProgress(reply.progress);
  drawGiven(now.pile);
  drawNotices(now.pile);
};

outbox.onRefused = ({ request, label, refused }) => {
  const isShown = request.action === now.action;
  halt.because(`Not saved (${label}). ${refused}`, isShown ? "" : request.comment);
  if (isShown) showAgain();
};

$("#comment").oninput = () => {
  clearTimeout(now.typing);
  now.typing = setTimeout(() => !halt.on && !isBusy() && hasUnsentComment() && change({}), 600);
  drawComments();
};
$("#adjustment").onchange = takeBoxes;
$("#alone").onchange = ({ target }) => {
  takeBoxes();
  inTurn(() => move({ alone: target.checked }));
};
