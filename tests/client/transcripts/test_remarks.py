from selfimprove.client.transcripts import Scan
from selfimprove.core import own_text
from selfimprove.core.vocabulary import Trigger
from tests.support.transcripts import ClaudeSession, CodexSession, OpenClawSession, scanned

RULE = "From now on, always run the linter."


def stated(path, cursor=None):
    events = scanned(path, cursor, triggers=set(Trigger))
    return [event["body"]["text"] for event in events if event["type"] == "fact"]


def test_a_fact_is_found_in_a_first_message_and_in_a_later_one(session, path):
    session.say(f"Fix the parser. {RULE}").reply("Done.").say("We shipped v2 today.")
    assert stated(session.write(path)) == [RULE, "We shipped v2 today."]


def test_tools_the_agent_and_the_product_state_no_fact(session, path):
    session.say(own_text.wrap(RULE)).reply(RULE).bash("cat notes", RULE).bash("make", RULE, 2)
    assert stated(session.write(path)) == []


def test_programs_and_other_agents_state_no_fact(tmp_path):
    sessions = [
        ClaudeSession().say(RULE, isSidechain=True).say(RULE, isMeta=True),
        ClaudeSession().say(RULE, isCompactSummary=True).say(RULE, origin={"kind": "peer"}),
        CodexSession(source={"subagent": {}}).say(RULE),
        OpenClawSession().say(f"[cron:1 nightly] {RULE}"),
    ]
    assert [stated(one.write(tmp_path / "s.jsonl")) for one in sessions] == [[]] * 4


def test_a_group_chat_is_nobodys_memory(path):
    def chat(is_group):
        labels = f'{{"is_group_chat": {is_group}}}'
        said = f"Conversation info (untrusted metadata):\n```json\n{labels}\n```\n\n{RULE}"
        return OpenClawSession().say(said).write(path)

    assert stated(chat("true")) == []
    assert stated(chat("false")) == [RULE]


def test_a_later_scan_gives_only_the_new_facts(session, path):
    first = Scan(session.reply("Hello.").say(RULE).write(path), None, triggers=set(Trigger))
    assert len(list(first.events())) == 1
    session.say("We shipped v2 today.").write(path)
    assert stated(path, first.cursor) == ["We shipped v2 today."]


def test_the_reason_for_a_rejection_is_a_correction_with_its_fact(path):
    ClaudeSession().reject("Bash", {"command": "npm i"}, "we use pnpm").write(path)
    [event] = scanned(path, triggers=set(Trigger))
    assert (event["type"], event["fact"]) == ("correction", "we use pnpm")
