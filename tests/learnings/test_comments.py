from learnings.models import Activity
from selfimprove.core import limits
from tests.support import fake_secrets
from tests.support.team import failure, recovery


def say(team, person, pk, text):
    return person.browser.post(team.url("comment", pk), {"text": text})


def said():
    return list(Activity.objects.filter(is_comment=True).values_list("note", flat=True))


def test_a_comment_is_redacted_and_reaches_no_agent(team):
    pk = team.api.record(lesson="Feed it.")
    say(team, team.viewer, pk, f"Walrus has {fake_secrets.github_token()}")
    assert "Walrus has [REDACTED]" in team.owner.browser.get(team.url("learning", pk)).text
    assert team.agent.recalled(query="walrus") == []


def test_a_refused_comment_stays_in_its_box(team, monkeypatch):
    pk, long = team.api.record(), "a" * (limits.COMMENT_LENGTH + 1)
    refused = say(team, team.viewer, pk, long)
    assert (refused.status_code, long in refused.text) == (422, True)
    assert "Write the comment first" in say(team, team.viewer, pk, " \0").text
    monkeypatch.setattr(limits, "COMMENTS", 1)
    assert [say(team, team.viewer, pk, text).status_code for text in "ab"] == [302, 422]
    assert said() == ["a"]


def test_only_its_writer_or_an_admin_deletes_one_and_never_a_line_of_the_timeline(team):
    pk = team.api.record()
    say(team, team.viewer, pk, "Mine")
    comment, line = Activity.objects.all()[:2]
    tries = [(team.owner, comment), (team.admin, line), (team.admin, comment)]
    answers = [who.browser.post(team.url("comment-delete", pk, row.pk)) for who, row in tries]
    assert ([answer.status_code for answer in answers], said()) == ([403, 404, 302], [])


def test_comments_follow_a_merge_and_go_with_their_persons_data(team):
    pk, other = team.api.record("One"), team.api.record("Two")
    say(team, team.viewer, pk, "Mine")
    say(team, team.owner, pk, "Theirs")
    team.api.post(f"/learnings/{pk}/merge", into=other)
    team.admin.api.post("/data/erase-person", username="viewer")
    shown = team.owner.browser.get(team.url("learning", other)).context["comments"]
    assert [comment.note for comment in shown] == ["Theirs"]


def test_markdown_keeps_evidence_inside_its_fence(team):
    output = "Error: no\n```\n# Not a heading"
    pk = team.agent.send(failure(command="make", output=output, recovery=recovery("make -B")))
    team.api.teach(pk, "Rebuild it.")
    text = team.viewer.browser.get(team.url("learning-markdown", pk)).text
    assert "### Lesson (approved)\nRebuild it.\n" in text
    assert text.endswith(f"````\nmake\n{output}\n````\n\n### What worked\n```\nmake -B\n```\n")
