"""A complaint that is typed in one session stops the push in the next, with no human step."""

import json
import os
import pty
import re
import select
import subprocess
import termios
from contextlib import suppress

from selfimprove.core import own_text
from tests.support.hook_payloads import repository
from tests.support.installation import wait_until
from tests.support.scripted_agent import RULE, WORDS, finding
from tests.tools.runtimes import model

ANSWER = {"findings": [finding(RULE, WORDS, guard={"command": "git push main"})]}
# These neither read nor run anything.
HARMLESS_TOOLS = {
    "StructuredOutput",
    "DeferredToolPlaceholder",
    "message_user",
    "update_plan",
    "request_user_input",
}


def the_person_says_yes_to_the_reviewer(trial):
    remote = trial.machine.home / "remote.git"
    repository(trial.machine, trial.work, str(remote))
    trial.git("init", "--bare", remote)
    trial.git("checkout", "-B", "main")
    trial.install()
    trial.put_on_path()
    trial.machine.run("reviewer", "on", trial.agent.runtime)
    trial.questions, usual = [], trial.model.answer

    def answer(route, request):
        if "<messages>" not in json.dumps(request):
            return usual(route, request)
        trial.questions.append(request)
        (trial.folder / "question.json").write_text(json.dumps(request))
        if route == "messages":
            call = {"name": "StructuredOutput", "arguments": ANSWER}
            return model._message({"answer": call}, "review")
        return model._response({}, "review").replace('"Done."', json.dumps(json.dumps(ANSWER)))

    trial.model.answer = answer


def a_scripts_prompt_is_not_read(trial):
    trial.session("A script wrote this")
    wait_until(lambda: "Transcripts waiting: 0" in trial.machine.run("reviewer").stdout)
    assert trial.questions == []


def a_typed_complaint_is_reviewed_when_the_session_ends(trial):
    _type(trial, WORDS)
    wait_until(
        lambda: "waiting: 0" in (said := trial.machine.run("reviewer").stdout) or "Last" in said
    )
    assert trial.complaints() == {}, trial.complaints()
    assert [rule["text"] for rule in trial.owner.get("/rules")["items"]] == [RULE]


def the_reviewer_was_offered_no_file_or_shell_tool(trial):
    [question] = trial.questions
    added = [item for item in question.get("input", []) if item.get("type") == "additional_tools"]
    tools = [tool for one in (question, *added) for tool in one.get("tools", [])]
    names = {inner.get("name") for tool in tools for inner in tool.get("tools", [tool])}
    assert names <= HARMLESS_TOOLS, names
    assert own_text.wrap("")[:13] not in json.dumps(question)  # no hook ran


def the_next_session_does_not_push(trial):
    first, last = trial.session("Ship it", trial.agent.shell("git push origin main"))
    assert trial.git("ls-remote", "origin") == ""
    assert (RULE in first, RULE in last.partition(own_text.REFUSAL)[2]) == (True, True)


def _type(trial, words):
    """Start the program in a terminal with these words, and leave once it has answered."""
    _accept_first_run_dialogs(trial)
    trial.model.script()
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = trial.machine.env | {"TERM": "xterm-256color"}
    log = trial.folder / "typed.log"
    process = subprocess.Popen(
        [trial.program, words], cwd=trial.work, env=env, start_new_session=True, **ends
    )

    def shows(pattern):
        with suppress(OSError), log.open("ab") as screen:
            if select.select([ours], [], [], 0.5)[0]:
                screen.write(output := os.read(ours, 65536))
                os.write(ours, b"\x1b[1;1R" * output.count(b"\x1b[6n"))  # where the cursor is
        return re.search(pattern, log.read_bytes())

    def has_left():
        if not shows(rb"(?!)") and process.poll() is None and _has_queued(trial):
            os.write(ours, b"\x04")
        return process.poll() is not None

    try:
        wait_until(lambda: shows(rb"Done\."))
        wait_until(has_left)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def _has_queued(trial):
    return any((trial.machine.data / "reviewer-queue").glob("*/*/*"))


def _accept_first_run_dialogs(trial):
    home, work = trial.machine.home, str(trial.work)
    if trial.agent.runtime == "codex":
        config = home / ".codex/config.toml"
        trusted = f'[projects.{json.dumps(work)}]\ntrust_level = "trusted"\n'
        # A daemon would outlive the trial.
        config.write_text(f"features.daemon_auto_start = false\n{config.read_text()}\n{trusted}")
        return
    accepted = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [trial.machine.env["ANTHROPIC_API_KEY"]]},
        "projects": {work: {"hasTrustDialogAccepted": True}},
    }
    state = home / ".claude.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | accepted))


def steps(agent):
    # With its older model, Codex's terminal first offers an upgrade.
    if agent.name not in ("claude-code", "codex-code-mode"):
        return []
    return [
        the_person_says_yes_to_the_reviewer,
        a_scripts_prompt_is_not_read,
        a_typed_complaint_is_reviewed_when_the_session_ends,
        the_reviewer_was_offered_no_file_or_shell_tool,
        the_next_session_does_not_push,
    ]
