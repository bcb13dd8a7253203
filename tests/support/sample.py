"""A little of everything, made through a running server, and what it then answers."""

import time

from tests.support.installation import wait_until

LOCKED = "sqlite3.OperationalError: database is locked"
REPO = "example.com/acme/api"
SEARCHES = ["locked", "yaml", "certificate rot", "数据库", "nothing-like-this"]
LISTS = ["/learnings", "/escalations", "/drafts", "/memory", "/crons", "/reviews", "/patterns"]


def failure(number, output=LOCKED, **fields):
    return {
        "id": f"sample-{number}",
        "type": "error",
        "tool": "Bash",
        "command": "python migrate.py",
        "output": output,
        "exit_code": 1,
        "runtime": "claude-code",
        "session": f"session-{number}",
        "call_id": f"call-{number}",
        "repo": REPO,
        **fields,
    }


def fill(agent, owner):
    """Both are clients of the API. The server needs its worker."""
    worked = {"tool": "Bash", "command": "python migrate.py", "steps": [{"command": "make stop"}]}
    awkward = 'fatal: tab\t, back\\slash \\N, "quotes", null and 🙂\nsecond line'
    events = [
        *(failure(number, recovery=worked) for number in range(3)),
        *(failure(number, "ModuleNotFoundError: No module named 'yaml'") for number in (3, 4)),
        *(failure(number, awkward, exit_code=2**40) for number in (5, 6)),
        {"id": "sample-correction", "type": "correction", "text": "No, use pnpm here."},
    ]
    assert not any("error" in one for one in agent.post("/events", {"events": events})["results"])
    lesson = {"type": "insight", "context": "Rotating the certificate", "tags": ["tls", "ops"]}
    taught = owner.post("/learnings", lesson | {"lesson": "Keep the old certificate."})["id"]
    owner.request("PUT", f"/learnings/{taught}/lesson", {"text": "Keep the old one for a week."})
    owner.post(
        "/learnings", {"type": "error", "context": "数据库连接超时", "lesson": "先检查连接池。"}
    )
    owner.post("/memory", {"text": "We deploy from main.", "category": "projects"})
    agent.post("/reflections", {"tag": "speed", "miss": "Skipped the tests.", "fix": "Run them."})
    job = owner.post("/crons", {"purpose": "Check the deploy", "at": "in 1 hour"})
    owner.post(f"/crons/{job['id']}/cancel", {})
    review(owner)
    agent.post("/failures", {"event": failure(7)})
    agent.post(f"/learnings/{taught}/feedback", {"verdict": "helpful"})
    draft = owner.get("/drafts")["items"][0]
    owner.post(f"/drafts/{draft['id']}/approve", {"revision": draft["revision"]})


def review(api):
    pk = api.post("/reviews", {})["id"]
    wait_until(lambda: time.sleep(0.1) or api.get(f"/reviews/{pk}")["state"] == "done")


def lists(api, routes=LISTS):
    """Without the links, which hold the server's port."""
    return {route: [item | {"url": ""} for item in api.get(route)["items"]] for route in routes}


def searches(api):
    """Each database ranks in its own way, so the order is left out."""
    return {q: sorted(one["id"] for one in api.get("/learnings", q=q)["items"]) for q in SEARCHES}


def recalled(api):
    found = api.post("/recall", {"query": "rotating the certificate"})["lessons"]
    return [lesson["text"] for lesson in found]


def token(console, role):
    return console("token", "create", "--project", "default", "--role", role)
