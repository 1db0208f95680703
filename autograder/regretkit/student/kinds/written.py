"""A written answer: prose, pictures, or the work below an nbgrader task cell."""

from regretkit.reading.pictures import Gatherer
from regretkit.student.checkup import Checkup, Saved
from regretkit.student.kinds import BaseKind

_SUPPLY = "Paste it into the cell as a picture, or put it beside the notebook and hand it in."


class Kind(BaseKind):
    def check_saved(self, saved: Saved, checkup: Checkup) -> None:
        """A task cell may ask for nothing new, such as clear code, so it is never called blank."""
        layout, gatherer = saved.layout, Gatherer(saved.parcel.reader(saved.notebook))
        cells = self.find(layout, saved.notebook.matched)
        for slot in (
            slot for slot in layout.having("written") if slot.name in cells and slot.points
        ):
            title = layout.title(slot).partition(":")[0].replace("`", "")
            title = slot.name if title in checkup.written else title
            checkup.titles[f"{layout.name}/{slot.name}"] = title
            checkup.written[title] = bool(cells[slot.name])
            checkup.problems += [
                f"the marker won't see all of {title}: {why} {_SUPPLY}"
                for why in gatherer.answer(cells[slot.name]).lost
            ]
