"""Take in events and reports. An agent's corrections are held until their person consents."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from learnings.ingest import capture, reports
from learnings.ingest.capture import Receipt
from learnings.ingest.consent import hold_event, needs_consent, remember_fact
from learnings.ingest.schemas import EventIn, Report
from learnings.models import Learning, PendingCorrection
from selfimprove.core.vocabulary import LearningType
from selfimprove.inputs import clock
from selfimprove.projects.access import Actor, Permission


def submit_events(events: Sequence[EventIn], *, by: Actor, now: datetime) -> list[Receipt]:
    by.require(Permission.RECORD)
    events = [clock.not_after(event, now) for event in events]
    asks = any(event.type == LearningType.CORRECTION for event in events) and needs_consent(by)
    held = {
        index: hold_event(event, by, now)
        for index, event in enumerate(events)
        if asks and event.type == LearningType.CORRECTION
    }
    free = [event for index, event in enumerate(events) if index not in held]
    receipts = capture.store(free, by=by, now=now)
    for event, receipt in zip(free, receipts, strict=True):
        if not receipt.duplicate:
            remember_fact(event, by, now)
    stored = iter(receipts)
    return [held.get(index) or next(stored) for index in range(len(events))]


def submit_report(report: Report, *, by: Actor, now: datetime) -> Learning | PendingCorrection:
    """Record a report and give its learning, or give the correction that waits for consent."""
    by.require(Permission.RECORD)
    if report.type != LearningType.CORRECTION or not needs_consent(by):
        return reports.record(report, by=by, now=now)
    uid = "report:" + hashlib.sha256(report.model_dump_json().encode()).hexdigest()
    held, _ = by.member.corrections.update_or_create(
        uid=uid, defaults={"report": report.model_dump(mode="json"), "received_at": now}
    )
    return held
