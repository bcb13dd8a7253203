"""One question to Codex, with no file or shell tool, hooks or transcript."""

import json
import re
from pathlib import Path

from selfimprove.client.install.layout import path_from
from selfimprove.client.install.settings import TOML, Settings
from selfimprove.client.reviewer.agents import SYSTEM_PROMPT, OutputOf
from selfimprove.client.transcripts.records import blocks, mapping, parse
from selfimprove.llm.exchange import Question, Reply

SESSION_VARIABLES = ("CODEX_THREAD_ID",)

# No one flag drops all tools, and `--ephemeral` alone still fires hooks.
_FEATURES = (
    "view_image", "goals", "multi_agent", "apps", "plugins", "memories",
    "code_mode", "image_generation", "browser_use", "computer_use",
)  # fmt: skip
# Patches, JavaScript and subagents come with a model's entry in the catalogue, whatever the flags.
_NO_TOOLS: dict[str, object] = {
    "apply_patch_tool_type": None,
    "tool_mode": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


def arguments(question: Question, scratch: Path, output_of: OutputOf) -> list[str]:
    """Build the arguments with which Codex answers one question as JSON."""
    config = (path_from("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    servers = Settings.read(config, TOML).names(("mcp_servers",))
    overrides = [
        "web_search=disabled",
        "notify=[]",
        "skills.include_instructions=false",
        f"model_instructions_file={_save(scratch / 'system.txt', SYSTEM_PROMPT)}",
        # `--disable` would refuse a feature that another version does not have.
        *(f"features.{name}=false" for name in _FEATURES),
        *(f"mcp_servers.{name}.enabled=false" for name in servers),
    ]
    if models := blocks(mapping(parse(output_of(["debug", "models"]))).get("models")):
        catalogue = json.dumps({"models": [model | _NO_TOOLS for model in models]})
        overrides.append(f"model_catalog_json={_save(scratch / 'models.json', catalogue)}")
    return [
        *("exec", "--ephemeral", "--skip-git-repo-check"),
        *("--disable", "hooks", "--disable", "shell_tool"),
        *(word for override in overrides for word in ("-c", override)),
        *("-s", "read-only"),
        *("--output-schema", _save(scratch / "schema.json", json.dumps(question.schema))),
        "-",
    ]


def read(stdout: str, stderr: str) -> Reply:
    """Read the answer on stdout. Codex gives one total for the tokens, on stderr."""
    totals = re.findall(r"^tokens used\W+(\d[\d,. \u202f]*)$", stderr, re.MULTILINE)
    return Reply((stdout,), input_tokens=int(re.sub(r"\D", "", totals[-1])) if totals else 0)


def _save(path: Path, text: str) -> str:
    """Write a text file, and return its path."""
    path.write_text(text, encoding="utf-8")
    return str(path)
