"""A briefing and the nightly grouping of memory, at 3,000 entries beside 300, in processor time.

Run as `python -m tests.benchmarks.memory_speed`. The entries are lines of tldr pages and their
descriptions, so common words are as common as there. All have one category and tag, so that any two
may be joined.
"""

# ruff: noqa: E402

import os
import random
import time
from statistics import median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # a scratch home
django.setup()

from django.core.management import call_command
from django.utils import timezone

from learnings.recall import RecallRequest
from selfimprove.briefing import session_start
from selfimprove.core import limits
from selfimprove.core.vocabulary import Category, MemoryTag, Role
from selfimprove.memory import comparison, consolidation, statements
from selfimprove.memory.models import Memory
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Project, User
from selfimprove.rules.models import Quotation, Rule
from tests.support.corpus import rows

SIZES = (300, 3_000)
RULES = 20


def sentences():
    pages = (page["text"].splitlines() for page in rows("recall/tldr-corpus.jsonl"))
    parts = (part for page in pages for line in page for part in (line, line.partition(": ")[0]))
    lines = sorted({part[: limits.MEMORY_LENGTH] for part in parts if " " in part})
    random.Random(0).shuffle(lines)
    return lines


def fill(texts, rules):
    now, name = timezone.now(), f"with-{len(texts)}"
    project, user = Project.objects.create(slug=name, name=name), User.objects.create(username=name)
    theirs = {"project": project, "author": user, "created_at": now}
    alike = {"category": Category.RULES, "tag": MemoryTag.RULE, "is_approved": True}
    Memory.objects.bulk_create(Memory(text=it, updated_at=now, **alike, **theirs) for it in texts)
    for text in rules:
        rule = Rule.objects.create(text=text, is_stated=True, state=Rule.State.ACTIVE, **theirs)
        Quotation.objects.create(rule=rule, uid="said", words=text, said_at=now)
    return Actor(project, user, Role.AGENT)


def brief(actor):
    request = RecallRequest(actor, push=True, budget=limits.BRIEFING_BUDGET)
    assert session_start.compose(request, timezone.now()).memory


def group(actor):
    """Choose what to join, as a worker does that has read no entry yet."""
    for module in (statements, comparison):
        for cached in (it for it in vars(module).values() if hasattr(it, "cache_clear")):
            cached.cache_clear()
    assert [consolidation._packed(it) for it in consolidation._groups(actor.project)]


def seconds(work, actor):
    start = time.process_time()
    work(actor)
    return time.process_time() - start


def main():
    call_command("migrate", verbosity=0)
    texts = sentences()
    assert len(texts) >= max(SIZES) + RULES
    actors = [fill(texts[:size], texts[-RULES:]) for size in SIZES]
    for name, work, rounds in (("a briefing", brief, 15), ("nightly grouping", group, 3)):
        times = [[seconds(work, actor) for actor in actors] for _ in range(rounds)]
        small, large = (1000 * median(it) for it in zip(*times, strict=True))
        print(f"{name}: {small:.0f} ms and {large:.0f} ms, {large / small:.1f} times")


if __name__ == "__main__":
    main()
