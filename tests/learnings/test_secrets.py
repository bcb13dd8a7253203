"""No secret is stored, whichever field or door it came through."""

from django.apps import apps
from django.core import serializers
from django.db import models

from learnings.ingest.schemas import EventIn, Report
from selfimprove.memory.schemas import ExtractedFact
from tests.support import fake_secrets
from tests.support.evolution import begin, finish
from tests.support.scripted_agent import found
from tests.support.team import failure, recovery

# Each text column either holds people's text, which intake redacts, or is made by the product.
REDACTED = {
    "Project": "name frame",
    "Token": "name",
    "Learning": "title area task_slug context issue cause correction",
    "Tag": "name",
    "Event": "uid tool command output text recovery runtime agent session context call_id repo "
    "source_path",
    "PendingCorrection": "uid event report",
    "CallCount": "uid runtime session repo",
    "Lesson": "text",
    "Subject": "name",
    "ScopeRepo": "repo",
    "Delivery": "session context call_id",
    "Feedback": "session note",
    "Guard": "key fields text repo before_decision",
    "GuardTest": "machine",
    "GuardRecord": "uid session call_id",
    "Rule": "text repo",
    "Quotation": "uid words runtime session",
    "Suggestion": "title cause lesson",
    "Area": "name",
    "Channel": "name",
    "Draft": "name content repos",
    "DraftStep": "content reason",
    "Memory": "text repo",
    "MemoryVersion": "text repo",
    "MemoryChange": "original",
    "TempJob": "purpose message agent repo",
    "Heartbeat": "agent",
    "Reflection": "uid tag miss fix",
    "Cycle": "repo reason summary log check_output failed_diff branch",
    "Origin": "path source_id pending",
    "Extra": "name text",
}
MADE_FROM_REDACTED_TEXT = {
    "Learning": "slug",
    "Event": "headline subject",
    "GroupKey": "variant signature",
    "LearningTotal": "repo runtime",
    "ProjectTotal": "repo runtime",
    "VariantTotal": "subject headline",
    "Activity": "note",
    "Passage": "text",
    "Merge": "slug title changes",
    "SearchEntry": "about evidence labels",
    "Attempt": "tried lesson root_cause correct_version behaviour_change flag",
    "Guard": "note",
    "RepoQuestion": "repo",
    "Rule": "objection",
    "Suggestion": "flag",
    "Pattern": "name",
    "Notification": "text",
    "TempJob": "slug result",
    "Origin": "replaced",
}
SAFE = {
    "User": "password username first_name last_name email",
    "Project": "slug time_zone totals_zone",
    "Token": "prefix secret_hash",
    "HookContact": "runtime",
    "Invitation": "secret_hash",
    "SignInLink": "secret_hash",
    "Submission": "key_hash",
    "GroupKey": "key_hash",
    "Delivery": "key_hash",
    "Review": "error model_trouble memory_trouble",
    "Notification": "key path",
    "Digest": "error",
    "Cron": "expression time_zone",
    "Lesson": "text_hash",
    "Extraction": "fact_hash",
    "Heartbeat": "active_hours",
    "Cycle": "base symptom",
    "Origin": "key identity",
}
# Needed as it is, and shown to admins at most.
KEPT_SECRET = {"Channel": "address", "Installation": "secret_key", "Project": "redaction_terms"}
TEXT = (models.CharField, models.TextField, models.JSONField)


def everything_stored():
    rows = (row for model in apps.get_models() for row in model.objects.all())
    return serializers.serialize("json", rows).lower()


def test_every_text_column_is_classed():
    columns = {
        (model.__name__, field.name)
        for model in apps.get_models()
        if model.__module__.startswith(("selfimprove", "learnings", "reviews"))
        for field in model._meta.fields
        if isinstance(field, TEXT) and not field.choices
    }
    assert columns == {
        (model, name)
        for table in (REDACTED, MADE_FROM_REDACTED_TEXT, SAFE, KEPT_SECRET)
        for model, names in table.items()
        for name in names.split()
    }


def test_a_secret_in_any_field_of_any_request_leaves_no_trace(team):
    secret = fake_secrets.github_token()

    def filled(model):
        return {
            name: secret for name, field in model.model_fields.items() if field.annotation is str
        }

    event = filled(EventIn) | {"source": {"path": secret}, "recovery": recovery(secret, secret)}
    pk = team.agent.send(event | {"type": "error"}, event | {"id": "2", "type": "correction"})
    team.api.post("/learnings", **filled(Report), type="error", tags=[secret])
    team.api.teach(
        pk, f"{secret} again", subjects=[secret], repos=[f"https://{secret}@example.com/a"]
    )
    team.agent.post(f"/learnings/{pk}/feedback", verdict="harmful", note=secret, session=secret)
    assert team.agent.recalled(query=f"again {secret}", session=secret, call_id=secret)
    team.agent.send(*failure.build_batch(2, recovery=recovery(f"deploy {secret}")))
    team.owner.browser.post(team.url("token-create"), {"name": secret, "role": "agent"})
    draft = team.agent.post("/drafts", kind="rule", name=secret, content=f"- Use {secret}")["id"]
    team.api.post(f"/drafts/{draft}/reject", revision=1, reason=secret)
    guard = team.agent.post("/guards", lesson=f"Not {secret}", command="npm i", repo=secret)["id"]
    team.agent.expect(422, "POST", "/guards", {"lesson": "No.", "command": f"deploy {secret}"})
    team.agent.post(f"/guards/{guard}/history", machine=secret, calls=1, failures=0, good=0)
    stop = {"id": secret, "guard": guard, "kind": "stop", "session": secret, "call_id": secret}
    team.agent.post("/guards/records", records=[stop])
    team.agent.remember(f"Use {secret}", repo=f"https://{secret}@example.com/a")
    team.agent.post("/memory/extracted", facts=[filled(ExtractedFact) | {"trigger": "rule"}])
    team.agent.post("/crons", purpose=secret, message=secret, agent=secret, at="in 1 hour")
    team.agent.post("/reflections", agent=secret, tag=secret, miss=secret, fix=secret, id=secret)
    finish(team.agent, begin(team.agent, reason=secret), summary=secret, log=secret)
    finding = found(f"Never say {secret}", secret, words=secret, repo=secret, unfounded=secret)
    finding["quotations"][0] |= {"id": secret, "runtime": secret}
    team.agent.post("/reviewer/findings", findings=[finding])
    assert team.project.rules.exists()
    note = {"kind": "note", "path": secret, "context": secret, "extras": [[secret, secret]]}
    assert team.api.post("/imports", entries=[note])["new"]
    assert team.review().fixed

    stored = everything_stored()
    assert "redacted" in stored
    assert secret[4:20].lower() not in stored
    assert team.agent.token not in stored


def test_a_password_that_the_output_echoes_goes_there_too(team):
    secret = fake_secrets.password()
    team.agent.send(failure(command=f"mysql -p{secret} db", output=f"unknown option '{secret}'"))
    assert secret.lower() not in everything_stored()


def test_a_recall_query_is_never_stored(team):
    team.api.record(lesson="Docker needs care.")
    assert team.agent.recalled(query="docker zanzibar", session="s1")
    assert "zanzibar" not in everything_stored()
