import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.urls import reverse
from django.utils import timezone

from learnings.models import Event, PendingCorrection, ThinnedEvent
from selfimprove.crons import schedules, watchdog
from selfimprove.projects import links, tokens
from selfimprove.projects.models import Project, Submission
from selfimprove.server.models import Installation
from tests.support import fake_secrets
from tests.support.evolution import begin
from tests.support.scripted_agent import found
from tests.support.team import failure

OURS = ("rules", "projects", "learnings", "reviews", "crons", "transfer", "server")
ADDRESS = "json://127.0.0.1:9/never-shown"
FIELDS = {"type": "error", "severity": "low"}


@pytest.fixture
def root(team):
    team.admin.user.is_staff = team.admin.user.is_superuser = True
    team.admin.user.save()
    return team.admin.browser


def url(model, view, *arguments):
    return reverse(f"admin:{model}_{view}", args=arguments)


@pytest.fixture
def a_row_of_everything(team):
    guard = team.api.post("/guards", lesson="Use pnpm.", command="npm install")["id"]
    team.agent.post(f"/guards/{guard}/history", calls=9, failures=1, good=0)
    team.agent.post("/guards/records", records=[{"id": "r", "guard": guard, "kind": "stop"}])
    pk = team.escalated(repo="example.com/a/b")
    team.agent.post("/reviewer/proposals", proposals=[{"learning": pk, "lesson": "Wait."}])
    team.api.post(f"/learnings/{team.api.record()}/merge", into=pk)
    Submission.objects.create(key_hash="a", at=timezone.now())
    team.api.expect(200, "PATCH", f"/learnings/{pk}", {"lesson": "Stop it.", "tags": ["db"]})
    team.api.teach(pk, "Stop it.", subjects=["sqlite3"])
    team.agent.pushed(failure(repo="example.com/a/b"))
    team.agent.post(f"/learnings/{pk}/feedback", verdict="helpful")
    team.admin.agent.send({"id": "c", "type": "correction", "text": "No"})
    team.admin.browser.post(team.url("invite"), {"role": "viewer"})
    links.sign_in_path(team.owner.user, timezone.now())
    team.project.areas.create(name="python", owner=team.owner.member)
    team.project.channels.create(name="Chat", address=ADDRESS, created_at=timezone.now())
    team.admin.agent.post("/memory/extracted", facts=[{"text": "Be brief", "trigger": "rule"}])
    team.admin.agent.post("/reviewer/findings", findings=[found()])
    team.agent.post("/crons", purpose="Check the deploy", at="in 1 hour")
    team.agent.post("/reflections", tag="a", miss="A miss.", fix="A fix.")
    team.agent.post("/calls", counts=[{"id": "a", "occurred_at": "2026-03-06T10:00Z", "calls": 9}])
    begin(team.agent)
    team.api.expect(200, "PUT", "/evolver", {"paused": True})
    note = {"kind": "note", "path": "a.md", "context": "x", "extras": [["Source", "y"]]}
    team.agent.post("/imports", entries=[note])
    team.project.compressions.create(at=timezone.now())
    ThinnedEvent.objects.create(
        example=Event.objects.first(), uid_hash=1, occurred_at=timezone.now()
    )
    Installation.objects.get_or_create(pk=1)
    team.review()
    team.project.learnings.get(pk=pk).repo_questions.create(repo="example.com/a/c")
    watchdog.tick()
    tokens.authenticate(team.agent.token, timezone.now(), "codex")
    cron = team.project.crons.get()
    schedules.claim(cron.pk, cron.next_run_at)


@pytest.mark.slow
def test_every_model_can_be_listed_searched_and_opened(root, a_row_of_everything):
    for model in (model for app in OURS for model in apps.get_app_config(app).get_models()):
        name = f"{model._meta.app_label}_{model._meta.model_name}"
        assert admin.site.is_registered(model), name
        assert root.get(url(name, "changelist"), {"q": "a"}).status_code == 200, name
        [row, *_] = root.get(url(name, "changelist")).context["cl"].result_list
        page = root.get(url(name, "change", row.pk))
        assert (page.status_code, ADDRESS in page.text) == (200, False), name


@pytest.mark.slow
def test_a_project_is_deleted_with_all_that_it_holds(team, root, a_row_of_everything):
    root.post(url("projects_project", "delete", team.project.pk), {"post": "yes"})
    assert list(Project.objects.all()) == [team.outsider.member.project]


def test_edits_are_redacted_indexed_and_on_the_timeline(team, root):
    secret = fake_secrets.github_token()
    new = FIELDS | {"project": team.project.pk, "context": f"walrus {secret}"}
    assert root.get(url("learnings_learning", "add")).status_code == 200
    root.post(url("learnings_learning", "add"), new)
    [pk] = team.api.found(q="walrus")
    edit = FIELDS | {"context": "c", "title": f"narwhal {secret}", "status": "promoted"}
    root.post(url("learnings_learning", "change", pk), edit)
    root.post(url("learnings_lesson", "add"), {"learning": pk, "lesson": f"Use {secret}"})

    learning = team.api.learning(pk)
    assert (learning["title"], learning["status"]) == ("narwhal [REDACTED]", "raw")
    assert team.api.recalled(query="narwhal") == ["Use [REDACTED]"]
    assert team.project.learnings.get().timeline.filter(by=team.admin.user).count() == 3
    assert secret not in str(list(LogEntry.objects.values()))


def test_memory_is_merged_limited_and_guarded_here_too(team, root):
    new = {"project": team.project.pk, "category": "rules", "text": "Deploy from main"}
    for _ in range(2):
        root.post(url("learnings_memory", "add"), new)
    assert (
        "this has 501" in root.post(url("learnings_memory", "add"), new | {"text": "x" * 501}).text
    )
    [entry] = team.api.get("/memory")["items"]

    change = url("learnings_memory", "change", entry["id"])
    root.post(change, new | {"text": f"Use {fake_secrets.github_token()}", "revision": 1})
    assert "has just changed" in root.post(change, new | {"revision": 1}).text
    assert team.api.memory() == ["Use [REDACTED]"]
    root.post(url("learnings_memory", "delete", entry["id"]), {"post": "yes"})
    kinds = [one["kind"] for one in team.api.get("/memory/changes")["items"]]
    assert kinds == ["deleted", "edited", "added"]


def test_a_lessons_text_and_the_task_queue_cannot_be_edited_in_place(team, root):
    team.api.record(lesson="Stop it.")
    lesson = team.project.learnings.get().lesson
    assert root.post(url("learnings_lesson", "change", lesson.pk), {"text": "x"}).status_code == 403
    assert root.get(url("django_q_schedule", "add")).status_code == 403


def test_the_last_admin_stays_here_too(team, root):
    change = url("projects_member", "change", team.admin.member.pk)
    assert "the only admin" in root.post(change, {"role": "viewer"}).text
    assert root.get(url("projects_member", "delete", team.admin.member.pk)).status_code == 403


def test_a_superuser_does_not_see_anothers_waiting_correction(team, root):
    team.agent.send({"id": "c", "type": "correction", "text": "A private word"})
    change = url("learnings_pendingcorrection", "change", PendingCorrection.objects.get().pk)
    assert "A private word" not in root.get(change, follow=True).text
