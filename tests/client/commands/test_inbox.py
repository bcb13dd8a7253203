import pytest
from click.testing import CliRunner

from selfimprove.client.commands import inbox


@pytest.fixture
def proposed(site):
    site.run("guard", "add", "Use pnpm.", "--command", "npm install")
    [item] = site.json("inbox")["items"]
    return item


def test_the_saved_token_lists_and_control_characters_are_escaped(site, proposed, monkeypatch):
    assert (proposed["kind"], proposed["proposal"]) == ("lesson", "Use pnpm.")
    # The server takes them out of most texts, but a patch keeps them.
    stored = proposed | dict.fromkeys(("title", "proposal"), "Fine.\x1b[2K\rEvil\u202e")
    monkeypatch.setattr(inbox, "_fetch", lambda server: [stored])
    monkeypatch.setattr(inbox.Server, "configured", lambda: None)
    for arguments in ([], ["show", proposed["id"]]):
        shown = CliRunner().invoke(inbox.inbox, arguments, color=True).output
        assert "<U+001B>[2K" in shown
        assert not any(control in shown for control in ("\x1b[2K", "\r", "\u202e"))


@pytest.mark.slow
def test_deciding_needs_an_owners_token_that_is_not_the_saved_one(site, proposed):
    accept = ("inbox", "accept", proposed["id"], "--yes")
    for env in ({}, {"SELFIMPROVE_TOKEN": site.token("agent")}):
        assert "needs an owner's token" in site.run(*accept, env=env, check=False).stderr
    said = site.run(*accept, env={"SELFIMPROVE_TOKEN": site.token("owner")}).stdout
    assert "[x] Guard" in said
    assert site.json("inbox") == {"items": []}
    assert site.json("guard", "test", "npm install")["stopped_by"]
