"""Notes files as their tools write them."""

import json

from selfimprove.formats.notes import reading


def read_all(files):
    return reading.together([reading.read(path, text) for path, text in files.items()])


def learning(number=1, summary="Use pnpm in this repo", status="pending", more="", **fields):
    fields = {"kind": "LRN", "label": "best_practice", "logged": "2026-03-04T10:30:00Z"} | fields
    return f"""## [{fields["kind"]}-20260304-{number:03}] {fields["label"]}

**Logged**: {fields["logged"]}
**Priority**: {fields.get("priority", "high")}
**Status**: {status}
**Area**: infra

### Summary
{summary}

### Details
The lockfile broke.

### Suggested Action
{fields.get("action", f"{summary}, always.")}

### Metadata
- Source: conversation
- Tags: node, tooling
{more}
---

"""


def error(number=1, summary="The build failed", **fields):
    return learning(number, summary, kind="ERR", label="build", **fields)


def correction(number=1, summary="Ask before deleting branches", **fields):
    return learning(number, summary, label="correction", **fields)


def keenlycat(**fields):
    record = {
        "timestamp": "2026-03-04T10:30:00Z",
        "type": "error",
        "severity": "high",
        "context": "Deploying",
        "issue": "It timed out",
        "correction": "Raised the limit",
        "lesson": "Allow ten minutes",
        "tags": "deploy,ci",
        "taskSlug": "ship",
    }
    return json.dumps(record | fields, separators=(",", ":"), ensure_ascii=False) + "\n"


def cron(day, status="active", purpose="Renew the certificate"):
    return f"""---
name: temp-{day}-10-00-renew
type: temp
purpose: {purpose}
fire_once: true
auto_delete: true
status: {status}
schedule_ist: 10:00
schedule_date: {day}
---

## Task
Run certbot.
"""
