"""Finding every kind of page by its links, and a project that has something on each."""

import re
from urllib.parse import parse_qs, urlsplit

from django.urls import resolve

from tests.support.admitted import PAGES
from tests.support.evolution import begin, finish
from tests.support.scripted_agent import found
from tests.support.team import failure, recovery

NO_PAGES = (
    "download",
    "markdown",
    "counts",
    "healthz",
    "favicon",
    "openapi",
    "{secret}",
    "{token}",
)


def crawl(starts, links_on):
    """Calls `links_on` once for each route and set of parameters. Gives the routes."""
    waiting, seen = list(starts), set()
    while waiting:
        url = waiting.pop(0)
        parts = urlsplit(url)
        route = "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", resolve(parts.path).route)
        kind = (route, *sorted(parse_qs(parts.query, keep_blank_values=True)))
        if kind not in seen and not any(word in route for word in NO_PAGES):
            seen.add(kind)
            waiting += links_on(url)
    return {route for route, *_ in seen}


def project_pages():
    routes = {line[4:] for line in PAGES if line.startswith("GET /p/")}
    return {route for route in routes if not any(word in route for word in NO_PAGES)}


def furnish(owner, agent, text):
    """`text` stands in whatever the API takes."""
    said = dict.fromkeys(["tool", "command", "output", "runtime", "agent", "repo"], text)
    failures = failure.build_batch(3, **said, recovery=recovery(text, text), severity="critical")
    correction = {"id": "said", "type": "correction", "text": text, **said}
    agent.post("/events", events=[*failures, failure(), failure(), correction])
    told = dict.fromkeys(["context", "issue", "cause", "correction", "area", "task_slug"], text)
    learning = owner.post("/learnings", type="insight", lesson=text, tags=[text], **told)["id"]
    agent.post("/briefing", session=text)
    agent.post(f"/learnings/{learning}/feedback", verdict="helpful", note=text)
    agent.post("/learnings", type="success", context=text, lesson=f"Again: {text}")
    agent.post("/drafts", kind="rule", content=text)
    agent.post("/memory", text=text, repo=text)
    agent.post("/reviewer/findings", findings=[found(f"Never do this: {text}", words=text)])
    agent.post("/crons", purpose=text[:60], message=text, at="in 1 hour")
    agent.post("/heartbeat", agent=text[:40])
    agent.post("/imports", entries=[{"kind": "note", "path": text, "context": f"Noted: {text}"}])
    finish(agent, begin(agent), summary=text, log=text)
