"""What OpenClaw loads from a workspace."""

from selfimprove.client.runtimes.instructions import SHARED_FILE, Instructions

INSTRUCTIONS = Instructions(
    signs=("SOUL.md", "IDENTITY.md", ".openclaw"),
    files=lambda read: [SHARED_FILE],
    skill_folders=("skills", "skills/custom"),
    limit=20_000,
)
