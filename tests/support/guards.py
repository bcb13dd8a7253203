"""Guards as agents' machines send them."""

from itertools import count

from tests.support.team import failure

REPO, OTHER_REPO = "example.com/acme/api", "example.com/acme/web"
PNPM = {"lesson": "This repo uses pnpm.", "command": "npm install"}
ADVICE = "`python` is not installed here. Use `python3`."
_ids = count()


def no_python(**fields):
    usual = {"command": "python x.py", "output": "bash: python: command not found", "repo": REPO}
    return failure(**usual | fields)


def learn(api, **fields):
    guard = {"key": "python", "lesson": ADVICE, "command": "python", "repo": REPO} | fields
    return api.post("/guards/learned", **{"event": no_python(repo=guard["repo"])} | guard)


def report(api, guard, *kinds, **fields):
    records = [{"id": f"r{next(_ids)}", "guard": guard, "kind": kind} | fields for kind in kinds]
    return api.post("/guards/records", records=records)["results"]


def obeyed(api):
    """What that token's agents are told, and where."""
    return [(one["lesson"], one["repos"]) for one in api.get("/guards/copy")["guards"]]
