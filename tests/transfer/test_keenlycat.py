"""keenlycat's three verbs. The commands run in this process, against the real API."""

import json
import re
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.utils import timezone

from learnings.models import Learning
from selfimprove.cli import cli
from selfimprove.client.api import Server
from tests.support import fake_secrets
from tests.support.evolution import InProcess
from tests.support.team import failure

ADD = ["add-learning", "--type", "error", "--context", "Installing", "--lesson", "Use npm ci."]


@pytest.fixture
def run(team, monkeypatch, tmp_path):
    sent = []

    def send(server, method, path, body, read_timeout):
        sent.append(json.dumps([path, body and json.loads(body)]))
        return InProcess(team.agent)._send(method, path, body, read_timeout)

    monkeypatch.setattr(Server, "_send", send)
    env = {
        "SELFIMPROVE_HOME": str(tmp_path),
        "SELFIMPROVE_URL": "http://127.0.0.1",
        "SELFIMPROVE_TOKEN": "token",
    }

    def run(*arguments, code=0):
        result = CliRunner().invoke(cli, arguments, env=env, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.stdout

    run.sent = sent
    return run


def contexts(output):
    return re.findall(r"^   Context: (.*)", output, re.MULTILINE)


def test_add_takes_every_flag_and_any_text(team, run):
    issue = 'said "no"\nand 不行 ' * 30
    output = run(
        *ADD, "--severity", "high", "--issue", issue, "--correction", "--force is wrong",
        "--tags", "npm, ci", "--task-slug", "setup",
    )  # fmt: skip

    [stored] = team.api.get("/learnings")["items"]
    assert output == (
        "✅ Learning captured successfully!\n\n📝 Summary:\n   Type: error\n   Severity: high\n"
        "   Context: Installing\n   Lesson: Use npm ci.\n   Tags: npm, ci\n\n"
        f"📁 Stored in: {stored['url']}\n"
    )
    names = ("issue", "correction", "tags", "task_slug")
    assert [stored[name] for name in names] == [
        issue.strip(),
        "--force is wrong",
        ["npm", "ci"],
        "setup",
    ]
    assert (stored["lesson"]["trust"], stored["lesson"]["repos"]) == ("unreviewed", [])


def test_add_fails_as_the_script_does(run):
    for arguments, line in [
        ([*ADD, "--colour", "red"], "Unknown option: --colour\n"),
        (["add-learning"], "❌ Error: --context is required\n"),
        ([*ADD, "--lesson", " "], "❌ Error: --lesson is required\n"),
        ([*ADD, "--type", ""], "❌ Error: --type is required\n"),
        ([*ADD, "--type", "oops"], "❌ Error: Invalid type. "),
        ([*ADD, "--severity", "dire"], "❌ Error: Invalid severity. "),
        ([*ADD, "--tags"], "❌ Error: Option '--tags' requires"),
        ([*ADD, "--lesson", "word " * 4_000], "❌ Error: lesson: "),
    ]:
        assert run(*arguments, code=1).startswith(line)
    assert json.loads(run("add-learning", "--json", code=1)) == {"detail": "--context is required"}
    assert not Learning.objects.exists()


def test_an_agents_correction_says_that_it_waits(run):
    assert "⏳ This correction waits for owner to keep it" in run(*ADD, "--type", "correction")
    assert json.loads(run(*ADD, "--type", "correction", "--json"))["waiting"]
    assert "No matching" in run("search-learnings", "npm")


def test_no_secret_leaves_the_machine_and_nothing_does_in_a_pause(run):
    secret = fake_secrets.github_token()
    output = run(*ADD, "--context", secret, "--tags", secret) + run("search-learnings", secret)
    assert secret not in output + "".join(run.sent)
    run("pause")
    assert "capture is paused" in run(*ADD, code=1)
    assert len(run.sent) == 2


def test_search_shows_the_last_matches_oldest_first(team, run):
    for number in range(4):
        team.api.record(f"Docker {number}", lesson=f"Line {number}\n📋 two", tags=["ops", "ci"])
    team.api.record("Something else")
    output = re.sub(
        r"\[\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ]",
        "[T]",
        run("search-learnings", "DOCKER", "--limit", "2"),
    )
    hit = (
        "\n❌ 🟡 [T]\n   Context: Docker {0}\n   Lesson: Line {0}\n      📋 two\n   Tags: ops,ci\n"
    )
    assert output == (
        "📚 Searching learnings...\n   Total learnings: 5\n\n📋 Results (showing last 2 of 4):\n"
        f"{hit.format(2)}{hit.format(3)}"
    )
    found = json.loads(run("search-learnings", "--json", "--limit", "0"))
    assert found == {"total": 5, "count": 5, "items": []}


def test_search_takes_words_parts_of_words_tags_and_types(team, run):
    team.api.record("A", lesson="Never commit with --no-verify.", tags=["Git-Hooks"])
    team.api.record("B", type="success", issue="Deploying 部署脚本 took 100% of Éa", tags=["ops"])
    team.outsider.api.record("C", lesson="Never commit.")
    for arguments, expected in [
        ([], "AB"),
        (["verify", "never"], "A"),
        (["--no-verify"], "A"),
        (["ommi"], "A"),
        (["deployed"], "B"),
        (["éa"], "B"),
        (["部署"], "B"),
        (["%"], "B"),
        (["commit", "deploy"], ""),
        (['"\0*('], ""),
        (["--tag", "hook"], "A"),
        (["--type", "success"], "B"),
        (["--type", "success", "--tag", "git"], ""),
        (["--type", "oops"], ""),
    ]:
        output = run("search-learnings", *arguments)
        assert contexts(output) == list(expected), arguments
        assert ("📭 No matching learnings found." in output) == (not expected)


def test_a_lesson_is_labelled_until_approved_and_hidden_once_archived(team, run):
    run(*ADD)
    assert "   Trust: unreviewed" in run("search-learnings")
    Learning.objects.update(archived_at=timezone.now())
    assert "npm ci" not in run("search-learnings") + run("review-learnings")


def test_review_sums_up_a_period_and_a_tag(team, run):
    assert run("review-learnings").endswith("\n🎉 No learnings in this period! Keep it up!\n")
    team.api.record("Mild", type="insight", lesson="One.", tags=["git", "ci"])
    team.api.record("Grave", severity="critical", lesson="Two.", tags=["Git"])
    team.agent.send(failure(occurred_at=(timezone.now() - timedelta(days=8)).isoformat()))
    team.api.post(f"/escalations/{team.escalated(output='boom', command='noise')}/dismiss")

    output = run("review-learnings")

    assert re.match(r"📊 Learning Review\n   Period: Last 7 days \(since \S+Z\)\n", output)
    counts = "Errors: 1\n   Corrections: 0\n   Successes: 0\n   Insights: 1\n   Total: 2\n"
    assert f"📈 Summary:\n   {counts}\n🎯 Key Lessons:" in output
    assert contexts(output) == ["Grave", "Mild"]
    assert output.lower().endswith("   git (2)\n   ci (1)\n")
    assert "Total: 3" in run("review-learnings", "--days", "9" * 12)
    assert json.loads(run("review-learnings", "--tag", "ci", "--json"))["total"] == 1
    assert run("review-learnings", "--days", "x", code=1).startswith("❌ Error: ")
