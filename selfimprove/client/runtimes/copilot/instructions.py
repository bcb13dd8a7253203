"""What Copilot CLI loads from a workspace. It loads other runtimes' files too; those are theirs."""

from selfimprove.client.runtimes.instructions import SHARED_FILE, Instructions

INSTRUCTIONS = Instructions(
    signs=(".github/copilot-instructions.md", ".github/copilot", ".github/skills", ".github/hooks"),
    files=lambda read: [SHARED_FILE],
    skill_folders=(".agents/skills", ".github/skills", ".claude/skills"),
    bare_subagents=("explore",),
)
