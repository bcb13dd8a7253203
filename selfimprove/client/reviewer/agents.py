"""Put one question to a reviewer: an agent's own program, or the server's model."""

import os
import shutil
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from selfimprove.client import runtimes
from selfimprove.client.api import Server
from selfimprove.client.capture import privacy
from selfimprove.client.errors import ClientError
from selfimprove.client.reviewer import settings
from selfimprove.core import limits
from selfimprove.core.text import clean
from selfimprove.llm.exchange import Question, Reply
from selfimprove.llm.reviewer import QUESTIONS

# In place of an agent's own, which is about coding and longer than most questions.
SYSTEM_PROMPT = "Answer the one question that you are given."
_CHARACTERS_PER_TOKEN = 3  # JSON and code take more tokens than prose does

# Runs the program with other arguments, and gives its stdout.
OutputOf = Callable[[list[str]], str]


class OneShot(Protocol):
    """A runtime's `one_shot` module: one question, with no tools, hooks or transcript."""

    SESSION_VARIABLES: tuple[str, ...]  # those by which it would think it runs inside a session

    def arguments(self, question: Question, scratch: Path, output_of: OutputOf) -> list[str]:
        """Build the arguments with which the program answers one question.

        The prompt comes on stdin, and files may be written to `scratch`.
        """

    def read(self, stdout: str, stderr: str) -> Reply:
        """Read the answer and the tokens used. Raises ClientError for a reported fault."""


class Agent(Protocol):
    @property
    def room(self) -> int:
        """How many characters of messages or failures one question may hold."""

    def ask(self, question: Question) -> Reply:
        """Ask one question. Raises ClientError when no question can be answered now."""


@dataclass(frozen=True)
class Program:
    runtime: str
    room: int = limits.REVIEWER_BATCH_LENGTH

    @property
    def name(self) -> str:
        return runtimes.get(self.runtime).program or self.runtime

    def find(self) -> str:
        """Return the path of the runtime's program, or say that it is not installed."""
        if not (path := shutil.which(self.name)):
            raise ClientError(
                f"`{self.name}` is not on PATH, so {settings.title(self.runtime)} cannot review. "
                "Install it, or choose another reviewer with `selfimprove reviewer on --with`."
            )
        return str(Path(path).absolute())

    def ask(self, question: Question) -> Reply:
        one_shot = runtimes.one_shot(self.runtime)
        hidden = ("SELFIMPROVE_TOKEN", "PWD", "OLDPWD", *one_shot.SESSION_VARIABLES)
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        environment[privacy.CYCLE_VARIABLE] = "reviewer"  # any hook that still fires does nothing
        with TemporaryDirectory() as scratch, TemporaryDirectory() as empty:
            program = self.find()
            arguments = one_shot.arguments(
                question,
                Path(scratch),
                lambda other: _run([program, *other], "", empty, environment).stdout,
            )
            done = _run([program, *arguments], prompt(question), empty, environment)
        try:
            reply = one_shot.read(done.stdout, done.stderr)
            if done.returncode:
                raise ClientError(done.stderr.strip() or done.stdout.strip())
        except ClientError as error:
            said = clean(" ".join(str(error).split()), limits.STEP_LENGTH) or "it gave no reason"
            raise ClientError(
                f"{settings.title(self.runtime)} did not answer: {said} "
                f"Check that `{self.name}` is signed in and within its limits."
            ) from None
        if reply.input_tokens + reply.output_tokens:
            return reply
        return replace(reply, input_tokens=estimate(prompt(question), *reply.texts))


@dataclass(frozen=True)
class ServerModel:
    server: Server
    room: int = limits.MODEL_EVIDENCE_LENGTH // 2  # the instructions are long

    def ask(self, question: Question) -> Reply:
        kind = next(name for name, one in QUESTIONS.items() if question.schema == one.SCHEMA)
        patient = Server(self.server.url, self.server.token, timeout=limits.REVIEWER_SECONDS)
        said = patient.post("/reviewer/questions", {"kind": kind, "text": question.text})
        return Reply(
            tuple(said["texts"]), said["input_tokens"], said["output_tokens"], said["fault"]
        )


def named(agent: str, server: Server) -> Agent:
    """Return the reviewer with this name: the server's model or a runtime's program."""
    return ServerModel(server) if agent == settings.MODEL else Program(agent)


def prompt(question: Question) -> str:
    return f"{question.instructions}\n\n{question.text}"


def estimate(*texts: str) -> int:
    """Estimate how many tokens these texts take. By bytes, as other scripts take more."""
    return sum(len(text.encode(errors="replace")) for text in texts) // _CHARACTERS_PER_TOKEN


def _run(
    command: list[str], stdin: str, folder: str, environment: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    """Run a program, and end whatever it started if it is interrupted or takes too long."""
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise ClientError(f"Cannot run {command[0]}: {error.strerror}.") from error
    with process:
        try:
            stdout, stderr = process.communicate(stdin, timeout=limits.REVIEWER_SECONDS)
        except subprocess.TimeoutExpired:
            raise ClientError(
                f"{command[0]} gave no answer within {limits.REVIEWER_SECONDS} seconds."
            ) from None
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)
