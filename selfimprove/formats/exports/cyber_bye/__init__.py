"""The tree of cyber-bye's self-improvement skill: an entry for each thing, and their summaries."""

from collections.abc import Iterator
from contextlib import closing

from selfimprove.formats.exports import File
from selfimprove.formats.exports.cyber_bye import entries, pages
from selfimprove.formats.exports.cyber_bye.index import Index
from selfimprove.formats.exports.disk_list import DiskList
from selfimprove.formats.exports.records import Workspace


def files(workspace: Workspace) -> Iterator[File]:
    """Yield the tree's files. The summaries are gathered on disk, and come last."""
    with closing(Index()) as index, closing(DiskList()) as journal, closing(DiskList()) as soul:
        for number, fact in enumerate(workspace.memory, 1):
            yield entries.memory(fact, number)
            if line := pages.soul_fact(fact):
                soul.append(line)
        for learning in workspace.learnings:
            yield from entries.of_learning(learning)
            index.add_learning(learning)
            if entry := pages.journal_entry(learning):
                journal.append(entry)
            if line := pages.soul_lesson(learning):
                soul.append(line)
        patterns = list(workspace.patterns)
        yield "patterns/entry.md", map(entries.pattern, patterns)
        yield entries.nightly_review(workspace)
        for job in workspace.jobs:
            yield entries.cron(job)
            index.add_job(job)
        yield "REVIEW_LOG.md", pages.review_log(workspace.nights)
        yield "IMPROVEMENT_JOURNAL.md", pages.journal(journal)
        yield "STATS.md", pages.stats(workspace.figures, patterns)
        yield "SOUL.md", pages.soul(soul)
        yield "memory/index.json", index.document(workspace, patterns)
