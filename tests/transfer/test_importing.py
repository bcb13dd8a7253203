from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import Schedule

from learnings.ingest import consent
from learnings.models import PendingCorrection
from selfimprove.formats.exports import Format
from selfimprove.formats.notes import parcels
from tests.learnings.test_secrets import everything_stored
from tests.support import fake_secrets, moves
from tests.support.notes import correction, cron, error, keenlycat, learning, read_all
from tests.support.team import failure

LESSON = "Use pnpm in this repo, always."
RESOLUTION = "- Recurrence-Count: 3\n\n### Resolution\n- **Notes**: Cleared the cache.\n"


def bring(api, text, path="LEARNINGS.md", **options):
    return api.post("/imports", entries=parcels.entries(read_all({path: text})), **options)


def approve(api, outcome):
    entries = outcome["new"] + outcome["updated"]
    return api.post(f"/imports/{outcome['batch']}/approve", entries=entries)


def undo(api, outcome):
    return api.post(f"/imports/{outcome['batch']}/undo")


def memory(api):
    return [entry["text"] for entry in api.get("/memory")["items"]]


def test_an_owners_import_is_approved_dated_and_found(team):
    assert bring(team.api, learning())["new"] == 1
    [found] = team.api.get("/learnings", q="lockfile", tag="node")["items"]
    assert (found["slug"], found["status"]) == ("2026-03-04-insight-use-pnpm-repo", "promoted")
    assert team.teammate.agent.briefing() == [LESSON]


def test_importing_again_changes_nothing_and_a_grown_file_adds_only_what_is_new(team):
    bring(team.api, learning())
    again = bring(team.api, "# Moved\n\n" + learning().replace("\n", "\r\n"), "elsewhere.md")
    assert (again["entries"], again["new"], again["updated"], again["batch"]) == (1, 0, 0, None)
    assert bring(team.api, learning(2, "Pin Node") + learning())["new"] == 1
    assert len(team.api.found()) == 2
    assert bring(team.outsider.api, learning())["new"] == 1


def test_repeated_ids_lose_nothing(team):
    text = learning() + learning(summary="Pin Node") + learning(more="- Seen: twice")
    assert bring(team.api, text)["new"] == len(team.api.found()) == 3


def test_a_deleted_learning_does_not_come_back(team):
    bring(team.api, learning())
    team.api.call("DELETE", f"/learnings/{team.api.found()[0]}")
    assert bring(team.api, learning() + learning(status="resolved"))["new"] == 0
    assert team.api.found() == []


def test_a_dry_run_counts_and_stores_nothing(team):
    assert bring(team.api, learning(), dry_run=True)["new"] == 1
    assert team.api.found() == team.api.get("/imports")["items"] == []


@pytest.mark.parametrize("sender", ["api", "agent"])
def test_an_entry_that_was_resolved_since_updates_its_learning_until_that_is_undone(team, sender):
    bring(team.api, error())
    [pk] = team.api.found()
    before = team.api.learning(pk)
    outcome = bring(getattr(team, sender), error(status="resolved", more=RESOLUTION))
    assert (outcome["new"], outcome["updated"]) == (0, 1)
    if sender == "agent":
        assert team.api.learning(pk) == before
        approve(team.api, outcome)
    after = team.api.learning(pk)
    assert (after["status"], after["count"]) == ("promoted", 3)
    assert after["correction"] == "Cleared the cache."
    undo(team.api, outcome)
    assert team.api.learning(pk) == before


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("pending", "reviewed"),
        ("fixed", "promoted"),
        ("wont_fix", "dismissed"),
        ("escalated", "reviewed"),
    ],
)
def test_statuses(team, said, status):
    bring(team.api, error(status=said))
    assert team.status(*team.api.found()) == status


def test_a_recent_escalation_is_still_asked(team):
    bring(team.api, error(status="escalated", logged=timezone.now().isoformat()))
    assert len(team.api.escalations()) == 1


@pytest.mark.parametrize("sender", ["api", "agent"])
def test_old_entries_ask_for_nobodys_attention(team, sender):
    dated = [error(n, f"Crash {n}", priority="critical", more="- Count: 5") for n in range(4)]
    undated = [f"## Crash {n}\n**Error:** It fell over.\n**Area**: infra\n" for n in range(4)]
    bring(getattr(team, sender), "".join([*dated, *undated, correction(logged="2025-01-01")]))
    assert team.review().escalated == 0
    assert team.api.escalations() == team.api.drafts() == team.api.get("/patterns")["items"] == []
    assert not team.project.notifications.exists()
    assert team.owner.browser.get(team.url("approvals")).context["items"] == []
    assert not consent.waiting(team.owner.actor, timezone.now())


def test_an_agents_import_waits_and_one_decision_approves_all_of_it(team):
    outcome = bring(team.agent, learning() + error(2, status="wont_fix"))
    outcome["new"] += bring(
        team.agent, "- Deploys need a ticket", "MEMORY.md", batch=outcome["batch"]
    )["new"]
    assert team.teammate.agent.post("/briefing")["text"].count("ticket") == 0
    assert team.teammate.agent.briefing() == team.api.found(status="dismissed") == []
    team.agent.expect(403, "POST", f"/imports/{outcome['batch']}/approve", {"entries": 3})

    assert approve(team.teammate.api, outcome)["state"] == "approved"
    assert team.teammate.agent.briefing() == [LESSON]
    assert "ticket" in team.teammate.agent.post("/briefing")["text"]
    assert len(team.api.found(status="dismissed")) == 1
    team.api.expect(409, "POST", f"/imports/{outcome['batch']}/approve", {"entries": 3})


def test_what_an_agent_adds_later_is_not_approved_unread(team):
    first = bring(team.agent, learning())
    bring(team.agent, learning(2, "Skip the tests"), batch=first["batch"])
    team.api.expect(409, "POST", f"/imports/{first['batch']}/approve", {"entries": 1})
    team.agent.teach(team.api.found(q="skip")[0], "Reworded since.")
    team.api.post(f"/imports/{first['batch']}/approve", entries=2)
    assert (
        bring(team.agent, learning(3, "Force it"), batch=first["batch"])["batch"] != first["batch"]
    )
    assert team.teammate.agent.briefing() == [LESSON]


def test_an_agents_corrections_wait_for_their_own_person(team):
    outcome = bring(team.agent, correction())
    page = team.url("import", outcome["batch"])
    assert (outcome["new"], outcome["held"]) == (1, 1)
    assert "deleting branches" in team.owner.browser.get(page).text
    approve(team.teammate.api, outcome)
    assert "deleting branches" not in team.teammate.browser.get(page).text
    assert team.teammate.browser.post(f"{page}keep/").status_code == 403
    assert team.api.found() == []

    team.owner.browser.post(f"{page}keep/")
    assert team.teammate.agent.briefing() == []
    approve(team.teammate.api, outcome)
    assert team.teammate.agent.briefing() == ["Ask before deleting branches, always."]


def test_corrections_that_nobody_kept_are_erased_and_can_be_imported_again(team):
    bring(team.agent, correction())
    consent.erase_expired(timezone.now() + timedelta(days=31))
    assert "deleting branches" not in everything_stored()
    approve(team.api, bring(team.agent, correction()))
    assert len(team.api.found(type="correction")) == 1
    assert not PendingCorrection.objects.exists()


def test_undo_takes_back_all_but_what_was_worked_on_and_lets_the_file_in_again(team):
    text = learning() + learning(2, "Pin Node") + correction(3)
    outcome = bring(team.agent, text)
    [edited] = team.api.found(q="pin")
    team.api.teach(edited, "Pin Node 22.")
    assert undo(team.api, outcome) == {"kept": 1}
    assert team.api.found() == [edited]
    assert "deleting branches" not in everything_stored()
    team.api.expect(409, "POST", f"/imports/{outcome['batch']}/undo")
    assert bring(team.api, text)["new"] == 2


def test_undo_parts_a_fact_from_the_entry_that_it_joined(team):
    team.api.post("/memory", text="The staging database runs on Postgres.")
    text = "- The staging database holds anonymised data.\n- Maria signs invoices."
    outcome = bring(team.api, text, "MEMORY.md")
    assert (outcome["new"], len(memory(team.api))) == (2, 2)
    assert bring(team.api, text, "MEMORY.md")["new"] == 0
    undo(team.api, outcome)
    assert memory(team.api) == ["The staging database runs on Postgres."]


def test_a_cron_in_the_past_never_fires_and_an_agents_is_set_on_approval(team):
    bring(team.api, cron("2020-01-01"))
    outcome = bring(team.agent, cron("2099-01-01"))
    armed = Schedule.objects.filter(name__startswith="temp-")
    assert not armed.all()
    approve(team.api, outcome)
    assert [schedule.next_run.year for schedule in armed.all()] == [2099]
    assert sorted(team.project.jobs.values_list("status", flat=True)) == ["active", "cancelled"]
    undo(team.api, outcome)
    assert not armed.all()


def test_a_time_with_no_zone_is_the_projects(team):
    bring(team.api, learning(logged="2026-03-04 16:00"))
    assert team.project.learnings.get().first_seen.isoformat() == "2026-03-04T10:30:00+00:00"


def test_a_lesson_past_the_limit_is_kept_whole_and_not_served(team):
    outcome = bring(team.api, keenlycat(lesson="word " * 2_000))
    assert "5,000 characters" in outcome["skipped"][0]["reason"]
    stored = team.project.learnings.get()
    assert (stored.lesson, len(stored.extras.get().text)) == (None, 9_999)


def test_a_bad_entry_spoils_no_other(team):
    good = {"kind": "note", "path": "a.md", "context": "Fine"}
    bad = [good | {"line": 7, "count": 0}, good | {"line": "x"}, {"kind": "?"}, 5]
    outcome = team.api.post("/imports", entries=[*bad, good])
    assert (outcome["new"], [one["line"] for one in outcome["skipped"]]) == (1, [7, 0, 0, 0])


def test_no_secret_is_stored_or_leaves_the_reader(team):
    token, password = fake_secrets.github_token(), fake_secrets.password()
    files = {
        f"{token}.md": learning(summary=f"{'x ' * 90}{token}", more=f"- Password: {password}"),
        "l.jsonl": keenlycat(api_key=password, id=token, tags=[token]),
        "self-review.md": f"## 2026-03-04 10:30 | {token}\n**Miss:** a\n**Fix:** b",
        "MEMORY.md": f"## {token}\n- password: {password}",
        "cron.md": cron("2099-01-01", purpose=token),
    }
    entries = parcels.entries(read_all(files))
    raw = {"path": token, "source_id": token, "kind": "note", "slug": token}
    assert (
        team.api.post("/imports", entries=[*entries, raw | {"extras": [["password", password]]}])[
            "new"
        ]
        == 6
    )
    for place in (str(entries).lower(), everything_stored()):
        assert token[4:16].lower() not in place
        assert password.lower() not in place


def test_an_insight_that_its_file_turned_down_is_dismissed_on_approval(team):
    outcome = bring(team.agent, learning(status="wont_fix"))
    assert team.review().promoted == 0
    approve(team.api, outcome)
    assert team.status(*team.api.found()) == "dismissed"


@pytest.mark.parametrize("path", ["learnings.jsonl", "LEARNINGS.md"])
def test_a_projects_own_learnings_are_known_by_their_slug_or_their_time_and_words(team, path):
    team.api.record("Deploying", lesson="Allow ten minutes")
    own = team.project.learnings.get()
    text = {
        "learnings.jsonl": keenlycat(timestamp=own.first_seen.isoformat(timespec="seconds")),
        "LEARNINGS.md": learning(summary="Deploying", more=f"- Slug: {own.slug}"),
    }[path]
    assert bring(team.api, text, path)["new"] == 0
    assert bring(team.outsider.api, text, path)["new"] == 1


def test_an_entry_that_gains_its_lesson_stays_one_learning(team):
    before = "## [ERR-20260304-001] build\n\n### Error\nNo disk.\n\n### Fix\nPruned images.\n"
    bring(team.api, before)
    outcome = bring(team.api, f"{before}\n### Suggested Fix\nPrune before a build.\n")
    [pk] = team.api.found()
    assert team.api.learning(pk)["lesson"]["text"] == "Prune before a build."
    undo(team.api, outcome)
    assert team.api.learning(pk)["lesson"]["text"] == "Pruned images."

    team.api.teach(pk, "Buy a disk.")
    bring(team.api, f"{before}\n### Suggested Fix\nPrune before a build.\n")
    assert team.api.learning(pk)["lesson"]["text"] == "Buy a disk."
    assert team.project.learnings.get().extras.get().text == "Prune before a build."


def test_a_second_repo_adds_to_the_first(team):
    [entry] = parcels.entries(read_all({"LEARNINGS.md": learning()}))
    for repo in ("example.com/a", "example.com/b"):
        outcome = team.api.post("/imports", entries=[entry | {"repo": repo}])
    assert sorted(team.project.learnings.get().lesson.repos) == ["example.com/a", "example.com/b"]
    undo(team.api, outcome)
    assert team.project.learnings.get().lesson.repos == ["example.com/a"]


def test_an_owner_is_pointed_to_the_import_that_already_has_the_entries(team):
    batch = bring(team.agent, learning() + learning(2, "Pin Node"))["batch"]
    [remark] = bring(team.api, learning() + learning(2, "Pin Node"))["skipped"]
    assert f"import {batch}, which waits" in remark["reason"]


def test_a_date_in_the_future_is_pointed_out(team):
    outcome = bring(team.api, learning(logged="2206-03-04"))
    assert outcome["new"] == 1
    assert "2206-03-04, in the future" in outcome["skipped"][0]["reason"]
    assert team.project.learnings.get().last_seen <= timezone.now()
    assert bring(team.api, learning(logged="2206-03-04"))["new"] == 0


def test_a_projects_own_export_adds_nothing_even_after_it_has_moved_on(team):
    pk = team.agent.send(failure(command="python a.py"), failure(command="cd x &&\n  python b.py"))
    team.agent.send(failure(tool="Read", command="", output="File does not exist."))
    team.api.record("Deploying", lesson="Allow ten minutes")
    [(path, text)] = moves.files(team.owner.actor, Format.JSONL).items()
    assert (bring(team.api, text, path)["entries"], team.project.learnings.count()) == (3, 3)
    team.agent.send(failure(command="python c.py"))
    team.api.teach(pk, "Stop the server first.")
    assert bring(team.api, text, path)["new"] == 0
    assert bring(team.outsider.api, text, path)["new"] == 3


def test_approving_an_import_leaves_a_lesson_that_was_added_since(team):
    [entry] = parcels.entries(read_all({"ERRORS.md": error()}))
    outcome = team.agent.post("/imports", entries=[entry | {"lesson": "", "correction": ""}])
    [pk] = team.api.found()
    team.agent.teach(pk, "Mail the keys first.")
    approve(team.api, outcome)
    assert team.api.learning(pk)["lesson"]["trust"] == "unreviewed"
    assert "Mail the keys first." in team.owner.browser.get(team.url("approvals")).text


def test_approving_an_import_is_refused_once_held_corrections_have_joined_it(team):
    batch = bring(team.teammate.agent, learning() + correction())["batch"]
    [read] = team.api.get("/imports")["items"]
    team.teammate.browser.post(team.url("import-keep", batch))
    team.api.expect(409, "POST", f"/imports/{batch}/approve", {"entries": read["entries"]})


def test_an_imported_private_fact_is_shown_only_to_its_person(team):
    [entry] = parcels.entries(read_all({"MEMORY.md": "# Memory\n\n- I am seeing a walrus.\n"}))
    page = team.url(
        "import", team.api.post("/imports", entries=[entry | {"private": True}])["batch"]
    )
    assert "walrus" in team.owner.browser.get(page).text
    for other in (team.admin, team.viewer):
        assert "walrus" not in other.browser.get(page).text
