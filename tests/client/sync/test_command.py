"""`selfimprove sync` against a real server."""

import pytest

from selfimprove.client.errors import Refused
from tests.support import bad_servers
from tests.support.hook_payloads import LESSON, LOCKED, failed, hook, payload, repository, teach
from tests.support.settings_files import snapshot, write

SKILL = (
    "---\nname: release\ndescription: Use when cutting a release.\n---\n\nTag it, then sign it.\n"
)
RULE = "- Install with pnpm."
LESSONS = "memory/KNOWLEDGE_BASE/LESSONS_LEARNED.md"


def propose(site, kind="skill"):
    draft = {"content": SKILL} if kind == "skill" else {"content": RULE, "name": "pnpm"}
    return site.api().post("/drafts", {"kind": kind, **draft})


def decide(site, draft, verdict="approve"):
    return site.api().post(f"/drafts/{draft['id']}/{verdict}", {"revision": draft["revision"]})


def actions(report):
    return {file["path"]: file["action"] for file in report["files"]}


def test_what_is_approved_is_previewed_written_once_and_removed_when_it_no_longer_is(site):
    agents = site.home / "AGENTS.md"
    agents.write_bytes(theirs := b"\xef\xbb\xbf# Ours\r\n\r\nNo final line end")
    before = snapshot(site)
    skill, rule = (decide(site, propose(site, kind)) for kind in ("skill", "rule"))
    learning = teach(site)

    assert "Would create skills/custom/release/SKILL.md" in site.run("sync", "--dry-run").stdout
    assert snapshot(site) == before

    assert "Updated AGENTS.md" in site.run("sync").stdout
    assert (site.home / "skills/custom/release/SKILL.md").read_bytes() == skill["content"].encode()
    assert agents.read_bytes().startswith(theirs)
    assert f"\r\n{RULE}\r\n".encode() in agents.read_bytes()
    assert f"- {LESSON}\n" in (site.home / LESSONS).read_text()
    assert LOCKED not in (site.home / LESSONS).read_text()

    written = snapshot(site)
    assert site.run("sync").stdout == "3 files up to date. Nothing was changed.\n"
    with bad_servers.stopped() as server:
        assert site.run("sync", env=server.env, check=False).returncode == 1
    assert snapshot(site) == written

    decide(site, skill, "withdraw")
    edit = {"content": "- Install with yarn.", "revision": rule["revision"]}
    site.api().request("PUT", f"/drafts/{rule['id']}", edit)
    site.api().post(f"/escalations/{learning}/dismiss", {})
    site.run("sync")
    assert snapshot(site) == before


def test_with_nothing_approved_no_file_is_made(site):
    propose(site)
    site.api("agent").post("/learnings", {"type": "insight", "context": "Locks", "lesson": LESSON})
    assert "Nothing is approved" in site.run("sync").stdout
    assert snapshot(site) == {}


def test_a_persons_skill_stays_and_an_outdated_approval_is_refused(site):
    theirs = write(site.home / "skills/custom/release/SKILL.md", "How I release.\n")
    opened = propose(site)
    edit = {"content": SKILL.replace("sign", "push"), "revision": opened["revision"]}
    edited = site.api().request("PUT", f"/drafts/{opened['id']}", edit)
    with pytest.raises(Refused) as refusal:
        decide(site, opened)
    assert refusal.value.status == 409

    decide(site, edited)
    decide(site, propose(site, "rule"))
    shown = site.run("sync").stdout
    assert "Skipped skills/custom/release/SKILL.md: a skill of this name exists" in shown
    assert "Created AGENTS.md" in shown
    assert theirs.read_text() == "How I release.\n"


@pytest.mark.parametrize(
    ("runtime", "skills", "rules"),
    [
        ("claude-code", ".claude/skills", "AGENTS.md"),
        ("codex", ".agents/skills", "AGENTS.md"),
        ("openclaw", "skills", "AGENTS.md"),
    ],
)
def test_each_runtime_gets_its_own_places(site, tmp_path, runtime, skills, rules):
    for kind in ("skill", "rule"):
        decide(site, propose(site, kind))
    report = site.json("sync", "--workspace", tmp_path, "--runtime", runtime)
    assert actions(report) == {f"{skills}/release/SKILL.md": "created", rules: "created"}
    assert all((tmp_path / path).is_file() for path in actions(report))


@pytest.mark.slow
def test_a_lesson_is_written_only_in_its_repo_unless_all_are_asked_for(site, tmp_path):
    teach(site, repo="example.com/acme/api")
    api = repository(site, tmp_path / "api", "git@example.com:acme/api.git")
    web = repository(site, tmp_path / "web", "git@example.com:acme/web.git")

    assert actions(site.json("sync", cwd=api)) == {"AGENTS.md": "created", LESSONS: "created"}
    shown = site.run("sync", cwd=web).stdout
    assert ("Left out 1 item" in shown, "--all-repos" in shown) == (True, True)
    assert not (web / "memory").exists()

    assert site.json("sync", "--all-repos", cwd=web)["left_out"] == 0
    assert f"## From other repos\n\n- {LESSON}" in (web / LESSONS).read_text()
    assert actions(site.json("sync", "--workspace", site.home)) == {str(LESSONS): "created"}


@pytest.mark.slow
def test_check_fails_only_while_the_block_is_out_of_date(site, tmp_path):
    api = repository(site, tmp_path / "api", "git@example.com:acme/api.git")
    (below := api / "below").mkdir()
    teach(site)
    assert site.run("sync", "--check", cwd=api, check=False).returncode == 1
    assert not (api / "AGENTS.md").exists()

    site.run("sync", cwd=below)
    site.run("sync", "--check", cwd=api)
    write(api / "AGENTS.md", (api / "AGENTS.md").read_text().replace(LESSON, "Mine."))
    assert site.run("sync", "--check", cwd=api, check=False).returncode == 1


@pytest.mark.slow
def test_an_agent_with_hooks_is_not_told_what_its_runtime_loaded(site, tmp_path):
    api = repository(site, tmp_path / "api", "git@example.com:acme/api.git")
    teach(site)
    site.run("sync", cwd=api)
    teach(site, later := "Install with pnpm.", command="npm i", output="npm: not found", name="b")

    briefing = hook(site, payload("SessionStart", cwd=api / "src", source="startup"))
    assert (later in briefing, LESSON in briefing) == (True, False)
    assert LESSON not in (hook(site, payload("UserPromptSubmit", cwd=api, prompt=LESSON)) or "")
    assert LESSON in hook(site, failed(cwd=api))

    write(api / "CLAUDE.md", "Now Claude Code does not load AGENTS.md.\n")
    assert LESSON in hook(site, payload("SessionStart", "s2", cwd=api, source="startup"))
