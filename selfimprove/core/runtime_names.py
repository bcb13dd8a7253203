"""The supported agent runtimes. Each has a folder of its name in `selfimprove.client.runtimes`."""

# The first also answers for a hook's payload that names no runtime and that no other recognises.
TITLES = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "openclaw": "OpenClaw",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "copilot": "Copilot CLI",
}
