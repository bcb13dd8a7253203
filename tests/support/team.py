"""A fixed cast, who use the API and the pages in this process, through Django's test client."""

import json
import posixpath
from functools import cached_property

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from reviews.nightly import runner
from selfimprove.core.vocabulary import Role
from selfimprove.projects import tokens
from selfimprove.projects.access import Actor
from tests.support.factories import FailureFactory, MemberFactory, ProjectFactory

failure = FailureFactory


def missing(module, **fields):
    return failure(output=f"ModuleNotFoundError: No module named '{module}'", **fields)


def recovery(command, *steps, tool="Bash"):
    return {"tool": tool, "command": command, "steps": list(steps)}


def api_path(route):
    return posixpath.normpath(f"/api/v1{route}")


class Api:
    def __init__(self, token):
        self.token = token
        self.client = Client(headers={"Authorization": f"Bearer {token}"})

    def call(self, method, route, body=None):
        data = "" if body is None else json.dumps(body)
        return self.client.generic(method, api_path(route), data, "application/json")

    def expect(self, status, method, route, body=None):
        response = self.call(method, route, body)
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def get(self, route, **query):
        response = self.client.get(f"/api/v1{route}", query)
        assert response.status_code == 200, response.content
        return response.json()

    def post(self, route, **body):
        return self.expect(200, "POST", route, body)

    def send(self, *events):
        """Give the id of the first event's learning."""
        results = self.post("/events", events=events)["results"]
        assert not any("error" in result for result in results), results
        return results[0]["learning"]

    def record(self, context="Something happened", **fields):
        return self.post("/learnings", **{"type": "error", "context": context} | fields)["id"]

    def teach(self, learning, text, **scope):
        return self.expect(200, "PUT", f"/learnings/{learning}/lesson", {"text": text} | scope)

    def learning(self, pk):
        return self.get(f"/learnings/{pk}")

    def found(self, **query):
        return [item["id"] for item in self.get("/learnings", **query)["items"]]

    def recalled(self, **question):
        return [lesson["text"] for lesson in self.post("/recall", **question)["lessons"]]

    def pushed(self, event):
        """The lessons that a hook gets for this failure, which it also stores."""
        return [lesson["text"] for lesson in self.post("/failures", event=event)["lessons"]]

    def briefing(self, **where):
        return [lesson["text"] for lesson in self.post("/briefing", **where)["lessons"]]

    def remember(self, text, **fields):
        return self.post("/memory", text=text, **fields)

    def memory(self, **query):
        return [entry["text"] for entry in self.get("/memory", **query)["items"]]

    def drafts(self, **query):
        return self.get("/drafts", **query)["items"]

    def escalations(self, **query):
        return self.get("/escalations", **query)["items"]


class Person:
    def __init__(self, project, name, role):
        self.member = MemberFactory(project=project, user__username=name, role=role)
        self.user, self.actor = self.member.user, Actor.of(self.member)

    @cached_property
    def api(self):
        return Api(tokens.issue(self.member, self.actor.role))

    @cached_property
    def agent(self):
        return Api(tokens.issue(self.member, Role.AGENT))

    @cached_property
    def browser(self):
        client = Client()
        client.force_login(self.user, "django.contrib.auth.backends.ModelBackend")
        return client


class Team:
    def __init__(self):
        self.project = ProjectFactory()
        self.admin = Person(self.project, "admin", "admin")
        self.owner = Person(self.project, "owner", "owner")
        self.teammate = Person(self.project, "teammate", "owner")
        self.viewer = Person(self.project, "viewer", "viewer")
        self.outsider = Person(ProjectFactory(), "outsider", "admin")

    @property
    def api(self):
        return self.owner.api

    @property
    def agent(self):
        return self.owner.agent

    def url(self, name, *arguments):
        return reverse(name, args=[self.project.slug, *arguments])

    def review(self):
        review, _ = runner.request(by=self.owner.actor, now=timezone.now())
        runner.run_review(review.pk, timezone.now())
        review.refresh_from_db()
        return review

    def status(self, learning):
        return self.api.learning(learning)["status"]

    def escalated(self, **fields):
        """A failure from two sessions, for which the review found no fix."""
        learning = self.agent.send(failure(**fields), failure(**fields))
        self.review()
        assert self.status(learning) == "escalated"
        return learning
