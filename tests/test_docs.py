import re
import shlex

from selfimprove.client.commands import guard
from selfimprove.core import limits
from selfimprove.core.guards import fields, validation
from tests.support.installation import ROOT, Machine
from tests.tools import references
from tests.tools.tutorial import history


def test_the_page_of_limits_has_each_with_its_value():
    """A limit with no comment above it in `core/limits.py` is missing from the page."""
    page = (ROOT / "docs" / "limits.md").read_text()
    rows = re.findall(r"`(\w+)` = ([\d,.]+)", page)
    documented = {name: float(value.replace(",", "")) for name, value in rows}
    assert documented == {name: value for name, value in vars(limits).items() if name.isupper()}


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            target = page.parent / path
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.+?)\??$", target.read_text(), re.MULTILINE)
                assert anchor in [one.lower().replace(" ", "-") for one in headings], page.name


def test_the_generated_pages_are_current():
    for path, text in references.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


def test_every_variable_is_in_the_reference():
    described = {name for variables in references.settings.VARIABLES.values() for name in variables}
    assert described == references.settings.variables_in_the_source()


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"\(docs/(\S+?\.md)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_the_source_names_only_pages_that_exist():
    for package in ("selfimprove", "learnings", "reviews"):
        for source in (ROOT / package).rglob("*.py"):
            for page in re.findall(r"\bdocs/[\w-]+\.md", source.read_text()):
                assert (ROOT / page).exists(), source


def test_the_tutorial_shows_what_replay_prints(tmp_path):
    machine = Machine(tmp_path)
    history.write(machine.home / ".claude" / "projects" / "shop", machine.home / "shop")
    shown = f"$ selfimprove replay\n{machine.run('replay').stdout}```"
    assert shown in (ROOT / "docs" / "tutorial.md").read_text()


def test_every_example_of_a_guard_is_valid():
    page = (ROOT / "docs" / "stop-mistakes.md").read_text()
    examples = re.findall(r"\| `(--.+)` \|$", page, re.MULTILINE)
    assert examples
    for options in examples:
        given = guard.add.make_context("add", ["A lesson.", *shlex.split(options)]).params
        assert validation.validate({name: list(given[name]) for name in fields.NAMES})
