"""What Claude Code loads from a workspace."""

from selfimprove.client.runtimes.instructions import SHARED_FILE, Instructions, Read, imports

_HERE = r"(?:\./)?"
# Each of its own files, and how that one would name the shared file in an import
_OWN_FILES = {"CLAUDE.md": _HERE, ".claude/CLAUDE.md": r"\.\./"}
_PERSONAL_FILE = "CLAUDE.local.md"  # not in a clone, so it counts only when there is no other


def _files(read: Read) -> list[str]:
    """List the instruction files that Claude Code loads.

    It loads AGENTS.md only if there are none, or if one imports it.
    """
    own = {name: text for name in _OWN_FILES if (text := read(name)) is not None}
    if not own and (personal := read(_PERSONAL_FILE)) is not None:
        own = {_PERSONAL_FILE: personal}
    imports_shared = any(imports(text, _OWN_FILES.get(name, _HERE)) for name, text in own.items())
    return [*own, SHARED_FILE] if imports_shared or not own else list(own)


INSTRUCTIONS = Instructions(
    signs=("CLAUDE.md", _PERSONAL_FILE, ".claude"),
    files=_files,
    skill_folders=(".claude/skills",),
    hiding_files=("CLAUDE.md",),
    bare_subagents=("Explore", "Plan"),
    include_line=f"@{SHARED_FILE}",
)
