"""What Codex loads from a workspace."""

from selfimprove.client.runtimes.instructions import SHARED_FILE, Instructions, Read

_OVERRIDE = "AGENTS.override.md"


def _files(read: Read) -> list[str]:
    """List the file that Codex loads: the override if it exists, else the shared one."""
    return [SHARED_FILE if read(_OVERRIDE) is None else _OVERRIDE]


INSTRUCTIONS = Instructions(
    signs=(".codex", ".agents", _OVERRIDE),
    files=_files,
    skill_folders=(".agents/skills",),
    limit=32 * 1024,
)
