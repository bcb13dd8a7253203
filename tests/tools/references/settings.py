"""The page of settings, from `variables.toml` and the fields of a project."""

import re
import tomllib
from pathlib import Path

from tests.support.installation import ROOT
from tests.tools.references.markdown import table

TITLE = "Settings"
VARIABLES = tomllib.loads(Path(__file__).with_name("variables.toml").read_text())
_VARIABLE = re.compile(
    r"""["']((?:SELFIMPROVE|EVOLVE|OPENCLAW|CLAUDE|CODEX|PI|XDG)_[A-Z_]+)["']"""
    r"""|(?:environ\.get\(|envvar=|env\.\w+\()"([A-Z_]+)\""""
)


def sections():
    for heading, variables in VARIABLES.items():
        rows = [(f"`{name}`", meaning) for name, meaning in variables.items()]
        yield from (f"## {heading}", table(("Variable", "Meaning"), rows))
    yield "## For each project"
    yield "Admins change these under Settings. [Limits](limits.md) lists what is fixed."
    yield table(("Setting", "Default", "Note"), _project_settings())


def variables_in_the_source():
    sources = (path.read_text() for path in (ROOT / "selfimprove").rglob("*.py"))
    return {"".join(found) for source in sources for found in _VARIABLE.findall(source)}


def _project_settings():
    from selfimprove.projects.models import Project

    for field in Project._meta.concrete_fields:
        if field.editable and field.name not in ("id", "slug", "name"):
            default = f"`{field.get_default()}`" if field.has_default() else ""
            yield field.verbose_name.capitalize(), default, field.help_text
