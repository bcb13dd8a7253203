"""The running totals equal a recount, whatever has been done to a project."""

import random
from datetime import timedelta
from itertools import count

import pytest
import time_machine
from django.utils import timezone

from learnings import retention, totals
from learnings.models import Merge, ThinnedEvent
from selfimprove.formats.notes import parcels, reading
from selfimprove.projects.models import Project
from selfimprove.transfer.importing import files as importing
from tests.support import moves, recount
from tests.support.scripted_agent import found
from tests.support.team import failure, recovery

pytestmark = pytest.mark.database

OUTPUTS = [
    "sqlite3.OperationalError: database is locked",
    "ModuleNotFoundError: No module named 'yaml'",
    "ModuleNotFoundError: No module named 'lxml'",
    "Error: the cluster is busy",
    "FAILED test_a.py::test_b - assert 1 == 2",
]
REPOS = ["", "example.com/acme/api", "example.com/hunter2hunter2/web"]
LESSONS = ["Stop the server.", "Install yaml.", "Wait for it."]


class Life:
    """Each public method does one thing that people or agents do. It may be refused."""

    def __init__(self, team, dice, clock):
        self._team, self._dice, self._clock, self._numbers = team, dice, clock, count()
        self._sent = []

    def _learning(self):
        ids = list(self._team.project.learnings.order_by("pk").values_list("pk", flat=True))
        return self._dice.choice(ids or [0])

    def _call(self, method, route, **body):
        assert self._team.admin.api.call(method, route, body).status_code < 500

    def _agent(self):
        return self._dice.choice([self._team.owner, self._team.teammate]).agent

    def _session(self):
        return self._dice.choice(["", "a", "b", "c", f"own-{next(self._numbers)}"])

    def _failure(self, hours=0):
        at = timezone.now() - timedelta(hours=self._dice.uniform(0, hours))
        return failure(
            output=self._dice.choices(OUTPUTS, [6, 2, 1, 1, 1])[0],
            session=self._session(),
            context=self._dice.choice(["", "", "subagent"]),
            repo=self._dice.choice(REPOS),
            runtime=self._dice.choice(["codex", "codex", "openclaw"]),
            occurred_at=at.isoformat(),
        )

    def scan(self):
        agent, events = (
            self._agent(),
            [self._failure(100) for _ in range(self._dice.randint(1, 30))],
        )
        self._sent += [(agent, event) for event in events]
        agent.send(*events)

    def add_recovery(self):
        agent, event = self._dice.choice(self._sent)
        agent.send(event | {"recovery": recovery("make") | {"seconds": 40}})

    def fail(self):
        for _ in range(3):
            self._clock.shift(timedelta(minutes=1))
            self._agent().pushed(self._failure())

    def brief(self):
        self._agent().briefing(session=self._session(), repo=REPOS[1])

    def teach(self):
        self._call("PUT", f"/learnings/{self._learning()}/lesson", text=self._dice.choice(LESSONS))

    def record(self):
        fields = {"context": self._dice.choice(OUTPUTS), "lesson": self._dice.choice(LESSONS)}
        error_type = self._dice.choice([None, "omission"])
        self._call("POST", "/learnings", type="error", error_type=error_type, **fields)

    def edit(self):
        changes = [{"error_type": "code-bug"}, {"repo": REPOS[1]}, {"context": OUTPUTS[2]}]
        self._call("PATCH", f"/learnings/{self._learning()}", **self._dice.choice(changes))

    def say_again(self):
        said = found(repeats=f"learning {self._learning()}", session=self._session(), repo=REPOS[1])
        self._agent().post("/reviewer/findings", findings=[said])

    def merge(self):
        self._call("POST", f"/learnings/{self._learning()}/merge", into=self._learning())

    def unmerge(self):
        if merge := Merge.objects.first():
            self._call("POST", f"/learnings/{merge.source_id}/unmerge")

    def split(self):
        if events := list(self._team.project.events.exclude(subject="").order_by("pk")):
            event = self._dice.choice(events)
            self._call("POST", f"/learnings/{event.learning_id}/split", event=event.uid)

    def delete(self):
        self._call("DELETE", f"/learnings/{self._learning()}")

    def erase(self):
        self._call("POST", "/data/erase-person", username="teammate")

    def purge(self):
        self._call("POST", "/data/purge", secret="hunter2hunter2")

    def thin(self):
        self._team.review()
        self._clock.shift(timedelta(days=400))
        retention.thin(Project.objects.get(pk=self._team.project.pk), timezone.now())

    def import_notes(self):
        notes = parcels.entries([reading.read(".learnings/ERRORS.md", moves.NOTES)])
        importing.store(notes, by=self._team.admin.actor, now=timezone.now())

    def undo_import(self):
        for batch in self._team.admin.api.get("/imports")["items"]:
            self._call("POST", f"/imports/{batch['id']}/undo")


USUAL = ["scan", "add_recovery", "fail", "brief", "teach"]
EVERYTHING = [name for name in vars(Life) if not name.startswith("_")]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_totals_equal_a_recount_after_every_step_and_after_a_move(team, seed):
    dice, done = random.Random(seed), []
    steps = [*EVERYTHING, *USUAL * 3, "merge", "unmerge", "split", "record", "edit"]
    dice.shuffle(steps)
    with time_machine.travel(timezone.now()) as clock:
        life = Life(team, dice, clock)
        for step in ["scan", "scan", "teach", *steps, "scan", "scan", "scan", "thin"]:
            clock.shift(timedelta(hours=dice.uniform(0, 20)))
            getattr(life, step)()
            done.append(step)
            recount.assert_right(team.project, after=done)
        assert ThinnedEvent.objects.exists()
        admin = moves.new_project(team)
        moves.load(moves.document(team.admin.actor), admin)
    recount.assert_right(admin.project)
    assert len(recount.stored(admin.project)) == len(recount.stored(team.project))


def test_the_days_follow_a_new_time_zone_from_the_next_review(team):
    late = "2026-03-06T20:00:00Z"  # the next day in Kolkata
    team.agent.send(failure(occurred_at=late))
    team.agent.post("/calls", counts=[{"id": "a", "occurred_at": late, "calls": 9}])
    totals.catch_up()
    Project.objects.filter(pk=team.project.pk).update(time_zone="Europe/Berlin")
    days = [team.project.totals.values_list("day"), team.project.call_counts.values_list("day")]
    assert [one.all()[0][0].day for one in days] == [7, 7]
    team.review()
    assert [one.all()[0][0].day for one in days] == [6, 6]
