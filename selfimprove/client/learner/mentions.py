"""What a call's text suggests about a suspect: that it may have its part, or have mended it."""

import posixpath
import re
from collections.abc import Iterable

from selfimprove.client.learner import suspects
from selfimprove.client.learner.suspects import Suspect
from selfimprove.core.guards import files, tools
from selfimprove.core.guards.calls import Call
from selfimprove.core.parts import Kind, Part

_WHOLE_WORDS = (Kind.PROGRAM, Kind.MODULE, Kind.WORD, Kind.SCRIPT)
_FOLDER = r"""(?:^|cd |pushd |=)\S*?{}/?["']?(?:[\s;&)]|$)"""  # a folder to work in
_INSTALLS = frozenset({"add", "i", "install", "link", "ln", "sync"})
_UPGRADES = frozenset({*_INSTALLS, "update", "upgrade"})
_BUILDS = frozenset(
    {"build", "ci", "compile", "generate", "install", "make", "sync", "tsc", "venv"}
)
_SUPPLIES = _UPGRADES | _BUILDS
_BUILT = re.compile(r"(?:^|/)(?:\.?venv|\.next|build|dist|node_modules|out|target|vendor)(?:/|$)")
_CREATES_PROJECT = frozenset({"clone", "create", "init", "new"})


class Index:
    """Finds the few suspects that a call concerns. Most calls concern none, and cost little."""

    def __init__(self, known: Iterable[Suspect]) -> None:
        self._open = [it for it in known if not it.is_retired]
        self._needles = {it.needle for it in self._open}
        self._definable = {it.needle for it in self._open if _may_be_defined(it)}
        self._contexts = {it.watch.context for it in self._open if it.watch}

    def near(self, call: Call, text: str, context: str) -> list[Suspect]:
        """List the suspects that a call names or writes about, and those watching its context."""
        if self._open and not _SUPPLIES.isdisjoint(call.words):
            return self._open
        found = set(filter(text.__contains__, self._needles))
        wanted = self._definable if call.tool_edits else self._needles
        if wanted and not (call.line or call.tool_reads):
            found.update(filter(written(call).__contains__, wanted))
        if not (found or context in self._contexts):
            return []
        return [
            it
            for it in self._open
            if it.needle in found or (it.watch and it.watch.context == context)
        ]


def _may_be_defined(suspect: Suspect) -> bool:
    """Tell whether an edit that names a suspect's word could make it work."""
    kind = suspect.part.kind
    return kind is Kind.SCRIPT or not (suspect.is_certain or kind in suspects.PATHS)


def may_have(call: Call, top: str, part: Part) -> bool:
    """Tell from a call's text whether it could have a portable part, which spares most a parse."""
    if not call.line:
        is_a_path = part.kind in suspects.PATHS
        return part.text in text_of(call) if is_a_path else part.owner == (call.tool,)
    if not all(word in call.line for word in part.owner if word != "-c"):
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
        f"{name}={value[:80]}" if isinstance(value, str) else name
        for name, value in call.arguments.items()
    )


def written(call: Call) -> str:
    """Give the text that a call puts in a file, or hands to a subagent or another tool."""
    if call.line or call.tool_reads:
        return ""
    return "\n".join([edit.new for edit in call.tool_edits] or tools.strings(call.arguments))


def may_change(suspect: Suspect, call: Call, *, is_mentioned: bool, is_watched: bool) -> bool:
    """Tell whether a suspect's part may work after this call."""
    is_near = is_watched or is_mentioned or suspect.needle in written(call)
    is_mended = is_near and _may_mend(suspect, call, is_mentioned=is_mentioned)
    return is_mended or _may_supply(suspect, call)


def _may_supply(suspect: Suspect, call: Call) -> bool:
    """Tell whether a build or an install may have brought what was missing, without naming it."""
    kind, text, owner, _ = suspect.part
    if _SUPPLIES.isdisjoint(call.words):
        return False
    if kind is Kind.PATH:
        return bool(_BUILT.search(text) and _commands_with(_BUILDS, call))
    if kind is Kind.MODULE:  # from a list of requirements
        return any({"-r", "-e", "."}.intersection(it) for it in _commands_with(_UPGRADES, call))
    if kind in (Kind.OPTION, Kind.WORD):  # a plugin, or a newer version
        name = owner[2] if owner[1:2] == ("-m",) and owner[2:] else owner[0]
        installs = _commands_with(_UPGRADES, call) if name in call.line else []
        return any(word.startswith(name) for words in installs for word in words[2:])
    return False


def _commands_with(verbs: frozenset[str], call: Call) -> list[tuple[str, ...]]:
    """List the words of each command, other than git's, that has one of these verbs."""
    working = (it.invocation for it in call.commands if it.program != "git")
    return [words for words in working if not verbs.isdisjoint(words)]


def _may_mend(suspect: Suspect, call: Call, *, is_mentioned: bool) -> bool:
    """Tell whether a call may have installed, made or defined what a suspect found missing."""
    kind, needle = suspect.part.kind, suspect.needle
    if kind in (Kind.PROGRAM, Kind.MODULE):
        if not _INSTALLS.intersection(call.words):
            return False
        installing = [it for it in call.commands if it.program != "git"]
        return any(_INSTALLS.intersection(it.words) for it in installing)
    if kind is Kind.FOLDER:
        made = (posixpath.basename(edit.path) for edit in call.tool_edits)
        return bool(_CREATES_PROJECT.intersection(call.words)) or suspect.missing in made
    if kind is Kind.IGNORED:
        return any(edit.path.endswith(("/.gitignore", "/exclude")) for edit in call.tool_edits)
    if kind is Kind.PATH:
        if suspect.wrong_folder or (call.line and not has_word(call.line, needle)):
            return False
        naming = (it for it in call.commands if needle in " ".join([*it.words, *it.outputs]))
        is_delegated = not call.tool_edits and needle in written(call)
        return is_delegated or any(map(files.may_create, naming))
    if not _may_be_defined(suspect):
        return False
    is_written = any(needle in edit.new for edit in call.edits)
    if suspect.is_certain:
        return is_written
    return is_written or (is_mentioned and any(map(files.may_create, call.commands)))
