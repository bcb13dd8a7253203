"""One mistake is one item, and one decision."""

import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from learnings.models import Guard
from reviews.models import Draft
from selfimprove.core import limits
from selfimprove.core.repairs import folders
from tests.support.guards import ADVICE, OTHER_REPO, PNPM, REPO, learn, no_python, obeyed, report
from tests.support.team import failure, recovery


def inbox(api):
    return api.get("/inbox")["items"]


def kinds(api):
    return [item["kind"] for item in inbox(api)]


def answer(team, verb, status=200, **more):
    [item] = inbox(team.api)
    body = {"revision": item["revision"]} | more
    team.api.expect(status, "POST", f"/inbox/{item['id']}/{verb}", body)


def form_of(team, pk):
    """What a browser would send from the page as it is."""
    page = team.owner.browser.get(team.url("escalation", pk))
    sent = {"lesson": page.context["offer"].proposal}
    for tag in re.findall(r"<input[^>]*>", page.text.partition('class="card lesson')[2]):
        found = dict(re.findall(r'(\w+)="([^"]*)"', tag))
        is_sent = found["type"] == "hidden" or " checked" in tag
        if is_sent and found.get("name", "csrfmiddlewaretoken") != "csrfmiddlewaretoken":
            sent.setdefault(found["name"], []).append(html.unescape(found.get("value", "on")))
    return sent


def send(team, pk, form):
    return team.owner.browser.post(team.url("escalation-decide", pk), form, follow=True)


def take_back(team, pk):
    team.owner.browser.post(f"{team.url('escalations-undo')}?learning={pk}")


@pytest.fixture
def whole(team):
    """A mistake with an observed lesson, a learned guard and a skill."""
    pk = team.agent.send(*(no_python(recovery=recovery("python3 x.py")) for _ in range(3)))
    team.review()
    learn(team.agent, lesson=team.api.learning(pk)["lesson"]["text"])
    report(team.agent, "python", "stop")
    return pk


@pytest.mark.slow
def test_a_lesson_its_guard_and_its_skill_are_one_item_and_one_form(team, whole):
    [item] = inbox(team.agent)
    parts = [(part["kind"], part["is_ticked"]) for part in item["parts"]]
    assert parts == [("guard", True), ("skill", False)]
    form = form_of(team, whole)
    page = team.owner.browser.get(team.url("inbox"))
    assert html.escape(Draft.objects.get().content) in page.text
    assert page.context["waiting"]["all"] == 1
    send(team, whole, form | {"draft": form["shown_draft"], "everywhere": "on"})
    team.review()
    assert obeyed(team.teammate.agent) == [(item["proposal"], [])]
    assert [(one["status"], one["repos"]) for one in team.api.drafts()] == [("approved", [])]
    assert inbox(team.agent) == []
    assert send(team, whole, form).status_code == 409


def test_undo_takes_back_all_three(team, whole):
    before, form = inbox(team.agent), form_of(team, whole)
    send(team, whole, form | {"draft": form["shown_draft"]})
    take_back(team, whole)
    assert inbox(team.agent) == before
    assert obeyed(team.teammate.agent) == []
    assert team.api.learning(whole)["promoted_to"]
    team.api.expect(409, "POST", f"/escalations/{whole}/undo")


def test_the_guard_says_the_lesson_as_it_was_reworded_but_a_skill_cannot(team, whole):
    form = form_of(team, whole) | {"lesson": "Run `uv run`."}
    assert send(team, whole, form | {"draft": form["shown_draft"]}).status_code == 422
    assert obeyed(team.teammate.agent) == []
    send(team, whole, form)
    assert obeyed(team.teammate.agent) == [("Run `uv run`.", [REPO])]
    team.review()
    assert (inbox(team.agent), team.api.drafts()[0]["status"]) == ([], "draft")


def test_a_guard_that_changed_since_it_was_read_approves_nothing(team, whole):
    form = form_of(team, whole)
    learn(team.agent, command="git push")
    page = send(team, whole, form)
    assert page.status_code == 409
    assert [is_ticked for *_, is_ticked in page.context["form"].guards] == [False]
    assert team.api.learning(whole)["lesson"]["trust"] == "observed"


def test_an_unticked_guard_stays_its_persons_and_asks_no_more(team, whole):
    answer(team, "accept", only_lesson=True)
    report(team.agent, "python", "stop")
    assert (len(obeyed(team.agent)), obeyed(team.teammate.agent), inbox(team.agent)) == (1, [], [])


def test_dismissing_a_waiting_lesson_is_not_asked_again_and_can_be_undone(team, whole):
    answer(team, "decline")
    team.review()
    assert (inbox(team.agent), obeyed(team.agent)) == ([], [])
    take_back(team, whole)
    assert kinds(team.agent) == ["lesson"]


def test_a_waiting_lesson_can_be_snoozed(team, whole):
    send(team, whole, {"snooze": "7"})
    assert inbox(team.agent) == []
    take_back(team, whole)
    assert kinds(team.agent) == ["lesson"]


def test_resolving_over_the_api_approves_no_guard(team):
    pk = team.agent.send(no_python(), no_python())
    team.review()
    learn(team.agent)
    team.api.post(f"/escalations/{pk}/resolve", lesson=ADVICE)
    assert (obeyed(team.teammate.agent), inbox(team.agent)) == ([], [])


def test_guards_about_other_things_keep_their_own_words_and_repos(team):
    pk = learn(team.agent)["learning"]
    learn(team.teammate.agent)
    learn(team.agent, key="pip", command="pip", lesson="Use `uv pip`.", repo=OTHER_REPO)
    team.review()
    assert len(inbox(team.agent)[0]["parts"]) == 2
    send(team, pk, form_of(team, pk) | {"lesson": "Look for it first."})
    assert ("Use `uv pip`.", [OTHER_REPO]) in obeyed(team.admin.agent)
    assert len(obeyed(team.teammate.agent)) == 2


def test_a_returned_guard_is_switched_off_without_losing_its_lesson(team):
    guard = team.api.post("/guards", **PNPM)
    report(team.agent, guard["id"], *["override"] * limits.GUARD_RETURN_OVERRIDES)
    assert (kinds(team.agent), kinds(team.teammate.agent)) == (["guard"], [])
    team.review()
    assert team.project.notifications.get(text__contains="overridden").member == team.owner.member
    answer(team, "decline")
    assert (obeyed(team.agent), team.agent.recalled(query="pnpm")) == ([], [PNPM["lesson"]])
    take_back(team, guard["learning"])
    answer(team, "accept")
    assert (len(obeyed(team.agent)), Guard.objects.get().asks) == (1, False)


def test_items_are_ordered_by_sessions_calls_and_time_and_recent_before_stale(team):
    def fail(name, sessions, **fields):
        output = f"fatal: the {name} is in no state for that"
        events = [failure(command=name, output=output, session=one, **fields) for one in sessions]
        return team.agent.send(*events)

    long_ago = (timezone.now() - timedelta(days=200)).isoformat()
    stale = fail("walrus", "abcdefghi", occurred_at=long_ago)
    few = fail("otter", "aaa")
    calls = fail("badger", "aaaaa")
    sessions = fail("heron", "abc")
    slow = fail("stoat", "aaa", recovery=recovery("stoat") | {"seconds": 10**12})
    team.review()
    assert [item["learning"] for item in inbox(team.agent)] == [slow, sessions, calls, few, stale]
    assert inbox(team.agent)[0]["cost"] == "3× in 1 session, 15 min"


@pytest.mark.slow
@pytest.mark.parametrize(
    "arrive",
    [
        lambda team: team.agent.send(no_python(recovery=recovery("python3 x.py"))),
        lambda team: learn(team.agent),
    ],
    ids=["a recovery", "a guard"],
)
def test_a_snoozed_question_is_asked_again_once_when_its_proposal_arrives(team, arrive):
    pk = team.agent.send(no_python(), no_python())
    team.review()
    for expected in (1, 0):
        send(team, pk, {"snooze": "30"})
        arrive(team)
        team.review()
        assert ["python3" in item["proposal"] for item in inbox(team.agent)] == [True] * expected


@pytest.fixture
def elsewhere(team):
    """A mistake with an approved lesson and guard in one repo, that repeats in another."""
    guard = learn(team.agent)
    team.api.post(f"/guards/{guard['id']}/approve", revision=1)
    team.agent.send(no_python())
    team.agent.send(no_python(repo=OTHER_REPO))
    team.review()
    assert inbox(team.agent) == []
    team.agent.send(no_python(repo=OTHER_REPO))
    team.review()
    learn(team.teammate.agent, repo=OTHER_REPO)
    [item] = inbox(team.agent)
    assert (item["kind"], item["proposal"]) == ("other-repo", ADVICE)
    assert item["question"].endswith("Apply it here too?")
    return item["learning"]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["page", "inbox", "escalations"])
def test_apply_it_here_too_widens_the_lesson_and_its_guard(team, elsewhere, where):
    if where == "page":
        send(team, elsewhere, form_of(team, elsewhere))
    elif where == "inbox":
        answer(team, "accept")
    else:
        team.api.post(f"/escalations/{elsewhere}/resolve", lesson=ADVICE)
    assert obeyed(team.admin.agent) == [(ADVICE, [REPO, OTHER_REPO])]


def test_not_here_keeps_the_lesson_and_is_not_asked_again(team, elsewhere):
    team.api.post(f"/escalations/{elsewhere}/dismiss")
    take_back(team, elsewhere)
    assert kinds(team.agent) == ["other-repo"]
    answer(team, "decline")
    team.agent.send(no_python(repo=OTHER_REPO), no_python(repo=OTHER_REPO))
    team.review()
    assert (inbox(team.agent), team.status(elsewhere)) == ([], "promoted")
    assert team.teammate.agent.pushed(no_python()) == [ADVICE]


def test_only_a_lasting_correction_asks_and_only_its_person(team):
    said = {"type": "correction"}
    team.agent.send(said | {"id": "1", "text": "No, the other file."})
    team.agent.send(said | {"id": "2", "text": "No, never use tabs.", "fact": "Never use tabs."})
    assert [item["title"] for item in inbox(team.agent)] == ["No, never use tabs."]
    assert inbox(team.admin.agent) == []
    assert "the other file" in team.owner.browser.get(team.url("corrections")).text
    assert "never use tabs" in team.owner.browser.get(team.url("inbox")).text
    answer(team, "decline")
    assert inbox(team.agent) == []


def test_an_agents_draft_memory_and_import_ask_owners_only(team):
    team.agent.post("/drafts", kind="rule", content="- Be kind.")
    team.agent.remember("Walrus")
    team.agent.post("/imports", entries=[{"kind": "note", "path": "a.md", "context": "x"}])
    assert sorted(kinds(team.teammate.agent)) == ["draft", "import", "memory"]
    assert inbox(team.viewer.agent) == []


def test_accepting_needs_the_revision_that_was_read_and_a_lesson(team):
    team.escalated()
    answer(team, "accept", 409, revision="other", lesson="Words.")
    answer(team, "accept", 422)
    answer(team, "accept", lesson="Words.")
    assert team.teammate.agent.pushed(failure()) == ["Words."]


def missing(api, path, lesson, **fields):
    output = f"cat: {path}: No such file or directory"
    event = failure(command=f"cat {path}", output=output, repo=REPO, **fields)
    guard = {"reads": f"/{path}", "unless_exists": f"/{path}", "command": ""}
    return learn(api, key=path, lesson=lesson, event=event, **guard)["learning"]


def test_the_wrong_folder_is_named_and_offered_without_other_missing_paths(team):
    reminder = folders.REMINDER.format(wrong="web", name="docs")
    pk = missing(team.agent, "notes/a.md", "`notes/a.md` does not exist.")
    worked = recovery("cat /repo/docs/b.md")
    assert missing(team.agent, "docs/b.md", reminder, recovery=worked) == pk
    team.review()

    [item] = inbox(team.api)

    assert (item["title"], item["proposal"]) == (folders.TITLE, folders.ADVICE)
    assert [reminder in part["text"] for part in item["parts"]] == [True]
