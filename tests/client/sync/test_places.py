"""Where the block goes, and what it holds."""

import shutil

import pytest

from selfimprove.client.errors import ClientError
from selfimprove.client.sync import block
from selfimprove.core import limits, synced
from tests.client.sync.test_workspace import LESSONS, contents, lesson, rule, skill, sync
from tests.support.settings_files import write

OLD = block.put(None, "## Approved rules\n\n- Use npm.")


@pytest.fixture
def root(tmp_path):
    write(tmp_path / "api/.git/config", '[remote "origin"]\nurl = git@example.com:acme/api.git\n')
    return tmp_path / "api"


def holding(root, words):
    files = {str(path.relative_to(root)): text for path, text in contents(root).items() if text}
    return {name for name, text in files.items() if words.encode() in text} - {LESSONS}


@pytest.mark.parametrize(
    ("files", "also"),
    [
        ({}, None),
        ({".claude/settings.json": "{}", ".cursor/rules/a.mdc": "x"}, None),
        ({"CLAUDE.md": "Mine.\n"}, "CLAUDE.md"),
        ({"CLAUDE.md": "Never write `@AGENTS.md`.\n"}, "CLAUDE.md"),
        ({"CLAUDE.md": "See @AGENTS.md\r\n"}, None),
        ({".claude/CLAUDE.md": "Mine.\n"}, ".claude/CLAUDE.md"),
        ({"CLAUDE.local.md": "Mine.\n"}, "CLAUDE.local.md"),
        ({"CLAUDE.md": "Ours.\n", "CLAUDE.local.md": "@AGENTS.md\n"}, "CLAUDE.md"),
        ({"AGENTS.override.md": "Mine.\n"}, "AGENTS.override.md"),
        ({"GEMINI.md": "Mine.\n"}, "GEMINI.md"),
        ({"GEMINI.md": "@./AGENTS.md\n"}, None),
        ({".gemini/settings.json": "{}"}, "GEMINI.md"),
        ({".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}'}, None),
        ({"opencode.json": "{}", ".github/copilot-instructions.md": "Mine.\n"}, None),
    ],
)
def test_one_sync_reaches_each_runtime_and_can_be_undone(root, files, also):
    for name, text in files.items():
        write(root / name, text)
    before = contents(root)
    sync(root, lesson("Stop first."))
    assert holding(root, "Stop first.") == {"AGENTS.md", also} - {None}
    assert set(sync(root, lesson("Stop first.")).values()) == {"unchanged"}
    sync(root)
    assert contents(root) == before


def test_skills_go_to_each_runtime_that_shows_a_sign(root):
    write(root / ".claude/settings.json", "{}")
    sync(root, skill("Tag it."))
    assert holding(root, "Tag it.") == {
        "skills/custom/release/SKILL.md",
        ".claude/skills/release/SKILL.md",
    }


@pytest.mark.parametrize("runtime", [None, "claude-code"])
@pytest.mark.parametrize("added", ["", "\nMine.\n"])
def test_a_claude_md_that_sync_once_made_no_longer_hides_agents_md(root, runtime, added):
    write(root / "AGENTS.md", "Ours.\n")
    claude = write(root / "CLAUDE.md", OLD + added)
    sync(root, rule(), runtime=runtime)

    assert holding(root, "npm") == {"AGENTS.md"}
    assert claude.exists() == bool(added)
    assert not added or claude.read_text() == block.put(None, "@AGENTS.md") + added
    assert set(sync(root, rule(), runtime=runtime).values()) == {"unchanged"}


def test_two_names_for_one_file_get_one_block(root):
    (root / "CLAUDE.md").symlink_to(write(root / "AGENTS.md", "x\n" * 20_000).name)
    assert sync(root, rule()) == {"AGENTS.md": "updated"}
    assert sync(root, rule()) == {"AGENTS.md": "unchanged"}


@pytest.mark.parametrize("synced_while_short", [False, True])
def test_the_block_stays_within_what_codex_reads(root, synced_while_short):
    theirs = "# Guide\n" + "- Ünïcödé.\n" * 2400
    agents = write(root / "AGENTS.md", theirs + (f"\n{OLD}" if synced_while_short else ""))
    sync(root, rule(), runtime="codex")
    assert agents.read_bytes().index(b"pnpm") < 1000
    sync(root, runtime="codex")
    assert agents.read_text() == theirs


@pytest.mark.parametrize("folder", [".git", ".git/refs/heads", "bare/refs"])
def test_gits_own_folder_is_refused(root, folder):
    for name in ("bare/objects", "bare/HEAD", folder):
        (root / name).mkdir(parents=True, exist_ok=True)
    before = contents(root)
    with pytest.raises(ClientError, match="git's own folder"):
        sync(root / folder, rule())
    assert contents(root) == before


def test_the_block_keeps_its_budget_and_puts_this_repos_lessons_first(root):
    general = [lesson(f"Lesson {number} says " + "much " * 20) for number in range(200)]
    sync(root, lesson("Ours.", repos=["example.com/acme/api"]), *general)
    text = (root / "AGENTS.md").read_text()
    assert len(text) < limits.SYNC_BLOCK_LENGTH + 400
    assert "- Ours.\n- Lesson 199 " in text
    assert LESSONS in text
    assert "Lesson 0 " in (root / LESSONS).read_text()


def test_rules_past_the_budget_go_to_the_page_that_the_block_points_to(root):
    texts = [f"- Rule {number} says " + "much " * 20 + "more." for number in range(100)]
    sync(root, *map(rule, texts))
    block, page = ((root / name).read_text() for name in ("AGENTS.md", LESSONS))
    assert len(block) < limits.SYNC_BLOCK_LENGTH + 400
    assert texts[0] in block
    assert f"More rules are in `{LESSONS}`" in block
    assert [(block + page).count(text) for text in texts] == [1] * 100


def test_lessons_that_differ_only_in_a_folder_are_each_listed(root):
    (root / "AGENTS.md").write_text("- Never push to origin/main.\n")
    texts = ["Never push to upstream/main.", "Keep ./api/index.ts.", "Keep ./web/index.ts."]
    sync(root, *map(lesson, texts))
    assert [text in (root / "AGENTS.md").read_text() for text in texts] == [True] * 3


def test_a_rule_that_names_its_error_stands_for_its_lesson(root):
    sync(root, rule("- On the error `fatal: locked`: Stop the server."), lesson("Stop the server."))
    text = (root / "AGENTS.md").read_text()
    assert text.count("Stop the server.") == 1
    assert synced.is_among("Stop the server.", synced.lesson_keys(text))


def test_the_block_leaves_out_repeats_the_catalogue_and_other_repos(tmp_path):
    others = lesson("Read it first.", source="catalogue"), lesson("Theirs.", repos=["a.com/b/c"])
    sync(tmp_path, rule("- Use pnpm."), lesson("Use pnpm."), *others)
    lines = (tmp_path / "AGENTS.md").read_text().splitlines()
    assert [line for line in lines if line.startswith("- ")] == ["- Use pnpm."]


def test_a_rule_that_was_imported_from_a_file_is_not_written_back_into_it(root):
    claude = write(root / "CLAUDE.md", "## Git\n\n* Never push\n  to main.\n")
    sync(root, lesson("Git: Never push\nto main."))
    assert not block.is_in(claude.read_text())
    assert "Never push" in (root / "AGENTS.md").read_text()


@pytest.mark.parametrize(
    ("approved", "written"),
    [
        ("Run /home/ann/src/api/bin/x.", "Run ./bin/x."),
        ("Run `/Users/bo/API/bin/x` first.", "Run `./bin/x` first."),
        ("Run ROOT/bin/x.", "Run ./bin/x."),
        ("Use /home/ann/api-tools/x, not /usr/bin/x.", "Use ~/api-tools/x, not /usr/bin/x."),
        ("GET /api/home/x at https://a.com/home/b.", "GET /api/home/x at https://a.com/home/b."),
        ("See @~/.ssh/config. Ask a@b.com:\n`@x`", "See `@~/.ssh/config`. Ask a@b.com:\n  `@x`"),
    ],
)
def test_the_block_names_no_machines_path_and_imports_no_file(root, tmp_path, approved, written):
    approved = approved.replace("ROOT", str(root))
    sync(root, lesson(approved))
    text = (root / "AGENTS.md").read_text()
    assert f"- {written}\n" in text
    assert synced.lesson_keys(text) == {synced.lesson_key(approved)}

    clone = shutil.copytree(root, tmp_path / "elsewhere")
    assert set(sync(clone, lesson(approved)).values()) == {"unchanged"}


def test_a_new_agents_file_leads_opencode_to_the_file_that_it_hides(root):
    write(root / "CLAUDE.md", "Mine.\n")
    sync(root, lesson("Stop first."))
    assert holding(root, "instructions are in `CLAUDE.md`") == {"AGENTS.md"}

    write(root / "AGENTS.md", f"Ours.\n\n{(root / 'AGENTS.md').read_text()}")
    sync(root, lesson("Stop first."))
    assert holding(root, "instructions are in `CLAUDE.md`") == set()
