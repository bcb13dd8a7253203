"""A workspace's commands, limits and opt-ins. They are never read from the server or the repo."""

import shlex
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from selfimprove.client import config, runtimes
from selfimprove.client.errors import ClientError
from selfimprove.core import client_config, limits

PRESETS = {name: it for name in runtimes.NAMES if (it := runtimes.get(name).evolver_command)}

Command = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Seconds = Annotated[float, Field(gt=0, le=limits.EVOLVER_COMMAND_SECONDS)]
Count = Annotated[int, Field(ge=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    agent: Command = ""
    check: Command = ""
    agent_seconds: Seconds = 900
    check_seconds: Seconds = 600
    max_files: Count = 10
    max_lines: Count = 300
    forbidden: list[str] = []
    mutation: float = Field(0.3, ge=0, le=1)
    pause_seconds: Seconds = 600
    daily_cycles: Count = 10
    auto_apply: bool = False
    push_to: str = Field("", pattern=r"^(\w[\w./-]*)?$")
    reports: dict[str, Command] = {}

    @property
    def agent_command(self) -> str:
        if self.agent not in PRESETS:
            return self.agent
        more = runtimes.get(self.agent).evolver_arguments(self.check) if self.check else []
        return " ".join([PRESETS[self.agent], *map(shlex.quote, more)])


def load(workspace: str) -> Settings:
    return _checked(_saved().get(workspace, {}))


def save(workspace: str, changes: Mapping[str, object]) -> Settings:
    saved = _saved()
    settings = _checked(saved.get(workspace, {}) | changes)
    client_config.update(evolver=saved | {workspace: settings.model_dump(exclude_defaults=True)})
    return settings


def _saved() -> dict[str, Any]:
    """Read the saved evolver settings of every workspace."""
    saved = config.settings().get("evolver", {})
    if not (isinstance(saved, dict) and all(isinstance(one, dict) for one in saved.values())):
        raise ClientError(
            f'"evolver" is damaged in {client_config.path()}. '
            "It holds an object of settings for each workspace's path."
        )
    return saved


def _checked(fields: Mapping[str, object]) -> Settings:
    """Validate evolver settings, or say what is wrong with them."""
    try:
        return Settings.model_validate(fields)
    except ValidationError as error:
        problems = "; ".join(f"{one['loc'][0]}: {one['msg']}" for one in error.errors())
        raise ClientError(
            f"The evolver cannot use these settings ({problems}). "
            f"They are kept in {client_config.path()}."
        ) from error
