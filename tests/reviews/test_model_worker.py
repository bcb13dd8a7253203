"""The model as `selfimprove serve` uses it: from the environment, in the real worker."""

import pytest

from tests.support.fake_secrets import model_key
from tests.support.installation import Installation, Site
from tests.support.scripted_model import KEY, LESSON, Fails, answers, serving
from tests.support.team import failure

REVIEW_IN_ONE_PROCESS = """
import sys
from django.utils import timezone
from selfimprove.server import startup

startup.prepare()
import selfimprove.urls
from learnings.ingest import reports, schemas
from reviews.nightly import runner
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Member

admin, now = Actor.of(Member.objects.get()), timezone.now()
reports.record(schemas.Report(type="error", context="It broke"), by=admin, now=now)
runner.run_review(runner.request(by=admin, now=now)[0].pk, now)
loaded = {"pydantic_ai", "openai", "anthropic"} & set(sys.modules)
print(admin.project.learnings.get().status, *loaded)
"""


@pytest.mark.slow
def test_the_worker_waits_out_a_bad_key_and_then_fixes(tmp_path):
    server = Installation(tmp_path / "server")
    with serving("anthropic") as model:
        model.script(Fails(401, f"Wrong key: {KEY}"), answers())
        server.env |= model.env | {"ANTHROPIC_LOG": "debug"}
        with server.serving(), server.console() as console:
            site = Site(tmp_path / "site", server, console)
            api = site.api("agent")
            sent = api.post("/events", {"events": failure.build_batch(2)})
            route = f"/learnings/{sent['results'][0]['learning']}"
            site.run("review")
            assert api.get(route)["status"] == "reviewed"
            site.run("review")
            lesson = api.get(route)["lesson"]
    assert (lesson["text"], lesson["trust"]) == (LESSON, "unreviewed")
    assert [one.headers["authorization"] for one in model.requests] == [f"Bearer {KEY}"] * 2
    assert "Traceback" not in server.log.read_text()
    for file in server.home.rglob("*"):
        assert not (file.is_file() and KEY.encode() in file.read_bytes()), file


@pytest.mark.slow
def test_without_the_variable_nothing_is_called_or_imported(machine):
    with serving() as model:
        env = model.env | {"SELFIMPROVE_MODEL": ""}
        for vendor in ("OPENAI", "ANTHROPIC"):
            env |= {f"{vendor}_API_KEY": model_key(), f"{vendor}_BASE_URL": model.url}
        done = machine.run("manage", "shell", "-v0", "-c", REVIEW_IN_ONE_PROCESS, env=env)
    assert (done.stdout.split(), model.requests) == (["escalated"], [])


def test_the_server_does_not_start_with_an_unknown_model(machine):
    done = machine.run("serve", "--port", "0", env={"SELFIMPROVE_MODEL": "gpt-4o"}, check=False)
    assert (done.returncode, "openai:NAME or anthropic:NAME" in done.stderr) == (1, True)
