"""One question to Codex, with no file or shell tool, hooks or transcript."""

import json
import re
from pathlib import Path

from selfimprove.client.install.layout import path_from
from selfimprove.client.install.settings import TOML, Settings
from selfimprove.llm.exchange import Question, Reply

PROGRAM = "codex"
SESSION_VARIABLES = ("CODEX_THREAD_ID",)

# No one flag drops all tools, and `--ephemeral` alone still fires hooks.
_FEATURES = ("hooks", "shell_tool", "view_image", "goals", "multi_agent")


def arguments(question: Question, scratch: Path) -> list[str]:
    schema = scratch / "schema.json"
    schema.write_text(json.dumps(question.schema), encoding="utf-8")
    config = (path_from("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    servers = Settings.read(config, TOML).names(("mcp_servers",))
    overrides = ["web_search=disabled", *(f"mcp_servers.{name}.enabled=false" for name in servers)]
    return [
        *("exec", "--ephemeral", "--skip-git-repo-check"),
        *(word for feature in _FEATURES for word in ("--disable", feature)),
        *(word for override in overrides for word in ("-c", override)),
        *("-s", "read-only"),
        *("--output-schema", str(schema)),
        "-",
    ]


def read(stdout: str, stderr: str) -> Reply:
    """Read the answer on stdout. Codex gives one total for the tokens, on stderr."""
    totals = re.findall(r"^tokens used\W+(\d[\d,. \u202f]*)$", stderr, re.MULTILINE)
    return Reply((stdout,), input_tokens=int(re.sub(r"\D", "", totals[-1])) if totals else 0)
