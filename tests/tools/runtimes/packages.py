"""Fetch a runtime from npm into a folder of its own. One that is on the PATH is never used."""

import re
import shutil
import subprocess


class Unavailable(Exception):
    pass


def fetch(agent, cache):
    """The runtime's program, installed if this version is not in the cache yet."""
    _require_node(agent)
    folder = cache / f"{agent.program}-{agent.package.rpartition('@')[2]}"
    program = folder / "node_modules" / agent.executable
    if not (program.exists() and (folder / "package-lock.json").exists()):
        print(f"Installing {agent.package} in {folder}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        if subprocess.call(["npm", "install", "--prefix", folder, *quietly, agent.package]):
            raise Unavailable(f"npm could not install {agent.package}.")
    return program


def _require_node(agent):
    if not (shutil.which("node") and shutil.which("npm")):
        raise Unavailable("The trial needs node and npm on the PATH.")
    found = subprocess.check_output(["node", "--version"], text=True).strip()
    if not agent.accepts(tuple(map(int, re.findall(r"\d+", found)))):
        raise Unavailable(f"{agent.package} needs Node {agent.needs_node}. The PATH has {found}.")
