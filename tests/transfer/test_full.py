"""The full export, and loading it into an empty project."""

import copy
import gzip
import json

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import OperationalError, transaction
from django_q.models import Schedule
from hypothesis import HealthCheck, Phase, given, settings

from learnings.models import Learning, SearchEntry
from selfimprove.core import fingerprint, limits
from selfimprove.core.vocabulary import Role
from selfimprove.crons.models import TempJob
from selfimprove.formats.exports import full
from selfimprove.projects import tokens
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Conflict, Forbidden, Invalid
from selfimprove.projects.models import User
from selfimprove.transfer.full.tables import LEFT_OUT, SETTINGS, TABLES
from selfimprove.transfer.full.upgrading import CHANGED_AFTER, Change
from tests.learnings.test_secrets import everything_stored
from tests.support import fake_secrets, moves
from tests.support.awkward_text import awkward
from tests.support.moves import VERSION_1, document, load, new_project, stored
from tests.support.team import Api, failure, missing


@pytest.fixture
def sample():
    """What version 1 wrote of the project of `moves.live_in`. Never write it again."""
    return json.loads(VERSION_1.read_text())


@pytest.fixture
def admin(team):
    return team.admin.actor


def test_every_model_is_exported_or_left_out_for_a_reason():
    ours = ("learnings", "reviews", "selfimprove")
    labels = [one._meta.label for one in apps.get_models() if one.__module__.startswith(ours)]
    listed = [SETTINGS.label, *(table.label for table in TABLES), *LEFT_OUT]
    assert sorted(labels) == sorted(listed)


def test_a_project_moves_with_nothing_lost_and_carries_on(team, admin):
    moves.live_in(team)
    before, exported, there = stored(team.project), document(admin), new_project(team)
    assert [name for name, rows in before.items() if not rows] == []

    loaded = load(exported, there)

    assert (loaded.new, loaded.notes) == (loaded.entries, [])
    assert stored(there.project) == before
    there.project.refresh_from_db()
    again = document(there)
    assert again["tables"] == exported["tables"]
    assert again["settings"] == exported["settings"]
    assert again["settings"]["time_zone"] == "Europe/Berlin"

    api = Api(tokens.issue(there.member, Role.AGENT))
    assert api.learning(api.send(missing("toml")))["count"] == 4
    assert api.pushed(failure()) == ["Stop the dev server first."]
    assert len(api.found(q="备份")) == 1
    assert Schedule.objects.filter(
        args=there.project.jobs.get().pk, name__contains="renew"
    ).exists()


@pytest.mark.slow
@settings(
    max_examples=12,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(awkward(), awkward(), awkward(60))
def test_any_text_moves_unchanged(team, first, second, short):
    api = team.admin.api  # its token has to outlive the rollback
    with transaction.atomic():
        api.record(first, lesson=second, issue=second, title=short, area=short, tags=[short])
        api.send(failure(command=second, output=first, session=short, agent=short))
        api.post("/memory", text=second)
        api.post("/drafts", kind="rule", name=short, content=first)
        api.post("/crons", purpose=short, at="2099-01-01T10:00:00Z", message=first)
        there = new_project(team)
        load(moves.files(team.admin.actor, "json")[full.NAME].encode(), there)
        assert stored(there.project) == stored(team.project)
        transaction.set_rollback(True)


def test_a_change_of_tables_or_columns_raises_the_version(sample):
    """An older server then says "upgrade", and not that the file is broken."""
    then = {name: set(rows[0]) for name, rows in sample["tables"].items()}
    now = {one.name: {"id", *(it.name for it in [*one.columns, *one.links])} for one in TABLES}
    assert now == then or sample["version"] < full.VERSION


def test_tables_and_columns_that_an_earlier_version_lacked_get_their_defaults(admin, sample):
    learning = sample["tables"]["learnings"][0]
    kept = ("id", "slug", "title", "type", "first_seen", "last_seen", "status_since")
    tables = {"learnings": [{name: learning[name] for name in kept}]}
    assert load(sample | {"tables": tables, "settings": {}}, admin).new == 1
    assert admin.project.learnings.get().status == "raw"


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: json.dumps(json.loads(text), indent=4, sort_keys=True).encode(),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["as it is", "on Windows", "by jq", "gzipped"],
)
def test_a_file_of_version_1_loads_whole_however_it_was_saved(admin, sample, saved):
    assert load(saved(VERSION_1.read_text()), admin).notes == []
    now = document(admin)["tables"]
    for key in sample["tables"]["grouping_keys"]:
        key["version"] = fingerprint.VERSION
    for name, rows in sample["tables"].items():
        change = CHANGED_AFTER[1].get(name, Change())
        for old, new in zip(rows, now[name], strict=True):
            kept = {column: old[column] for column in old if column not in change.dropped}
            assert {column: new[change.renamed.get(column, column)] for column in kept} == kept


def test_an_old_row_is_renamed_then_filled_then_trimmed(admin, sample, monkeypatch):
    for row in sample["tables"]["tags"]:
        row["word"], row["loud"] = row.pop("name"), True
    change = Change(
        renamed={"word": "name"},
        fill=lambda row: {"name": row["name"].upper()} if row["loud"] else {},
        dropped=("loud",),
    )
    monkeypatch.setitem(CHANGED_AFTER[1], "tags", change)
    with pytest.raises(Invalid, match="Row 1 of tags"):
        load(
            sample | {"version": full.VERSION, "tables": {"tags": sample["tables"]["tags"]}}, admin
        )
    load(sample, admin)
    assert admin.project.learnings.filter(tags__name="DB").exists()


def test_a_dry_run_and_a_second_load_change_nothing(team, admin, sample):
    empty = everything_stored()
    assert load(sample, admin, dry_run=True).new > 0
    assert everything_stored() == empty

    load(sample, admin)
    team.agent.send(failure())
    once = everything_stored()
    again = load(sample, admin)
    assert (again.new, again.is_repeat) == (0, True)
    assert everything_stored() == once


def test_a_load_whose_index_cannot_be_written_leaves_nothing(admin, sample, monkeypatch):
    def busy(*_, **__):
        raise OperationalError("database is locked")

    with monkeypatch.context() as patch:
        patch.setattr(SearchEntry.objects, "bulk_create", busy)
        with pytest.raises(OperationalError):
            load(sample, admin)
    assert not admin.project.learnings.exists()
    load(sample, admin)
    assert admin.project.learnings.exists()
    assert not admin.project.learnings.filter(search_entry=None).exists()


def test_another_persons_reminder_that_has_fired_stays_as_fired(admin, sample):
    [job] = sample["tables"]["jobs"]
    fired = {"status": "completed", "outcome": "done", "result": "Reminded its owner."}
    job |= fired | {"action": "reminder", "owner": "owner", "awaits_agent": True}
    assert load(sample, admin).notes == []
    assert admin.project.jobs.filter(**fired, awaits_agent=False).exists()


def test_only_an_empty_project_takes_it_though_nightly_reviews_may_have_run(team, admin, sample):
    team.review()
    pk = team.api.record()
    with pytest.raises(Conflict, match="only into an empty project, and this one has learnings"):
        load(sample, admin)
    team.api.expect(200, "DELETE", f"/learnings/{pk}")
    assert load(sample, admin).new


def test_a_later_export_is_not_taken_for_the_one_that_was_loaded(team, admin):
    pk, there = team.api.record(lesson="One."), new_project(team)
    load(document(admin), there)
    team.api.teach(pk, "Two.")
    with pytest.raises(Conflict):
        load(document(admin), there)


def test_agents_and_viewers_cannot_load(team, sample):
    for api in (team.admin.agent, team.viewer.api):
        assert "owner or admin" in api.expect(403, "POST", "/export/load", sample)["detail"]
    with pytest.raises(Forbidden):
        load(sample, Actor(team.project, team.admin.user, Role.AGENT))
    assert not Learning.objects.exists()


def test_an_owner_changes_no_setting(team, sample):
    notes = team.api.expect(200, "POST", "/export/load", sample)["notes"]
    assert "The settings and the areas' owners are left out: they need an admin." in notes
    team.project.refresh_from_db()
    assert (team.project.time_zone, team.project.areas.count()) == ("Asia/Kolkata", 0)


def test_people_who_are_not_members_get_no_account_and_no_access(team, sample):
    there = new_project(team, team.teammate)
    there = Actor(there.project, there.user, Role.ADMIN)
    loaded = load(sample, there)

    assert loaded.notes == [
        'Not members here, so shown with "(imported)" after their names: owner.'
    ]
    stand_in = User.objects.get(username="owner (imported)")
    assert (stand_in.is_active, stand_in.has_usable_password()) == (False, False)
    assert {one.user for one in there.project.members.all()} == {there.user, stand_in}
    # Whoever loads the file is taken for whoever exported it.
    assert {one.author for one in there.project.memory.filter(is_private=True)} == {there.user}
    assert {row["user"] for row in document(there)["tables"]["events"]} == {"owner", "teammate"}


def test_no_job_fires_late_or_for_somebody_else(team, admin, sample):
    [job] = sample["tables"]["jobs"]
    sample["tables"]["jobs"] += [
        job | {"id": 2, "slug": "late", "due_at": "2020-01-01T00:00:00Z"},
        job | {"id": 3, "slug": "theirs", "owner": "owner", "action": "task"},
        job
        | {
            "id": 4,
            "slug": "waiting",
            "owner": "owner",
            "action": "task",
            "status": "completed",
            "awaits_agent": True,
        },
    ]
    assert len(load(sample, admin).notes) == 3
    assert [one.slug for one in TempJob.objects.exclude(status="cancelled")] == [job["slug"]]
    assert not TempJob.objects.filter(awaits_agent=True).exists()


def test_a_draft_that_would_not_pass_the_gate_is_withdrawn(admin, sample):
    for draft in sample["tables"]["drafts"]:
        draft["status"], draft["content"] = "approved", moves.PATCH.replace("run.bat", "../x")
    assert len(load(sample, admin).notes) == len(sample["tables"]["drafts"]) - 1
    live = admin.project.drafts.filter(status="approved")
    assert [draft.kind for draft in live] == ["rule"]


def test_a_secret_in_any_column_is_refused_or_redacted(admin, sample):
    """Each text of each table's first row gets one. Where that is refused, it is put back."""
    with transaction.atomic():
        load(sample, admin)
        sample = document(admin)  # under today's names
        transaction.set_rollback(True)
    secret, tables = fake_secrets.github_token(), sample["tables"]
    clean = copy.deepcopy(tables)
    tables["events"][0]["recovery"]["steps"] = [secret]
    for table in (one for one in TABLES if tables[one.name]):
        row = tables[table.name][0]
        for column in table.columns:
            is_text = column.get_internal_type() in ("CharField", "TextField", "SlugField")
            if is_text and not column.choices:
                row[column.name] = secret
    tables["timeline"][0]["by"] = sample["settings"]["frame"] = secret
    for _ in TABLES:
        try:
            load(sample, admin)
            break
        except Invalid as refusal:
            said = str(refusal)
        assert secret[4:20] not in said
        name = said.split()[3]
        for column in tables[name][0]:
            if f" {column}: " in said:
                tables[name][0][column] = clean[name][0][column]
    assert admin.project.learnings.first().title == "[REDACTED]"
    assert secret[4:20].lower() not in everything_stored()


def test_the_new_projects_own_terms_are_redacted_and_kept(team, admin, sample):
    team.project.redaction_terms = "dev server"
    team.project.save()
    load(sample, admin)
    team.project.refresh_from_db()
    assert team.project.redaction_terms == "dev server"
    assert "dev server" not in json.dumps(document(admin))


def test_a_password_that_the_output_echoes_is_redacted_too(admin, sample):
    secret = fake_secrets.password()
    sample["tables"]["events"][0] |= {
        "command": f"mysql -p{secret} db",
        "output": f"bad '{secret}'",
    }
    load(sample, admin)
    assert secret.lower() not in everything_stored()


def changed(table, **columns):
    def change(sample):
        sample["tables"][table][0].update(columns)
        return sample

    return change


def another_learnings_lesson(sample):
    one, other = [row for row in sample["tables"]["learnings"] if row["lesson"]][:2]
    one["lesson"], other["lesson"] = other["lesson"], one["lesson"]
    return sample


BAD_FILES = {
    "version 3, and this server reads up to version 2": lambda it: it | {"version": 3, "tables": 0},
    "Upgrade the server": lambda it: {"tables": {"new": [1]}, "format": it["format"], "version": 3},
    "version is a whole number": lambda it: it | {"version": "1"},
    "cut off after": lambda it: json.dumps(it).encode()[:-2],
    "cut off": lambda it: gzip.compress(json.dumps(it).encode())[:-20],
    "cut off before its first row": lambda it: b"",
    "stops being JSON in UTF-8 before": lambda it: json.dumps(it).encode("utf-16"),
    "stops being JSON in UTF-8 after": lambda it: json.dumps(it).encode() * 2,
    "not a full export": lambda it: {"type": "error", "lesson": "Not one."},
    "This is not a full": lambda it: b'{"a":' + b"[" * 100_000,
    "a table named tokens": lambda it: it | {"tables": {"tokens": [{}]}},
    "A row of an export holds": changed("events", output="x" * 5_000_000),
    "time_zone: Value error": lambda it: it | {"settings": {"time_zone": "Mars/Olympus"}},
    "Row 1 of events is not valid: project": changed("events", project=1),
    "Row 1 of tags is not valid": lambda it: it | {"tables": {"tags": [None]}},
    "status: Input should be": changed("learnings", status="blessed"),
    "count: Input should be less": changed("learnings", count=2**31),
    "slug: String should match": changed("learnings", slug="../up"),
    "name: String should match": changed("drafts", name="../up"),
    "10,000 characters at most": changed("lessons", text="x " * limits.LESSON_LENGTH + "x"),
    "500 characters at most": changed("memory", text="x" * 501),
    "write active hours like": changed("heartbeats", active_hours="always"),
    "Two rows of tags have the id 2": changed("tags", id=2),
    "A row of events points to row 999 of learnings": changed("events", learning=999),
    "rows do not fit together": changed("memory", text=""),
    "the lesson of another": another_learnings_lesson,
}


def test_a_bad_file_gets_its_reason_and_changes_nothing(admin, sample):
    before = everything_stored()
    for reason, spoil in BAD_FILES.items():
        with pytest.raises(Invalid, match=reason):
            load(spoil(copy.deepcopy(sample)), admin)
    assert everything_stored() == before


def test_an_upload_is_limited_packed_and_unpacked(team, admin):
    with pytest.raises(Invalid, match=r"1,000 bytes at most, unpacked.*load_export"):
        load(gzip.compress(VERSION_1.read_bytes()), admin, limit=1_000)
    too_long = str(limits.REQUEST_BYTES + 1)
    answer = team.api.client.post("/api/v1/export/load", CONTENT_LENGTH=too_long)
    assert (answer.status_code, "gzipped" in answer.json()["detail"]) == (422, True)


def test_the_operator_can_load_a_file_on_the_servers_machine(team, capsys):
    with pytest.raises(CommandError, match="There is no project"):
        call_command("load_export", "nowhere", VERSION_1)
    call_command("load_export", team.project.slug, VERSION_1)
    assert "New: " in capsys.readouterr().out
    assert team.api.found(q="yaml")
