"""Keep a small database of this version, which every later one must open.

Run as `python -m tests.tools.keep_release` just before a release, and commit both files.
"""

import json
import lzma
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from selfimprove.client.api import Server
from tests.support import sample
from tests.support.installation import Installation

RELEASES = Path(__file__).parents[1] / "server" / "releases"
OUR_TABLES = """
    SELECT name FROM sqlite_master WHERE type = 'table'
    AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'django%' AND name NOT LIKE '%fts%'
    AND name NOT LIKE 'auth%' AND name NOT LIKE 'axes%' ORDER BY name
"""


def count_rows(backup):
    with closing(sqlite3.connect(backup)) as database:
        return {
            table: database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            for (table,) in database.execute(OUR_TABLES).fetchall()
        }


def main(folder):
    backup = folder / "backup.db"
    with Installation(folder, postgresql=None).serving() as server, server.console() as console:
        agent, owner = (Server(server.url, sample.token(console, r)) for r in ("agent", "owner"))
        sample.fill(agent, owner)
        answers = {"recalled": sample.recalled(owner), "searches": sample.searches(owner)}
        answers["lists"] = sample.lists(owner)
        console("backup", str(backup))
    name = version("selfimprove")
    (RELEASES / f"{name}.db.xz").write_bytes(lzma.compress(backup.read_bytes()))
    expected = json.dumps({"rows": count_rows(backup)} | answers, indent=1, ensure_ascii=False)
    (RELEASES / f"{name}.json").write_text(f"{expected}\n", encoding="utf-8")
    print(f"Wrote {name}.db.xz and {name}.json in {RELEASES}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
