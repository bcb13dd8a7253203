"""SKILL.md, as the Agent Skills specification and its validator read it."""

import re
from dataclasses import dataclass

import yaml

NAME_LENGTH = 64
DESCRIPTION_LENGTH = 1_024
COMPATIBILITY_LENGTH = 500
NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")

_FIELDS = {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
_LAYOUT = re.compile(r"---[ \t]*\n(?P<head>.*?\n)---[ \t]*(?:\n|\Z)(?P<body>.*)", re.DOTALL)
_REFUSED = (
    yaml.FlowMappingStartToken,
    yaml.FlowSequenceStartToken,
    yaml.AnchorToken,
    yaml.AliasToken,
    yaml.TagToken,
)
# What Claude Code runs or fills in when it loads a skill, also inside a code fence.
_RUNS = re.compile(r"(?<=!)(?=`)|(?<=```)(?=!)|(?<=\$)(?=\{(?:CLAUDE_|user_config))")
_ARGUMENT = re.compile(r"(?<!\\)\\*\$(?=\d|ARGUMENTS)")
# By line, as a runtime's YAML parser may take for a key what ours takes for part of a value.
_GRANTS = re.compile(r"""^[ \t?"']*(allowed[-_]?tools|hooks)\b""", re.MULTILINE | re.IGNORECASE)


class InvalidSkill(ValueError):
    pass


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str


def dumps(skill: Skill) -> str:
    description = re.sub(r"-{3,}", "--", skill.description)
    fields = {"name": skill.name, "description": description}
    head = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=2 * DESCRIPTION_LENGTH)
    return f"---\n{head}---\n\n{skill.body.strip()}\n"


def loads(text: str) -> Skill:
    if not (parts := _LAYOUT.fullmatch(text)):
        raise InvalidSkill("A skill starts with its name and description, between two `---` lines.")
    fields = _fields(parts["head"])
    name, description = fields.get("name"), fields.get("description")
    if not (isinstance(name, str) and NAME.fullmatch(name) and len(name) <= NAME_LENGTH):
        raise InvalidSkill(
            f"The name is up to {NAME_LENGTH} lower-case letters and digits, with single hyphens."
        )
    if not (isinstance(description, str) and len(description.strip()) > 0):
        raise InvalidSkill("The description has to say when the skill is of use.")
    for field, limit in (
        ("description", DESCRIPTION_LENGTH),
        ("compatibility", COMPATIBILITY_LENGTH),
    ):
        if not isinstance(value := fields.get(field, ""), str) or len(value) > limit:
            raise InvalidSkill(f"The {field} is a text of {limit:,} characters at most.")
    return Skill(name, description, parts["body"].strip())


def defuse(text: str, *, in_head: bool = False) -> str:
    """Make text that a runtime only reads: it runs no command in it, and fills in no argument."""
    return _ARGUMENT.sub("$ " if in_head else r"\\$", _RUNS.sub(" ", text))


def granted(text: str) -> str:
    """Name the field by which a skill grants tools or runs hooks, or give "" if it has none."""
    if not (parts := _LAYOUT.fullmatch(text)):
        return ""
    if found := _GRANTS.search(parts["head"]):
        return found[1]
    return "allowed-tools" if "allowed-tools" in _fields(parts["head"]) else ""


def _fields(head: str) -> dict[str, object]:
    """Parse a skill's front matter, refusing what runtimes would not accept."""
    if "---" in head:
        raise InvalidSkill("Runtimes end the front matter at any `---`, so it cannot hold one.")
    try:
        if any(isinstance(token, _REFUSED) for token in yaml.scan(head)):
            raise InvalidSkill("The front matter takes no `{…}`, `[…]`, anchors or tags.")
        tree = yaml.compose(head)
        fields = yaml.load(head, yaml.BaseLoader)  # noqa: S506 (it builds only text, lists and dicts)
    except (yaml.YAMLError, RecursionError) as error:
        raise InvalidSkill(
            "The front matter is not valid YAML. Put quotes around a value that holds `: `."
        ) from error
    if not (tree and isinstance(fields, dict) and len(fields) == len(tree.value)):
        raise InvalidSkill("The front matter is `key: value` lines, each key once.")
    if unknown := fields.keys() - _FIELDS:
        raise InvalidSkill(f"Move {', '.join(sorted(unknown))} under `metadata`.")
    return fields
