"""Each format as its own tool expects it, and what no format may hold."""

import csv
import io
import json
import re
import tracemalloc
import zipfile
from datetime import UTC, datetime

import pytest
import yaml
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from learnings.models import Event, Learning
from selfimprove.core.vocabulary import ErrorType
from selfimprove.formats.exports import Format, dot_learnings
from selfimprove.formats.exports.cyber_bye import words
from selfimprove.formats.exports.records import Figures, Learned
from selfimprove.notifications.models import Channel
from selfimprove.projects.models import Token
from selfimprove.transfer import exporting
from tests.support import moves
from tests.support.moves import VERSION_1, files
from tests.support.team import failure


@pytest.fixture
def admin(team):
    moves.load(VERSION_1.read_bytes(), team.admin.actor)
    team.project.refresh_from_db()
    return team.admin.actor


def body(response):
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def rows(team):
    text = body(team.api.client.get("/api/v1/export?format=csv")).decode("utf-8-sig")
    return text, list(csv.DictReader(io.StringIO(text, newline="")))


def test_jsonl_has_keenlycats_keys_in_its_order(team):
    team.api.record("Deploying", lesson='Say "no".\u2028Twice.', tags=["a", "b"], task_slug="t")
    team.agent.send(failure(occurred_at="2026-03-06T10:30:00.5+01:00"))

    def exported(query):
        answer = team.agent.client.get(f"/api/v1/export?format=jsonl{query}")
        return [json.loads(line) for line in body(answer).decode().splitlines()]

    captured, recorded = exported("")
    assert list(captured.items()) == [
        ("timestamp", "2026-03-06T09:30:00Z"),
        ("type", "error"),
        ("severity", "medium"),
        ("context", "python migrate.py"),
        ("issue", "sqlite3.OperationalError: database is locked"),
        ("correction", ""),
        ("lesson", ""),
        ("tags", []),
        ("taskSlug", ""),
    ]
    assert (recorded["tags"], recorded["taskSlug"]) == (["a", "b"], "t")
    assert [record["tags"] for record in exported("&tags=string")] == ["", "a,b"]


def test_dot_learnings_keeps_ids_and_what_people_grep_for(admin):
    written = files(admin, "learnings")
    assert [text.split("\n")[0] for text in written.values()] == [
        "# Learnings",
        "# Errors",
        "# Feature Requests",
    ]
    errors = written[".learnings/ERRORS.md"]
    imported = errors.split("\n---\n")[2]
    assert imported.startswith(
        "\n## [ERR-20260305-A7K] error\n\n**Logged**: 2026-03-05T09:00:00Z\n"
        "**Priority**: high\n**Status**: pending\n"
    )
    assert "\n- Pattern-Key: build.missing-image\n- See Also: ERR-20260301-001\n" in imported
    assert "### Error\n```\nModuleNotFoundError: No module named 'yaml'\n```" in errors
    assert "**Status**: promoted" in errors
    assert re.search(
        r"^## \[FEAT-\d{8}-001\] a_dark_theme$", "".join(written.values()), re.MULTILINE
    )


def test_ids_stay_distinct_and_three_characters_long_on_a_busy_day():
    day = datetime(2026, 3, 5, tzinfo=UTC)
    times = {"first_seen": day, "last_seen": day, "status_since": day}
    same = [Learned(source_id="LRN-20260305-002", status="raw", **times)] * 1_100
    _, parts = next(dot_learnings.files(lambda types: same))
    ids = re.findall(r"^## \[LRN-20260305-(\w{3})\]", "".join(parts), re.MULTILINE)
    assert len(set(ids)) == 1_100
    assert ids[:3] == ["002", "001", "003"]


TIME = r"\d{4}-\d\d-\d\dT[\d:.]+Z"
# The required members of each list, as patterns.
INDEX = {
    "errors": {
        "slug": r"\d{4}-\d\d-\d\d-.+",
        "type": "|".join(ErrorType),
        "severity": "critical|high|medium|low",
        "status": "raw|reviewed|fix-attempted|fixed|escalated|resolved|promoted",
        "captured": TIME,
    },
    "fixes": {"slug": ".+", "error_slug": ".+", "fix_type": "self-fix|owner-fix", "created": TIME},
    "improvements": {
        "slug": ".+",
        "category": "behavioral|factual|code|process|judgment",
        "created": TIME,
    },
    "patterns": {
        "pattern_id": ".+",
        "error_type": "|".join(ErrorType),
        "count": r"[3-9]|\d\d+",
        "first_seen": TIME,
        "last_seen": TIME,
        "status": "active|resolved|monitoring",
    },
    "crons": {
        "cron_id": ".+",
        "type": "permanent|temp",
        "schedule_ist": ".+",
        "purpose": ".+",
        "fire_once": "True|False",
        "auto_delete": "True|False",
        "status": "active|fired|cancelled|expired",
        "created": TIME,
    },
}


def test_the_cyber_bye_index_fits_its_schema_and_the_tree(team, admin):
    team.api.post(f"/escalations/{team.api.escalations()[0]['id']}/dismiss")
    tree = files(admin, "cyber-bye")
    index = json.loads(tree["memory/index.json"])

    assert set(index) == {"version", "updated", "stats", *INDEX}
    for name, members in INDEX.items():
        assert index[name]
        for row in index[name]:
            assert all(re.fullmatch(shape, str(row[key])) for key, shape in members.items()), row
    assert index["stats"]["total_captured"] == Learning.objects.count()
    assert {"total_fixed", "total_escalated", "total_promoted", "fix_rate_pct", "trend"} < set(
        index["stats"]
    )
    in_folders = [path.split("/")[2] for path in tree if path.startswith("errors/")]
    assert in_folders == [row["slug"] for row in index["errors"]]
    linked = [row[key] for row in index["errors"] for key in row if key.endswith("_entry")]
    assert linked
    assert set(linked) <= set(tree)


def test_the_cyber_bye_pages(team, admin):
    team.review()
    team.agent.record("Something else", lesson="An agent's own idea.")
    team.agent.post("/memory", text="Only a guess.", category="rules")
    tree = files(admin, "cyber-bye")

    line = r"## \S+ \d\d:\d\d IST\n- Raw reviewed: \d+ \| Self-fixed: \d+ \| Escalated: \d+ \| Pat"
    assert len(re.findall(line, tree["REVIEW_LOG.md"])) == 2
    assert "Stop the dev server first." in tree["IMPROVEMENT_JOURNAL.md"]
    assert f"- Total captured: {Learning.objects.count()}\n" in tree["STATS.md"]
    assert "| Type | Count | Fixed | Escalated |" in tree["STATS.md"]
    nightly = yaml.safe_load(tree["crons/active/nightly-review.md"].split("---")[1])
    assert (nightly["schedule"], nightly["timezone"]) == ("30 2 * * *", "Europe/Berlin")
    assert "- Always use tabs.\n" in tree["SOUL.md"]
    assert "- Stop the dev server first.\n" in tree["SOUL.md"]
    for unapproved in ("own idea", "pyyaml", "a guess"):
        assert unapproved in "".join(tree.values())
        assert unapproved not in tree["SOUL.md"]


@pytest.mark.parametrize(
    ("counts", "trend"),
    [
        ([2, 1], "insufficient-data"),
        ([9, 3], "improving"),
        ([9, 8], "stable"),
        ([3, 9], "worsening"),
    ],
)
def test_the_trend_compares_the_halves_of_the_month(counts, trend):
    assert words.trend(Figures({}, {}, list(enumerate(counts)))) == trend


def test_no_cell_of_the_csv_is_a_formula_whichever_separator_is_used(team):
    starts = ["=1+1", "+1", "-1", "@SUM(A1)", "＝1+1"]
    for text in starts:
        team.api.record(text, area=text, tags=[text], issue="a;=cmd|x\n+SUM(1)\n- a point")
    text, read = rows(team)

    for column in ("title", "context", "area", "tags"):
        assert [row[column] for row in read] == [f"'{start}" for start in starts]
    assert read[0]["issue"] == "a;'=cmd|x\n'+SUM(1)\n- a point"
    assert not re.search(r"[;\n][=+@]", text)


def test_the_csv_keeps_other_text_as_it_is(team):
    text = '先备份, then "deploy"\n\n# Done'
    team.api.record(text, lesson=text)
    [row] = rows(team)[1]
    assert (row["context"], row["lesson"], row["trust"]) == (text, text, "approved")


@pytest.mark.parametrize("format_", Format)
def test_nothing_private_is_exported(team, format_):
    team.api.record("Shared", lesson="A public lesson.")
    theirs = team.teammate
    theirs.api.post("/memory", text="zanzibar is my diagnosis", private=True)
    shared = theirs.api.post("/memory", text="zanzibar came first", private=True)["id"]
    theirs.api.expect(
        200, "PATCH", f"/memory/{shared}", {"text": "Deploys are on Mondays.", "revision": 1}
    )
    theirs.api.post(f"/memory/{shared}/share", revision=2)
    theirs.api.post("/crons", purpose="Call", at="2099-01-01T10:00:00Z", message="zanzibar")
    for agent in (theirs.agent, team.admin.agent):
        agent.post("/events", events=[{"id": "c", "type": "correction", "text": "no, zanzibar"}])
    team.outsider.api.record("zanzibar")
    team.project.redaction_terms = "zanzibar"
    Channel.objects.create(
        project=team.project, name="Chat", address="json://zanzibar", created_at=timezone.now()
    )

    written = files(team.admin.actor, format_)
    everything = " ".join([*written, *written.values()])
    assert "A public lesson." in everything
    assert ("Mondays" in everything) == (format_ in ("json", "cyber-bye"))
    hashes = [*Token.objects.values_list("secret_hash", flat=True), team.admin.user.password]
    assert [one for one in ["zanzibar", *hashes] if one in everything] == []


def test_your_own_private_memory_goes_only_where_it_stays_private(admin):
    holders = [one for one in Format if "bad knee" in "".join(files(admin, one).values())]
    assert holders == [Format.JSON]


@pytest.mark.slow
def test_memory_use_does_not_grow_with_the_events(team):
    event = Event.objects.get(learning=team.agent.send(failure(output="x " * 4_000)))
    fields = {one.attname: getattr(event, one.attname) for one in Event._meta.fields[1:]}
    Event.objects.bulk_create(Event(**fields | {"uid": number}) for number in range(4_000))
    tracemalloc.start()
    with exporting.download(Format.JSON, by=team.owner.actor, now=timezone.now()).file as file:
        peak, size = tracemalloc.get_traced_memory()[1], file.seek(0, io.SEEK_END)
        tracemalloc.stop()
    assert peak < size / 2


def test_the_page_offers_each_format_even_of_an_empty_project(team):
    page = team.viewer.browser.get(team.url("export")).text
    assert "Load a full export" not in page
    names = []
    for link in re.findall(r'href="([^"]+/download/[^"]+)"', page):
        answer = team.viewer.browser.get(link)
        names.append(answer.headers["Content-Disposition"].split('"')[1])
        content = body(answer)
        if names[-1].endswith(".zip"):
            assert zipfile.ZipFile(io.BytesIO(content)).namelist()
    slug = team.project.slug
    assert set(names) == {
        "selfimprove.json", "learnings.jsonl", "learnings.csv", f"{slug}-learnings.zip",
        f"{slug}-cyber-bye.zip",
    }  # fmt: skip
    assert team.viewer.browser.get(team.url("export-download", "pdf")).status_code == 404
    assert "format" in team.api.expect(422, "GET", "/export?format=pdf")["detail"]


def test_the_page_checks_and_loads_a_full_export(team):
    def upload(content, **button):
        form = {"file": SimpleUploadedFile("selfimprove.json", content), **button}
        return team.admin.browser.post(team.url("export-load"), form, follow=True).text

    whole = VERSION_1.read_bytes()
    assert "Nothing was loaded. The file is cut off" in upload(whole[:5_000])
    assert "The file can be loaded" in upload(whole, check="")
    assert not Learning.objects.exists()
    assert f"Loaded {len(json.loads(whole)['tables']['learnings'])} learnings" in upload(whole)
    assert "has all of that export already" in upload(whole)
