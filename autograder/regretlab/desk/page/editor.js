// The rubric's editor.

const revise = (apply) =>
  call("revise", { ...now.place, rubric: now.rubric.version, source: $("#source").value, apply });
const showEditorError = (error) => $("#effect").replaceChildren(make("p", { className: "bad" }, error.message));

async function openEditor() {
  if (!(await allSaved())) return;
  $("#source").value = now.rubric.source;
  await showEffect();
  $("#editor").showModal();
}

/** The button waits for the effect of exactly the text that it would apply. */
async function showEffect() {
  const source = $("#source").value;
  const { rubric, moves } = await revise(false);
  if (source !== $("#source").value) return;
  const count = moves.reduce((sum, move) => sum + move.who.length, 0);
  const points = rubric.items.map((item) => number(item.points)).join(", ");
  $("#effect").replaceChildren(
    make("p", {}, points ? `${counted(rubric.items.length, "item")}, worth ${points}. ` : "No items: markers get a points box. ",
      make("span", { className: "wait" }, rubric.warning)),
    make("h2", {}, count ? `${counted(count, "mark")} will change` : "No mark will change"),
    make("table", {}, ...moves.map((move) => make("tr", {},
      make("td", { className: "number" }, `${number(move.from)} → ${number(move.to)}`),
      make("td", { className: "number" }, counted(move.who.length, "answer")),
      make("td", { className: "name soft" }, move.who.slice(0, 5).join(", "), move.who.length > 5 && ", …")))));
  Object.assign($("#apply"), { disabled: false, textContent: count ? `Save and re-mark ${count}` : "Save" });
}

let editing = 0;
$("#source").oninput = () => {
  $("#apply").disabled = true;
  clearTimeout(editing);
  editing = setTimeout(() => showEffect().catch(showEditorError), 250);
};
$("#apply").onclick = () => revise(true).then(() => {
  $("#editor").close();
  now.question.outOfStep = 0;
  showAgain();
}, showEditorError);
