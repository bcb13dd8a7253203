"""Keep the server running as a user service: under systemd on Linux, and launchd on macOS."""

import os
import plistlib
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from selfimprove.client.errors import ClientError
from selfimprove.client.install import program
from selfimprove.client.install.layout import path_from
from selfimprove.core import home

_UNIT = """\
[Unit]
Description=selfimprove

[Service]
Environment={environment}
ExecStart={command}
Restart=on-failure
RestartSec=5
KillMode=mixed

[Install]
WantedBy=default.target
"""
_SYSTEMCTL = ("systemctl", "--user")


@dataclass(frozen=True)
class Service:
    path: Path
    content: bytes
    enable: list[list[str]]  # the commands that start it at each login
    start: list[str]
    how_to_stop: str

    def install(self, *, now: bool) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.content)
        for command in [*self.enable, *([self.start] if now else [])]:
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                self.path.unlink()
                raise ClientError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")


def for_this_machine(port: int) -> Service | None:
    """Describe the service, if this machine has a manager of user services."""
    command = [program.path(), "serve", f"--port={port}"]
    if sys.platform == "darwin":
        return launchd(command)
    probe = [*_SYSTEMCTL, "show-environment"]
    works = shutil.which(probe[0]) and not subprocess.run(probe, capture_output=True).returncode
    return systemd(command) if works else None


def systemd(command: list[str]) -> Service:
    """Describe the systemd user service that runs this command."""
    unit = _UNIT.format(
        environment=_quoted(f"SELFIMPROVE_HOME={home.location()}"),
        # Only arguments are searched for variables, and ours have none.
        command=" ".join(map(_quoted, command)),
    )
    folder = (path_from("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    return Service(
        folder / "selfimprove.service",
        unit.encode(),
        enable=[[*_SYSTEMCTL, "daemon-reload"], [*_SYSTEMCTL, "enable", "selfimprove"]],
        start=[*_SYSTEMCTL, "start", "selfimprove"],
        how_to_stop="systemctl --user disable --now selfimprove",
    )


def launchd(command: list[str]) -> Service:
    """Describe the launchd agent that runs this command."""
    job = {
        "Label": "selfimprove",
        "ProgramArguments": command,
        "EnvironmentVariables": {"SELFIMPROVE_HOME": str(home.location())},
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
    }
    path, domain = Path.home() / "Library/LaunchAgents/selfimprove.plist", f"gui/{os.getuid()}"
    return Service(
        path,
        plistlib.dumps(job),
        enable=[["launchctl", "enable", f"{domain}/selfimprove"]],
        start=["launchctl", "bootstrap", domain, str(path)],
        how_to_stop=f"launchctl bootout {domain}/selfimprove, and delete {path}",
    )


def _quoted(word: str) -> str:
    """Quote a word for a systemd unit file."""
    for character, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        word = word.replace(character, escaped)
    return f'"{word}"'
