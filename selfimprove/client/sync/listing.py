"""The Markdown that sync writes: a short block for agents to load, and a page of every lesson."""

import re
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from selfimprove.client.config import short_hash
from selfimprove.client.sync.approved import Item
from selfimprove.core import limits, synced
from selfimprove.core.text import scrub

PAGE = Path("memory/KNOWLEDGE_BASE/LESSONS_LEARNED.md")

_PATH_START = r"(?<![\w./~-])"
_HOME = (
    rf"{_PATH_START}(?:/home/[\w.@-]+|/Users/[\w.@-]+|/root|[A-Za-z]:\\Users\\[\w.@-]+)(?![\w-])"
)
# Claude Code and Gemini CLI replace `@path` with that file, except inside code.
_CODE_OR_IMPORT = r"(?s)(```.*?```|`[^`\n]*`)|(?<![\w`])(@[\w~./][^\s`]*(?<![.,;:)]))"


class Listing(NamedTuple):
    text: str
    # Names the approved texts. It is the same on every machine, which a portable path may not be.
    stamp: str


def for_block(
    rules: list[Item], lessons: list[Item], repo: str, root: Path, own_text: str, hidden: list[str]
) -> Listing:
    """List the rules that fit in the budget, and the lessons that fit in what is left of it.

    This repo's lessons come first, the newest first. No count or date has a say, so the block
    changes only with an approval. The catalogue's lessons arrive without one, and are left out.
    So are those that the file's `own_text` states, as it does after an import. The block begins by
    naming the `hidden` files, which an agent no longer loads because of it.
    """
    texts, over = divide_rules(rules)
    said = {_plain(synced.lesson_in(text)) for text in texts}
    stated = synced.lesson_keys(own_text)
    room = limits.SYNC_BLOCK_LENGTH - sum(map(len, texts))
    listed, left_out = [], False
    newest_first = lessons[::-1]
    for one in sorted(newest_first, key=lambda it: (not it.applies_in(repo), not it.repos)):
        key = _plain(one.text)
        if one.from_catalogue or key in said or synced.is_among(one.text, stated):
            continue
        said.add(key)
        if len(item := _list_item(one.text)) < room:
            listed.append(item)
            room -= len(item) + 1
        else:
            left_out = True
    sections = [
        *(["## Approved rules", _joined(texts)] if texts else []),
        *([f"More rules are in `{PAGE}`. Read them before you start."] if over else []),
        *(["## Lessons from earlier mistakes", "\n".join(listed)] if listed else []),
        *([f"More lessons are in `{PAGE}`. Search it when something fails."] if left_out else []),
    ]
    pointers = [f"This project's own instructions are in `{it}`. Read it first." for it in hidden]
    return _listing([*pointers, *sections] if sections else [], repo, root)


def divide_rules(rules: list[Item]) -> tuple[list[str], list[str]]:
    """Give the texts that fit in the block, and the rest. A new rule pushes no older one out."""
    fitting: list[str] = []
    over: list[str] = []
    room = limits.SYNC_BLOCK_LENGTH
    for text in dict.fromkeys(scrub(rule.text).strip() for rule in rules):
        if len(text) <= room:
            fitting.append(text)
            room -= len(text) + 2
        else:
            over.append(text)
    return fitting, over


def for_page(rules: list[Item], lessons: list[Item], repo: str, root: Path) -> Listing:
    """List the rules that the block has no room for, and every lesson by its scope.

    No heading names a repo: that name came from an agent.
    """
    groups = {
        "In this repo": [one for one in lessons if repo in one.repos],
        "In every repo": [one for one in lessons if not one.repos],
        "From other repos": [one for one in lessons if not one.applies_in(repo)],
    }
    sections = [
        f"## {heading}\n\n" + "\n".join(dict.fromkeys(_list_item(one.text) for one in group))
        for heading, group in groups.items()
        if group
    ]
    if over := divide_rules(rules)[1]:
        sections.insert(0, f"## More approved rules\n\n{_joined(over)}")
    return _listing(["# Lessons learned", *sections] if sections else [], repo, root)


def _listing(sections: list[str], repo: str, root: Path) -> Listing:
    """Join sections into portable Markdown, stamped with a hash of the approved texts."""
    if not (approved := "\n\n".join(sections)):
        return Listing("", "")
    stamp = f"<!-- approved texts {short_hash(approved)} -->"
    inert = re.sub(
        _CODE_OR_IMPORT, lambda it: it[1] or f"`{it[2]}`", _portable(approved, repo, root)
    )
    return Listing(f"{inert}\n\n{stamp}", stamp)


def _portable(text: str, repo: str, root: Path) -> str:
    """Rewrite paths inside a checkout of the repo as relative, and a home folder as `~`."""
    name = re.escape(repo.rpartition("/")[2])
    checkouts = [re.escape(str(root)), rf"(?:{_HOME}|~)(?:/[\w.@-]+){{0,6}}?/(?i:{name})"]
    if root != Path(root.root):
        pattern = rf"{_PATH_START}(?:{'|'.join(checkouts)})(?:(/)(?=[\w.])|/?(?![\w-]|\.\w))"
        text = re.sub(pattern, lambda it: "./" if it[1] else ".", text)
    return re.sub(_HOME, "~", text)


def _plain(text: str) -> str:
    """Normalise a list item's case, spacing and backticks, for comparing texts."""
    return " ".join(text.replace("`", "").split()).removeprefix("- ").casefold()


def _joined(rules: list[str]) -> str:
    """Join rules as one list if all are list items, else as paragraphs."""
    return ("\n" if all(text.startswith("- ") for text in rules) else "\n\n").join(rules)


def _list_item(text: str) -> str:
    return f"- {indent(scrub(text).strip(), '  ').lstrip()}"
