"""A topic file of Claude Code's memory folder: front matter, then one rule or some facts."""

import re

from selfimprove.core import limits
from selfimprove.core.redaction import redact
from selfimprove.core.vocabulary import Category
from selfimprove.formats.notes import fields, memory, outline
from selfimprove.formats.notes.builder import NO_LESSON, TEMPLATE, headline
from selfimprove.formats.notes.labels import Role
from selfimprove.formats.notes.outline import Section
from selfimprove.formats.notes.records import Fact, Note, Reading

_CATEGORIES = {"user": Category.BOND, "project": Category.PROJECTS, "reference": Category.RESEARCH}
_RULE = "feedback"


def recognises(text: str) -> bool:
    """Say whether a file has the front matter of a memory topic."""
    head = _head(text)
    return head.get("type", "").lower() in (_RULE, *_CATEGORIES) and (
        "name" in head or "description" in head
    )


def read(root: Section, text: str, reading: Reading) -> None:
    """Add a topic file's rule as a lesson, or its text as facts."""
    head = _head(text)
    kind, description = head["type"].lower(), head.get("description", "")
    lines = [line for line in root.all_lines() if line.text or line.is_code]
    if not (body := outline.text_of(root.all_lines()) or description):
        reading.skip(1, TEMPLATE)
    elif kind == _RULE:
        note = _note(root, description)
        if not note.lesson:
            reading.skip(note.line, NO_LESSON)
        reading.add(note)
    else:
        line = lines[0].number if lines else 1
        fact = Fact(line=line, text=body, category=_CATEGORIES[kind], private=kind == "user")
        memory.add(fact, reading, topic=re.sub(r"[_-]+", " ", head.get("name", ""))[:60].strip())


def _note(root: Section, description: str) -> Note:
    """Make the rule and how to apply it the lesson, and its reason the cause."""
    found = fields.split(root.all_lines())
    cause = "\n\n".join(one.text for one in found if one.role is Role.CAUSE)
    said = [
        f"{one.name}: {one.text}" if one.name else one.text
        for one in found
        if one.text and one.role is not Role.CAUSE
    ]
    # Where the text opens with a label, only the description may state the rule.
    if description and not (found and found[0].role in (None, Role.LESSON)):
        said.insert(0, description)
    whole = redact("\n\n".join(said) or cause)
    lesson = whole if len(whole) <= limits.LESSON_LENGTH else redact(description or said[0])
    title = headline(redact(description) or lesson)
    context = title if lesson == whole else whole
    line = found[0].line if found else 1
    return Note(line=line, title=title, context=context, cause=redact(cause), lesson=lesson)


def _head(text: str) -> dict[str, str]:
    """Read the front matter line by line: models write descriptions that are not valid YAML."""
    pattern = r"(?m)^ *(name|description|type): *(?:[>|]-?((?:\n +.*)+)|(.*))"
    found = re.findall(pattern, outline.front_matter(text))
    return {name: _unquoted(" ".join((block or line).split())) for name, block, line in found}


def _unquoted(value: str) -> str:
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1].replace('\\"', '"') if is_quoted else value
