// Added to each of the formgrader's pages, after nbgrader's scripts and before they start.

const sayFailure = (xhr, what) => {
  const cause = xhr.status === 409 ? xhr.responseText
    : `The server ${xhr.status ? `answered ${xhr.status}` : "did not answer"}. Try again.`;
  $("#failure").remove();
  $("<div id='failure' role='alert' class='alert alert-danger'>").text(`${what} ${cause}`)
    .css({position: "fixed", inset: "auto 10% 0", zIndex: 2000}).appendTo("body");
};

const after = (prototype, method, more) => {
  const stock = prototype[method];
  prototype[method] = function () { stock.call(this); more.call(this); };
};

function completeLists() {
  $(document).on("ajaxError", (_, xhr, {type}) => {
    sayFailure(xhr, type === "PUT" ? "Not saved." : "That failed.");
    $("button.save").text("Save");
  });
  $(document).on("ajaxSuccess", (_, xhr, {type}) => type === "PUT" && $("#failure").remove());
  $(document).on("show.bs.modal", () => $("input.timezone, input.modal-timezone")
    .attr("placeholder", regretlab.zone).parent().prev().text("Time zone, if not the course's"));
  // A refused value must not be shown as if it had been saved. A new row has seen nothing.
  const save = Backbone.Model.prototype.save;
  Backbone.Model.prototype.save = function (values) {
    return save.call(this, {...values, seen: this.get("seen") ?? ""}, {wait: true});
  };
  // The log has the cause of a refusal, and its traceback adds nothing.
  const logModal = createLogModal, refusal = /^[\w.]+\.(NbGraderException|ExchangeError): /m;
  createLogModal = (id, title, message, log, error) => logModal(
    id, title, message, log?.replace(/^\[DEBUG\].*\n/gm, ""), log && refusal.test(error) ? "" : error);

  const {SubmissionUI, StudentUI, StudentSubmissionUI, SubmittedNotebookUI} = window;
  const rows = [SubmissionUI, StudentUI, StudentSubmissionUI, SubmittedNotebookUI];
  for (const row of [...rows, window.StudentSubmittedNotebookUI].filter(Boolean)) {
    after(row.prototype, "render", function () {
      const {student, id, last_name, first_name, score, status, notes = []} = this.model.attributes;
      const who = student ?? id, name = [last_name, first_name].filter(Boolean).join(", ") || who;
      const links = (this.$student_name ?? this.$name).find("a").addBack();
      links.filter((_, each) => /\bNone\b/.test(each.textContent)).last().text(name)
        .closest("td").attr("data-order", name);
      const theirs = (part) => `manage_students/${part}`;
      links.attr("href", (_, to) => to?.replace(theirs(who), theirs(encodeURIComponent(who))));
      if (score === null) this.$score.text(this.$status ? "" : status ?? "");
      this.$score.append(notes.map((note) => $("<div class='small'>").text(note)));
      const colour = {graded: "success", "awaiting marking": "info"}[status] ?? "warning";
      this.$status?.empty().append($(`<span class='label label-${colour}'>`).text(status));
    });
  }
  if (SubmissionUI) SubmissionUI.prototype.autograde_success = async function (response) {
    const {success, log, error} = JSON.parse(response);
    const {student, summary, score} = await this.model.fetch();
    const [id, title] = success && score !== null
      ? ["success-modal", "Graded"] : ["error-modal", "No mark yet"];
    createLogModal(id, title, `${student}: ${summary}`, log, error);
  };
}

function completeMarkingPage() {
  const box = (id) => $(document.getElementById(id));
  const seen = {}, unsaved = new Set();
  let saving = Promise.resolve();
  const show = ({summary, boxes}) => {
    $(".standing").remove();
    const note = (text) => $("<p class='standing alert alert-warning'>").text(text).css("margin", 0);
    $("#notebook-container").prepend(note(summary));
    for (const [id, {note: text}] of Object.entries(boxes)) {
      if (text) box(id).closest(".panel-heading").after(note(text));
    }
  };
  show(regretlab);
  for (const [id, shown] of Object.entries(regretlab.boxes)) seen[id] = shown.seen;

  // One at a time, since each save must name what the one before it left.
  Grade.prototype.save = Comment.prototype.save = function (values) {
    const id = this.get("name") + (this instanceof Comment ? "-comment" : "");
    this.set(values);
    saving = saving.then(async () => {
      try {
        const reply = await this.sync("update", this, {attrs: {...this.attributes, seen: seen[id]}});
        seen[id] = reply.boxes[id]?.seen;
        unsaved.delete(this);
        if (!unsaved.size) $("#failure").remove();
        show(reply);
        // Quietly: drawing it again would wipe what is being typed in the next box.
        this.set("needs_manual_grade", reply.needs_manual_grade, {silent: true}).trigger("sync");
        box(id).toggleClass("needs_manual_grade", Boolean(reply.needs_manual_grade));
        box(id).closest(".panel-heading").find(".mark-graded").hide();
      } catch (xhr) {
        unsaved.add(this);
        $(".save-icon").hide();
        sayFailure(xhr, `${this.get("name")} was not saved.`);
      }
    });
  };
  // nbgrader would make a slip such as 35 into full marks.
  GradeUI.prototype.save = function () {
    const typed = ($box) => $box[0].validity.badInput ? "?" : $box.val() || null;
    this.model.save({manual_score: typed(this.$score), extra_credit: typed(this.$extra_credit)});
  };
  // nbgrader would save the box that has the cursor, though nothing was typed in it.
  FormGrader.prototype.save = async (leave) => {
    for (const model of unsaved) model.save({});
    document.activeElement.blur();
    await saving;
    if (!unsaved.size) leave();
  };
  $("li.next a, li.previous a").on("click", function () {
    formgrader.save(() => location.assign(this.href));
    return false;
  });
  // Without MathJax, which comes from the web, the script would stop before its keys work.
  const configureScrolling = FormGrader.prototype.configureScrolling;
  FormGrader.prototype.configureScrolling = function () {
    try { configureScrolling.call(this); } catch (error) { if (window.MathJax) throw error; }
  };
}

if (window.FormGrader) completeMarkingPage(); else completeLists();
