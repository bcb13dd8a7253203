"""CLAUDE.md, AGENTS.md and Cursor's rules: each rule in them is a lesson.

A rule keeps what it needs from its place: its heading, the line that leads into its list, and the
files that it is limited to. "Push to main" under "Never" must not arrive by itself.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from selfimprove.core.redaction import redact
from selfimprove.formats.notes import boilerplate, directives, labels, outline, tables
from selfimprove.formats.notes.builder import TEMPLATE, headline
from selfimprove.formats.notes.outline import Line, Section
from selfimprove.formats.notes.records import Note, Reading

NO_RULE = "It describes the project, and states no rule."
INCLUDE = "It includes another file. Name that file to import it."

_QUALIFIES = re.compile(
    r"\b(?:never|not|don.?ts?|avoid\w*|forbidden|prohibited|banned|bad|wrong|anti.?patterns?|always"
    r"|must|before|after|when|if|only|ask)\b|[^\x00-\u024f\u2000-\u2bff\ufe0f\U0001f000-\U0001faff]",
    re.IGNORECASE,
)
_DESCRIBES = re.compile(
    r"\b(?:architecture|overview|structure|layout|stack|about|features|components|packages|modules"
    r"|director(?:y|ies)|glossary|links|resources|references|contents|status|history|roadmap)\b",
    re.IGNORECASE,
)
_PRESCRIBES = re.compile(
    r"\b(?:rules?|conventions?|guidelines?|standards?|style|polic\w+|constraints?|gotchas)\b",
    re.IGNORECASE,
)
_GENERAL = frozenset(
    labels.words(
        "general core key important critical project repo repository agent agents claude cursor md "
        "rules rule guidelines instructions conventions notes and for best practices other"
    )
)
# "`src/api/` - the routes", a link, or a pointer to another page
_INVENTORY = re.compile(r"\W{0,3}[\w.@-]*[/.][\w./*@-]*\W{0,3} ?[-:\u2013\u2014(] ?\w|\[.*\)$|See ")
_INCLUDES = re.compile(r"(?:@\S+\s*)+")
_INCLUDE = re.compile(r"(?<!\S)@[\w./~-]+\.mdc?\b")
# In plain text, a line such as "Things to avoid" heads its list without any mark.
_FORBIDS = re.compile(
    r"(?:\w+ ){0,3}(?:to avoid|not to \w+)|(?:never|don.?t|do not|avoid)(?: do| use| run)?"
    r"(?: th(?:is|ese)| the following)?|don.?ts|(?:forbidden|prohibited|banned|bad)(?: \w+)?"
    r"|(?:\w+ )?(?:anti.?patterns|mistakes|pitfalls)",
    re.IGNORECASE,
)
_BOILERPLATE = re.compile(r"This file (?:provides|gives|contains) ")
_GLOBS = re.compile(r"^(?:globs|paths|applyTo):(.*(?:\n *- .*)*)", re.MULTILINE)


class _Passage(NamedTuple):
    line: int
    text: str
    lead_in: str = ""
    is_item: bool = False


def read(root: Section, text: str, reading: Reading) -> None:
    """Add a lesson for each rule in a file of instructions."""
    globs = _GLOBS.search(outline.front_matter(text))
    names = re.findall(r"(?:\{[^{}]*\}|[^\s,\"'\[\]{}])+", globs[1]) if globs else []
    names = [name for name in names if name.strip("*/-")]
    is_limited = names and not re.search(r"(?mi)^alwaysApply: *true", outline.front_matter(text))
    scope = ["For " + ", ".join(f"`{name}`" for name in names)] if is_limited else []
    _visit(root, scope, reading, is_english=directives.is_english(text))


def _visit(section: Section, above: list[str], reading: Reading, *, is_english: bool) -> None:
    """Add the rules in a section and its subsections, with the headings that qualify them."""
    heading = section.heading.strip("*: ")
    qualifies = _QUALIFIES.search(heading) is not None
    is_title = section.level <= 1 and (bool(section.children) or not qualifies)
    is_general = _GENERAL.issuperset(labels.words(heading))
    place = above if is_title or is_general else [*above, heading]
    passages = list(_passages(section.lines))
    for passage in passages:
        if _INCLUDES.fullmatch(passage.text):
            reading.skip(passage.line, INCLUDE)
        elif boilerplate.is_blank(passage.text):
            reading.skip(passage.line, TEMPLATE)
        elif _is_rule(passage, "" if is_title else heading, is_english):
            _add(passage, place, reading)
        else:
            reading.skip(passage.line, INCLUDE if _INCLUDE.search(passage.text) else NO_RULE)
    if not (passages or section.children) and directives.is_directive(heading):
        _add(_Passage(section.number, heading), above, reading)
    for child in section.children:
        _visit(child, place if qualifies else above, reading, is_english=is_english)


def _is_rule(passage: _Passage, heading: str, is_english: bool) -> bool:
    """Say whether a passage is a rule, by its wording.

    Where that does not tell, a list item is a rule and a paragraph not.

    In a language whose wording is not known, a paragraph is a rule too.
    """
    if _BOILERPLATE.match(passage.text):
        return False
    if any(map(directives.is_directive, (passage.text, passage.lead_in, heading))):
        return True
    if _INVENTORY.match(passage.text[:200]) or passage.text.startswith(("```", "~~~")):
        return False
    if _PRESCRIBES.search(heading):
        return True
    if _DESCRIBES.search(f"{heading} {passage.lead_in}"):
        return False
    return passage.is_item or not is_english


def _add(passage: _Passage, place: list[str], reading: Reading) -> None:
    """Add a passage as a lesson, after its headings and lead-in."""
    lesson = redact(": ".join(filter(None, [*place, passage.lead_in, passage.text])))
    title = headline(lesson)
    reading.add(Note(line=passage.line, title=title, context=title, lesson=lesson))


def _passages(lines: list[Line]) -> Iterator[_Passage]:
    """Yield each list item, table row and paragraph. Steps and examples stay with their lead-in."""
    items, others = outline.items(lines)
    numbered = {line.number for line in lines if re.match(r" *\d", line.text)}
    blocks = sorted([*((it, True) for it in items), *((it, False) for it in _prose(others))])
    runs = [(is_item, [it for it, _ in run]) for is_item, run in groupby(blocks, lambda it: it[1])]
    lead_in: _Passage | None = None
    for index, (is_item, run) in enumerate(runs):
        found = [_Passage(it[0].number, outline.text_of(it), is_item=is_item) for it in run]
        if not is_item:
            leads_on = index + 1 < len(runs) and _leads_in(found[-1].text)
            lead_in = found.pop() if leads_on else None
            yield from found
        elif lead_in and found[0].line in numbered:
            steps = [f"{number}. {it.text}" for number, it in enumerate(found, 1)]
            yield lead_in._replace(text="\n".join([lead_in.text, *steps]), is_item=True)
        else:
            words = lead_in.text.replace("**", "").rstrip(":\uff1a ") if lead_in else ""
            yield from (it._replace(lead_in=words) for it in found)


def _leads_in(text: str) -> bool:
    """Say whether a text introduces what follows, as one that ends in a colon does."""
    return text.rstrip("* ").endswith((":", "\uff1a")) or bool(
        re.fullmatch(r"\*\*[^*.]+\*\*", text) or _FORBIDS.fullmatch(text)
    )


def _prose(lines: list[Line]) -> Iterator[list[Line]]:
    """Yield paragraphs, each with the code below it, and a table's rows as sentences."""
    for is_table, run in groupby(lines, key=tables.is_row):
        if is_table:
            head, *rows = run
            for row in rows[1:]:
                cells = zip(tables.cells(head), tables.cells(row), strict=False)
                yield [row._replace(text="; ".join(f"{name}: {it}" for name, it in cells if it))]
            continue
        joined: list[list[Line]] = []
        for paragraph in outline.paragraphs(list(run)):
            for part in _apart(paragraph):
                if joined and part[0].is_code and part[0].number <= joined[-1][-1].number + 2:
                    joined[-1] += part
                else:
                    joined.append(part)
        yield from joined


def _apart(paragraph: list[Line]) -> list[list[Line]]:
    """Split a paragraph that a list stood in, or that has one whole sentence on each line."""
    is_list = all(not it.is_code and it.text.endswith((".", "。")) for it in paragraph)
    parts: list[list[Line]] = []
    for line in paragraph:
        stands_alone = is_list and directives.is_directive(line.text)
        if parts and line.number == parts[-1][-1].number + 1 and not stands_alone:
            parts[-1].append(line)
        else:
            parts.append([line])
    return parts
