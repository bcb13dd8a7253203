import hashlib
import json
from datetime import time
from urllib.parse import quote

import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.db import connection, models
from django.urls import reverse
from django.utils import timezone
from django_q.models import Task
from hypothesis import given, settings
from hypothesis import strategies as st

from learnings.lessons import versions
from learnings.models import Learning, Lesson
from selfimprove.core.text import shorten
from selfimprove.erasure import purge, residue
from selfimprove.erasure.traces import Secret
from selfimprove.formats import skill
from selfimprove.projects import ownership
from selfimprove.projects.models import User
from tests.support import fake_secrets
from tests.support.team import failure, recovery

# Shaped like a commit, so that it gets past redaction.
SECRET = hashlib.sha256(b"purge").hexdigest()[:40]
PHRASE = "marmot-Quiver/lantern+Ossify"
# They hold nothing that a project's agents or members wrote.
THE_SERVERS = {"projects.User", "projects.SignInLink", "projects.Submission", "crons.Pulse"}


def purged(team, secret):
    answer = team.admin.api.post("/data/purge", secret=secret)
    if connection.vendor == "sqlite":
        residue._merge_search_index()  # with VACUUM, it is left out inside a test's transaction
    return answer


def a_row(model, project):
    """One that the project has, or else the plainest that the model's metadata allows."""
    if model is User:
        return project.members.first().user
    if row := ownership.rows(model, project).first():
        return row
    plain = {models.DateTimeField: timezone.now(), models.TimeField: time(), models.CharField: "x"}
    plain[models.DateField] = timezone.now().date()
    values = {}
    for field in model._meta.fields:
        if field.primary_key or field.null or field.has_default() or field.blank:
            continue
        if field.is_relation:
            values[field.name] = a_row(field.related_model, project)
        elif field.choices:
            values[field.name] = field.choices[0][0]
        else:
            values[field.name] = next((v for k, v in plain.items() if isinstance(field, k)), 1)
    return model.objects.create(**values)


def test_every_model_of_ours_belongs_to_a_project_or_is_known_not_to():
    ours = [m for m in apps.get_models() if m.__module__.startswith(("selfimprove", "learnings"))]
    ours += apps.get_app_config("reviews").get_models()
    unowned = {model._meta.label for model in {*ours} - {*ownership.owned_models()}}
    assert {label for label in unowned if not label.startswith("server.")} == THE_SERVERS


def test_it_goes_from_every_text_column_of_every_model(team, busy, everything):
    busy(team.owner, "walrus")
    team.escalated()
    planted, secret = 0, SECRET[:28]  # so that it fits the narrowest column
    for model in ownership.owned_models():
        row = model.objects.filter(pk=a_row(model, team.project).pk)
        for field in model._meta.fields:
            is_text = field.get_internal_type() in ("CharField", "TextField", "SlugField")
            is_ours = field.name.endswith("_hash") or field.name in purge.OWN_COLUMNS.get(
                model.__name__, ()
            )
            if isinstance(field, models.JSONField):
                planted += row.update(**{field.name: {"steps": [{"command": f"a {secret}"}]}})
            elif is_text and not field.choices and not is_ours:
                planted += row.update(**{field.name: f"a {secret} b"})
    assert planted > 90
    assert everything().count(secret) >= planted

    purged(team, secret)
    assert SECRET[:8].lower() not in everything()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("secret", "traces"),
    [(SECRET, [SECRET[:8], SECRET[-8:]]), (PHRASE, ["marmot", "quiver", "lantern", "ossif"])],
)
def test_what_was_made_from_it_goes_too(team, root, busy, everything, secret, traces):
    said = {"command": f"login {secret}", "output": f"Error: {secret} was refused"}
    worked = recovery(f"login --again {secret}")
    pk = team.agent.send(*failure.build_batch(3, **said, recovery=worked))
    told = team.api.record(f"{secret} leaked", lesson=f"Never say {secret}", tags=[secret])
    team.api.post(f"/learnings/{team.api.record(f'{secret} again')}/merge", into=told)
    team.api.teach(pk, f"Log in without {secret}")
    team.api.record(f"{'long ' * 37}{secret}")  # its title is cut inside the secret
    edit = {"type": "error", "severity": "low", "context": f"{secret} leaked", "title": secret}
    root.post(reverse("admin:learnings_learning_change", args=[told]), edit)
    busy(team.owner, secret)
    now = timezone.now()
    Task.objects.create(id="t", started=now, stopped=now, success=False, result=f"Oh {secret}")
    team.review()
    assert secret in LogEntry.objects.get().object_repr
    assert sorted(team.api.found(q=secret))[:2] == [pk, told]

    answer = purged(team, secret)
    assert answer["rows"]["events"] == 3
    assert "Rotate" in answer["detail"]
    stored = everything()
    assert [trace for trace in traces if trace.lower() in stored] == []
    assert Task.objects.get().result == "Oh [REDACTED]"

    assert team.api.found(q=secret) == []
    assert pk in team.api.found(q="refused")
    assert team.api.learning(told)["lesson"]["text"] == "Never say [REDACTED]"
    assert all(
        lesson.text_hash == versions.text_hash(lesson.text) for lesson in Lesson.objects.all()
    )
    [draft] = [draft for draft in team.api.drafts() if draft["kind"] == "skill"]
    assert skill.loads(draft["content"]).name == draft["name"]
    assert team.review().state == "done"
    assert purged(team, secret)["rows"] == {}


def test_rows_that_become_alike_or_too_long_are_purged_all_the_same(team, everything):
    team.api.record(tags=["zebra7", "[REDACTED]"])
    team.agent.send(failure(id="a-zebra7"), failure(id="a-ZEBRA7"))
    team.api.remember("zebra7 " + "and so on " * 49 + "end")
    purged(team, "zebra7")
    assert "zebra7" not in everything()
    assert team.project.events.count() == 3


def test_other_projects_and_unrelated_names_are_left_alone(team):
    theirs = team.outsider.api.record(f"Saw deploy-{SECRET}")
    ours = team.api.record("Deploy failed again")
    before = team.outsider.api.learning(theirs), team.api.learning(ours)
    assert purged(team, f"deploy-{SECRET}")["rows"] == {}
    assert (team.outsider.api.learning(theirs), team.api.learning(ours)) == before


def test_the_answer_tells_nothing_of_private_rows(team, everything):
    team.owner.api.remember(f"My locker opens with {SECRET}", private=True)
    team.owner.agent.send({"id": "c", "type": "correction", "text": SECRET})
    team.owner.api.post("/crons", purpose="Locker", at="in 2 hours", message=SECRET)
    assert purged(team, SECRET)["rows"] == {}
    assert SECRET.lower() not in everything()


def test_the_secret_is_in_no_query_log_line_or_answer(team, caplog, django_assert_max_num_queries):
    team.api.record(f"Saw {SECRET}")
    caplog.set_level("DEBUG")
    with django_assert_max_num_queries(1_000) as queries:
        page = team.admin.browser.post(team.url("data-purge"), {"secret": f" {SECRET}\r\n"})
    assert "learnings (1)" in page.text
    assert "backups" in page.text
    assert "no-store" in page["Cache-Control"]
    seen = f"{queries.captured_queries}{caplog.text}{page.text}{page.cookies}"
    assert SECRET[:8].lower() not in seen.lower()


@pytest.mark.parametrize("typed", ["qz7x", "   qz7x  ", "qz7x" * 2_001])
def test_a_text_that_is_too_short_or_long_is_refused_and_not_echoed(team, typed):
    team.api.record("qz7x")
    refusal = team.admin.api.expect(422, "POST", "/data/purge", {"secret": typed})
    page = team.admin.browser.post(team.url("data-purge"), {"secret": typed})
    for answer in (refusal["detail"], page.text):
        assert "6 to 8,000 characters" in answer
        assert "qz7x" not in answer
    assert Learning.objects.get().context == "qz7x"


@pytest.mark.parametrize("shape", [str.upper, json.dumps, repr, lambda it: quote(it, safe="")])
def test_it_is_found_however_it_was_quoted(shape):
    secret = 'owl "pine"/é\\fern'
    assert "fern" not in Secret(secret).hide(f"a {shape(secret)} b").lower()


def test_each_line_of_a_key_is_found_by_itself():
    lines = fake_secrets.key_lines()
    assert Secret("\r\n".join(lines)).hide(f"> {lines[2]}\n") == "> [REDACTED]\n"


@settings(max_examples=60)
@given(st.integers(0, 120), st.integers(40, 120))
def test_no_six_characters_of_it_survive_beside_a_cut(position, limit):
    text = shorten(f"{'.' * position}{SECRET}{'.' * (120 - position)}", limit)
    hidden = Secret(SECRET).hide(text)
    assert not any(SECRET[start : start + 6] in hidden for start in range(len(SECRET) - 5))
    assert hidden.count(".") == text.count(".")
