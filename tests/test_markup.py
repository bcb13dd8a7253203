"""Markup in any text column shows as text, on every page and in Django admin."""

import html
import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.db import models
from django.db.models import F, Value
from django.db.models.functions import Concat, Right
from django.urls import reverse
from django.utils import timezone

from selfimprove.projects.models import User
from tests.support import crawling

TAG = "<i x=1>"
MARKUP = f"\"'>{TAG}"
# These are parts of addresses, or are checked against a list.
NOT_FREE = {
    "slug",
    "time_zone",
    "active_hours",
    "password",
    "secret_hash",
    "key_hash",
    "text_hash",
    "fact_hash",
    "prefix",
    "secret_key",
}


def append_markup_to_every_text():
    for model in apps.get_models():
        if model.__module__.startswith(("learnings", "reviews", "selfimprove")):
            for field in model._meta.concrete_fields:
                is_text = isinstance(field, models.CharField | models.TextField)
                if is_text and not (field.choices or field.name in NOT_FREE):
                    marked = Concat(F(field.name), Value(MARKUP), output_field=field)
                    if field.max_length:  # which PostgreSQL enforces
                        marked = Right(marked, field.max_length)
                    model.objects.update(**{field.name: marked})


@pytest.mark.slow
def test_markup_is_text_everywhere(team):
    crawling.furnish(team.api, team.agent, f"Broke {MARKUP}")
    team.review()
    team.owner.browser.post(team.url("comment", team.api.found()[0]), {"text": MARKUP})
    team.project.areas.create(name="ci", owner=team.owner.member)
    team.project.channels.create(name="Chat", address="json://a", created_at=timezone.now())
    team.owner.member.role = "admin"
    team.owner.member.save()
    User.objects.filter(pk=team.owner.user.pk).update(is_staff=True, is_superuser=True)
    append_markup_to_every_text()

    def links_on(url):
        response = team.owner.browser.get(url, follow=True)
        assert response.status_code == 200, url
        assert TAG not in response.text, url
        assert html.escape(TAG) in response.text or "_popup" in url, url
        found = map(html.unescape, re.findall(r'href="(/(?:p|admin)/[^"#]*)', response.text))
        return [link for link in found if not re.search('logout|/r/|"', link)]

    asked = [f"{team.url(name)}?q={MARKUP}" for name in ("learnings", "memory")]
    routes = crawling.crawl([team.url("inbox"), team.url("jobs"), *asked], links_on)

    assert routes >= crawling.project_pages()
    for model in admin.site._registry:
        assert (
            reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist") in routes
        )
