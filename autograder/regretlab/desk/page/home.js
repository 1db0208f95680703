// The first page: each assignment's questions, and how many answers are left.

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
  const needed = tasks.filter((task) => !task.isCode || task.left || task.outOfStep);
  const optional = tasks.filter((task) => !needed.includes(task) && task.answers);
  const groups = optional.reduce((sum, task) => sum + task.groups, 0);
  return [
    make("p", { className: "soft" }, `${counted(graded, "submission")} graded. `,
      left ? `${counted(left, "answer")} left to mark. ` : make("b", { className: "good" }, "All marked. ")),
    ...waiting.map((each) => waitingRow(assignment, each)),
    table(needed),
    ...(optional.length ? [make("details", {},
      make("summary", {}, `Code: ${counted(groups, "group")} of wrong answers, if you want to give credit or comment`),
      table(optional))] : []),
  ];
}

function waitingRow(assignment, { reason, heading, holds, students, count, command, choices }) {
  const settle = (choice) => inTurn(async () => {
    await call("settle", { assignment, reason, choice });
    await showHome();
  });
  const cases = Object.entries(students).map(([detail, who]) =>
    make("li", {}, make("bdi", { className: "name" }, `${who.join(", ")}: `), detail));
  return make("details", { className: "waiting" },
    make("summary", { className: holds ? "wait" : "soft" }, `${heading}: ${counted(count, "student")}`),
    make("ul", {}, ...cases),
    command && command !== "regretlab desk" && make("p", {}, make("code", {}, command)),
    make("p", { className: "row" }, ...Object.entries(choices).map(([choice, meaning]) =>
      make("button", { onclick: () => settle(choice) }, `For ${count === 1 ? "them" : `all ${count}`}: ${meaning}`))));
}

function taskRow(assignment, task) {
  const remarks = [
    task.blank && `${task.blank} blank`,
    task.groups && `${task.wrong} wrong in ${counted(task.groups, "group")}`,
    task.outOfStep && "the rubric has changed",
  ];
  const [state, className] = task.left ? [`${task.left} ${task.isCode ? "to review" : "left"}`, "wait"]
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
