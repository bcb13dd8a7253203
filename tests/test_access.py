"""Every URL, as everyone. A new URL fails here until it is given its line in admitted.py."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from learnings.models import Activity, PendingCorrection
from selfimprove.api import api
from selfimprove.core.vocabulary import Role
from selfimprove.projects import links
from tests.support.admitted import EVERYONE, PAGES, PICKY, PRIVATE, ROUTES, SIGNED_IN
from tests.support.evolution import begin, finish
from tests.support.scripted_agent import found
from tests.support.team import Api, api_path, failure, missing

NOTE = {"kind": "note", "path": "a.md", "context": "x"}
CORRECTION = NOTE | {"type": "correction", "context": "y"}
GUARD = {"lesson": "Use pnpm.", "command": "npm install"}
FORM = {"dismiss": "", "revision": 1, "action": "delete", "entries": 2, "text": "t"}


def paths(patterns, prefix="/"):
    for pattern in patterns:
        path = prefix + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from paths(pattern.url_patterns, path)
        else:
            yield path


def test_every_url_has_its_line():
    operations = api.get_openapi_schema()["paths"]
    listed = (line.partition("?")[0].split() for line in ROUTES)
    lines = {(method.lower(), api_path(route)) for method, route in listed}
    assert lines == {(method, path) for path, methods in operations.items() for method in methods}
    covered = {line.split()[1] for line in PAGES} | set(operations)
    served = {path for path in paths(get_resolver().url_patterns) if not path.startswith("/admin/")}
    assert served == covered | {"/api/"}  # the API's root is only ever a 404


class World:
    """Something real behind every URL."""

    def __init__(self, team):
        self.team = team
        self.learning = team.agent.send(missing("yaml", id="e"), missing("numpy"))
        self.other = team.agent.send(failure())
        self.review = team.review().pk
        team.agent.teach(self.learning, "A guess.")
        team.api.post(f"/escalations/{self.other}/resolve", lesson="Wait.")
        team.viewer.agent.send({"id": "c", "type": "correction", "text": "No"})
        self.invitation = links.invitation_path(
            Role.VIEWER, by=team.admin.actor, now=timezone.now()
        )
        self.draft = team.agent.post("/drafts", kind="rule", content="- Be kind.")["id"]
        team.project.areas.create(name="ci", owner=team.owner.member)
        team.project.channels.create(name="Chat", address="no address", created_at=timezone.now())
        self.fact = team.agent.remember("Walrus")["id"]
        self.private = team.agent.remember("Narwhal", private=True)["id"]
        self.job = team.agent.post("/crons", purpose="p", at="in 1 hour")["id"]
        team.agent.post("/heartbeat")
        self.cycle = finish(team.agent, begin(team.agent))["id"]
        self.running = begin(team.agent)["id"]
        self.batch = team.agent.post("/imports", entries=[NOTE, CORRECTION])["batch"]
        self.sign_in = links.sign_in_path(team.owner.user, timezone.now())
        self.event = team.project.events.get(uid="e").pk
        team.owner.browser.post(team.url("comment", self.learning), FORM)
        self.comment = Activity.objects.get(is_comment=True).pk
        self.guard = team.agent.post("/guards", **GUARD)["id"]
        self.merged, self.joined = team.api.record(), team.api.record()
        team.api.post(f"/learnings/{self.merged}/merge", into=self.joined)
        team.agent.post("/reviewer/findings", findings=[found(stated=False)])
        self.rows = self._rows(team.project)

    def _rows(self, project):
        """A path's `pk` is that of the first of these words that it has."""
        return {
            "unmerge/": self.joined,
            "unmerge": self.merged,
            "/rules/": project.rules.get().pk,
            "guards": self.guard,
            "imports": self.batch,
            "/history": project.memory_changes.last().pk,
            "/changes": project.memory_changes.last().pk,
            "/share": self.private,
            "memory": self.fact,
            "heartbeats": self.team.owner.member.heartbeats.get().pk,
            "finish": self.running,
            "cycles": self.cycle,
            "people": self.team.owner.user.pk,
            "drafts": self.draft,
            "undo": self.other,
            "corrections": PendingCorrection.objects.get(uid="c").pk,
            "invitations": project.invitations.get().pk,
            "members": self.team.teammate.member.pk,
            "tokens": self.team.owner.member.tokens.first().pk,
            "reviews": self.review,
            "areas": project.areas.get().pk,
            "channels": project.channels.get().pk,
        }

    def url(self, path):
        return path.format(
            project=self.team.project.slug,
            pk=next((pk for word, pk in self.rows.items() if word in path), self.learning),
            into=self.other,
            source=self.merged,
            item="nothing-1",
            job=self.job,
            comment=self.comment,
            revision=1,
            uidb64="MQ",
            token="spent",
            name="csv",
            event=self.event,
            secret=(self.invitation if "join" in path else self.sign_in).split("/")[2],
        )

    def body(self, path):
        if path.endswith("/guards"):
            return GUARD
        if "/guards" in path:
            history = {"calls": 1, "failures": 1, "good": 0}
            return (
                GUARD
                | history
                | {
                    "key": "k",
                    "repo": "example.com/a/b",
                    "event": failure(),
                    "records": [],
                    "revision": 1,
                }
            )
        return {
            "type": "error", "context": "c", "query": "q", "text": "t", "lesson": "l",
            "verdict": "helpful", "events": [], "deliveries": [], "into": self.other, "revision": 1,
            "version": 1, "action": "task" if "crons" in path else "approve",
            "id": self.draft, "kind": "rule", "content": "- c",
            "event": "e" if "split" in path else failure(), "facts": [], "purpose": "p",
            "at": "2099-01-01T10:00Z", "repo": "example.com/a/b", "intent": "optimize",
            "outcome": "empty",
            "branch": "b", "paused": False, "entries": 2 if "approve" in path else [],
            "username": "owner", "findings": [], "proposals": [], "counts": [],
        }  # fmt: skip


@pytest.fixture
def world(team):
    return World(team)


def browser_of(team, who):
    if who in SIGNED_IN:
        return getattr(team, who).browser
    return team.agent.client if who == "agent" else Client()


def api_of(team, who):
    if who in SIGNED_IN:
        return getattr(team, who).api
    return team.agent if who == "agent" else Api("")


def undone(request):
    with transaction.atomic():
        response = request()
        transaction.set_rollback(True)
    if response.streaming:
        response.getvalue()  # which closes its file
    return response


def is_admitted(response, path):
    is_picky = any(part in path for part in PICKY)
    return response.status_code in (200, 302, *([422] if is_picky else []))


def refusal(who, path):
    is_hidden = who != "agent" and any(part in path for part in PRIVATE)
    return {"anonymous": 401, "outsider": 404}.get(who, 404 if is_hidden else 403)


@pytest.mark.slow
@pytest.mark.parametrize("who", sorted(EVERYONE))
def test_pages_admit_exactly_these(world, who):
    cookies = browser_of(world.team, who).cookies.output(header="", sep=";")
    for line, admitted in PAGES.items():
        method, path = line.split()
        client = world.team.agent.client if who == "agent" else Client()
        client.cookies.load(cookies)
        send = client.get if method == "GET" else client.post
        response = undone(lambda: send(world.url(path), FORM))  # noqa: B023
        sent_to_sign_in = response.get("Location", "").startswith("/sign-in/?next=")
        if who in admitted:
            assert (is_admitted(response, path), sent_to_sign_in) == (True, False), line
        elif who not in SIGNED_IN:
            assert sent_to_sign_in, line
        else:
            assert response.status_code == refusal(who, path), line


@pytest.mark.parametrize("who", sorted(EVERYONE))
def test_routes_admit_exactly_these(world, who):
    caller = api_of(world.team, who)
    for line, admitted in ROUTES.items():
        method, path = line.split()
        response = undone(lambda: caller.call(method, world.url(path), world.body(path)))  # noqa: B023
        if who in admitted:
            assert is_admitted(response, path), (line, response.content)
        else:
            assert response.status_code == refusal(who, path), line
            assert response.json()["detail"]


def test_an_outsider_cannot_reach_a_row_through_their_own_project(world):
    outsider = world.team.outsider
    for line in (line for line in PAGES if "{pk}" in line or "{job}" in line):
        method, path = line.split()
        url = world.url(path.replace("{project}", outsider.member.project.slug))
        assert outsider.browser.generic(method, url).status_code == 404, line


def test_a_browsers_session_is_no_key_to_the_api(team):
    assert team.admin.browser.get("/api/v1/learnings").status_code == 401


@pytest.mark.slow
@pytest.mark.parametrize("who", sorted(EVERYONE))
def test_django_admin_admits_none_of_them(team, who):
    browser = browser_of(team, who)
    admin_paths = [
        path for path in paths(get_resolver().url_patterns) if path.startswith("/admin/")
    ]
    plain = [path for path in admin_paths if "(" not in path and "login" not in path]
    assert len(plain) > 100
    for path in plain:
        response = browser.get(re.sub(r"\{\w+\}", "1", path))
        assert response.get("Location", "").startswith(("/admin/login/", "/admin/")), path
