"""What OpenCode loads from a workspace."""

from selfimprove.client.runtimes.instructions import SHARED_FILE, Instructions

INSTRUCTIONS = Instructions(
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    files=lambda read: [SHARED_FILE],
    skill_folders=(".agents/skills", ".opencode/skills", ".claude/skills"),
    fallback_file="CLAUDE.md",
)
