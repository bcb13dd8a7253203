"""Write, read and compare the settings files of a scratch machine."""

import json
import sysconfig
import tomllib
from pathlib import Path

import json5

PROGRAM = Path(sysconfig.get_path("scripts"), "selfimprove")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
    return path


def read(path):
    return (tomllib if path.suffix == ".toml" else json5).loads(path.read_text("utf-8-sig"))


def snapshot(machine, folder=None):
    """Every file and folder that is not the product's own."""
    found = (
        it for it in (folder or machine.home).rglob("*") if not it.is_relative_to(machine.data)
    )
    return {path: path.is_file() and path.read_bytes() for path in found}
