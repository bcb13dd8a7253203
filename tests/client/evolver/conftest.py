import os
from datetime import UTC, datetime
from random import Random
from unittest import mock

import pytest

from selfimprove.client.evolver.cycle import Evolver
from selfimprove.client.evolver.settings import Settings
from selfimprove.client.evolver.workspace import Workspace
from tests.support.evolution import BROKEN, MENDED, InProcess, Repo


@pytest.fixture
def here(machine):
    """This process, as if it ran on a scratch machine."""
    with mock.patch.dict(os.environ, machine.env, clear=True):
        yield machine


class Bench(Repo):
    """A repo whose evolver runs in this process. Its commands and its git are real."""

    def __init__(self, machine, team, code):
        super().__init__(machine.home / "my sums", machine.env, code)
        self.home, self.server, self.told = machine.home, InProcess(team.agent), []

    def evolver(self, agent, *, extras=None, **settings):
        chosen = Settings(agent=agent, **{"mutation": 0} | settings)
        workspace = Workspace.holding(self.folder)
        return Evolver(self.server, workspace, chosen, Random(1), self.told.append, **extras or {})

    def evolve(self, agent, **options):
        evolver = self.evolver(agent, **options)
        with evolver.working():
            return evolver.run(datetime.now(UTC))


@pytest.fixture
def broken(team, here):
    return Bench(here, team, BROKEN)


@pytest.fixture
def sound(team, here):
    return Bench(here, team, MENDED)
