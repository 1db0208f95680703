"""What `regretlab explain` shows, as a page for the report and the desk to link to."""

from pathlib import Path

from regretlab.files import write_whole
from regretlab.pages.templating import render
from regretlab.record.standing import Record, Standing, Standings
from regretlab.term.evidence import Explainer


def evidence_page(record: Record, standing: Standing) -> str:
    """Each task's name is an anchor. The page shows hidden inputs, so it is not for students."""
    return render(
        "evidence.html", evidence=Explainer(record, standing.assignment).explain(standing)
    )


def write_evidence(record: Record, standings: Standings) -> dict[str, Path]:
    """A page under reports/ for each piece of work, by its owner."""
    folder = record.course.root / "reports" / standings.assignment
    paths = {each.owner: folder / f"{each.owner}.html" for each in standings.works}
    explainer = Explainer(record, standings.assignment)
    for standing in standings.works:
        page = render("evidence.html", evidence=explainer.explain(standing))
        write_whole(paths[standing.owner], page)
    for old in set(folder.glob("*.html")) - set(paths.values()):
        old.unlink()
    return paths
