"""What a call's text suggests about a suspect: that it may have its part, or have mended it."""

import posixpath
import re

from selfimprove.client.learner import suspects
from selfimprove.client.learner.suspects import Suspect
from selfimprove.core.guards import files, tools
from selfimprove.core.guards.calls import Call
from selfimprove.core.mistakes import Kind, Part

_WHOLE_WORDS = (Kind.PROGRAM, Kind.MODULE, Kind.WORD, Kind.SCRIPT)
_FOLDER = r"""(?:^|cd |pushd |=)\S*?{}/?["']?(?:[\s;&)]|$)"""  # a folder to work in
_INSTALLS = frozenset({"add", "i", "install", "link", "ln", "sync"})
_CREATES_PROJECT = frozenset({"clone", "create", "init", "new"})


def may_have(call: Call, top: str, part: Part) -> bool:
    """Tell from a call's text whether it could have a portable part, which spares most a parse."""
    if not call.line:
        is_a_path = part.kind in suspects.PATHS
        return part.text in text_of(call) if is_a_path else part.owner == (call.tool,)
    if not all(word in call.line for word in part.owner):
        return False
    if part.kind in _WHOLE_WORDS and not has_word(call.line, part.text):
        return False
    path = part.text if part.kind in suspects.PATHS else part.folder
    text = f"{call.cwd} {call.line}".replace(f"{top}/", "")
    return path in ("", ".") or _may_name(text, path.lstrip("~"))


def _may_name(text: str, path: str) -> bool:
    """Tell whether a text has a path whole, or as a folder to work in and the rest."""
    if path in text:
        return has_word(text, path)
    names = path.split("/")
    if "../" in text:
        return all(name in text for name in names)
    splits = (("/".join(names[:at]), "/".join(names[at:])) for at in range(1, len(names)))
    return any(
        head and head in text and tail in text and re.search(_FOLDER.format(re.escape(head)), text)
        for head, tail in splits
    )


def has_word(text: str, word: str) -> bool:
    return re.search(rf"{re.escape(word)}(?![\w-])", text) is not None


def text_of(call: Call) -> str:
    """Give the text that holds the needle of each of a call's parts."""
    if call.line:
        return f"{call.line} {call.cwd}"
    named = [*call.tool_reads, *(edit.path for edit in call.tool_edits)]
    return " ".join(named) or " ".join(
        f"{it}={value!s:.80}" for it, value in call.arguments.items()
    )


def written(call: Call) -> str:
    """Give the text that a call puts in a file, or hands to a subagent or another tool."""
    if call.line or call.tool_reads:
        return ""
    return "\n".join([edit.new for edit in call.tool_edits] or tools.strings(call.arguments))


def may_mend(suspect: Suspect, call: Call, *, is_mentioned: bool) -> bool:
    """Tell whether a call may have installed, made or defined what a suspect found missing."""
    kind, needle = suspect.part.kind, suspect.needle
    if kind in (Kind.PROGRAM, Kind.MODULE):
        if not _INSTALLS.intersection(call.line.split()):
            return False
        installing = [it for it in call.commands if it.program != "git"]
        return any(_INSTALLS.intersection(it.words) for it in installing)
    if kind is Kind.FOLDER:
        made = (posixpath.basename(edit.path) for edit in call.tool_edits)
        return bool(_CREATES_PROJECT.intersection(call.line.split())) or suspect.missing in made
    if kind is Kind.IGNORED:
        return any(edit.path.endswith(("/.gitignore", "/exclude")) for edit in call.tool_edits)
    if kind is Kind.PATH:
        if suspect.wrong_folder or (call.line and not has_word(call.line, needle)):
            return False
        naming = (it for it in call.commands if needle in " ".join([*it.words, *it.outputs]))
        is_delegated = not call.tool_edits and needle in written(call)
        return is_delegated or any(map(files.may_create, naming))
    if kind in (Kind.QUOTING, Kind.ESCAPE, Kind.DIRECTORY, Kind.SIZE):
        return False
    if suspect.is_certain and kind is not Kind.SCRIPT:
        return False
    is_written = any(needle in edit.new for edit in call.edits)
    if suspect.is_certain:
        return is_written
    return is_written or (is_mentioned and any(map(files.may_create, call.commands)))
