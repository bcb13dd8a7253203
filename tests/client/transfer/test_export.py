"""`selfimprove export`, and moving a project with the commands."""

import io
import json
from zipfile import ZipFile

import pytest

from selfimprove.client.errors import ClientError
from selfimprove.client.transfer.exports import unpack
from tests.support.installation import Site
from tests.support.team import failure


def archive(files):
    made = ZipFile(io.BytesIO(), "w")
    for name, text in files.items():
        made.writestr(name, text)
    return made


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def test_one_file_in_the_way_stops_all_until_it_is_forced(tmp_path):
    theirs = {"SOUL.md": "mine", "same.md": "same", "other.md": "other"}
    unpack(archive(theirs), tmp_path, force=False)
    export = {"a/new.md": "new", "SOUL.md": "ours", "same.md": "same"}

    with pytest.raises(ClientError, match=r"already has SOUL\.md, .*--force"):
        unpack(archive(export), tmp_path, force=False)
    assert tree(tmp_path) == theirs
    assert len(list(tmp_path.iterdir())) == 3

    written = unpack(archive(export), tmp_path, force=True)
    assert vars(written) == {
        "created": ["a/new.md"],
        "replaced": ["SOUL.md"],
        "unchanged": ["same.md"],
    }
    assert tree(tmp_path) == theirs | export
    assert (tmp_path / "SOUL.md").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "name",
    [
        "../kept.md",
        "{tmp}/kept.md",
        "out/kept.md",
        "link.md",
        "dangling",
        "file/x",
        "folder",
        ".git/x",
    ],
)
def test_nothing_is_written_outside_the_folder_even_by_force(tmp_path, name):
    folder = tmp_path / "export"
    (folder / "folder").mkdir(parents=True)
    (folder / "file").touch()
    (tmp_path / "kept.md").write_text("kept")
    for link, target in {"out": "..", "link.md": "../kept.md", "dangling": "../new"}.items():
        (folder / link).symlink_to(target)
    before = tree(tmp_path)

    with pytest.raises(ClientError, match="Nothing was written"):
        unpack(archive({"first.md": "x", name.format(tmp=tmp_path): "x"}), folder, force=True)
    assert tree(tmp_path) == before


@pytest.mark.slow
def test_a_project_moves_by_the_commands(site, shared_server, tmp_path):
    there = Site(tmp_path, *shared_server)
    site.run("add-learning", "--type", "insight", "--context", "部署", "--lesson", "Back up.")
    site.api().post("/events", {"events": failure.build_batch(2)})
    exported = site.home / "out" / "selfimprove.json"

    assert site.run("export", "out").stdout == "Wrote selfimprove.json to out.\n"
    written = site.json("export", "--format", ".learnings", "out")
    assert (written["format"], len(written["created"])) == ("learnings", 3)

    refused = there.run("import", exported, check=False)
    assert (refused.returncode, "owner or admin" in refused.stderr) == (1, True)
    as_owner = {"SELFIMPROVE_TOKEN": there.token("owner")}
    loaded = there.json("import", exported, env=as_owner)
    assert (loaded["entries"], loaded["new"], loaded["skipped"]) == (2, 2, [])
    assert there.json("import", exported, env=as_owner)["new"] == 0
    there.run("export", "--format", "json", ".")
    again = json.loads((there.home / "selfimprove.json").read_text())
    assert again["tables"] == json.loads(exported.read_text())["tables"]


def test_a_wrong_token_writes_nothing(site):
    done = site.run("export", "out", env={"SELFIMPROVE_TOKEN": "wrong"}, check=False)
    assert (done.returncode, done.stderr) == (1, "Error: The token is missing, wrong or revoked.\n")
    assert not (site.home / "out").exists()
