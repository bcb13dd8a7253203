"""The word test that clears most calls. It may pass a call on in vain, but never clears a match.

It runs before every tool call, so it imports nothing that reading the payload did not.
"""

import re

from selfimprove.core.guards import tools

# A trigger is a list of [view, needle], which fires if every needle is in its view of the call.
Trigger = list[list[str]]

LINE = "line"  # the words of the shell line
RAW_LINE = "raw"  # the shell line as it is
TOOL = "tool"  # the words of the tool's name
PLACE = "place"  # the words of the folder, the paths and the shell line
EDITED = "edited"  # the same, if the call may edit a file
TEXT = "text"  # the words of all arguments
WRITTEN = "written"  # the same, if the call may edit a file
SHELL_EDIT = "shell-edit"  # a space, if the shell line may edit a file

_MARKS = "!#$%&()*+,-./:;<=>?@[]^_`{|}~\t\n\r"
_SPACES = str.maketrans(_MARKS, " " * len(_MARKS), "'\"\\")


def words(text: str) -> str:
    """Drop a text's quoting and case, and turn its punctuation into spaces."""
    return text.replace("\\\n", "").lower().translate(_SPACES)


def fires(triggers: list[Trigger], tool: str, arguments: dict[str, object], cwd: str) -> bool:
    """Say whether a call holds all the words of any one trigger."""
    views = _views(tool, arguments, cwd)
    for trigger in triggers:
        for view, needle in trigger:
            if needle not in views[view]:
                break
        else:
            return True
    return False


def edited_paths(tool: str, arguments: dict[str, object]) -> list[str]:
    """List the paths that an edit tool or a patch names, as they are written."""
    is_editor = tool.lower() in tools.EDITORS
    if is_editor and (paths := _texts(arguments, tools.PATH)):
        return paths[:1]
    if is_editor or tool.lower() in tools.PATCHERS:  # a hook may be told that a patch is an edit
        patch = "\n".join(tools.strings(arguments))
        return [path.strip() for path in re.findall(tools.PATCHED_FILE, patch)]
    return []


def _views(tool: str, arguments: dict[str, object], cwd: str) -> dict[str, str]:
    """Reduce a call to the word lists that triggers are looked up in."""
    edited = edited_paths(tool, arguments)
    line = "" if edited else " ".join(_texts(arguments, ("command", "cmd")))
    line_words = f" {words(line)} "
    paths = [cwd, *edited, *_texts(arguments, tools.PATH + tools.FOLDER)]
    place = f" {words(' '.join(paths))}{line_words}"
    text = f" {words(' '.join(tools.strings(arguments)))} "
    shell_edit = _may_edit(line, line_words)
    return {
        LINE: line_words,
        RAW_LINE: line,
        TOOL: words(" ".join([tool, *_texts(arguments, ("id",))])),
        PLACE: place,
        EDITED: place if edited or shell_edit else "",
        TEXT: text,
        WRITTEN: text if edited or shell_edit else "",
        SHELL_EDIT: " " if shell_edit else "",
    }


def _may_edit(line: str, line_words: str) -> bool:
    """Say whether a shell line looks as if it edits a file."""

    def has(*names: str) -> bool:
        return any(f" {name} " in line_words for name in names)

    redirects = any(not part.lstrip().startswith(("&", "/dev/")) for part in line.split(">")[1:])
    in_place = has("sed", "gsed", "perl") and any(
        word.startswith("-") and "i" in word for word in line.split()
    )
    return in_place or has("tee", "apply patch") or (redirects and has("cat", "echo", "printf"))


def _texts(arguments: dict[str, object], names: tuple[str, ...]) -> list[str]:
    """List the non-empty strings in these arguments."""
    return [text for text in tools.strings([arguments.get(name) for name in names]) if text]
