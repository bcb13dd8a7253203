"""Each database's own full-text index. No term holds a quote, so none can pass for syntax."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from django.db import connection
from django.db.models import F, QuerySet

from learnings.models import Learning

# An entry is wanted if it holds every term of any one of these.
Alternatives = list[list[str]]


@dataclass(frozen=True)
class Pool:
    """The learnings to look among, as SQL that can be kept and used again."""

    sql: str
    parameters: tuple[Any, ...]

    @classmethod
    def of(cls, learnings: QuerySet[Learning]) -> Self:
        rows = learnings.order_by().values(
            learning=F("pk"), served=F("lesson"), lesson_score=F("lesson__score")
        )
        return cls(*rows.query.sql_with_params())


class Entry(NamedTuple):
    learning: int
    lesson: int | None
    lesson_score: float | None
    about: str
    labels: str


class _SQLite:
    # CROSS JOIN fixes the order, or SQLite might run the match once for each learning.
    _HITS = """
        FROM learnings_fts CROSS JOIN ({pool}) AS pool
        WHERE learnings_fts MATCH %s AND pool.learning = learnings_fts.rowid
        ORDER BY bm25(learnings_fts, 1.0, 0.2, 1.0), pool.learning DESC
    """
    COUNT = "SELECT count(*) FROM learnings_fts WHERE learnings_fts MATCH %s"

    def both(self, label: str, term: str) -> str:
        """Write the query for entries that have both the label and the term."""
        return f'{{about labels}}: ("{label}" "{term}")'

    def with_all(self, words: list[str], starts: list[str]) -> tuple[str, list[Any]]:
        """Build the query for entries with every word, and one of these word starts."""
        last = " OR ".join(f'"{start}"*' for start in starts)
        expression = " AND ".join([*(f'"{word}"' for word in words), f"({last})"])
        return self._HITS, [f"{{about evidence}}: ({expression})"]

    def with_any(self, wanted: Alternatives, weights: dict[str, float]) -> tuple[str, list[Any]]:
        """Rank the entries that hold any of the terms.

        bm25() weighs only the terms that the expression names, so it names them all.
        """
        expression = self._either(wanted)
        if sorted(wanted) != sorted([term] for term in weights):
            expression += " AND " + self._either([[term] for term in weights])
        return self._HITS, [f"{{about labels}}: ({expression})"]

    def _either(self, wanted: Alternatives) -> str:
        """Write the query that matches all terms of any one alternative."""
        return "(" + " OR ".join(" ".join(f'"{term}"' for term in one) for one in wanted) + ")"


class _PostgreSQL:
    _HITS = """
        FROM learnings_searchentry JOIN ({{pool}}) AS pool ON pool.learning = learning_id
        WHERE {condition} ORDER BY {order}, learning_id DESC
    """
    COUNT = "SELECT count(*) FROM learnings_searchentry WHERE vector @@ %s::tsquery"

    def both(self, label: str, term: str) -> str:
        """Write the query for entries that have both the label and the term."""
        return f"'{label}' & '{term}'"

    def with_all(self, words: list[str], starts: list[str]) -> tuple[str, list[Any]]:
        """Build the query for entries with every word, and one of these word starts."""
        hits = self._HITS.format(
            condition="to_tsvector('simple', about || ' ' || evidence) @@ to_tsquery('simple', %s)",
            order="ts_rank(to_tsvector('simple', about), to_tsquery('simple', %s), 1) DESC",
        )
        last = " | ".join(f"{start}:*" for start in starts)
        return hits, [" & ".join([*words, f"({last})"])] * 2

    def with_any(self, wanted: Alternatives, weights: dict[str, float]) -> tuple[str, list[Any]]:
        """Rank the entries that hold any of the terms.

        ts_rank() does not know how rare a term is, so the weights are added up instead.
        """
        total = " + ".join(["(vector @@ %s::tsquery)::int * %s"] * len(weights))
        hits = self._HITS.format(
            condition="vector @@ %s::tsquery", order=f"{total} DESC, length(vector)"
        )
        expression = " | ".join(" & ".join(f"'{term}'" for term in one) for one in wanted)
        return hits, [expression, *(it for term in weights for it in (f"'{term}'", weights[term]))]


def count(label: str, terms: list[str]) -> dict[str, int]:
    """Count the entries with that label that are about each term."""
    index = _index()
    statement = "SELECT " + ", ".join([f"({index.COUNT})"] * len(terms))
    with connection.cursor() as cursor:
        cursor.execute(statement, [index.both(label, term) for term in terms])
        return dict(zip(terms, cursor.fetchone(), strict=True))


def with_all(pool: Pool, words: list[str], starts: list[str]) -> list[int]:
    """Find the learnings that hold every word, and a word with one of these starts."""
    hits, parameters = _index().with_all(words, starts)
    with connection.cursor() as cursor:
        statement = f"SELECT pool.learning {hits.format(pool=pool.sql)}"
        cursor.execute(statement, [*pool.parameters, *parameters])
        return [pk for (pk,) in cursor.fetchall()]


def shortlist(
    pool: Pool, wanted: Alternatives, weights: dict[str, float], size: int
) -> list[Entry]:
    """List the wanted entries that the index puts first for these terms."""
    hits, parameters = _index().with_any(wanted, weights)
    statement = f"""
        SELECT first.*, about, labels
        FROM (SELECT pool.* {hits.format(pool=pool.sql)} LIMIT %s) AS first
        JOIN learnings_searchentry ON learning_id = first.learning
    """  # noqa: S608 (every value is a parameter)
    with connection.cursor() as cursor:
        cursor.execute(statement, [*pool.parameters, *parameters, size])
        return [Entry(*row) for row in cursor.fetchall()]


def rebuild() -> None:
    """Make SQLite's index again from the entries. PostgreSQL's is an ordinary index."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO learnings_fts (learnings_fts) VALUES ('rebuild')")


def _index() -> _SQLite | _PostgreSQL:
    """Return the full-text index of the database in use."""
    return _SQLite() if connection.vendor == "sqlite" else _PostgreSQL()
