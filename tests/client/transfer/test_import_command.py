import json

import pytest

from selfimprove.core import limits
from tests.support.notes import keenlycat, learning


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


@pytest.mark.slow
def test_a_workspace_is_imported_once_as_one_batch(site, tmp_path):
    many = "".join(keenlycat(context=f"Deploy {number}") for number in range(510))
    write(
        tmp_path,
        {
            ".learnings/LEARNINGS.md": "## Format\nSo.\n" + learning(),
            "memory/learnings.jsonl": many,
            "README.md": "- Run make",
            "package.json": '{"lesson": "no"}',
            "node_modules/x/tasks/lessons.md": "- Not ours",
        },
    )
    planned = site.json("import", "--dry-run", ".", ".learnings", cwd=tmp_path)
    assert (planned["entries"], planned["new"]) == (511, 511)
    assert [(one["path"], one["line"]) for one in planned["skipped"]] == [
        (".learnings/LEARNINGS.md", 1)
    ]

    shown = site.run("import", tmp_path).stdout
    [batch] = site.api().get("/imports")["items"]
    assert (batch["state"], batch["entries"]) == ("waiting", 511)
    assert f"It waits for approval: {site.url}/p/{site.slug}/imports/{batch['id']}/" in shown
    assert site.json("import", tmp_path / ".learnings")["new"] == 0


def test_a_file_that_cannot_be_read_fails_the_command_and_spoils_no_other(site, tmp_path):
    write(tmp_path, {"good.md": learning(), "empty.md": ""})
    with (tmp_path / "huge.md").open("wb") as huge:
        huge.truncate(limits.IMPORT_FILE_BYTES + 1)
    names = ["huge.md", "gone.md", "good.md", "empty.md"]
    done = site.run("import", "--json", *names, cwd=tmp_path, check=False)
    outcome = json.loads(done.stdout)
    assert (done.returncode, outcome["new"]) == (1, 1)
    assert [one["path"] for one in outcome["skipped"]] == ["huge.md", "gone.md"]
    assert "the limit is 25,000,000" in done.stderr
    assert site.json("import", tmp_path / "empty.md")["entries"] == 0


def test_lessons_can_be_kept_to_one_repo(site, tmp_path):
    write(tmp_path, {"notes.md": learning()})
    site.run("import", "--repo", "git@example.com:acme/api.git", tmp_path / "notes.md")
    served = [
        len(site.api().post("/recall", {"query": "pnpm", "repo": repo})["lessons"])
        for repo in ("example.com/acme/api", "example.com/acme/web")
    ]
    assert served == [1, 0]
