"""memory/index.json, to cyber-bye's schema. An optional member with no value is left out."""

from collections.abc import Iterator

from selfimprove.formats.exports import full
from selfimprove.formats.exports.cyber_bye import entries, words
from selfimprove.formats.exports.cyber_bye.words import IST, ist
from selfimprove.formats.exports.disk_list import DiskList
from selfimprove.formats.exports.markdown import moment
from selfimprove.formats.exports.records import Figures, Learned, Recurring, Scheduled, Workspace

VERSION = "1.0.0"


class Index:
    def __init__(self) -> None:
        names = ("errors", "fixes", "improvements", "patterns", "crons")
        self._lists = {name: DiskList() for name in names}

    def add_learning(self, learning: Learned) -> None:
        is_error, is_fixed = words.is_error(learning), words.is_fixed(learning)
        is_improvement, settled = words.is_improvement(learning), moment(learning.status_since)
        if is_error:
            self._add(
                "errors",
                slug=learning.slug,
                type=words.error_type(learning),
                severity=learning.severity,
                status=words.status(learning),
                captured=moment(learning.first_seen),
                fix_entry=words.fix_path(learning) if is_fixed else "",
                impr_entry=words.improvement_path(learning) if is_improvement else "",
                context_area=learning.area,
                summary=learning.title,
            )
        if is_fixed:
            self._add(
                "fixes",
                slug=learning.slug,
                error_slug=learning.slug,
                fix_type=words.fix_type(learning),
                created=settled,
                summary=learning.title,
            )
        if is_improvement:
            self._add(
                "improvements",
                slug=learning.slug,
                category=words.category(learning),
                created=settled if is_error else moment(learning.first_seen),
                source_type=words.fix_type(learning) if is_error else "",
                lesson=learning.lesson,
            )

    def add_job(self, job: Scheduled) -> None:
        self._add(
            "crons",
            cron_id=job.source_id,
            type="temp",
            schedule_ist=ist(job.due_at),
            purpose=job.purpose,
            fire_once=True,
            auto_delete=True,
            status=entries.cron_status(job),
            created=moment(job.created_at),
            fired_at=moment(job.fired_at) if job.fired_at else "",
        )

    def document(self, workspace: Workspace, patterns: list[Recurring]) -> Iterator[str]:
        """Write the whole index as JSON, with its patterns and statistics."""
        for pattern in patterns:
            self._add(
                "patterns",
                pattern_id=pattern.name,
                error_type=pattern.error_type or words.UNTYPED,
                count=pattern.count,
                first_seen=moment(pattern.first_seen),
                last_seen=moment(pattern.last_seen),
                status="active" if pattern.is_active else "resolved",
                context_area=pattern.area,
            )
        self._add(
            "crons",
            cron_id=entries.NIGHTLY,
            type="permanent",
            schedule_ist=f"{workspace.next_review.astimezone(IST):%H:%M} IST",
            purpose=entries.NIGHTLY_PURPOSE,
            fire_once=False,
            auto_delete=False,
            status="active",
            created=moment(workspace.created_at),
        )
        head = {"version": VERSION, "updated": moment(workspace.now)}
        return full.document(head | {"stats": _stats(workspace.figures)}, self._lists)

    def close(self) -> None:
        for spool in self._lists.values():
            spool.close()

    def _add(self, name: str, /, **members: object) -> None:
        """Append an item to one of the index's lists, without its empty members."""
        self._lists[name].append({key: value for key, value in members.items() if value != ""})


def _stats(figures: Figures) -> dict[str, object]:
    totals = figures.totals
    return {
        "total_captured": totals["captured"],
        "total_fixed": totals["self_fixed"],
        "total_escalated": totals["escalated"],
        "total_promoted": totals["promoted"],
        "fix_rate_pct": round(100 * totals["self_fixed"] / max(1, totals["captured"])),
        "trend": words.trend(figures),
        "by_type": {name: row["captured"] for name, row in figures.by_type.items() if name},
    }
