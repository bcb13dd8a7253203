"""A project with something in every table, an empty one to move it to, and what they hold."""

import io
import json
from datetime import time
from pathlib import Path

from django.db.models import F
from django.utils import timezone

from learnings import retention
from selfimprove.formats.exports import Format
from selfimprove.formats.notes import parcels, reading
from selfimprove.llm.models import Compression
from selfimprove.projects import areas
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Member, Project, User
from selfimprove.transfer import exporting
from selfimprove.transfer.full import loading
from selfimprove.transfer.full.tables import TABLES
from selfimprove.transfer.importing import files as importing
from tests.support.factories import MemberFactory, ProjectFactory
from tests.support.scripted_agent import found
from tests.support.team import failure, missing, recovery

VERSION_1 = Path(__file__).parents[1] / "transfer" / "version-1.json"
REPO = "example.com/acme/api"
RANDOM_ID = "5d0c9e71b3a84f26a7e1c48b92f60d3e"  # as free text, it would be redacted
PATCH = (
    "diff --git a/run.bat b/run.bat\nindex 1a..2b 100644\n--- a/run.bat\n+++ b/run.bat\n"
    "@@ -1 +1 @@\n-python x.py\r\n+python3 x.py\r\n"
)
NOTES = """# Errors

## [ERR-20260305-A7K] docker

**Logged**: 2026-03-05T09:00:00Z
**Priority**: high
**Status**: pending

### Summary
The build cannot find its base image

### Suggested Fix
Pull the base image first.

### Prevention
Pin it by digest.

### Metadata
- Pattern-Key: build.missing-image
- See Also: ERR-20260301-001
"""


def live_in(team):
    admin, agent, now = team.admin, team.admin.agent, timezone.now()
    settings = {"time_zone": "Europe/Berlin", "review_time": time(2, 30), "frame": "Ask first."}
    Project.objects.filter(pk=team.project.pk).update(**settings)
    areas.assign("python", team.owner.member, by=admin.actor)

    fixed = recovery("python migrate.py", "python3 -m pip install pyyaml")
    yaml = agent.send(*(missing("yaml", recovery=fixed, repo=REPO) for _ in range(3)))
    locked = team.agent.send(*failure.build_batch(3))
    no_targets = team.agent.send(
        *failure.build_batch(2, command="make", output="make: *** No targets. Stop.")
    )
    insight = admin.api.record(
        "部署前先备份", type="insight", lesson="Back up.", tags=["db", "运维"]
    )
    admin.api.teach(insight, "Back up first:\n\n```sh\npg_dump app\n```", repos=[REPO])
    team.agent.record("A dark theme", type="request")
    old = {
        "command": "ssh build",
        "output": "ssh: connect to host build port 22: Connection refused",
    }
    agent.send(*failure.build_batch(17, occurred_at="2024-01-05T10:00:00Z", session="old", **old))
    team.project.events.filter(session="old").update(received_at=F("occurred_at"))
    team.review()
    retention.thin(team.project, now)
    team.api.post(f"/escalations/{locked}/resolve", lesson="Stop the dev server first.")
    assert team.agent.pushed(failure(session="again"))
    team.agent.send(failure(session="again"))
    random = dict.fromkeys(("id", "session", "context", "agent", "repo"), RANDOM_ID)
    assert team.agent.pushed(failure(**random))
    team.agent.post(f"/learnings/{yaml}/feedback", verdict="helpful", note="It was.", session="s")
    guard = team.api.post("/guards", lesson="Use pnpm.", command="npm install", repo=REPO)["id"]
    team.agent.post(f"/guards/{guard}/history", calls=900, failures=4, good=0, machine=RANDOM_ID)
    team.agent.post("/guards/records", records=[{"id": RANDOM_ID, "guard": guard, "kind": "stop"}])
    counted = {"id": RANDOM_ID, "session": RANDOM_ID, "occurred_at": now.isoformat(), "calls": 12}
    team.agent.post("/calls", counts=[counted])
    team.project.guards.update(before_decision=None)  # an undo, which is not exported
    team.project.learnings.get(pk=yaml).repo_questions.create(repo=f"{REPO}-2", answered_at=now)
    rule = team.api.post(f"/learnings/{insight}/rule")
    team.api.post(f"/drafts/{rule['id']}/approve", revision=1)
    cycle = agent.post("/cycles", repo=REPO, base="ab" * 20, intent="optimize")["id"]
    agent.post(f"/cycles/{cycle}/finish", outcome="proposed", summary="Use python3", patch=PATCH)
    team.api.expect(200, "PUT", "/evolver", {"paused": True})

    entry = admin.api.post("/memory", text="Always use tabs.", category="rules")["id"]
    admin.api.post("/memory", text="Never use tabs.", category="rules")
    admin.api.post("/memory", text="I have a bad knee.", category="bond", private=True)
    admin.api.expect(200, "PATCH", f"/memory/{entry}", {"tag": "Red Team", "revision": 1})
    agent.post("/memory/extracted", facts=[{"text": "Never push on Fridays.", "trigger": "rule"}])
    tested = {"command": "git push main", "history": {"calls": 900, "failures": 0, "good": 2}}
    agent.post("/reviewer/findings", findings=[found(guard=tested)])
    team.agent.post("/reviewer/proposals", proposals=[{"learning": no_targets, "lesson": "cd app"}])
    Compression.objects.create(project=team.project, at=now, tokens=70)

    agent.post("/crons", purpose="Renew it", at="2099-01-01T10:00:00Z", message="The domain.")
    agent.post("/reflections", tag="git", miss="Forgot to pull.", fix="Pull before a rebase.")
    notes = parcels.entries([reading.read(".learnings/ERRORS.md", NOTES)])
    importing.store(notes, by=admin.actor, now=now)
    team.project.jobs.filter(owner=None).delete()  # the morning report, which is soon overdue
    team.project.refresh_from_db()


def new_project(team, *people):
    """Gives the first of them as a member of it."""
    project = ProjectFactory()
    people = people or (team.admin, team.owner, team.teammate)
    members = [
        MemberFactory(project=project, user=one.user, role=one.member.role) for one in people
    ]
    return Actor.of(members[0])


def files(actor, format_, **options):
    written = exporting.files(Format(format_), actor, timezone.now(), **options)
    return {path: "".join(parts) for path, parts in written}


def document(actor):
    return json.loads(files(actor, "json")["selfimprove.json"])


def load(content, by, **options):
    if isinstance(content, dict):
        content = json.dumps(content).encode()
    return loading.load(io.BytesIO(content), by=by, now=timezone.now(), **options)


def stored(project):
    """Every column of every exported table, read without the exporter, and with no keys in it."""
    rows = {table.model: list(table.rows(project)) for table in TABLES}
    names = {model: {row.pk: at for at, row in enumerate(found)} for model, found in rows.items()}
    names[User] = dict(User.objects.values_list("pk", "username"))
    names[Member] = dict(Member.objects.values_list("pk", "user__username"))
    names[Project] = {project.pk: "its own"}

    def value(row, field):
        found = field.value_from_object(row)
        if field.many_to_many:
            return sorted(names[field.related_model][other.pk] for other in found)
        return names[field.related_model][found] if field.is_relation and found else found

    def columns(row):
        fields = [*row._meta.fields, *row._meta.many_to_many]
        return {field.name: value(row, field) for field in fields if not field.primary_key}

    return {model.__name__: list(map(columns, found)) for model, found in rows.items()}
