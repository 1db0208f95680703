// The first page: each assignment's questions, how many answers are left, and all that waits.

const address = (place) => `#${new URLSearchParams(place)}`;

async function showHome() {
  const { assignments } = await read("assignments");
  const cards = assignments.map((name) => make("section", { className: "card" }, make("h1", {}, name)));
  const nothing = make("p", { className: "soft" }, "No work is in yet. Collect or import it, run regretlab grade, and reload.");
  $("#home").replaceChildren(...(cards.length ? cards : [nothing]));
  // Not awaited: a question can be opened while later assignments are still being counted.
  (async () => {
    for (const [index, assignment] of assignments.entries()) {
      if (!cards[index].isConnected || $("#home").hidden) return;
      await read("overview", { assignment }).then(
        (overview) => cards[index].append(...overviewOf(assignment, overview)),
        (error) => cards[index].append(make("p", { className: "bad" }, error.message)),
      );
    }
  })();
}

function overviewOf(assignment, { tasks, graded, waiting }) {
  const left = tasks.reduce((sum, task) => sum + task.left, 0);
  const table = (rows) => make("table", {}, ...rows.map((task) => taskRow(assignment, task)));
  const needed = tasks.filter((task) => !(task.byMachine || task.isOptional) || task.left || task.outOfStep);
  const optional = tasks.filter((task) => !needed.includes(task) && task.answers);
  const groups = optional.reduce((sum, task) => sum + task.groups, 0);
  return [
    make("p", { className: "soft" }, `${counted(graded, "submission")} graded. `,
      left ? `${counted(left, "answer")} left to mark. ` : !waiting.length && make("b", { className: "good" }, "All marked. ")),
    ...(waiting.length ? [make("h2", {}, "What waits"), ...waiting.map((each) => waitingRow(assignment, each)), make("h2", {}, "Questions")] : []),
    table(needed),
    ...(optional.length ? [make("details", {},
      make("summary", {}, `Marked by machine, or optional: ${counted(groups, "group")} of wrong answers, if you want to give credit or comment`),
      table(optional))] : []),
  ];
}

/** A case's sentence and the command can name students, so they are hidden with the names. */
function waitingRow(assignment, waiting) {
  const { heading, holds, students, everyone, command, choices } = waiting;
  const cases = Object.entries(students).map(([detail, who]) => make("tr", {},
    make("td", {}, detail), make("td", { className: "soft" }, make("bdi", {}, who.join(", ")))));
  const buttons = Object.entries(choices).map(([choice, meaning]) =>
    make("button", { onclick: () => askToSettle(assignment, waiting, choice) }, make("b", {}, `${choice}:`), ` ${meaning}`));
  const atTheDesk = command === "regretlab desk";
  return make("details", { className: "waiting", open: holds && !atTheDesk },
    make("summary", {}, make("b", { className: holds ? "wait" : "" }, heading), ` ${counted(everyone.length, "student")}`),
    make("div", { className: "name cases" }, make("table", {}, ...cases)),
    make("p", { className: "unnamed soft" }, "Show names to see who waits, and why."),
    buttons.length > 0 && make("p", { className: "row" }, ...buttons),
    command && make("p", { className: atTheDesk ? "soft" : "name soft" }, ...(atTheDesk
      ? [buttons.length ? "Or mark" : "Mark", " each one under its question, below."]
      : [buttons.length ? "Or run " : "Run ", make("code", {}, command)])));
}

async function askToSettle(assignment, { reason, heading, students, everyone, choices }, choice) {
  if (!(await hasName())) return;
  const all = counted(everyone.length, "student");
  $("#settle h1").textContent = `${assignment}: ${heading}`;
  $("#meaning").textContent = `Settle it as “${choice}”: ${choices[choice]}.`;
  $("#whom").replaceChildren(...(everyone.length > 1 ? [new Option(`all ${all}`, "")] : []), ...everyone.map((id) => new Option(id, id)));
  $("#whom").onchange = () => ($("#confirm").textContent = `Settle for ${$("#whom").value ? "1 student" : all}`);
  $("#whom").onchange();
  $("#confirm").onclick = ({ detail }) => {
    if (detail > 1) return; // the second half of a double click on the button that opened this
    const request = { assignment, reason, choice, seen: students, only: $("#whom").value };
    $("#settle").close();
    inTurn(() => call("settle", request).finally(showHome));
  };
  $("#settle").showModal();
}

function taskRow(assignment, task) {
  const remarks = [
    task.blank && `${task.blank} blank`,
    task.groups && `${task.wrong} wrong in ${counted(task.groups, "group")}`,
    task.outOfStep && "the rubric has changed",
  ];
  const [state, className] = task.left ? [`${task.left} ${task.byMachine ? "to review" : "left"}`, "wait"]
    : task.undecided ? [`${task.undecided} undecided`, "soft"] : ["Done", "good"];
  return make("tr", {},
    make("th", {}, make("a", { href: address({ assignment, task: task.task }), innerHTML: task.title })),
    make("td", { className: task.outOfStep ? "wait" : "soft" }, remarks.filter(Boolean).join(", ")),
    make("td", { className: "number soft" }, `${number(task.points)} pt`),
    make("td", { className: "bar" }, make("progress", completion(task))),
    make("td", { className: `number state ${className}` }, state));
}

function completion({ answers, left, groups, undecided, wrong }) {
  const max = answers - wrong + groups;
  return max ? { max, value: Math.max(max - left - undecided, 0) } : { max: 1, value: 1 };
}
