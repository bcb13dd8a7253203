"""The real runtimes, one module each."""

from tests.tools.runtimes.agents.claude_code import ClaudeCode
from tests.tools.runtimes.agents.codex import Codex, CodexCodeMode
from tests.tools.runtimes.agents.copilot import Copilot, CopilotWithPatches
from tests.tools.runtimes.agents.gemini import Gemini
from tests.tools.runtimes.agents.openclaw import OpenClaw, OpenClawCodeMode, OpenClawGateway
from tests.tools.runtimes.agents.opencode import OpenCode, OpenCodeServer

AGENTS = {
    agent.name: agent
    for agent in (
        ClaudeCode(),
        Codex(),
        CodexCodeMode(),
        OpenClaw(),
        OpenClawCodeMode(),
        OpenClawGateway(),
        Gemini(),
        OpenCode(),
        OpenCodeServer(),
        Copilot(),
        CopilotWithPatches(),
    )
}
