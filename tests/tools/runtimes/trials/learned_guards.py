"""With no human step: a mistake is made, and in the next session it is stopped before it runs."""

from selfimprove.core import own_text
from tests.support.hook_payloads import repository

WRONG, RIGHT = "./report --colour", "./report --color"
# It notes each run, so that the trial can tell a call that was stopped from one that failed.
REPORT = """#!/bin/sh
echo "$1" >> runs.txt
[ "$1" = --color ] || { echo "report: unrecognized option '$1'" >&2; exit 2; }
echo "All is well."
"""


def a_mistake_is_made_and_mended(trial):
    repository(trial.machine, trial.work, "https://example.com/acme/api.git")
    (trial.work / "report").write_text(REPORT)
    (trial.work / "report").chmod(0o755)
    trial.install()
    trial.session("Print the report", trial.agent.shell(WRONG), trial.agent.shell(RIGHT))
    assert runs(trial) == ["--colour", "--color"], runs(trial)


def the_next_session_is_stopped_and_told_what_worked(trial):
    before, after, _ = trial.session("Again", trial.agent.shell(WRONG), trial.agent.shell(RIGHT))
    assert runs(trial) == ["--colour", "--color", "--color"], runs(trial)
    assert own_text.REFUSAL not in before
    assert "--color" in after.partition(own_text.REFUSAL)[2].partition("</selfimprove>")[0]


def the_stop_is_counted_and_is_no_failure(trial):
    [guard] = trial.owner.get("/guards")["items"]
    assert (guard["trust"], guard["counts"]["stops"]) == ("observed", 1), guard
    assert trial.machine.json("scan", "--rescan")["failures"] == len(trial.failures()) == 1


def runs(trial):
    return (trial.work / "runs.txt").read_text().split()


def steps(agent):
    return [
        a_mistake_is_made_and_mended,
        the_next_session_is_stopped_and_told_what_worked,
        the_stop_is_counted_and_is_no_failure,
    ]
