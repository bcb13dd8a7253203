"""What each release stored opens whole in today's code. keep_release.py adds a release."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

from selfimprove.client.api import Server
from tests.support import sample
from tests.support.installation import POSTGRESQL, ROOT, Installation, Machine
from tests.support.transcripts import ClaudeSession
from tests.tools import keep_release
from tests.tools.faults.processes import Serve
from tests.tools.keep_release import RELEASES, count_rows

pytestmark = [pytest.mark.database, pytest.mark.slow]

VERSIONS = sorted(path.parent.name for path in RELEASES.glob("*/expected.json"))
RENAMED_TABLES = {"learnings_scope": "learnings_scoperepo"}
GROWING_TABLES = {"learnings_groupkey", "grouping_keys"}  # a better grouping adds its own keys
WORKED_OUT = {"proposal"}  # for each request, by the rules of the version that answers
EXPORTED = {
    "/learnings": ("slug", "title", "status", "count"),
    "/drafts": ("status", "content"),
    "/guards": ("words", "lesson", "state", "trust", "counts"),
    "/rules": ("text",),
}
each_release = pytest.mark.parametrize("release", VERSIONS)


def is_part_of(then, now):
    """A later version may add fields to an answer."""
    if isinstance(then, dict) and isinstance(now, dict):
        return all(key in now and is_part_of(value, now[key]) for key, value in then.items())
    if isinstance(then, list) and isinstance(now, list):
        return len(then) == len(now) and all(map(is_part_of, then, now))
    return then == now


def test_every_release_is_there_to_open():
    assert {"0.1.0", "0.2.0"} <= set(VERSIONS)


def unpack(release, folder):
    with tarfile.open(RELEASES / release / "stored.tar.xz") as archive:
        archive.extractall(folder, filter="tar")
    return json.loads((RELEASES / release / "expected.json").read_bytes())


def assert_same_counts(then, now):
    for table, count in then.items():
        found = now[RENAMED_TABLES.get(table, table)]
        assert found >= count if table in GROWING_TABLES else found == count, table


def assert_same_answers(api, expected):
    for route, items in sample.lists(api, expected["lists"]).items():
        for then, now in zip(expected["lists"][route], items, strict=True):
            for field in then.keys() - WORKED_OUT:
                assert is_part_of(then[field], now[field]), (route, field)
    errors = api.get("/learnings", type="error", sort="count")["items"]
    [top, *_] = api.get("/insights", days=0)["recurring"]  # which is read from the running totals
    assert top["events"] == next(one["count"] for one in errors if one["id"] == top["id"])
    assert sample.searches(api) == expected["searches"]
    assert sample.recalled(api) == expected["recalled"]


@each_release
@pytest.mark.parametrize("file", ["selfimprove.db", "backup.db"])
def test_a_database_or_backup_opens_whole_and_goes_on_working(release, file, tmp_path):
    expected = unpack(release, tmp_path)
    server = Installation(tmp_path, migrated=False)
    with server.console() as console:
        if POSTGRESQL or file == "backup.db":
            console("restore", str(tmp_path / file))
        else:
            server.data.mkdir(exist_ok=True)
            (tmp_path / file).rename(server.data / file)
        console("login-link")  # it migrates, and changes only its own table
        console("backup", str(tmp_path / "new.db"))
        token = sample.token(console, "owner")
    expected["rows"]["projects_signinlink"] += 1
    assert_same_counts(expected["rows"], count_rows(tmp_path / "new.db"))

    # No worker yet: it would catch up on all the nights since the release.
    with server.serving("--web-only"):
        api = Server(server.url, token)
        assert_same_answers(api, expected)
        assert api.get("/learnings", q="certificat")["count"] == 1

        events = [sample.failure(0), sample.failure("after-the-upgrade")]
        replayed, new = api.post("/events", {"events": events})["results"]
        assert (replayed["duplicate"], new["duplicate"]) == (True, False)
        assert [new["learning"]] == expected["searches"]["locked"]
        worker = Serve(server, "worker", "--worker-only")
        try:
            sample.review(api)
        finally:
            worker.stop()


def test_a_released_databases_remotes_and_future_dates_are_mended(tmp_path):
    server = Installation(tmp_path, postgresql=None, migrated=False)
    server.data.mkdir(exist_ok=True)
    old = server.data / "selfimprove.db"
    unpack("0.1.0", tmp_path)
    (tmp_path / old.name).rename(old)
    with closing(sqlite3.connect(old)) as database, database:
        database.execute("UPDATE learnings_event SET repo = 'example.com/Acme/API'")
        database.execute(
            "UPDATE learnings_event SET occurred_at = '2099-01-01 00:00:00' WHERE id = 1"
        )
        database.execute(
            "UPDATE learnings_learning SET last_seen = '2099-01-01 00:00:00' WHERE id = 1"
        )
    server.run("login-link")
    with closing(sqlite3.connect(old)) as database:
        repos = database.execute("SELECT DISTINCT repo FROM learnings_event").fetchall()
        latest = database.execute(
            "SELECT max(occurred_at) FROM learnings_event"
            " UNION SELECT max(last_seen) FROM learnings_learning"
        ).fetchall()
    assert max(latest) < ("2099",)
    assert repos == [("example.com/acme/api",)]
    check = "from tests.support import recount; recount.assert_all_right()"
    server.run("manage", "shell", "-c", f"import sys; sys.path.append({str(ROOT)!r}); {check}")


@each_release
def test_a_full_export_loads_whole(release, site, tmp_path):
    expected = unpack(release, tmp_path)
    file, admin = tmp_path / "selfimprove.json", {"SELFIMPROVE_TOKEN": site.token("admin")}
    site.run("import", file, env=admin)
    site.run("export", "--format", "json", tmp_path / "again", env=admin)
    then, now = (
        json.loads(path.read_bytes())["tables"] for path in (file, tmp_path / "again" / file.name)
    )
    assert_same_counts(*({name: len(rows) for name, rows in it.items()} for it in (then, now)))
    assert sample.recalled(site.api()) == expected["recalled"]
    for route in EXPORTED.keys() & expected["lists"]:
        lists = expected["lists"][route], site.api().get(route)["items"]
        before, after = (
            sorted([item[field] for field in EXPORTED[route]] for item in items) for items in lists
        )
        assert after == before


@pytest.fixture(scope="module", params=VERSIONS)
def upgraded(request, tmp_path_factory):
    """A machine as a release left it, and its server, both on today's code."""
    with keep_release.fixed_folder() as folder:
        machine = Machine(folder / "machine")
        unpack(request.param, folder)
        server = Installation(tmp_path_factory.mktemp("server"), migrated=False)
        server.run("restore", folder / "backup.db")
        with server.serving("--web-only"):
            machine.env["SELFIMPROVE_URL"] = server.url
            token = json.loads((machine.data / "client.json").read_bytes())["token"]
            yield machine, Server(server.url, token)


def test_a_clients_folder_keeps_its_token_spool_pauses_and_exclusions(upgraded):
    machine, api = upgraded
    later = ClaudeSession("scanned", machine.home / "api").bash("make docs").say("Thanks.")
    known = len(later.records)
    later.bash("make site", "make: hugo: not found", 127)
    with keep_release.transcript(machine, "scanned").open("ab") as file:
        file.writelines(later.lines()[known:])
    machine.run("scan")
    words = ("sphinx", "ruff", "hugo", "paused", "excluded")
    found = [api.get("/learnings", q=word)["items"] for word in words]
    assert list(map(bool, found)) == [True, True, True, False, False]
    counts = {one["id"]: one["count"] for items in found for one in items}
    assert sum(counts.values()) == 3


def test_agents_settings_are_renewed_and_then_come_out_without_a_trace(upgraded):
    machine, _ = upgraded
    settings = machine.home / ".claude" / "settings.json"
    for runtime in keep_release.RUNTIMES:
        assert "is your own" not in machine.run("install", runtime).stdout
    assert all(len(groups) == 1 for groups in json.loads(settings.read_bytes())["hooks"].values())
    for runtime in keep_release.RUNTIMES:
        machine.run("uninstall", runtime)
    assert json.loads(settings.read_bytes()) == keep_release.OWN_SETTINGS
    for name in (".codex", ".agents", ".openclaw", ".claude.json", ".claude/skills"):
        assert not (machine.home / name).exists(), name


@pytest.mark.parametrize("runtime", [None, *keep_release.RUNTIMES])
def test_a_synced_workspace_is_still_known_as_ours(upgraded, runtime, tmp_path):
    machine, _ = upgraded
    workspace = shutil.copytree(machine.home / "api", tmp_path / "api")
    options = ("--runtime", runtime) if runtime else ()
    files = machine.json("sync", "--workspace", workspace, *options)["files"]
    assert any("SKILL.md" in file["path"] for file in files)
    assert not [file for file in files if file["action"] in ("skipped", "failed")]
    rules = (workspace / "AGENTS.md").read_text()
    assert rules.startswith(keep_release.OWN_RULES)
    assert rules.count(keep_release.RULE) == 1
