"""What a sync does to files, whatever a server sends."""

import json
import os
import shutil

import pytest

from selfimprove.client import sync as syncing
from selfimprove.client.errors import ClientError
from selfimprove.client.install import files
from selfimprove.core import limits
from tests.support.settings_files import write

SKILL = "skills/custom/release/SKILL.md"
MANIFEST = "skills/custom/.selfimprove-sync.json"
LESSONS = str(syncing.listing.PAGE)


class Listing:
    """Stands in for a server."""

    url = "http://127.0.0.1"

    def __init__(self, *items):
        self.items = [{"id": number} | item for number, item in enumerate(items)]

    def get(self, route, *, limit, offset, **_):
        items = [item for item in self.items if ("lesson" in item) == (route == "/learnings")]
        return {"items": items[offset : offset + limit], "count": len(items)}


def skill(content="Tag it.\n", name="release"):
    return {"kind": "skill", "name": name, "status": "approved", "content": content, "repos": []}


def rule(content="- Use pnpm."):
    return skill(content) | {"kind": "rule"}


def lesson(text="Stop the server first.", **more):
    served = {"text": text, "trust": "approved", "repos": []} | more
    return {"status": "promoted", "lesson": served}


def sync(root, *items, server=None, **options):
    report = syncing.sync(
        server or Listing(*items), root, **{"all_repos": False, "dry_run": False} | options
    )
    return {path: action for path, action, _ in report.results}


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


@pytest.fixture
def root(tmp_path):
    (folder := tmp_path / "workspace").mkdir()
    return folder


@pytest.mark.parametrize("later", [[], [skill("New.\n"), rule("- New."), lesson("New.")]])
@pytest.mark.parametrize("name", [SKILL, "AGENTS.md", LESSONS])
def test_what_was_edited_is_neither_updated_nor_removed_and_the_rest_is(root, name, later):
    sync(root, skill("Old.\n"), rule("- Old."), lesson("Old."))
    edited = write(root / name, (root / name).read_text().replace("Old", "Mine")).read_bytes()

    others = dict.fromkeys([SKILL, "AGENTS.md", LESSONS], "updated" if later else "removed")
    assert sync(root, *later) == others | {name: "skipped"}
    assert sync(root, *later)[name] == "skipped"
    assert (root / name).read_bytes() == edited


def test_a_page_of_lessons_that_a_person_wrote_or_added_to_stays(root):
    theirs = write(root / LESSONS, "# Mine\n")
    assert (sync(root), sync(root, lesson())) == ({}, {"AGENTS.md": "created", LESSONS: "skipped"})
    assert theirs.read_text() == "# Mine\n"

    theirs.unlink()
    sync(root, lesson())
    write(theirs, theirs.read_text() + "And mine.\n")
    assert sync(root)[LESSONS] == "skipped"


def test_a_persons_skill_is_not_adopted_for_having_the_same_text(root):
    theirs = write(root / SKILL, "Tag it.\n")
    assert (sync(root, skill()), sync(root)) == ({SKILL: "skipped"}, {})
    assert theirs.exists()


def test_an_edit_that_is_then_approved_makes_the_skill_ours_again(root):
    sync(root, skill())
    write(root / SKILL, "Tag and sign it.\n")
    assert sync(root, skill("Tag and sign it.\n")) == {SKILL: "unchanged"}
    assert (sync(root), contents(root)) == ({SKILL: "removed"}, {})


def test_a_withdrawn_skill_leaves_a_persons_files_in_its_folder(root):
    sync(root, skill())
    notes = write(root / "skills/custom/release/notes.md", "Mine.")
    sync(root)
    assert [path for path, content in contents(root).items() if content] == [notes]


def test_a_copy_with_other_line_ends_is_still_ours(root, tmp_path):
    sync(root, skill(), rule(), lesson())
    clone = shutil.copytree(root, tmp_path / "clone")
    for path, content in contents(clone).items():
        if content:
            path.write_bytes(content.replace(b"\n", b"\r\n"))
    before = contents(clone)

    assert set(sync(clone, skill(), rule(), lesson()).values()) == {"unchanged"}
    assert contents(clone) == before
    assert (set(sync(clone).values()), contents(clone)) == ({"removed"}, {})


@pytest.mark.parametrize("name", ["../../../out", "/out", "..", "", "a/b", "a\0", "a\n", "a" * 65])
def test_a_name_cannot_lead_to_another_folder(root, name):
    assert sync(root, skill(name=name)) == {"skills/custom": "skipped"}
    assert contents(root.parent) == {root: False}


def test_of_two_skills_with_one_name_the_newer_is_written(root):
    assert sync(root, skill("Old."), skill("New.")) == {
        "skills/custom": "skipped",
        SKILL: "created",
    }
    assert (root / SKILL).read_text() == "New."


@pytest.mark.parametrize("target", ["outside", "workspace/.git/config"])
@pytest.mark.parametrize(
    "link", ["skills", "skills/custom/release", SKILL, MANIFEST, "AGENTS.md", "memory", LESSONS]
)
def test_no_link_leads_out_of_the_workspace(root, link, target):
    (root / link).parent.mkdir(parents=True, exist_ok=True)
    (root / link).symlink_to(root.parent / target)
    assert list(sync(root, skill(), rule(), lesson()).values()).count("skipped") == 1
    assert not (root.parent / target).exists()


def test_agents_md_may_be_a_link_to_another_file_in_the_workspace(root):
    target = write(root / "docs/CLAUDE.md", "# Mine\n")
    (root / "AGENTS.md").symlink_to("docs/CLAUDE.md")
    sync(root, rule())
    assert ((root / "AGENTS.md").is_symlink(), "pnpm" in target.read_text()) == (True, True)
    sync(root)
    assert (root / "AGENTS.md").read_text() == "# Mine\n"


@pytest.mark.parametrize("text", ["<<<<<<< HEAD", "[]", '{"../../x": ["0"]}', '{"release": 1}'])
def test_a_damaged_manifest_stops_only_the_skills(root, text):
    write(root / MANIFEST, text)
    assert sync(root, skill(), rule()) == {MANIFEST: "skipped", "AGENTS.md": "created"}
    assert (root / MANIFEST).read_text() == text


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("# Café\n", "cp1252"),
        lambda path: path.write_text("# Agents\n", "utf-16-le"),
        lambda path: write(path, "# Agents\n").chmod(0o444),
        lambda path: path.symlink_to(path.name),
        os.mkdir,
        os.mkfifo,
    ],
    ids=["cp1252", "utf-16", "read-only", "loop", "folder", "pipe"],
)
def test_a_file_that_cannot_take_the_block_is_reported_and_left(root, make):
    make(root / "AGENTS.md")
    before = contents(root)
    assert (sync(root, rule()), contents(root)) == ({"AGENTS.md": "skipped"}, before)


def test_new_files_get_the_usual_permissions_and_old_ones_keep_theirs(root, tmp_path):
    usual = write(tmp_path / "usual" / "file", "")
    write(root / "AGENTS.md", "# Mine\n").chmod(0o640)
    sync(root, skill(), rule())
    assert (root / SKILL).stat().st_mode == usual.stat().st_mode
    assert (root / "skills").stat().st_mode == usual.parent.stat().st_mode
    assert (root / "AGENTS.md").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("writes", [0, 1, 2])
def test_an_interrupted_sync_disowns_nothing(root, monkeypatch, writes):
    sync(root, skill("First."))
    steps = iter([files.save] * writes)
    with monkeypatch.context() as patch:
        patch.setattr(files, "save", lambda changed: next(steps)(changed))
        with pytest.raises((StopIteration, RuntimeError)):
            sync(root, skill("Second."))
    assert sync(root, skill("Third.")) == {SKILL: "updated"}


def test_a_full_disk_leaves_the_old_text_whole(root, monkeypatch):
    def fill(_):
        raise OSError(28, "No space left on device")

    sync(root, rule())
    before = contents(root)
    monkeypatch.setattr(os, "fsync", fill)
    assert (sync(root, rule("- New.")), contents(root)) == ({"AGENTS.md": "failed"}, before)


def test_lessons_are_read_from_every_page_and_written_once_each(root, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_ITEMS", 2)
    sync(root, lesson("One."), lesson("Two:\n# in full"), lesson("One."), lesson("Three."))
    assert "## In every repo\n\n- One.\n- Two:\n  # in full\n- Three.\n" in (
        (root / LESSONS).read_text()
    )


@pytest.mark.parametrize(
    "answer",
    [
        {},
        {"items": [], "count": 1},
        {"items": [{"id": 1}], "count": 2},
        {"items": [None], "count": 1},
        {"items": [{"id": 1, "kind": "skill"}], "count": 1},
    ],
    ids=json.dumps,
)
def test_a_list_that_is_short_or_garbled_removes_nothing(root, answer):
    sync(root, skill(), rule(), lesson())
    before, server = contents(root), Listing()
    server.get = lambda *_, **__: answer
    with pytest.raises(ClientError, match="Nothing was written"):
        sync(root, server=server)
    assert contents(root) == before


def test_an_archived_lesson_is_taken_out(root):
    sync(root, lesson())
    assert sync(root, lesson() | {"archived_at": "2026-03-06T10:30:00Z"})[LESSONS] == "removed"
