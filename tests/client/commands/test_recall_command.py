import pytest

from tests.client.test_mcp import started


@pytest.mark.slow
def test_the_command_and_the_tool_recall_by_task_and_by_tag(site):
    report = {"type": "insight", "context": "Releases", "lesson": "Sign it.", "tags": ["ops"]}
    site.api().post("/learnings", report)
    with started(site) as agent:
        agent.call("record_learning", context="Late", lesson="Bump first.", task_slug="release")
        found = agent.call("recall", task_slug="release", tags=["ops"])["lessons"]
    assert [lesson["text"] for lesson in found] == ["Bump first.", "Sign it."]
    asked = site.json("recall", "--task-slug", "release", "--tag", "db", "--tag", "ops")
    assert asked["lessons"] == found


def test_the_command_says_what_it_needs(machine):
    assert "Describe the task" in machine.run("recall", check=False).stderr
