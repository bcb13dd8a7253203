"""Run the trial: `python -m tests.tools.runtimes --help`."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.tools.runtimes import packages, trial
from tests.tools.runtimes.agents import AGENTS
from tests.tools.runtimes.trials import TRIALS

# Runs a command with no network but its own loopback, where Linux allows that.
ISOLATE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def main():
    options = _options()
    agents = [AGENTS[name] for name in options.agents or AGENTS]
    names = options.trial or TRIALS
    companions = filter(None, map(_companion, names))
    try:
        programs = {
            it: packages.fetch(it, options.cache.resolve()) for it in [*agents, *companions]
        }
    except packages.Unavailable as error:
        sys.exit(f"FAIL {error}")
    if not options.isolated:
        _isolate()

    scratch = Path(tempfile.mkdtemp(prefix="selfimprove-trial-")).resolve()
    os.environ.setdefault("SELFIMPROVE_TEST_SHARED", str(scratch))  # migrate once for all trials
    passed = [
        _try(agent, programs, name, scratch / f"{agent.name}-{name}")
        for agent in agents
        for name in names
        if TRIALS[name].steps(agent)
    ]
    print(f"\n{sum(passed)} of {len(passed)} passed every step.")
    if all(passed) and not options.keep:
        shutil.rmtree(scratch)
    else:
        print(f"The logs and the model's requests are in {scratch}")
    sys.exit(0 if all(passed) else 1)


def _options():
    parser = argparse.ArgumentParser(prog="python -m tests.tools.runtimes")
    parser.add_argument("agents", nargs="*", help=f"default: {', '.join(AGENTS)}")
    parser.add_argument("--trial", action="append", choices=TRIALS, help="default: all")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "selfimprove-trial")
    parser.add_argument("--cache", type=Path, default=cache, help="for npm; default: %(default)s")
    parser.add_argument("--keep", action="store_true", help="keep the logs of a trial that passed")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.agents) - set(AGENTS):
        parser.error(f"no such runtime: {', '.join(unknown)}")
    return options


def _isolate():
    probe = [*ISOLATE, "true"]
    if shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0:
        print("The trial has no network but loopback.", flush=True)
        again = [sys.executable, "-m", __package__, *sys.argv[1:], "--isolated"]
        os.execvp(ISOLATE[0], [*ISOLATE, *again])
    print("No network namespace here. The runtimes' update checks and telemetry are turned off.")


def _companion(name):
    """The second runtime that a trial needs, if any."""
    return getattr(TRIALS[name], "COMPANION", None)


def _try(agent, programs, name, folder):
    """Each step builds on the one before, so the first failure ends the trial."""
    print(f"\n{agent.name} ({agent.package}): {name}", flush=True)
    started = time.monotonic()
    companion = (other := _companion(name)) and (other, programs[other])
    try:
        with trial.prepared(agent, programs[agent], folder, companion) as prepared:
            for step in TRIALS[name].steps(agent):
                _announce(step, prepared)
    except Exception:
        traceback.print_exc(limit=-2, file=sys.stdout)
        return False
    print(f"  in {time.monotonic() - started:.0f} s")
    return True


def _announce(step, prepared):
    verdict = "FAIL"
    try:
        step(prepared)
        verdict = "pass"
    finally:
        print(f"  {verdict}  {step.__name__.replace('_', ' ')}", flush=True)


if __name__ == "__main__":
    main()
