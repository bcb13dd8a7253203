import pytest
from django.core.management import call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from learnings.models import Learning, SearchEntry
from learnings.search import index
from tests.support.team import failure, missing


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("The migrations were locked", "migration locking"),
        ("ModuleNotFoundError at start", "not found"),
        ("Edit settings.py, or it can't start", "settings.py can't"),
        ("Kubernetes ate the pod", "kuber"),
        ("Перезапустите сервер", "перезапустите"),
    ],
)
def test_a_search_finds_its_own_learning(team, text, query):
    team.api.record("Something else entirely")
    wanted = team.api.record(text)
    assert team.api.found(q=query) == [wanted]


def test_chinese_and_korean_words_each_find_their_own(team):
    stored = {"备份": "部署之前先备份数据库", "백업": "배포 전에 백업하세요"}
    ids = {word: team.api.record(text, lesson=text) for word, text in stored.items()}
    for word, text in stored.items():
        assert team.api.found(q=word) == [ids[word]]
        assert team.api.recalled(query=word) == [text]
    assert team.api.recalled(query="部署之前要备份吗", mode="push") == [stored["备份"]]
    assert team.api.found(q='c++ "foo -bar?') == team.api.recalled(query='c++ "foo -bar?') == []


def test_the_terms_for_projects_tasks_and_tags_are_not_words(team):
    team.api.record("walrus", lesson="Mind it.", task_slug="zoo", tags=["sea"])
    for query in ("project", "task", "tag", f"project:{team.project.pk}"):
        assert team.api.found(q=query) == team.api.recalled(query=query) == []


def test_evidence_lessons_tags_and_slugs_are_searched(team):
    pk = team.agent.send(failure())
    team.api.expect(200, "PATCH", f"/learnings/{pk}", {"lesson": "Stop gunicorn.", "tags": ["ops"]})
    for query in ("migrate.py", "gunicorn", "ops", team.api.learning(pk)["slug"]):
        assert team.api.found(q=query) == [pk]


def test_a_subject_that_arrives_late_is_found(team):
    pk = team.agent.send(*(missing("yaml") for _ in range(10)))
    team.agent.send(missing("pandas"))
    assert team.api.found(q="pandas") == [pk]


def test_an_edit_takes_the_old_words_out(team):
    pk = team.api.record("walrus")
    team.api.expect(200, "PATCH", f"/learnings/{pk}", {"context": "narwhal"})
    assert (team.api.found(q="walrus"), team.api.found(q="narwhal")) == ([], [pk])


def test_the_closer_match_comes_first_and_other_projects_never(team):
    close = team.api.record("Docker cache")
    loose = team.api.record("A long story about builds, in which docker has a cache and much else")
    team.outsider.api.record("Docker cache")
    assert team.api.found(q="docker cache") == [close, loose]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("\"'*:&|!()-+^\\%?\x00 aé备NEAR", max_size=12) | st.text(max_size=12))
def test_no_query_is_taken_as_syntax(team, query):
    assert team.api.recalled(query="", task_slug=query, tags=[query]) == []
    assert team.api.found(q=query) == team.api.recalled(query=query) == []


@pytest.mark.parametrize("word", ["permissions", "Dependencies", "ansible", "ModuleNotFoundError"])
def test_a_word_is_found_at_every_letter_of_typing_it(team, word):
    pk = team.api.record(f"Check the {word} first")
    for length in range(1, len(word) + 1):
        assert team.api.found(q=word[:length]) == [pk], word[:length]
        assert team.api.found(q=f"check {word[:length]}") == [pk], word[:length]


@pytest.mark.database
@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("ห้ามลบไฟล์บันทึกก่อนทำสำเนา", "ไฟล์บันทึก"),
        ("ຫ້າມລຶບຖານຂໍ້ມູນນີ້", "ຖານຂໍ້ມູນ"),
        ("សូមកុំលុបឯកសារនេះ", "ឯកសារ"),
        ("ဒီဖိုင်ကိုမဖျက်ပါနဲ့", "ဖိုင်"),
    ],
)
def test_a_word_is_found_in_a_script_without_spaces(team, text, word):
    team.api.record("ตรวจสอบสิทธิ์ของผู้ใช้")
    pk = team.api.record(text, lesson=text)
    for length in range(1, len(word) + 1):
        assert pk in team.api.found(q=word[:length]), length
    assert team.api.found(q=word) == [pk]
    assert team.api.recalled(query=word) == [text]


def test_a_search_keeps_the_chosen_order(team):
    close = team.api.record("Locked")
    repeated = team.agent.send(failure(), failure())
    latest = team.api.record("A long story in which a door was locked, among much else")
    assert team.api.found(q="locked")[0] == close
    assert team.api.found(q="locked", sort="count")[0] == repeated
    assert team.api.found(q="locked", sort="recent")[0] == latest


@pytest.mark.database
def test_every_event_of_a_group_is_searched(team):
    pk = team.agent.send(*(missing("yaml", command="python a.py") for _ in range(30)))
    assert team.agent.send(missing("yaml", command="python unblocking_libraries.py")) == pk
    for query in ("unblocking", "unblocki", "library python", "librarie"):
        assert team.api.found(q=query) == [pk], query
    assert team.api.found(q="locking") == team.api.found(q="unblocking walrus") == []


@pytest.mark.database
def test_the_index_can_be_made_again(team):
    ids = [team.api.record("walrus"), team.agent.send(failure())]
    entries = list(SearchEntry.objects.order_by("pk").values())
    assert not index.outdated(Learning.objects.all())
    SearchEntry.objects.filter(pk=ids[0]).delete()
    SearchEntry.objects.update(about="", labels="project:1")
    assert index.outdated(Learning.objects.all()).count() == 2
    call_command("rebuild_search_index")
    assert list(SearchEntry.objects.order_by("pk").values()) == entries
    assert team.api.found(q="walrus") == ids[:1]


def test_a_page_and_its_fragment_are_cached_apart(team):
    for headers in ({}, {"HX-Request": "true"}):
        response = team.owner.browser.get(team.url("learnings"), {"q": "a"}, headers=headers)
        assert "HX-Request" in response["Vary"]
