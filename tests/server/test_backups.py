import gzip
import json
import re
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest
import yaml

from selfimprove.client.api import Server
from selfimprove.server.backups import files, making
from tests.support import sample
from tests.support.installation import POSTGRESQL, Installation
from tests.support.transcripts import ClaudeSession
from tests.tools.faults.deployment import MISCOUNTED

pytestmark = [pytest.mark.database, pytest.mark.slow]

NEWER = "INSERT INTO django_migrations (app, name, applied) VALUES ('learnings', '9999_x', '2099')"


def rows(console):
    """All of them, as Django reads them. YAML, unlike JSON, keeps a time's microseconds."""
    dumped = console("manage", "dumpdata", "--all", "--format=yaml", "--exclude=server")
    return {(row["model"], row["pk"]): row["fields"] for row in yaml.load(dumped, yaml.CSafeLoader)}


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def refusal(console, *arguments):
    with pytest.raises(AssertionError, match="Error: ") as refused:
        console(*map(str, arguments))
    return str(refused.value)


def kept_by(restored):
    return restored.partition("is kept in ")[2]


def back_up_during_writes(console, api, path):
    """Gives the events that were acknowledged before it began."""
    acknowledged, done, begun = [], Event(), Event()

    def write():
        for number in count(100, 5):
            batch = [
                sample.failure(number + n, f"Error: step {'abcde'[n]} broke") for n in range(5)
            ]
            acknowledged.extend(
                one["id"] for one in api.post("/events", {"events": batch})["results"]
            )
            begun.set()
            if done.wait(0.03):
                return

    with ThreadPoolExecutor() as threads:
        writer = threads.submit(write)
        begun.wait(60)
        before = list(acknowledged)
        try:
            console("backup", str(path))
            assert len(acknowledged) > len(before), "nothing was written meanwhile"
        finally:
            done.set()
        writer.result()
    return before


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return make_backups(tmp_path_factory.mktemp("source"), POSTGRESQL)


@pytest.fixture(scope="module")
def sqlite_source(source, tmp_path_factory):
    return make_backups(tmp_path_factory.mktemp("source"), None) if POSTGRESQL else source


def make_backups(folder, postgresql):
    server = Installation(folder, postgresql=postgresql)
    made = SimpleNamespace(backup=folder / "backup.db", busy=folder / "busy.db")
    with server.console() as console:
        with server.serving():
            made.token = sample.token(console, "owner")
            owner = Server(server.url, made.token)
            sample.fill(Server(server.url, sample.token(console, "agent")), owner)
            made.acknowledged = back_up_during_writes(console, owner, made.busy)
            made.refused = refusal(console, "restore", made.busy)
            made.deleted = owner.post("/learnings", {"type": "error", "context": "Oops"})["id"]
            owner.request("DELETE", f"/learnings/{made.deleted}")
            made.answers = sample.recalled(owner), sample.searches(owner), sample.lists(owner)
        console("backup", str(made.backup))
        made.rows = rows(console)
    return made


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    server = Installation(tmp_path_factory.mktemp("target"), migrated=False)
    with server.console() as console:
        yield server, console


@pytest.fixture(scope="module")
def on_sqlite(target, tmp_path_factory):
    if not POSTGRESQL:
        yield target
        return
    server = Installation(tmp_path_factory.mktemp("sqlite"), postgresql=None)
    with server.console() as console:
        yield server, console


def test_a_backup_during_writes_is_of_one_moment_and_private(source):
    stored = {uid for (uid,) in sql(source.busy, "SELECT uid FROM learnings_event")}
    assert set(source.acknowledged) <= stored
    assert sql(source.busy, MISCOUNTED) == [(0,)]
    assert sql(source.busy, "PRAGMA foreign_key_check") == []
    assert stat.S_IMODE(source.busy.stat().st_mode) == 0o600
    assert sql(source.backup, "SELECT backup_bytes > 0 FROM server_installation") == [(1,)]


def test_a_restore_has_the_same_rows_and_answers_and_reuses_no_id(sqlite_source, target, machine):
    """When the tests run on PostgreSQL, this is the move to it."""
    source, (server, console) = sqlite_source, target
    console("restore", str(source.backup))
    assert rows(console) == source.rows
    with server.serving("--web-only"):
        api = Server(server.url, source.token)
        assert (sample.recalled(api), sample.searches(api), sample.lists(api)) == source.answers
        assert source.answers[1]["数据库"]
        assert api.post("/learnings", {"type": "error", "context": "New"})["id"] > source.deleted
        assert server.run("recall", "rotating the certificate").stdout  # with its own new token
        if POSTGRESQL:
            machine.env["DATABASE_URL"] = server.env["DATABASE_URL"]
            assert "is running" in machine.run("restore", source.backup, check=False).stderr


def test_a_restore_keeps_what_it_replaces(source, target):
    _, console = target
    console("project", "create", "made-since")
    before = rows(console)
    kept = kept_by(console("restore", str(source.backup)))
    assert rows(console) == source.rows != before
    console("restore", kept)
    assert rows(console) == before


def test_a_token_that_was_revoked_or_removed_since_stays_so(tmp_path):
    with Installation(tmp_path).console() as console:

        def shell(code):
            return console("manage", "shell", "--verbosity=0", "-c", code)

        create = ("token", "create", "--project", "default", "--role", "agent")
        for name in ("kept", "revoked", "removed"):
            console(*create, "--user", name, "--name", name)
        console("backup", str(tmp_path / "backup.db"))
        console(*create, "--name", "later")
        shell("Token.objects.filter(name='revoked').update(revoked_at='2026-01-01T00:00Z')")
        shell("Member.objects.filter(user__username='removed').delete()")
        working = "print(sorted(t.name for t in Token.objects.filter(revoked_at=None)))"
        replaced = kept_by(console("restore", str(tmp_path / "backup.db")))
        assert shell(working) == "['kept']"
        console("restore", replaced)
        assert shell(working) == "['kept', 'later']"


def test_a_restore_refuses_a_running_server(source):
    assert "Stop `selfimprove serve`" in source.refused


def change_a_word(path):
    path.write_bytes(path.read_bytes().replace(b"We deploy from main", b"We deploy from mars"))


def make_foreign(path):
    path.unlink()
    sql(path, "CREATE TABLE recipes (name)")


def make_newer(path):
    sql(path, NEWER)
    files.seal(path)


def break_an_unsealed_copy(path):
    sql(path, "PRAGMA application_id=0")
    path.write_bytes(path.read_bytes()[:-20_000])


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (change_a_word, "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096]), "damaged"),
        (break_an_unsealed_copy, "damaged"),
        (lambda path: path.write_bytes(b""), "not a backup"),
        (lambda path: path.write_bytes(gzip.compress(path.read_bytes())), "unpack it"),
        (make_foreign, "not a backup"),
        (make_newer, "newer version"),
    ],
)
def test_a_restore_refuses_a_bad_file_and_changes_nothing(source, target, tmp_path, spoil, reason):
    server, console = target
    console("login-link")
    bad = tmp_path / "bad ?#%.db"
    shutil.copy(source.backup, bad)
    spoil(bad)
    before = console("manage", "dumpdata", "projects"), set(server.data.glob("backups/*"))
    assert reason in refusal(console, "restore", bad)
    assert (console("manage", "dumpdata", "projects"), set(server.data.glob("backups/*"))) == before


def test_a_backup_replaces_only_another_backup(source, on_sqlite, tmp_path):
    _, console = on_sqlite
    console("login-link")
    notes, earlier = tmp_path / "notes.txt", tmp_path / "earlier.db"
    notes.write_text("Mine")
    assert "is not a backup" in refusal(console, "backup", notes)
    assert "no folder" in refusal(console, "backup", tmp_path / "typo" / "backup.db")
    shutil.copy(source.busy, earlier)
    console("backup", str(earlier))
    assert earlier.read_bytes() != source.busy.read_bytes()
    assert (notes.read_text(), set(tmp_path.iterdir())) == ("Mine", {notes, earlier})


def test_a_damaged_database_is_replaced_and_kept_as_it_was(source, tmp_path):
    server = Installation(tmp_path, postgresql=None, migrated=False)
    damaged = source.backup.read_bytes()[:50_000]
    (server.data / "selfimprove.db").write_bytes(damaged)
    said = server.run("restore", source.backup).stdout.strip()
    assert Path(kept_by(said)).read_bytes() == damaged
    with server.console() as console:
        assert rows(console) == source.rows


def test_a_command_copies_sqlite_before_it_migrates_and_keeps_few_copies(source, on_sqlite):
    server, console = on_sqlite
    console("restore", str(source.backup))
    console("login-link")
    assert list(server.data.glob("backups/before-migration-*")) == []
    for number in range(making.UPGRADE_BACKUPS):
        (server.data / "backups" / f"before-migration-{number}.db").touch()
    database = server.data / "selfimprove.db"
    sql(database, "DROP TABLE server_installation")
    sql(database, "DELETE FROM django_migrations WHERE app = 'server'")

    [copy] = re.findall("as it was in (.+)", console("login-link"))

    assert sql(copy, "SELECT * FROM django_migrations WHERE app = 'server'") == []
    events = "SELECT * FROM learnings_event"
    assert sql(copy, events) == sql(database, events) != []
    assert len(list(server.data.glob("backups/before-migration-*"))) == making.UPGRADE_BACKUPS
    for old in server.data.glob("backups/before-migration-*"):
        old.unlink()


def test_a_database_from_a_newer_version_is_refused_until_a_backup_is_restored(source, on_sqlite):
    server, console = on_sqlite
    console("login-link")
    sql(server.data / "selfimprove.db", NEWER)
    refused = server.run("serve", "--port", "0", check=False)
    assert (refused.returncode, refused.stderr.partition(" of ")[0]) == (
        1,
        "Error: The database is from a newer version",
    )
    kept = kept_by(console("restore", str(source.backup)))
    assert sql(kept, "SELECT count(*) FROM django_migrations WHERE name = '9999_x'") == [(1,)]
    assert "/sign-in/" in console("login-link")


def test_a_restore_replaces_the_key_and_a_local_token_that_it_lacks(source, on_sqlite):
    server, console = on_sqlite
    server.data.mkdir(exist_ok=True)
    config = server.data / "client.json"
    for token, left in [("gone", ""), (source.token, source.token)]:
        config.write_text(json.dumps({"token": token, "local": True}))
        console("restore", str(source.backup))
        assert json.loads(config.read_text())["token"] == left
    console("login-link")
    [(key,)] = sql(source.backup, "SELECT secret_key FROM server_installation")
    assert (server.data / "secret-key").read_text() == key
    console("manage", "new_secret_key")
    console("login-link")
    assert (server.data / "secret-key").read_text() != key


def test_a_plain_scan_after_a_restore_sends_what_the_backup_lacks(tmp_path):
    machine = Installation(tmp_path / "machine")
    transcript = ClaudeSession().bash("mkae", "mkae: command not found", 127).write(tmp_path / "s")
    with machine.serving("--web-only"):
        machine.run("backup", tmp_path / "before.db")
        assert machine.json("scan", transcript)["new"] == 1
    machine.run("restore", tmp_path / "before.db")
    with machine.serving("--web-only"):
        assert machine.json("scan", transcript)["new"] == 1
        assert machine.json("scan", transcript)["tool_calls"] == 0
