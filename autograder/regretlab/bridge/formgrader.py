"""What the formgrader's pages lack: maths with no network, late penalties, and ids for no name.

This is a Jupyter server extension, which loads after nbgrader's and adds to its lists.
"""

import html
import re
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader
from nbformat import NotebookNode, v4

from regretkit.reading.cells import Cell
from regretkit.reading.pictures import Gatherer, files_in
from regretlab import markdown
from regretlab.course import ENGINE, Course
from regretlab.errors import RegretlabError
from regretlab.result.annotated import as_block

# nbgrader calls insertDataTable once it has drawn a row for each of `views`.
_IN_EACH_LIST = """
<script>
const penalties = {{ late_penalties(course_dir, assignment_id) | tojson }};
const drawTable = insertDataTable;
insertDataTable = (table) => {
  for (const {model, $name, $student_name, $score} of views) {
    if (model.get("last_name") === undefined) continue;
    const id = model.get("student") ?? model.id, cell = $student_name ?? $name;
    const name = [model.get("last_name"), model.get("first_name")].filter(Boolean).join(", ") || id;
    const shown = cell.find("a").addBack().filter((_, each) => /\\bNone\\b/.test(each.textContent));
    shown.last().text(name).closest("td").attr("data-order", name);
    if (Object.hasOwn(penalties, id)) $score.append($("<div class='small'>").text(penalties[id]));
  }
  drawTable(table);
};
</script>"""
# Without MathJax, which comes from the web, the marking page's script stops before its keys work.
_WITHOUT_MATHJAX = """<script>
const configureScrolling = FormGrader.prototype.configureScrolling;
FormGrader.prototype.configureScrolling = function () {
  try { configureScrolling.call(this); } catch (error) { if (window.MathJax) throw error; }
};
</script>"""
_SET_ALREADY = re.compile(r"^<div[ >]", re.MULTILINE)  # a student's text


def late_penalties(root: str, assignment: str) -> dict[str, str]:
    """The working of each late penalty, by the id under which the work lies."""
    from regretlab.record.opening import standings

    if not (root and assignment and (course := Course(Path(root).resolve())).suites.is_dir()):
        return {}
    try:
        works = standings(course, assignment).works
    except RegretlabError:  # the page is still of use, and every command says what is wrong
        return {}
    return {each.owner: each.working for each in works if each.working}


def complete_marking_page(notebook: NotebookNode, resources: Any) -> None:
    """`resources` are those of the formgrader's page for one autograded notebook."""
    folder = Path(resources["metadata"]["path"]).resolve()
    course, student, assignment = Course(folder.parents[2]), folder.parent.name, folder.name
    ours = assignment not in course.plain_assignments()
    for cell in notebook.cells if ours else []:
        if cell.cell_type == "markdown" and not _SET_ALREADY.search(cell.source):
            gatherer = Gatherer(files_in(course.release(assignment)))
            text = gatherer.answer([Cell(0, "markdown", cell.source, stored=cell)])
            cell.source = as_block(markdown.render(text.text, text.pictures))
    style = (ENGINE / "pages" / "templates" / "prose.css").read_text("utf-8")
    top = f"{_WITHOUT_MATHJAX}<style>{style}</style>"
    working = late_penalties(str(course.root), assignment).get(student)
    top += f'<p class="alert alert-warning">{html.escape(working)}</p>' if working else ""
    notebook.cells.insert(0, v4.new_markdown_cell(f"<div>{' '.join(top.split())}</div>"))


class _Templates(FileSystemLoader):
    def get_source(self, environment: Any, template: str) -> Any:
        source, *rest = super().get_source(environment, template)
        if template == "base.tpl":
            source = source.replace("</body>", f"{_IN_EACH_LIST}</body>")
        return source, *rest


def _load_jupyter_server_extension(server: Any) -> None:
    if environment := server.web_app.settings.get("nbgrader_jinja2_env"):
        environment.loader = _Templates(environment.loader.searchpath)
        environment.globals["late_penalties"] = late_penalties
