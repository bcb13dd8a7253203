import pytest

from learnings.models import Learning
from tests.support.stock import stock
from tests.support.team import failure

ONE, TWO = "example.com/one/api", "example.com/two/api"
DOCKER = [
    (
        "Docker layer caching",
        "Copy the lock file before the source, so docker build reuses layers.",
    ),
    ("Slow image builds in CI", "Use BuildKit cache mounts for pip in Docker."),
    ("Docker cache is lost on each commit", "Keep the build context small with .dockerignore."),
]


def routine(count):
    jobs = ["build", "deploy", "restart", "migrate", "monitor", "scale", "back up", "audit"]
    for number in range(count):
        job = jobs[number % len(jobs)]
        yield f"Service {number} failed to {job}", f"Write flag {number} before you {job} it."


@pytest.mark.slow
def test_of_5000_lessons_a_push_brings_the_three_that_matter_or_nothing(team):
    team.api.record(DOCKER[0][0], lesson=DOCKER[0][1])
    stock(team.project, [*routine(4_997), *DOCKER[1:]])
    ask = {"mode": "push", "budget": 1_600}

    answer = team.agent.post("/recall", query="speed up the docker build", **ask)
    assert {lesson["text"] for lesson in answer["lessons"]} == {text for _, text in DOCKER}
    assert all(text in answer["text"] for _, text in DOCKER)
    assert len(answer["text"]) <= 1_600
    assert team.agent.post("/recall", query="write a birthday poem", **ask)["text"] == ""


def test_a_rare_word_outweighs_common_ones(team):
    stock(team.project, [("Walrus", "Feed the walrus."), *routine(40)])
    assert team.api.recalled(query="service flag for the walrus")[0] == "Feed the walrus."


def test_words_in_the_same_order_rank_higher(team):
    stock(team.project, [("A", "Clear pool lock file."), ("B", "Clear file pool lock.")])
    assert team.api.recalled(query="lock file")[0] == "Clear pool lock file."


@pytest.mark.parametrize("query", ["not found", "ModuleNotFoundError", "loadModule", "importing"])
def test_a_lesson_is_found_by_stems_and_by_the_parts_of_identifiers(team, query):
    team.api.record("ModuleNotFoundError on imports", lesson="Activate the venv.")
    assert team.api.recalled(query=query) == ["Activate the venv."]


def test_the_one_lesson_with_all_of_several_common_words_comes_first(team):
    words = ["cache", "queue", "proxy"]
    others = ((f"Note {number}", f"Mind {words[number % 3]} {number}.") for number in range(900))
    stock(team.project, [("Note", "The proxy has a queue and a cache."), *others])
    found = team.api.recalled(query="cache queue proxy")
    assert (found[0], len(found)) == ("The proxy has a queue and a cache.", 5)


def test_better_matches_that_may_not_be_served_hide_no_lesson(team):
    stock(team.project, ((f"Walrus {number}", "Feed the walrus.") for number in range(90)))
    stock(team.project, routine(200))
    Learning.objects.update(status="dismissed")
    team.api.record("A long story", lesson="Somewhere in it stands a flag.")
    assert team.api.recalled(query="walrus flag") == ["Somewhere in it stands a flag."]


def test_another_projects_lessons_move_no_rank(team):
    stock(team.project, [("A", "Mind the walrus."), ("B", "Mind the flag."), ("C", "Wave a flag.")])
    stock(team.outsider.actor.project, (("Walrus", f"Walrus {number}.") for number in range(200)))
    assert team.api.recalled(query="walrus flag")[0] == "Mind the walrus."


@pytest.mark.parametrize("mode", ["pull", "push"])
def test_a_task_slug_or_a_tag_is_enough(team, mode):
    team.api.record(lesson="Bump the version.", task_slug="cut-release")
    team.api.record(lesson="Mind the linker.", tags=["C++", "toolchain"])
    team.api.record(lesson="Mind the runtime.", tags=["C#"], task_slug="cut-release-notes")
    assert team.agent.recalled(task_slug="Cut release", mode=mode) == ["Bump the version."]
    assert team.agent.recalled(tags=["c++", "rust"], mode=mode) == ["Mind the linker."]
    assert team.agent.recalled(tags="rust, cut-release", mode=mode) == []


def test_the_tasks_own_lessons_lead_and_a_tag_lifts_a_match(team):
    team.api.record(lesson="Ask Ann.", task_slug="deploy")
    team.api.record(lesson="Drain the queue slowly.", tags=["ops"])
    stock(team.project, (("Drain the queue", f"Drain queue {number}.") for number in range(40)))
    found = team.api.recalled(query="drain the queue", task_slug="deploy", tags=["ops"], limit=2)
    assert found == ["Ask Ann.", "Drain the queue slowly."]


def test_a_label_gets_no_lesson_past_the_trust_rules(team):
    team.agent.record(lesson="Unread.", task_slug="deploy", tags=["ops"])
    team.api.record(lesson="Elsewhere.", task_slug="deploy", tags=["ops"], repo=TWO)
    assert team.agent.recalled(task_slug="deploy", tags=["ops"], repo=ONE, mode="push") == []


def test_a_failure_without_a_lesson_falls_back_on_the_task(team):
    team.api.record(lesson="Back up first.", task_slug="migrate")
    question = {"failure": failure(), "task_slug": "migrate"}
    assert team.api.recalled(**question) == ["Back up first."]
    team.api.teach(team.agent.send(failure()), "Stop the server.")
    assert team.api.recalled(**question) == ["Stop the server."]


@pytest.mark.parametrize(("verdict", "place"), [("helpful", 0), ("harmful", 2)])
def test_feedback_moves_a_lesson_among_its_equals(team, verdict, place):
    ids = [team.api.record(lesson=f"Docker way {number}.") for number in range(3)]
    team.teammate.agent.post(f"/learnings/{ids[1]}/feedback", verdict=verdict)
    assert team.api.recalled(query="docker")[place] == "Docker way 1."
    assert team.api.briefing()[place] == "Docker way 1."


@pytest.mark.parametrize("end", ["superseded", "deleted", "archived", "dismissed", "moved"])
def test_a_lesson_that_was_served_stops_at_once(team, end):
    lesson, labels = "Stop the dev server.", {"task_slug": "migrate", "tags": ["db"]}
    pk = team.api.record("sqlite3.OperationalError: database is locked", lesson=lesson, **labels)
    questions = [{"query": "dev server"}, {"failure": failure()}, labels]

    def served():
        asked = [{"mode": mode} | one for one in questions for mode in ("pull", "push")]
        answers = [team.agent.recalled(repo=ONE, **question) for question in asked]
        return {lesson in answer for answer in [*answers, team.agent.briefing(repo=ONE)]}

    assert served() == {True}
    learning = Learning.objects.filter(pk=pk)
    {
        "superseded": lambda: team.api.teach(pk, "Leave the dev server running."),
        "deleted": lambda: team.api.call("DELETE", f"/learnings/{pk}"),
        "archived": lambda: learning.update(archived_at=learning.get().last_seen),
        "dismissed": lambda: learning.update(status="dismissed"),
        "moved": lambda: team.api.teach(pk, lesson, repos=[TWO]),
    }[end]()
    assert served() == {False}


def test_opting_out_of_unreviewed_lessons_holds_from_the_next_prompt(team):
    team.agent.record(lesson="Stop the dev server.")
    for opted_in in (True, False):
        team.project.push_unreviewed = opted_in
        team.project.save()
        assert bool(team.agent.recalled(query="dev server", mode="push")) == opted_in


def test_a_prompt_gets_a_lesson_about_a_module_only_if_it_names_the_module(team):
    context = "ModuleNotFoundError: No module named 'yaml'"
    team.api.record(context, lesson="Install the optional parser extras.")
    prompt = "install optional parser extras"
    assert team.agent.recalled(query=prompt, mode="push") == []
    assert team.agent.recalled(query=f"{prompt} for yaml", mode="push")
    assert "about yaml" in team.agent.post("/recall", query=prompt)["text"]
