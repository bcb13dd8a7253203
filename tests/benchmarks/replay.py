"""How many repeated failures in the transcripts would have found a lesson or a proposal ready.

Run as `python -m tests.benchmarks.replay`. Failures arrive in time order, as a hook sends them,
with reviews between. All are one team's, no model is set, and nobody answers an escalation.
"""

import tempfile
from collections import Counter
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial
from itertools import groupby
from pathlib import Path

from tests.benchmarks.transcripts import TRANSCRIPTS, scanned_events
from tests.support.corpus import rows
from tests.support.installation import Installation, Site

# A new project's review is at 23:00 in Asia/Kolkata.
A_REVIEW = datetime.fromisoformat("2000-01-01T23:00+05:30")
INTERVALS = {"nightly": timedelta(days=1), "every minute": timedelta(minutes=1)}


class Found(StrEnum):
    LESSON = "a lesson was pushed"
    PROPOSAL = "a proposal was in the inbox"
    NOTHING = "nothing, though a review had seen it"
    TOO_SOON = "no review since it first happened"


def failures():
    """Those that a scan finds, in time order, each with its model-labelled kind."""
    labels = rows("labels/failures.jsonl")
    kinds = {label["call_id"]: label["group"] for label in labels if label["outcome"] == "failure"}
    errors = [event for event in scanned_events(TRANSCRIPTS) if event["type"] == "error"]
    return [(event, kinds.get(event["call_id"])) for event in sorted(errors, key=_time)]


def replay(api, review, history, interval):
    """What each repeat found. A repeat is a later failure of a labelled kind."""
    found, first_seen, proposed = Counter(), {}, set()
    for period, between in groupby(history, lambda it: (_time(it[0]) - A_REVIEW) // interval):
        events = []
        for event, kind in between:
            # How it was recovered from is not known yet.
            reply = api.post("/failures", {"event": event | {"recovery": None}})
            if kind in first_seen:
                is_proposed = reply["result"]["learning"] in proposed
                found[_outcome(reply["lessons"], is_proposed, first_seen[kind] < period)] += 1
            elif kind:
                first_seen[kind] = period
            events.append(event)
        api.post("/events", {"events": events})
        review()
        waiting = api.get("/escalations", limit=1_000)["items"]
        proposed = {question["learning"] for question in waiting if question["proposal"]}
    return found


def _outcome(lessons, is_proposed, was_reviewed):
    if lessons:
        return Found.LESSON
    if is_proposed:
        return Found.PROPOSAL
    return Found.NOTHING if was_reviewed else Found.TOO_SOON


def _time(event):
    return datetime.fromisoformat(event["occurred_at"])


def main():
    history = failures()
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "server"))
        with server.serving(), server.console() as console:
            for name, interval in INTERVALS.items():
                site = Site(Path(folder, name), server, console)
                found = replay(site.api("agent"), partial(site.run, "review"), history, interval)
                ready = found[Found.LESSON] + found[Found.PROPOSAL]
                print(
                    f"reviewed {name}: {ready} of {found.total()} repeats, in {len(history)} "
                    "failures, had a lesson or a proposal ready"
                )
                for outcome in Found:
                    print(f"  {found[outcome]:>3}  {outcome}")


if __name__ == "__main__":
    main()
