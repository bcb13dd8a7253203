"""The real runtimes, one module each."""

from tests.tools.runtimes.agents.claude_code import ClaudeCode
from tests.tools.runtimes.agents.codex import Codex, CodexCodeMode
from tests.tools.runtimes.agents.openclaw import OpenClaw, OpenClawGateway

AGENTS = {
    agent.name: agent
    for agent in (ClaudeCode(), Codex(), CodexCodeMode(), OpenClaw(), OpenClawGateway())
}
