// The rubric's editor.

const edit = {
  rubric: null, // as it was when the editor opened
  became: {}, // what the marker has said of each item that is gone: its new line's key, or ""
  timer: 0,
};
const editRequest = () => ({ ...now.place, rubric: edit.rubric.version, source: $("#source").value, became: { ...edit.became } });
const isEdited = () => $("#source").value !== edit.rubric.source || Object.keys(edit.became).length > 0;

async function openEditor() {
  if (!(await allSaved())) return;
  Object.assign(edit, { rubric: now.rubric, became: {} });
  $("#source").value = now.rubric.source;
  askToDrop(false);
  await showEffect();
  $("#editor").showModal();
}

/** The button waits for the effect of exactly the edit that it would apply. */
async function showEffect() {
  $("#apply").disabled = true;
  const request = editRequest();
  const reply = await call("revise", request).catch((error) => ({ error }));
  if (JSON.stringify(request) !== JSON.stringify(editRequest())) return;
  if (reply.error) showEditorError(reply.error);
  else drawEffect(reply);
}

function drawEffect({ rubric, lines, gone, moves, settles }) {
  const count = moves.reduce((sum, move) => sum + move.who.length, 0);
  const points = rubric.items.map((item) => number(item.points)).join(", ");
  const isOpen = gone.some((item) => item.became === null);
  const unclaimed = lines.filter((line) => !gone.some((item) => item.became === line.key));
  const remark = (label, line, rest) => make("p", {}, make("b", {}, `${label}: `), `“${line.text}” `, make("span", { className: "soft" }, rest));
  const focused = document.activeElement.id;
  $("#effect").replaceChildren(...[
    make("p", {}, points ? `${counted(rubric.items.length, "item")}, worth ${points}. ` : "No items: markers get a points box. ",
      make("span", { className: "wait" }, rubric.warning)),
    gone.length && make("h2", {}, "What became of these?"),
    ...gone.map((item) => goneItem(item, lines)),
    ...(isOpen ? [] : [
      ...unclaimed.filter((line) => line.isNew).map((line) => remark("New", line, "No answer has it.")),
      ...unclaimed.filter((line) => line.isBack).map((line) => remark("Put back", line, `It returns to ${counted(line.answers, "answer")}.`)),
      make("h2", {}, count ? `${counted(count, "mark")} will change` : "No mark will change"),
      make("table", {}, ...moves.map((move) => make("tr", {},
        make("td", { className: "number" }, `${number(move.from)} → ${number(move.to)}`),
        make("td", { className: "number" }, counted(move.who.length, "answer")),
        make("td", { className: "name soft" }, move.who.slice(0, 5).join(", "), move.who.length > 5 && ", …")))),
      settles && make("p", {}, `${counted(settles, "mark")} will stop waiting.`),
    ]),
  ].filter(Boolean));
  document.getElementById(focused)?.focus();
  Object.assign($("#apply"), { disabled: isOpen, textContent: count && !isOpen ? `Save and re-mark ${count}` : "Save" });
}

/** No line is taken for a rewording until the marker says that it is. */
function goneItem(item, lines) {
  const option = (value, text) => make("option", { value, selected: value === (item.became === "" ? "deleted" : item.became ?? "") }, text);
  const choice = make("select", { id: `became-${item.key}`, required: true },
    item.became === null && option("", "Choose…"),
    option("deleted", "Deleted"),
    ...lines.filter((line) => item.lines.includes(line.key)).map((line) => option(line.key, `Reworded as: ${line.text}`)));
  choice.onchange = () => {
    edit.became[item.key] = choice.value === "deleted" ? "" : choice.value;
    showEffect();
  };
  return make("label", { className: "gone" },
    make("span", {}, `“${item.text}” `, make("span", { className: "soft" }, counted(item.answers, "answer"))), choice);
}

/** After a colleague's edit, the marker's text stays, with the colleague's to compare. */
async function showEditorError(error) {
  $("#effect").replaceChildren(make("p", { className: "bad" }, error.message));
  if (error.status !== 409) return;
  const theirs = await call("revise", now.place);
  const replaceIt = () => {
    Object.assign(edit, { rubric: theirs.rubric, became: {} });
    showEffect();
  };
  $("#effect").append(make("h2", {}, "It now says"), make("pre", { className: "paper" }, theirs.rubric.source),
    make("p", {}, make("button", { onclick: replaceIt }, "See the effect of my text in its place")));
}

function askToDrop(asking) {
  $("#drop-edit").hidden = !asking;
  $("#editor-buttons").hidden = asking;
  $(asking ? "#keep-editing" : "#source").focus();
}

function leaveEditor(event) {
  event.preventDefault();
  if (isEdited()) askToDrop($("#drop-edit").hidden);
  else $("#editor").close();
}

$("#source").oninput = () => {
  $("#apply").disabled = true;
  if (!$("#drop-edit").hidden) askToDrop(false);
  clearTimeout(edit.timer);
  edit.timer = setTimeout(showEffect, 250);
};
$("#apply").onclick = () => {
  $("#apply").disabled = true;
  call("revise", { ...editRequest(), apply: true }).then(() => {
    $("#editor").close();
    now.question.outOfStep = 0;
    showAgain();
  }, (error) => {
    $("#apply").disabled = [400, 409].includes(error.status); // otherwise it may be tried again
    showEditorError(error);
  });
};
// A browser lets a dialog refuse `cancel` only once in a row, so the key itself is taken.
addEventListener("keydown", (event) => $("#editor").open && event.key === "Escape" && leaveEditor(event));
$("#editor").oncancel = $("#cancel-edit").onclick = leaveEditor;
$("#keep-editing").onclick = () => askToDrop(false);
$("#drop").onclick = () => $("#editor").close();
addEventListener("beforeunload", (event) => $("#editor").open && isEdited() && event.preventDefault());
