"""A test cell of an ordinary nbgrader assignment. Its asserts run beside the student's code.

The master is run first. That tells the student's faults from the assignment's own.
"""

import json
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from regretkit.intake.folder import Allowance, Refused, read_folder
from regretkit.reading.cells import section
from regretkit.reading.layout import ASSERTS, Layout, Task
from regretkit.reading.libraries import REFUSED
from regretkit.student.kinds.asserts import is_code, with_every_test
from regretlab import stored
from regretlab.built import Withheld, read_withheld, withheld_file
from regretlab.course import Course
from regretlab.errors import GraderError
from regretlab.files import digest, write_tree
from regretlab.grading import verdicts
from regretlab.grading.bench import Bench, Job, Notebook
from regretlab.grading.kinds import BaseKind
from regretlab.result.record import ExerciseResult, Result, Review, TestResult
from regretlab.sandbox.budget import Allowances
from regretlab.sandbox.cells import cell_allowance, preloading, run_cells
from regretlab.sandbox.ran import NETWORK, SUBPROCESS, Run, ToRun
from regretlab.sandbox.session import Sandbox

_OUTSIDE = {SUBPROCESS: SUBPROCESS, NETWORK: NETWORK, REFUSED: REFUSED.partition(", which")[0]}


class Kind(BaseKind):
    @staticmethod
    def keep_back(course: Course, assignment: str, master: Layout, cells: Any, config: Any) -> None:
        locked, code = {}, []
        for slot, cell in zip(master.slots, cells, strict=True):
            is_locked = section(cell.metadata, "nbgrader").get("locked") and slot.role == "provided"
            if slot.kind == "code" and slot.role != "check":
                code.append((slot.grade_id, slot.source))
                if slot.role in ("test", "setup") or is_locked:
                    locked[slot.grade_id] = slot.source
        locked.pop("", None)
        withheld = Withheld.of(locked, code, config, assignment)
        stored.write(withheld_file(course, assignment, master.name), withheld)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        course, assignment = bench.setup.course, bench.setup.assignment
        self._in_a_kernel = course.is_unconfined(assignment)
        found = {each.name: read_withheld(course, assignment, each.name) for each in bench.layouts}
        self._withheld = {name: withheld for name, withheld in found.items() if withheld}
        self._masters: dict[str, Run] = {}

    def prepare(self) -> None:
        setup = self.bench.setup
        job = Job(Result("", "", "graded", 0, 0, [], []), {}, False, Allowances(setup.limits))
        for layout in (each for each in self.bench.layouts if each.having("test")):
            withheld = self._withheld.get(layout.name)
            if not (withheld and all(s.name in withheld.locked for s in layout.having("test"))):
                raise GraderError(
                    f"The hidden tests of {layout.name} are not in autograder/built/. Run "
                    f"`regretlab build {setup.assignment}`."
                )
            if not self._can_run(layout):
                raise self._needs(f"the kernel {self._kernel(layout).get('name')}", layout.name)
            released = json.dumps(self.bench.released[layout.name]).encode()
            files = self.bench.provided | self._itself(layout, released)
            cells = _master_cells(layout, withheld)
            self._masters[layout.name] = run = self._run(layout, cells, files, job)
            for task in (task for task in layout.of_kind(ASSERTS) if task.points):
                above = _down_to(run, task)
                needs = [(cell, ran, need) for cell, ran in above for need in ran.needs]
                for cell, ran, need in (
                    reversed(needs) if verdicts.is_a_failure(above[-1][1]) else ()
                ):
                    if need in _OUTSIDE:
                        line = f" (`{ran.error.line}`)" if ran.error and ran.error.line else ""
                        place = f"{cell.label} of {layout.name}{line}"
                        raise self._needs(_OUTSIDE[need], place)

    def mark(self, notebook: Notebook, job: Job) -> None:
        work, layout = notebook.work, notebook.work.layout
        tasks = layout.of_kind(ASSERTS)
        if not work.matched:
            missing = (ExerciseResult.not_submitted(t.name, t.points, t.notebook) for t in tasks)
            job.result.exercises += missing
            return
        if not (layout.name in self._withheld and self._can_run(layout)):
            return
        withheld, cells = self._withheld[layout.name], self._cells(notebook, job.public_only)
        own = {
            name: notebook.edited[name] for name in withheld.own_files if name in notebook.edited
        }
        own |= self._itself(layout, work.file)
        while cells and not (cells[-1].test or cells[-1].shown_in or len(self.bench.layouts) > 1):
            cells.pop()
        run = self._run(layout, cells, notebook.beside | own, job) if cells else []
        for cell, ran in run:
            if cell.shown_in:
                failure = f"\n{ran.error}" if ran.error else ""
                work.add_output(cell.shown_in, cell.label, ran.printed + failure, ran.pictures)
        for task in tasks:
            self._judge(task, _down_to(run, task), notebook, job)

    def gate(self, master: Result, stubs: Result) -> tuple[list[str], list[str]]:
        """nbgrader would release it, so these are only remarks."""
        remarks, blank = [], {(each.notebook, each.name): each.score for each in stubs.exercises}
        for layout in self.bench.layouts:
            for task in layout.of_kind(ASSERTS):
                above = _down_to(self._masters[layout.name], task)
                ran, earned = above[-1][1], blank.get((layout.name, task.name))
                if (score := verdicts.score(ran, task.points, ran)) < task.points:
                    cause = verdicts.explained(above, hidden=())
                    waits = (
                        " Answers that fail it will wait for you."
                        if verdicts.is_a_failure(ran)
                        else ""
                    )
                    mark = f"{score:g} of {task.points:g} in {task.name}"
                    remarks.append(f"The master earns {mark}: {cause}{waits}")
                if earned:
                    remarks.append(f"A blank notebook earns {earned:g} in {task.name}.")
        for name, run in self._masters.items():
            refused = {need: cell.label for cell, ran in reversed(run) for need in ran.needs}
            remarks += [
                f"In {name}, {refused[need]} needs {what}. That fails in the sandbox, at no cost "
                "in the master's marks."
                for need, what in _OUTSIDE.items()
                if need in refused
            ]
        return [], remarks

    @cached_property
    def _sandbox(self) -> Sandbox:
        code = [source for each in self._withheld.values() for _, source in each.master]
        return self.bench.new_sandbox(preloading(code, self.bench.provided))

    @cached_property
    def _hidden_lines(self) -> set[str]:
        locked = (source for each in self._withheld.values() for source in each.locked.values())
        released = (slot.source for layout in self.bench.layouts for slot in layout.slots)
        return verdicts.lines_of(locked) - verdicts.lines_of(released)

    def _itself(self, layout: Layout, notebook: bytes) -> dict[str, bytes]:
        """The notebook's own file, which may be large, only where the master could open it."""
        is_named = any(".ipynb" in source for _, source in self._withheld[layout.name].master)
        return {f"{layout.name}.ipynb": notebook} if is_named else {}

    def _kernel(self, layout: Layout) -> dict[str, Any]:
        return section(self.bench.released[layout.name]["metadata"], "kernelspec")

    def _can_run(self, layout: Layout) -> bool:
        return (
            self._in_a_kernel or self._kernel(layout).get("language", "python").lower() == "python"
        )

    def _needs(self, what: str, where: str) -> GraderError:
        name = self.bench.setup.assignment
        return GraderError(
            f"{name} needs {what}, in {where}, and the sandbox withholds that. Do without it, or "
            f'let its students\' code run as you, with `unconfined = ["{name}"]` under [nbgrader] '
            "in regretlab.toml."
        )

    def _cells(self, notebook: Notebook, public_only: bool) -> list[ToRun]:
        """The student's code cells in their order, with the instructor's own text in the locked."""
        work, cells = notebook.work, []
        locked = self._withheld[work.layout.name].locked
        shown = {cell.number: name for name, own in work.written.items() for cell in own}
        for item in filter(is_code, with_every_test(work.layout, work.matched)):
            slot, label = item.slot, f"cell {item.cell.number}"
            if slot and slot.role == "check":
                continue
            if slot and slot.grade_id in locked:
                source = slot.source if public_only else locked[slot.grade_id]
                test = slot.name if slot.role == "test" else ""
                cells.append(ToRun(f"test cell {test}" if test else label, source, test=test))
            elif item.cell.source.strip():
                answer = "" if public_only else shown.get(item.cell.number, "")
                cells.append(ToRun(label, item.cell.source, item.edited, shown_in=answer))
        return cells

    def _run(self, layout: Layout, cells: list[ToRun], files: dict[str, bytes], job: Job) -> Run:
        """As under nbgrader, a notebook finds the files that those before it have written."""
        limits, seconds = self.bench.setup.limits, self._withheld[layout.name].seconds
        files, is_last = files | job.made, layout is self.bench.layouts[-1]

        def keep_what_was_made(folder: Path) -> None:
            with suppress(Refused, OSError):
                left = read_folder(folder, Allowance(limits, []), [])
                job.made |= {name: text for name, text in left.items() if files.get(name) != text}

        if self._in_a_kernel:
            from regretlab.grading.kernel import run_in_kernel  # slow to import

            with tempfile.TemporaryDirectory() as folder:
                write_tree(Path(folder), files)
                rans = run_in_kernel(cells, Path(folder), self._kernel(layout), seconds)
                keep_what_was_made(Path(folder))
        else:
            job.cell_time = job.cell_time or cell_allowance(limits, seconds)
            rans = run_cells(self._sandbox, cells, files, job.cell_time)
            if self._sandbox.is_touched and not is_last:
                keep_what_was_made(self._sandbox.scratch)
        return list(zip(cells, rans, strict=True))

    def _judge(self, task: Task, above: Run, notebook: Notebook, job: Job) -> None:
        work, ran = notebook.work, above[-1][1]
        master = _down_to(self._masters[task.notebook], task)
        score = verdicts.score(ran, task.points, master[-1][1])
        passed = not verdicts.is_a_failure(ran) and (score == task.points or job.public_only)
        tried = bool(work.cells[task.name]) or bool(score) or not work.layout.having("work")
        result = ExerciseResult(task.name, score, task.points, "", task.notebook, tried)
        message = "passes its visible tests." if job.public_only else "passes."
        if not passed:
            message = verdicts.explained(above, self._hidden_lines)
            message = message if tried else f"not attempted. {message}"
            gist = (ran.error.kind, ran.error.line) if ran.error else (ran.value, ran.complaint)
            result.behaviour = digest([("", ascii(gist).encode())])[:12] if tried else ""
            files = {n: text for n, text in job.files.items() if text != self.bench.provided.get(n)}
            reason = verdicts.doubt(above, master, tried)
            reason = reason or verdicts.misplaced(ran, work.matched, files)
            if reason and task.points:
                message += f"\n  {reason} A person will decide this mark."
                job.result.review.append(Review(task.name, reason, task.notebook))
        result.message = f"{task.name}: {message}"
        if job.public_only:
            result.score, result.tests = 0.0, [TestResult("The visible tests", True, passed)]
        job.result.exercises.append(result)


def _master_cells(layout: Layout, withheld: Withheld) -> list[ToRun]:
    """An adopted master may have been edited since its release, whose tests are what count."""
    roles = {slot.grade_id: slot.role for slot in layout.slots if slot.grade_id}
    kept = dict(withheld.master)
    lacking = [(s.name, "") for s in layout.having("test") if s.name not in kept]
    return [
        ToRun(
            f"cell {id_}" if id_ else f"code cell {number}",
            withheld.locked.get(id_, source),
            is_own=roles.get(id_) in ("work", "written", "answer"),
            test=id_ if roles.get(id_) == "test" else "",
        )
        for number, (id_, source) in enumerate([*withheld.master, *lacking], start=1)
    ]


def _down_to(run: Run, task: Task) -> Run:
    return run[: 1 + next(at for at, (cell, _) in enumerate(run) if cell.test == task.name)]
