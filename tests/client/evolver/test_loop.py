import pytest

from selfimprove.client.evolver import loop
from selfimprove.core import limits
from tests.support.evolution import begin


def waits_of(evolver, between):
    """Run the loop, doing one of these in each wait, and give the waits."""
    waits, steps = [], iter(between)

    def sleep(seconds):
        waits.append(seconds)
        next(steps)()

    with evolver.working(), pytest.raises(StopIteration):
        loop.run(evolver, lambda cycle: None, sleep)
    return waits


def nothing():
    pass


def test_it_backs_off_while_cycles_are_empty_and_not_once_one_proposes(sound):
    evolver = sound.evolver("if [ -f ~/idea ]; then touch a; fi", pause_seconds=10)
    assert waits_of(evolver, [nothing, (sound.home / "idea").touch]) == [20, 40, 10]


def test_it_keeps_to_its_daily_budget_across_runs(team, sound):
    begin(team.agent)
    begin(team.teammate.agent)
    evolver = sound.evolver("true", daily_cycles=2, pause_seconds=6_000)
    assert waits_of(evolver, [nothing]) == [12_000, limits.EVOLVER_BACKOFF_SECONDS]
    assert team.api.get("/cycles")["count"] == 3
    assert "The daily budget of 2 is spent." in sound.told


def test_the_dashboards_switch_holds_it_and_lets_it_go_on(team, sound):
    def press(button):
        team.owner.browser.post(team.url("cycles-switch"), {button: ""})

    press("pause")
    waits = waits_of(sound.evolver("true", pause_seconds=10), [nothing, lambda: press("resume")])
    assert (waits, team.api.get("/cycles")["count"]) == ([10, 10, 20], 1)
