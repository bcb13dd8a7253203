"""Bringing the rows of an earlier version's export up to today's tables.

A new table, or a new column that has a default or may be blank or null, needs nothing here. What a
migration renames, drops or fills in for stored rows is done here for a file's rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from selfimprove.core.repos import normalise

Row = dict[str, Any]


@dataclass(frozen=True)
class Change:
    """How one table's rows differ in the next version. The steps apply in this order."""

    renamed: dict[str, str] = field(default_factory=dict)  # old column name: new one
    # Gives the columns to set. The row is not checked yet, so read it with `get`.
    fill: Callable[[Row], Row] = lambda row: {}
    dropped: tuple[str, ...] = ()

    def apply(self, old: Row) -> Row:
        row = {self.renamed.get(name, name): value for name, value in old.items()}
        row |= self.fill(row)
        return {name: value for name, value in row.items() if name not in self.dropped}


def _respell_repo(row: Row) -> Row:
    return {"repo": normalise(repo)} if isinstance(repo := row.get("repo"), str) else {}


# For each version, the tables that the next one changed. A table keeps its name in the file,
# whatever its model is called. The project's own columns are the table "settings".
CHANGED_AFTER: dict[int, dict[str, Change]] = {
    1: {
        "learnings": Change(dropped=("correction_by_agent",)),
        **dict.fromkeys(
            ("events", "lesson_repos", "memory", "memory_versions", "jobs", "cycles"),
            Change(fill=_respell_repo),
        ),
        "grouping_keys": Change(renamed={"digest": "key_hash"}),
        "lessons": Change(renamed={"standing": "score"}),
        "thinned_events": Change(renamed={"digest": "uid_hash"}),
        "deliveries": Change(renamed={"digest": "key_hash"}),
        "extractions": Change(renamed={"digest": "fact_hash"}),
    },
}


def upgrade_row(table: str, row: Any, version: int) -> Any:
    """Give a row of that version as today's would have written it. A non-row stays as it is."""
    for since, changes in CHANGED_AFTER.items():
        if since >= version and table in changes and isinstance(row, dict):
            row = changes[table].apply(row)
    return row
