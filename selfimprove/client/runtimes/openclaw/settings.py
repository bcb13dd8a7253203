"""What `install` puts in OpenClaw's settings and workspace."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path

from selfimprove.client.errors import ClientError
from selfimprove.client.install import program
from selfimprove.client.install.files import File, Unusable
from selfimprove.client.install.json_text import Keys
from selfimprove.client.install.layout import Layout, Switch, path_from, skill_in
from selfimprove.client.install.parts import (
    Entry,
    Listed,
    PluginFile,
)
from selfimprove.client.install.program import NAME
from selfimprove.client.install.settings import JSON5, Settings, Syntax
from selfimprove.client.reflection import invocation

_PLUGIN_FILES = ("package.json", "openclaw.plugin.json", "index.js")
_HEARTBEAT_MARK = "<!-- selfimprove:heartbeat -->"
_HEARTBEAT_LINE = re.compile(rf"(?:\r?\n|\A)[^\r\n]*{_HEARTBEAT_MARK}")
# What an older OpenClaw does not count as a task: a heading, an empty bullet, a fence.
_NO_TASK = re.compile(r"#.*|[-*+]\s*(?:\[.?\])?|```\w*|<!--.*-->|")


@dataclass(frozen=True)
class HeartbeatTask:
    """Our line in the `HEARTBEAT.md` of an older OpenClaw.

    It is never the first task: while the file has none, heartbeats cost no model call.
    """

    path: Path
    command: str

    @property
    def name(self) -> str:
        return "the heartbeat's task"

    def describe(self) -> str:
        return f"{self.name}: {self.command}"

    def add(self, file: File) -> None:
        if file.text is None or self.is_idle(file):
            return
        newline = "\r\n" if "\r\n" in file.text else "\n"
        line = f"- Run `{self.command}` and act on what it prints, if anything. {_HEARTBEAT_MARK}"
        if line not in file.text:
            others = _HEARTBEAT_LINE.sub("", file.text)
            head = others.rstrip("\r\n")
            file.text = head + newline + line + others[len(head) :]

    def remove(self, file: File) -> None:
        file.text = file.text and _HEARTBEAT_LINE.sub("", file.text)

    def advice(self, file: File) -> list[str]:
        """Return a note for the user if the heartbeat's file has no task."""
        note = (
            f"{self.path} has no task, so an older OpenClaw skips its heartbeats. "
            "To get reflections there, add any task and repeat this install."
        )
        return [note] if self.is_idle(file) else []

    def is_idle(self, file: File) -> bool:
        """Say whether the heartbeat's file exists and holds no task."""
        lines = (file.text or "").removeprefix("\ufeff").splitlines()
        return file.text is not None and all(_NO_TASK.fullmatch(line.strip()) for line in lines)


def layout(repo: Path | None, frame: str | None) -> Layout:
    """Describe what an install puts in OpenClaw's settings and workspace."""
    if repo:
        raise ClientError(
            "OpenClaw has one config for all its workspaces, so it cannot be set up for one repo. "
            "Leave out --repo, and keep other repos out with `selfimprove exclude`."
        )
    user = path_from("OPENCLAW_HOME") or Path.home()
    state = path_from("OPENCLAW_STATE_DIR") or user / ".openclaw"
    config = path_from("OPENCLAW_CONFIG_PATH") or state / "openclaw.json"
    # A copy, because OpenClaw's config is invalid once a plugin's folder has moved or gone.
    plugin, source = state / f"{NAME}-plugin", files(__package__) / "plugin"
    entry: dict[str, object] = {
        "enabled": True,
        "hooks": {"allowConversationAccess": True},
        "config": program.launch("hook", "--runtime", "openclaw"),
    }
    at = partial(_locate_setting, config)
    task = HeartbeatTask(
        _workspace(config, user, state) / "HEARTBEAT.md", f"{invocation.command()} heartbeat"
    )
    return Layout(
        hooks=[
            *(PluginFile(plugin / n, (source / n).read_text("utf-8")) for n in _PLUGIN_FILES),
            Listed(*at("plugins", "load", "paths"), str(plugin)),
            Listed(*at("plugins", "allow"), NAME, allowlist=True),
            Entry(
                *at("plugins", "entries", NAME),
                entry,
                ("config", "command"),
                may_be_the_users=False,
            ),
        ],
        mcp=Entry(*at("mcp", "servers", NAME), program.launch("mcp")),
        skill=skill_in(state, frame),
        hook_switches=[
            Switch(*at("plugins", "enabled")),
            Switch(*at("plugins", "deny"), off=NAME),
            Switch(*at("plugins", "entries", NAME, "enabled")),
        ],
        mcp_switches=[Switch(*at("mcp", "servers", NAME, "enabled"))],
        optional={"heartbeat": task},
        advice=lambda opened: task.advice(opened[task.path]),
        next_step="Restart the gateway: `openclaw gateway restart`.",
    )


def _locate_setting(path: Path, *keys: str) -> tuple[Path, Syntax, Keys]:
    """The file that a setting belongs in, and its keys there.

    OpenClaw stops saving changes to a section once anything stands beside the section's `$include`.
    """
    with suppress(Unusable):  # whatever reads the setting reports that
        settings = Settings.read(path, JSON5)
        for depth in range(1, len(keys)):
            match settings.get(keys[:depth]):
                case {"$include": str(included), **beside} if not beside:
                    return _locate_setting(path.parent / included, *keys[depth:])
    return path, JSON5, keys


def _workspace(config: Path, user: Path, state: Path) -> Path:
    """Return OpenClaw's default workspace folder."""
    path, syntax, keys = _locate_setting(config, "agents", "defaults", "workspace")
    with suppress(Unusable):
        if isinstance(named := Settings.read(path, syntax).get(keys), str) and named.strip():
            return user / named.strip().removeprefix("~/")
    return state / "workspace"
