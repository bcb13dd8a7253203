"""Of all who write to a gateway, only its owner's direct messages meet what is private."""

import secrets

from tests.support.hook_payloads import LESSON, wait_for_background_scans
from tests.support.installation import wait_until
from tests.tools.runtimes import telegram

OWNER, GUEST, GROUP = 11, 22, -1001
PRIVATE, SHARED = "The dentist is on Friday.", "Releases leave on Tuesdays."
CHORE = "Empty the staging bucket"
RULE, CORRECTION = "From now on, always answer in French.", "No, that's wrong."


def an_owner_connects_a_chat_that_a_guest_may_use_too(trial):
    trial.install()
    chat = trial.chat = trial.servers.enter_context(telegram.running())
    channel = {
        "botToken": f"{telegram.BOT['id']}:{secrets.token_hex()}",
        "apiRoot": chat.url,
        "dmPolicy": "allowlist",
        "allowFrom": [str(OWNER), str(GUEST)],
        "groupPolicy": "open",
        "groups": {"*": {"requireMention": False}},
        "streaming": {"mode": "off"},
    }
    trial.agent.change_settings(trial, ("channels", "telegram"), channel)
    trial.agent.change_settings(trial, ("commands",), {"ownerAllowFrom": [f"telegram:{OWNER}"]})
    trial.agent.restart(trial)
    trial.owner.post("/learnings", {"type": "insight", "context": "Locks", "lesson": LESSON})
    trial.owner.post("/memory", {"text": PRIVATE, "private": True})
    trial.owner.post("/memory", {"text": SHARED})
    trial.set_task(CHORE)


def a_guest_in_the_group_gets_only_what_the_team_shares(trial):
    assert _given(_turn(trial, GUEST, GROUP, "Hello")) == [LESSON, SHARED]


def so_does_the_owner_there(trial):
    assert _given(_turn(trial, OWNER, GROUP, "Good morning")) == [LESSON, SHARED]


def so_does_a_guests_direct_message(trial):
    assert _given(_turn(trial, GUEST, GUEST, "Hello")) == [LESSON, SHARED]


def no_tool_gives_a_guest_the_private_memory(trial):
    tools = [trial.agent.mcp(name, query="dentist") for name in ("search_memory", "recall")]
    assert PRIVATE not in _turn(trial, GUEST, GROUP, "What is planned?", *tools)


def a_guests_words_are_not_kept_as_the_owners(trial):
    for chat in (GROUP, GUEST):
        for words in (RULE, CORRECTION):
            _turn(trial, GUEST, chat, words)
    assert trial.machine.json("scan", "--rescan")["corrections"] == 0
    assert sorted(_memory(trial)) == [SHARED, PRIVATE]


def the_owners_direct_message_gets_everything(trial):
    assert _given(_turn(trial, OWNER, OWNER, "Hello")) == [LESSON, SHARED, PRIVATE, CHORE]


def the_owners_words_are_kept(trial):
    for words in (RULE, CORRECTION):
        _turn(trial, OWNER, OWNER, words)
    assert trial.machine.json("scan", "--rescan")["corrections"] == 1
    assert "French" in " ".join(_memory(trial))


def a_guest_who_writes_next_gets_none_of_it(trial):
    assert PRIVATE not in _turn(trial, GUEST, GUEST, "Anything new?")


def _turn(trial, sender, chat, text, *calls):
    """Write to the bot, wait for its reply, and give the model's last request."""
    trial.model.script(*calls)
    replies = len(trial.chat.replies)
    trial.chat.write(sender, chat, text)
    wait_until(lambda: len(trial.chat.replies) > replies)
    wait_for_background_scans(trial.machine)
    (trial.folder / f"turn-{replies + 1}.jsonl").write_text("\n".join(trial.model.requests))
    assert len(trial.model.requests) == len(calls) + 1, trial.chat.replies[replies:]
    return trial.model.requests[-1]


def _given(request):
    return [text for text in (LESSON, SHARED, PRIVATE, CHORE) if text in request]


def _memory(trial):
    return [entry["text"] for entry in trial.owner.get("/memory")["items"]]


def steps(agent):
    if agent.name != "openclaw-gateway":
        return []
    return [
        an_owner_connects_a_chat_that_a_guest_may_use_too,
        a_guest_in_the_group_gets_only_what_the_team_shares,
        so_does_the_owner_there,
        so_does_a_guests_direct_message,
        no_tool_gives_a_guest_the_private_memory,
        a_guests_words_are_not_kept_as_the_owners,
        the_owners_direct_message_gets_everything,
        the_owners_words_are_kept,
        a_guest_who_writes_next_gets_none_of_it,
    ]
