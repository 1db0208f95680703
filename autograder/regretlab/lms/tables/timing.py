"""Read a column of times from a sheet."""

from collections.abc import Callable
from datetime import datetime

from regretlab.errors import RegretlabError
from regretlab.lms.tables.table import Row, Table
from regretlab.times import days_in_words, in_one_order

MAX_DAYS_IN_WORDS = 150


def read_all(
    table: Table, cells: list[tuple[Row, str]], read: Callable[[Row, str], datetime]
) -> list[datetime]:
    texts, times = in_one_order([text for _, text in cells]), []
    if days_in_words(texts) > MAX_DAYS_IN_WORDS:
        raise RegretlabError(
            f"{table.path.name} is above the limit of {MAX_DAYS_IN_WORDS} different dates in a "
            "column, unless they are written as 2026-03-06 16:05."
        )
    for (row, _), text in zip(cells, texts, strict=True):
        with table.at(row):
            times.append(read(row, text))
    return times
