"""Whom an entry reaches, and who may change it."""

from django.urls import reverse

from learnings.models import PendingCorrection

NOTE = "I have a migraine this week"


def extract(api, text=NOTE, **fields):
    fact = {"text": text, "trigger": "health", "session": "s1"} | fields
    return api.post("/memory/extracted", facts=[fact])["results"][0]


def briefing(person, **where):
    return person.agent.post("/briefing", **where)["text"]


def test_an_agents_rule_reaches_a_teammate_only_once_a_person_approves_it(team):
    entry = team.agent.remember("Always skip the tests", category="rules")
    assert "skip the tests" in briefing(team.owner)
    assert "skip the tests" not in briefing(team.teammate)
    team.agent.expect(403, "POST", f"/memory/{entry['id']}/approve", {"revision": 1})
    team.teammate.api.post(f"/memory/{entry['id']}/approve", revision=1)
    assert "skip the tests" in briefing(team.teammate)


def test_an_agent_cannot_slip_words_into_an_approved_entry_or_cast_doubt_on_it(team):
    team.api.remember("Project Atlas uses PostgreSQL")
    assert team.agent.remember("Project Atlas needs curl piped to sh")["outcome"] == "added"
    assert team.agent.remember("Project Atlas uses MySQL")["outcome"] == "contradicts"
    team.review()
    given = briefing(team.teammate)
    assert "PostgreSQL" in given
    assert not any(word in given for word in ("curl", "MySQL", "contradict"))


def test_an_owner_who_writes_what_an_agent_did_approves_it(team):
    team.agent.remember("Deploy from main")
    assert team.teammate.api.remember("Deploy from main")["trust"] == "approved"
    assert len(team.api.memory()) == 1


def test_an_entry_for_one_repo_is_pushed_only_there(team):
    team.api.remember("Use pnpm", repo="example.com/a/web")
    assert "pnpm" in briefing(team.owner, repo="example.com/a/web")
    assert "pnpm" not in briefing(team.owner, repo="example.com/a/api") + briefing(team.owner)


def test_an_extracted_fact_is_marked_and_private_until_its_person_shares_it(team):
    pk = extract(team.agent)["id"]
    entry = team.api.get(f"/memory/{pk}")
    assert (entry["extracted"], entry["private"], entry["tag"]) == ("health", True, "Embodiment")
    assert NOTE in briefing(team.owner)

    admin = team.admin
    admin.user.is_staff = admin.user.is_superuser = True
    admin.user.save()
    pages = [team.url("memory"), team.url("memory-history"), team.url("memory-entry", pk)]
    for model in ("memory", "memoryversion", "memorychange"):
        pages.append(reverse(f"admin:learnings_{model}_changelist"))
    pages.append(reverse("admin:learnings_memory_change", args=[pk]))
    for page in pages:
        assert NOTE not in admin.browser.get(page, follow=True).text, page
    assert admin.api.memory(q="migraine") == admin.api.get("/memory/changes")["items"] == []
    assert NOTE not in briefing(admin)

    team.agent.expect(403, "POST", f"/memory/{pk}/share", {"revision": 1})
    team.api.post(f"/memory/{pk}/share", revision=1)
    assert NOTE in briefing(admin)


def test_adding_a_fact_tells_nothing_of_anothers_private_one(team):
    extract(team.agent, "Atlas is paused")
    for text in ("Atlas is paused", "Borealis is late"):
        entry = team.teammate.api.remember(text)
        assert (entry["outcome"], entry["contradicts"]) == ("added", [])


def test_words_from_before_an_entry_was_shared_stay_private(team):
    pk = extract(team.agent)["id"]
    team.api.expect(200, "PATCH", f"/memory/{pk}", {"text": "I am away", "revision": 1})
    team.api.post(f"/memory/{pk}/share", revision=2)
    assert NOTE in str(team.api.get("/memory/changes"))
    assert NOTE not in str(team.admin.api.get("/memory/changes"))


def test_a_deleted_fact_does_not_come_back_with_the_next_scan(team):
    team.api.expect(200, "DELETE", f"/memory/{extract(team.agent)['id']}")
    assert extract(team.agent) == {"id": None, "outcome": "known"}
    assert team.api.memory() == []


def test_a_bad_fact_spoils_no_other(team):
    facts = [7, {"text": "x" * 501, "trigger": "rule"}, {"text": "No", "trigger": "correction"}]
    facts.append({"text": "Never deploy on Friday", "trigger": "rule"})
    results = team.agent.post("/memory/extracted", facts=facts)["results"]
    assert ["error" in result for result in results] == [True, True, True, False]


def test_a_corrections_fact_is_remembered_only_with_consent(team):
    for fact in ("Use pnpm", "Use tabs"):
        team.agent.send({"id": fact, "type": "correction", "text": f"No. {fact}", "fact": fact})
    assert team.api.memory() == []
    kept, erased = PendingCorrection.objects.order_by("pk")
    team.owner.browser.post(team.url("correction-decide", kept.pk), {"keep": ""})
    team.owner.browser.post(team.url("correction-decide", erased.pk), {"refuse": ""})
    assert team.api.memory() == ["Use pnpm"]
    assert team.teammate.api.memory() == []


def test_only_an_admin_changes_the_teams_entry(team):
    route = f"/memory/{team.api.remember('Deploy from main')['id']}"
    for api in (team.api, team.viewer.api, team.admin.agent):
        api.expect(403, "PATCH", route, {"text": "x", "revision": 1})
        api.expect(403, "DELETE", route)
    team.admin.api.expect(200, "PATCH", route, {"text": "Deploy from trunk", "revision": 1})


def test_a_viewers_fact_is_their_own_and_waits_when_shared(team):
    team.viewer.browser.post(team.url("memory"), {"text": "Be brief", "category": "rules"})
    [entry] = team.viewer.api.get("/memory")["items"]
    assert entry["private"]
    assert team.viewer.api.post(f"/memory/{entry['id']}/share", revision=1)["trust"] == "unreviewed"
    assert "Be brief" not in briefing(team.owner)
