"""What each parser must hold to, whatever its input, and samples to start from."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from selfimprove.client.errors import ClientError
from selfimprove.client.hooks import payload
from selfimprove.client.install import json_text
from selfimprove.client.transcripts import NotATranscript, Scan
from selfimprove.core import corrections, facts, limits, repos
from selfimprove.core.fingerprint import fingerprint
from selfimprove.core.redaction import redact
from selfimprove.core.text import clean, scrub
from selfimprove.core.vocabulary import Trigger
from selfimprove.crons.jobs import times
from selfimprove.formats import patch, skill
from selfimprove.formats.notes import reading
from selfimprove.projects.errors import Invalid
from tests.support import evolution, fake_secrets, notes, transcripts
from tests.support.harmless import HARMLESS
from tests.support.hook_payloads import failed

TOKEN = fake_secrets.github_token()


def redaction(text):
    once = redact(scrub(text))
    assert redact(once) == once
    assert TOKEN not in clean(f"{text} {TOKEN} {text}", limits.OUTPUT_LENGTH)
    assert len(clean(text, 50).encode().decode()) <= 50


def grouping(text):
    command, _, output = text.partition("\n")
    kind = fingerprint("Bash", command, output)
    assert 0 < len(kind.headline) <= limits.TITLE_LENGTH
    assert kind == fingerprint("Bash", command, output)
    repos.normalise(command)


def prompts(text):
    found = facts.find(text, Trigger, corrects=corrections.is_correction(text))
    assert all(0 < len(fact.text) <= limits.MEMORY_LENGTH for fact in found.facts)
    with suppress(Invalid):
        times.read(text, ZoneInfo("Europe/Berlin"), datetime(2026, 3, 28, tzinfo=UTC))


def transcript(text):
    path = Path("session.jsonl")
    path.write_text(text, encoding="utf-8")
    with suppress(NotATranscript):
        assert all(event["id"] for event in Scan(path, None).events())
    with suppress(ClientError):
        payload.parse(text.encode(), []).typed_prompt()


def notes_file(text):
    for name in (".learnings/ERRORS.md", "lessons.md", "MEMORY.md", "learnings.jsonl"):
        read = reading.read_bytes(name, text.encode())
        assert all(one.line >= 1 for one in read.records)
        assert all(one.reason for one in read.skipped)


def drafts_and_settings(text):
    with suppress(patch.InvalidPatch):
        patch.loads(text)
    with suppress(skill.InvalidSkill):
        skill.loads(text)
    with suppress(ValueError):
        if isinstance(before := json_text.loads(text), dict):
            after = json_text.loads(json_text.put(text, ("ours",), 1))
            assert json.dumps(after, sort_keys=True) == json.dumps(
                before | {"ours": 1}, sort_keys=True
            )


def _session(kind):
    session = kind().bash("make", "broken", 2).say("No, wrong.").bash("ninja")
    return b"".join(session.lines()).decode()


_SESSIONS = [transcripts.ClaudeSession, transcripts.CodexSession, transcripts.OpenClawSession]
SAMPLES = {
    redaction: [*HARMLESS, "mysql -u root -pw0rd1 db", 'curl -H "X-Key: a1" https://u:p@h/?sig=1'],
    grouping: [f"cd a && sudo sh -c 'make x' | tail\n{line}" for line in HARMLESS],
    prompts: [
        "From now on, never push to main.",
        "No, use pnpm.",
        "tomorrow at 2:30am",
        "in 5 min",
    ],
    transcript: [*map(_session, _SESSIONS), json.dumps(failed())],
    notes_file: [notes.learning(), notes.error(), notes.keenlycat(), notes.cron("2030-01-01")],
    drafts_and_settings: [evolution.DIFF, evolution.SKILL, '{"a": [1, {"b": "c"}],\n "d": {}}'],
}
