"""A generated messy class: some answers are truly blank, amid work that answers nothing."""

import json
import random

from regretkit.reading.layout import notebook_layouts
from regretlab.demo import habits
from regretlab.demo.students import Generator
from support.courses import cell, code_cell, solved
from support.habits import SCRATCH

BLANK = 0.15  # of the tasks
CODE = [
    *SCRATCH,
    "",
    "NAME?",
    "print(NAME(np.array([0.2, 0.5]), np.array([1, 4])))",
    "# quick test, should be about 0.3\nNAME(0.1, 3)",
    "x = np.linspace(0, 1, 5)\nx[:, None] @ x[None]  # remind myself how the shapes broadcast",
    "import matplotlib.pyplot as plt\nplt.plot(np.log(np.arange(1, 99)))\n"
    "plt.title('how fast the log term grows')\nplt.savefig('log.png')",
    "for seed in range(3):\n    rng = np.random.default_rng(seed)\n    print(rng.normal(size=2))",
    'def show(x):\n    """Print an array with three decimals, for debugging."""\n'
    "    print(np.round(x, 3))",
    "# for t in range(10):\n#     print(t, np.sqrt(2 * np.log(t + 1)))",
    "%timeit np.argmax(np.zeros(10))",
]
TEXT = [
    "",
    "## Scratch",
    "TODO: come back to Question 2",
    "Testing my function:",
    "Not sure about this one, ask in office hours.",
    "This is slow, about a minute.",
    "numpy reminder: argmax gives the first index in a tie",
]
HEADERS = ["Name: A Generated Student\n\nID: 123456", "Collaborators: none", "Generated, group 4"]
FIGURE = b"\x89PNG\r\n\x1a\n\0\0\0\0tEXtSoftware\0Matplotlib version3.9"


def messy_class(course, assignment, size):
    """Yields each student's files, and the names of the tasks that they left blank."""
    generator = Generator(course, assignment)
    (layout,) = notebook_layouts(course.release(assignment))
    right = solved(course, assignment)
    for number in range(size):
        rng = random.Random(f"{assignment} {number}")
        code = generator.honest(f"s{number}", wrong=0.15, blank=BLANK)
        code = {name: answer for name, answer in code.items() if name in layout.points}
        dress = rng.choice([None] * 7 + [habits.cluttered_cells, habits.added_cells, habits.pylab])
        dressed = dress(code) if dress and code else habits.DressedAnswers(code)
        stubs = [slot for slot in layout.having("written") if slot.points]
        blanks = {
            stub.name: stub.source if stub.form else _blank(rng, stub.source)
            for stub in stubs
            if rng.random() < BLANK
        }
        written = {s.name: "".join(cell(right, s.name)["source"]) for s in stubs} | blanks
        (content,) = generator.notebooks(dressed.answers, "", *dressed[1:]).values()
        notebook = json.loads(content)
        for name, source in written.items():
            cell(notebook, name)["source"] = source
        yield _files(rng, layout, notebook), blanks.keys() | (layout.points.keys() - code.keys())


def _blank(rng, stub):
    return rng.choice([stub] * 6 + ["", "TODO", f"{stub}\n\n(a)\n\n(b)"])


def _files(rng, layout, notebook):
    """Four in five pieces of scratch work follow a code cell. The others stand anywhere."""
    files, cells = {}, notebook["cells"]
    if rng.random() < 0.1:
        files[f"{layout.name}-Copy1.ipynb"] = json.dumps(notebook).encode()
    for _ in range(rng.randrange(9)):
        after_code = [at + 1 for at, each in enumerate(cells) if each["cell_type"] == "code"]
        at = rng.choice(after_code if rng.random() < 0.8 else range(len(cells) + 1))
        source = rng.choice(CODE).replace("NAME", rng.choice(list(layout.points)))
        cells.insert(at, code_cell(source) if rng.random() < 0.75 else _text(rng.choice(TEXT)))
    if rng.random() < 0.4:
        cells.insert(rng.randrange(2), _text(rng.choice(HEADERS)))
    others = {"log.png": FIGURE, "runs.npy": b"\x93NUMPY", "try_it.py": CODE[-3].encode()}
    files |= {name: content for name, content in others.items() if rng.random() < 0.15}
    return files | {f"{layout.name}.ipynb": json.dumps(notebook).encode()}


def _text(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}
