"""How many lasting rules the reviewer finds in four real histories, and how many are right.

Run as `python -m tests.benchmarks.reviewer COMMAND`. COMMAND stands for the model: it reads one
question on stdin and prints the answer. It prints every rule and proposal, since only a reader can
say whether they are worth accepting.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from selfimprove.client.transcripts.history import History
from selfimprove.client.transcripts.steps import Message, seconds
from tests.benchmarks.decisions import unpacked
from tests.support.corpus import rows
from tests.support.installation import Installation, Site


def review(site: Site, history: Path, command: str) -> dict:
    (program := site.home / "codex").write_text(f'#!/bin/sh\n[ "$1" = debug ] || exec {command}\n')
    program.chmod(0o755)
    env = site.env | {"PATH": f"{site.home}:{site.env['PATH']}"}
    for arguments in (["scan", history], ["review"], ["learn", history, "--agent=codex", "--json"]):
        done = subprocess.run([*site.command, *arguments], env=env, capture_output=True, check=True)
    return json.loads(done.stdout) | {"stored": site.api().get("/rules", limit=1000)["items"]}


def quoting(report: dict, history: Path) -> list[tuple[dict, set[str]]]:
    """Give each rule with the ids of the messages that it quotes."""
    said = {(one.origin.session, int(one.time)): one.id for one in messages(history)}
    return [
        (
            rule,
            {
                said.get((one["session"], int(seconds(one["said_at"]))))
                for one in rule["quotations"]
            },
        )
        for rule in report["stored"]
    ]


def messages(history: Path) -> list[Message]:
    return [step for step in History([history]) if isinstance(step, Message)]


def main() -> None:
    labels = {row["uuid"]: row for row in rows("histories/messages.jsonl")}
    with tempfile.TemporaryDirectory() as scratch:
        histories = unpacked(Path(scratch, "histories"))
        server = Installation(Path(scratch, "server"))
        with server.serving(), server.console() as console, ThreadPoolExecutor() as pool:
            sites = [Site(Path(scratch, one.name), server, console) for one in histories]
            for site in sites:
                site.token("owner")
            reports = list(pool.map(review, sites, histories, [sys.argv[1]] * len(sites)))
        found, sessions = [], 0
        for history, report in zip(histories, reports, strict=True):
            found += (rules := quoting(report, history))
            sessions += len({one.origin.session for one in messages(history)})
            show(history.name, report, rules, labels)
    score(found, labels)
    tokens = sum(report["tokens"] for report in reports)
    print(f"{tokens:,} tokens for {sessions} sessions with a message: {tokens // sessions:,} each")


def show(name: str, report: dict, rules: list[tuple[dict, set[str]]], labels: dict) -> None:
    print(f"{name}: {report['messages']} messages, {report['discarded']} findings discarded")
    for rule, quoted in rules:
        kinds = Counter(labels.get(one, {}).get("label", "other") for one in quoted)
        print(f"  [{rule['state']}] {rule['text']}  {dict(kinds)} guard: {rule['guard']}")
    for proposal in report["proposals"]:
        print(f"  [failure] {proposal['lesson'] or '(nothing to learn)'}")


def score(found: list[tuple[dict, set[str]]], labels: dict) -> None:
    lasting = {uuid for uuid, row in labels.items() if row["label"] == "lasting"}
    right = lasting | {uuid for uuid, row in labels.items() if row["label"] == "maybe"}
    quoted = {uuid for _, its in found for uuid in its}
    topics = {(labels[uuid]["history"], labels[uuid]["topic"]) for uuid in lasting}
    hit = {(labels[uuid]["history"], labels[uuid]["topic"]) for uuid in lasting & quoted}
    active = [its for rule, its in found if rule["state"] == "active"]
    for name, part, whole in (
        ("lasting rules found", len(hit), len(topics)),
        ("lasting messages quoted", len(lasting & quoted), len(lasting)),
        ("quoted messages that are lasting or maybe", len(quoted & right), len(quoted)),
        ("rules that quote such a message", sum(bool(its & right) for _, its in found), len(found)),
        ("active rules that do", sum(bool(its & right) for its in active), len(active)),
    ):
        print(f"{name}: {part} of {whole} ({part / max(whole, 1):.0%})")


if __name__ == "__main__":
    main()
