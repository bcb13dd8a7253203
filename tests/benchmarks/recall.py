"""How well recall finds tldr pages that were recorded as lessons, and how quiet a push stays.

Run as `python -m tests.benchmarks.recall`. The ranking was tuned on the first half of each set.
"""

import tempfile
from pathlib import Path
from statistics import fmean

from selfimprove.core import limits
from tests.benchmarks import messages
from tests.support.corpus import rows
from tests.support.installation import Installation, Site

TARGETS = {
    "recall@5": 0.92,
    "push finds the lesson": 0.50,
    "push is silent without an answer": 0.75,
    "push is silent on people's messages": 0.90,
}


def halves():
    """The queries alternate. The messages are cut in the middle, as neighbours share a topic."""
    queries, typed = rows("recall/tldr-queries.jsonl"), messages.typed()
    middle = len(typed) // 2
    return {"tuned on": (queries[::2], typed[:middle]), "held out": (queries[1::2], typed[middle:])}


def record(api):
    """Each page's first line is the context, and the whole page the lesson. Gives their names."""
    names = {}
    for page in rows("recall/tldr-corpus.jsonl"):
        context = page["text"].partition("\n")[0]
        report = {"type": "insight", "context": context, "lesson": page["text"]}
        names[api.post("/learnings", report)["id"]] = page["id"]
    return names


def outcomes(api, names, queries, typed):
    """For each target, whether each question met it."""

    def given(text, mode):
        question = {"query": text[: limits.TEXT_LENGTH], "mode": mode}
        return {names[lesson["learning"]] for lesson in api.post("/recall", question)["lessons"]}

    def finds(mode):
        answerable = (query for query in queries if query["relevant"])
        return [bool(given(it["text"], mode) & set(it["relevant"])) for it in answerable]

    unanswerable = [query["text"] for query in queries if not query["relevant"]]
    silences = ([not given(text, "push") for text in texts] for texts in (unanswerable, typed))
    return dict(zip(TARGETS, [finds("pull"), finds("push"), *silences], strict=True))


def main():
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "server"))
        with server.serving(), server.console() as console:
            site = Site(Path(folder, "site"), server, console)
            names = record(site.api("owner"))
            found = {name: outcomes(site.api("agent"), names, *it) for name, it in halves().items()}
    for name, target in TARGETS.items():
        whole = [outcome for half in found.values() for outcome in half[name]]
        parts = ", ".join(f"{half} {fmean(found[half][name]):.3f}" for half in found)
        verdict = "met" if fmean(whole) >= target else "MISSED"
        print(f"{name:<36} {fmean(whole):.3f} of {len(whole)}   {parts}   ({target}: {verdict})")


if __name__ == "__main__":
    main()
