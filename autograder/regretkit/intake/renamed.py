"""Give back its name to a file that Canvas or a browser numbered: helpers-2.py, proof (1).png."""

import re

from regretkit.reading.cells import holds_notebook

_NUMBERED = re.compile(r"(?P<stem>.+?)(?:-| ?\()(?P<copy>[0-9]{1,4})\)?(?P<suffix>\.\w+)")
_MOST = 20  # each costs a search of the student's code


def with_names_restored(files: dict[str, bytes], notes: list[str]) -> dict[str, bytes]:
    """Only where the student's code asks for the plain name, and no file has it."""
    notebooks = {name for name in files if holds_notebook(name, files[name])}
    numbered = [m for name in files if name not in notebooks and (m := _NUMBERED.fullmatch(name))]
    code = [text for name, text in files.items() if name in notebooks or name.endswith(".py")]

    def is_used(path: str) -> bool:
        name = path.rpartition("/")[2].encode()
        return any(name in text for text in code)

    # Modules first, and of each file the last copy.
    numbered.sort(key=lambda match: (match["suffix"] != ".py", -int(match["copy"])))
    restored = dict(files)
    for match in numbered[:_MOST]:
        name = match["stem"] + match["suffix"]
        if name in restored or not is_used(name.removesuffix(".py")):
            continue
        if not is_used(match[0]):
            del restored[match[0]]
        elif match["suffix"] != ".py":  # figure-2.png is another picture; no import can name a copy
            continue
        restored[name] = files[match[0]]
        notes.append(f"{match[0]} was read as {name}, the name that your notebook uses.")
    return restored
