"""A few words that say what failed, and how."""

import re

from learnings.models import Event, Learning
from selfimprove.core import shell
from selfimprove.core.fingerprint.lines import FAILURE_WORDS

_WORDS = 12
_CLAUSE_ENDS = re.compile(r"[:;.,] |\. *$| \(")
_STATUS = re.compile(r"\s*\[(HTTP \d+)\]")


def error(learning: Learning) -> str:
    """Give the clause of a learning's error that names the cause, or "" if it has none.

    It goes in a description, which is in every prompt, so other output is left out.
    """
    signature = learning.keys.order_by("pk").values_list("signature", flat=True).first() or ""
    status = _STATUS.search(signature)
    sentence = learning.title.partition(". ")[0]
    has_names = re.search(r"[/\\'\"`\d]", sentence)
    text = _STATUS.sub("", sentence if "<*>" in signature and not has_names else signature)
    clauses = [_plain(clause) for clause in _CLAUSE_ENDS.split(text)]
    causes = [words for words in clauses if FAILURE_WORDS & {word.casefold() for word in words}]
    cause = next((words for words in reversed(causes) if len(words) > 1), [])
    if not cause and ": " not in text and signature not in learning.title:
        cause = _plain(text)  # a well-known kind, in our own words
    return ", ".join(filter(None, [" ".join(cause[:_WORDS]).strip("… "), status and status[1]]))


def culprit(learning: Learning, events: list[Event]) -> str:
    """Name the tool, or the program and subcommand, that failed. Give "" if several have."""
    if not in_shell(events):
        return " ".join(_plain(learning.area)[:2])
    calls = [shell.principals(shell.invocations(event.command))[:1] for event in events]
    starts = {tuple(call[0][:2]) for call in calls if call}
    if len({start[0] for start in starts}) > 1:
        return ""
    [_, *rest] = starts.pop() if len(starts) == 1 else ("",)
    return " ".join(_plain(learning.area)[:2] + [word for word in rest if word.isalpha()])


def in_shell(events: list[Event]) -> bool:
    """Say whether every event is of a shell command, or names no tool."""
    return all(shell.is_shell(event.tool) or not event.tool for event in events)


def _plain(text: str) -> list[str]:
    """Split an error into words, with an ellipsis for each masked part."""
    return re.findall(r"…|\w[\w.'-]{0,30}(?<![.'-])", re.sub(r"(?:<\*>\W*)+", " … ", text))
