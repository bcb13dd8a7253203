"""A scratch machine with a server, a scripted model and one real runtime."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from selfimprove.client.api import Server
from tests.support.hook_payloads import wait_for_background_scans
from tests.support.installation import PATIENT_HOOKS, Installation, wait_until
from tests.tools.runtimes import model

SESSION_SECONDS = 300


@dataclass
class Trial:
    agent: object
    program: Path
    machine: Installation
    model: model.Model
    owner: Server
    folder: Path
    background: ExitStack  # the runtime's own long-lived processes
    servers: ExitStack  # what they talk to
    sessions: list = field(default_factory=list)  # of each, the requests that reached the model
    companion: "Trial | None" = None  # the same machine, with a second runtime

    @property
    def work(self):
        return self.machine.home / "work"

    def install(self):
        self.machine.run("install", self.agent.runtime)
        self.agent.finish_install(self)

    def session(self, prompt, *calls, options=(), start=None, scans=True):
        """Run a session in which the model makes these calls. For `None`, it ends its turn.

        `start` is the command line before the prompt, if not that of a new session.
        """
        self.model.script(*calls)
        name = f"session-{len(self.sessions) + 1}"
        line = [*start, prompt] if start else self.agent.session(prompt)
        with self.start(name, *line, *options) as process:
            exit_code = process.wait(SESSION_SECONDS)
        self.agent.finish_session(self)
        self.sessions.append(requests := self.model.requests)
        (self.folder / f"{name}.jsonl").write_text("\n".join(requests))
        spare = 1 if self.model.subagent else 0  # news of a subagent's end may prolong the turn
        assert exit_code == 0, f"see {name}.log"
        assert len(calls) < len(requests) <= len(calls) + 1 + spare, f"see {name}.log"
        if scans:
            wait_for_background_scans(self.machine)
        return requests

    @contextmanager
    def start(self, name, *arguments):
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                [self.program, *arguments],
                cwd=self.work,
                env=self.machine.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            yield process
        finally:
            process.terminate()
            process.wait(SESSION_SECONDS)

    def git(self, *arguments):
        options = {"cwd": self.work, "env": self.machine.env, "stderr": subprocess.DEVNULL}
        return subprocess.check_output(["git", *arguments], text=True, **options)

    def put_on_path(self):
        """Let the product start the runtime's program by its name."""
        self.machine.env["PATH"] += f"{os.pathsep}{self.program.parent}"

    def set_task(self, purpose):
        job = self.owner.post("/crons", {"purpose": purpose, "at": "now", "action": "task"})
        wait_until(lambda: self.owner.get(f"/crons/{job['id']}")["runs"])

    def failures(self):
        """The events of the one learning that was captured."""
        learnings = self.owner.get("/learnings", type="error")["items"]
        assert len(learnings) == 1, [learning["title"] for learning in learnings]
        return self.owner.get(f"/learnings/{learnings[0]['id']}/events")["items"]

    def complaints(self):
        checks = self.machine.json("doctor", check=False)["checks"]
        return {check["name"]: check["detail"] for check in checks if check["state"] != "ok"}


@contextmanager
def prepared(agent, program, folder, companion=None):
    """A scratch machine with a server, a scripted model and a runtime that knows nothing of us."""
    machine = Installation(folder, postgresql=None)
    (folder / "tmp").mkdir()
    # Not our own bin folder: what `install` writes has to work without it.
    path = os.pathsep.join([str(Path(shutil.which("node")).parent), os.defpath])
    machine.env |= {"PATH": path, "TMPDIR": str(folder / "tmp")} | PATIENT_HOOKS
    with (
        machine.serving(),
        model.running() as scripted,
        ExitStack() as servers,
        ExitStack() as background,
    ):
        token = machine.run("token", "create", "--project", "default", "--role", "owner").stdout
        owner = Server(machine.url, token.strip())
        trial = Trial(agent, program, machine, scripted, owner, folder, background, servers)
        trial.work.mkdir()
        agent.configure(machine.home, trial.work, scripted.url)
        machine.env |= agent.environment(scripted.url)
        if companion:
            other, its_program = companion
            trial.companion = replace(trial, agent=other, program=its_program)
            other.configure(machine.home, trial.work, scripted.url)
            machine.env |= other.environment(scripted.url)
        yield trial
