"""What the drafts and the review log say is what happened."""

import re

from tests.support.team import failure


def skill_of(team, lesson):
    pk = team.agent.send(*failure.build_batch(3))
    team.agent.teach(pk, lesson)
    team.review()
    return pk, team.api.drafts(kind="skill")[0]


def test_a_skill_cannot_be_approved_behind_its_lesson(team):
    pk, read = skill_of(team, "Run it with --wait.")
    team.api.teach(pk, "Never use --wait. Stop the server.")
    team.api.expect(409, "POST", f"/drafts/{read['id']}/approve", {"revision": read["revision"]})
    [fresh] = team.api.drafts(kind="skill")
    assert "Stop the server." in fresh["content"]
    team.api.post(f"/drafts/{fresh['id']}/approve", revision=fresh["revision"])
    team.review()
    assert team.api.drafts(kind="skill")[0]["status"] == "approved"


def test_accepting_its_lesson_unchanged_leaves_a_skill_approved(team):
    pk, read = skill_of(team, "Run it with --wait.")
    team.api.post(f"/drafts/{read['id']}/approve", revision=read["revision"])
    team.agent.send(failure(command="python seed.py"))
    team.api.teach(pk, "Run it with --wait.")
    team.review()
    assert [one["revision"] for one in team.api.drafts(status="approved")] == [read["revision"]]


def test_sync_gets_no_skill_whose_lesson_has_been_reworded(team):
    pk, read = skill_of(team, "Run it with --wait.")
    team.api.post(f"/drafts/{read['id']}/approve", revision=read["revision"])
    team.api.teach(pk, "Never use --wait.")
    assert team.agent.drafts(status="approved") == []


def test_a_reviews_entry_lists_what_it_counts_and_stays_as_it_was(team):
    asked = [team.api.record(f"Gap {name}", error_type="memory-gap") for name in "ab"]
    pk, _ = skill_of(team, "Run it with --wait.")
    review = team.project.reviews.get()

    def entry():
        page = team.owner.browser.get(team.url("review", review.pk)).text
        labels = re.findall(r'class="label \w+">(Escalated|Fixed|Drafted)', page)
        return labels, team.api.get(f"/reviews/{review.pk}"), "And 1 more" in page

    labels, counts, _ = before = entry()
    assert (sorted(labels), counts["escalated"]) == (["Drafted", *["Escalated"] * 2, "Fixed"], 2)
    team.api.post(f"/escalations/{asked[0]}/dismiss")
    team.api.teach(pk, "Stop the server.")
    team.review()
    assert entry() == before
    team.api.expect(200, "DELETE", f"/learnings/{asked[1]}")
    assert entry()[1:] == (counts, True)
