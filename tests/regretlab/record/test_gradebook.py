import sqlite3
from contextlib import closing

from nbgrader.api import Gradebook


def layout(file):
    with closing(sqlite3.connect(file)) as database:
        version = database.execute("select * from alembic_version").fetchall()
        made = database.execute("select sql from sqlite_master where sql is not null").fetchall()
    return version, {sql.lower() for (sql,) in made if "regretlab" not in sql}


def test_a_new_gradebook_has_nbgraders_own_tables_and_version(tiny, tmp_path):
    Gradebook(f"sqlite:///{tmp_path}/stock.db").close()

    version, tables = layout(tiny.root / "gradebook.db")
    stock_version, stock_tables = layout(tmp_path / "stock.db")

    assert version == stock_version
    assert tables - stock_tables == {"create table sqlite_sequence(name,seq)"}  # for our log
    assert stock_tables <= tables
