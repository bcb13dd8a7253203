"""What the learner keeps on this machine: suspects, hashes of what has worked, and bookmarks.

It can all be had again from the transcripts, so a damaged file is started afresh.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from selfimprove.client.capture import secrets
from selfimprove.client.errors import ClientError
from selfimprove.client.learner import FOLDER, suspects
from selfimprove.client.learner.learner import Learner
from selfimprove.client.learner.suspects import Suspect
from selfimprove.core import home, limits, parts
from selfimprove.core.guards.calls import Call
from selfimprove.core.parts import Part

# Raise this with any change to parts or suspects, so that every transcript is learned again.
_VERSION = 1
_REMEMBERED_PARTS = 50_000
_TABLES = (
    "proven (id INTEGER PRIMARY KEY, hash INTEGER UNIQUE)",
    "repos (name TEXT PRIMARY KEY, calls INTEGER, suspects TEXT)",
    "cursors (path BLOB PRIMARY KEY, cursor TEXT)",
)


class Busy(Exception):
    """Another process is learning. What this one would add is in the transcripts."""


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._learners: dict[str, Learner] = {}
        self._unsaved: set[int] = set()
        self.calls: dict[str, int] = dict(database.execute("SELECT name, calls FROM repos"))

    def learner(self, repo: str) -> Learner:
        """Return a repo's learner, loading it on first use."""
        if repo not in self._learners:
            row = self._database.execute("SELECT suspects FROM repos WHERE name = ?", [repo])
            saved = json.loads((row.fetchone() or ["{}"])[0])
            known = {key: Suspect.from_dict(it) for key, it in saved.items()}
            self._learners[repo] = Learner(repo, _Successes(self, repo), known, _redact)
            self.calls.setdefault(repo, 0)
        return self._learners[repo]

    def learners(self) -> list[Learner]:
        return [self.learner(repo) for repo in list(self.calls)]

    @property
    def has_changed(self) -> bool:
        return any(it.changes for it in self._learners.values())

    def cursor(self, path: Path) -> dict[str, Any]:
        """Return how far a transcript has been learned from."""
        row = self._database.execute("SELECT cursor FROM cursors WHERE path = ?", [bytes(path)])
        return dict(json.loads((row.fetchone() or ["{}"])[0]))

    def set_cursor(self, path: Path, cursor: dict[str, Any]) -> None:
        self._database.execute(
            "REPLACE INTO cursors VALUES (?, ?)", [bytes(path), json.dumps(cursor)]
        )

    def transcripts(self) -> list[Path]:
        """List the files that have been learned from, and forget those that are gone."""
        found = []
        for [name] in self._database.execute("SELECT path FROM cursors").fetchall():
            if (path := Path(name.decode(errors="surrogateescape"))).exists():
                found.append(path)
            else:
                self._database.execute("DELETE FROM cursors WHERE path = ?", [name])
        return found

    def prove(self, numbers: Iterator[int]) -> None:
        """Note the hashes of parts that have worked."""
        self._unsaved.update(numbers)

    def is_proven(self, number: int) -> bool:
        query = "SELECT 1 FROM proven WHERE hash = ?"
        return number in self._unsaved or bool(self._database.execute(query, [number]).fetchone())

    def save(self) -> None:
        run = self._database.execute
        rows = ([number] for number in sorted(self._unsaved))
        self._database.executemany("REPLACE INTO proven (hash) VALUES (?)", rows)
        run(
            "DELETE FROM proven WHERE id <= (SELECT max(id) FROM proven) - ?", [limits.PROVEN_PARTS]
        )
        for repo, it in self._learners.items():
            known = json.dumps({key: asdict(suspect) for key, suspect in it.suspects.items()})
            run("REPLACE INTO repos VALUES (?, ?, ?)", [repo, self.calls[repo], known])


class _Successes:
    def __init__(self, store: Store, repo: str) -> None:
        self._store, self._repo = store, repo
        self._added: dict[str, set[Part]] = {}  # by top: most calls share most of their parts

    def add(self, call: Call, top: str) -> None:
        if len(added := self._added.setdefault(top, set())) > _REMEMBERED_PARTS:
            added.clear()
        added.update(new := set(parts.proven(call, added)))
        self._store.prove(self._hash(suspects.portable(part, top)) for part in new)

    def have(self, part: Part, needle: str) -> bool:
        """Say whether any call that worked in this repo had this part."""
        return self._store.is_proven(self._hash(part))

    def _hash(self, part: Part) -> int:
        return int(suspects.key(self._repo, part)[:15], 16)


@contextmanager
def opened(wait: float) -> Iterator[Store]:
    """Hold the store for one change, after waiting this many seconds at most. Raises `Busy`."""
    path = home.folder(FOLDER) / f"state-{_VERSION}.sqlite3"
    path.touch(0o600)
    with closing(sqlite3.connect(path, timeout=wait, isolation_level=None)) as database:
        try:
            database.execute("BEGIN IMMEDIATE")
            for table in _TABLES:
                database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            yield (store := Store(database))
            store.save()
            database.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Busy from error
            if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                path.unlink(missing_ok=True)
            raise ClientError(f"Cannot keep learned guards in {path}: {error}.") from error


def _redact(text: str, cwd: str) -> str:
    return secrets.clean(text, limits.COMMAND_LENGTH, cwd=cwd)
