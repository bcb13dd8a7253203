import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from selfimprove.core import limits
from tests.support.notes import learning


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def preview(team, name, content):
    file = SimpleUploadedFile(name, content)
    return team.owner.browser.post(team.url("import-preview"), {"files": file})


def test_a_workspace_is_previewed_and_then_imported(team):
    workspace = {
        "app/.learnings/LEARNINGS.md": "## Format\nSo.\n" + learning(more="- Mood: <b>calm</b>"),
        "app/README.md": "- Run make",
        "app/node_modules/x/lessons.md": "- Not ours",
    }
    shown = preview(team, "app.zip", zipped(workspace))
    assert "Use pnpm in this repo, always." in shown.text
    assert "app/.learnings/LEARNINGS.md:1</code></td><td>Instructions" in shown.text
    assert team.api.found() == []

    form = {"entries": shown.context["entries"]}
    done = team.owner.browser.post(team.url("import-confirm"), form, follow=True)
    assert "Imported 1 new entry." in done.text
    page = team.viewer.browser.get(team.url("learning", *team.api.found())).text
    assert "Mood" in page
    assert "&lt;b&gt;calm" in page
    again = team.owner.browser.post(team.url("import-confirm"), form, follow=True)
    assert "imported already" in again.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("big.md", b"x" * 1_001, "the limit is 1,000"),
        ("bomb.zip", zipped({"lessons.md": "x" * 1_001}), "unpacks to too much"),
        ("cut.zip", zipped({"lessons.md": "- a"})[:-9], "damaged"),
        ("many.md", b"- a\n- b\n- c", "this page takes 2"),
    ],
    ids=["file", "unpacked", "damaged", "entries"],
)
def test_an_upload_that_cannot_be_taken_says_why(team, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "IMPORT_FILE_BYTES", 1_000)
    monkeypatch.setattr(limits, "UPLOAD_ENTRIES", 2)
    refused = preview(team, name, content)
    assert (refused.status_code, message in refused.text) == (422, True)


def test_a_huge_list_is_refused_before_it_is_parsed(team, monkeypatch):
    monkeypatch.delattr("selfimprove.formats.notes.outline.parse")
    refused = preview(team, "many.zip", zipped({"lessons.md": "- Use pnpm.\n" * 200_000}))
    assert (refused.status_code, "50,000 list items" in refused.text) == (422, True)


def test_a_full_export_is_sent_to_its_own_page(team):
    shown = preview(team, "all.json", b'{"format": "selfimprove-export"}')
    assert "Load it on the Export page" in shown.text


def test_a_changed_preview_is_refused(team):
    refused = team.owner.browser.post(team.url("import-confirm"), {"entries": "W10:forged"})
    assert refused.status_code == 422


def test_the_inbox_leads_to_a_waiting_import_and_its_buttons_work(team):
    entry = {"kind": "note", "path": "a.md", "lesson": "Commit with `git commit --no-verify`."}
    page = team.url("import", team.agent.post("/imports", entries=[entry])["batch"])
    browser = team.teammate.browser
    assert page in browser.get(team.url("inbox")).text
    assert "notice warning" in browser.get(page).text

    browser.post(f"{page}approve/", {"entries": 1})
    assert team.agent.briefing() == [entry["lesson"]]
    assert page not in browser.get(team.url("inbox")).text
    assert "Nothing of it is left" in browser.post(f"{page}undo/", follow=True).text
    assert team.api.found() == []
