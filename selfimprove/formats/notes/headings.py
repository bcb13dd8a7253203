"""What an entry's heading, or the first line of a list item, says besides its title."""
# ruff: noqa: RUF001

import re
from dataclasses import dataclass

from selfimprove.core.vocabulary import LearningType
from selfimprove.formats.notes import dates

_KINDS = {
    LearningType.ERROR: ("ERR", "ERROR", "BUG", "E"),
    LearningType.REQUEST: ("FEAT", "FEATURE", "FR", "FTR", "REQ", "F"),
}
_ID = re.compile(
    r"""[^\w\[]*+\[?(?P<id>
        (?P<kind>(?i:LRN|LEARN|LEARNING|LESSON|ERR|ERROR|BUG|FEAT|FEATURE|FR|FTR|REQ|COR))
        [-_](?=\d)[A-Za-z\d_-]++
        |(?P<letters>(?<=\[)[A-Z]{1,8}(?=-\d++[\]-])|[LEF](?=-?\d{3}\b|-\d\d?\b))[A-Za-z\d-]++
    )\]?""",
    re.VERBOSE,
)
_NUMBER = re.compile(
    r"(?:(?i:lesson|learning|rule|error|entry) ?#?\d{1,4}\b|#?\d{1,4}[.):、](?!\d))"
)
_JOINTS = " \t-–—:：|·,*"
_AFTER_START = " \t-–—:：|·])"
_EMPTY_BRACKETS = re.compile(r"[\[(（【]\s*+(?:(?i:date):?\s*+)?[\])）】]|^(?i:date):\s*+$")


@dataclass(frozen=True)
class Heading:
    title: str
    source_id: str = ""
    type: LearningType | None = None
    date: str = ""
    clock: str = ""
    is_numbered: bool = False


def parse(text: str) -> Heading:
    """Split a heading into its title, id, type, date and time."""
    source_id, kind = "", None
    before, date, after = dates.split(text)
    if date and not before.strip(f"{_JOINTS}[(") and _ID.match(after.lstrip(f"{_JOINTS}])")):
        text = f"{after.lstrip(f'{_JOINTS}])')} {date}"
    if named := _ID.match(text):
        source_id, text = named["id"].rstrip("-"), text[named.end() :]
        prefix = (named["kind"] or named["letters"]).upper()
        kind = next((kind for kind, prefixes in _KINDS.items() if prefix in prefixes), None)
    before, date, after = dates.split(text)
    if date and _is_set_apart(before, after):
        text = _without_date(before, after)
    else:
        date = ""
    clock, text = dates.split_clock(text.strip(_JOINTS))
    number = _NUMBER.match(text)
    title = tidy(text[number.end() :] if number else text)
    return Heading(title, source_id, kind, date or dates.split(source_id)[1], clock, bool(number))


def take_start(text: str) -> tuple[Heading, str]:
    """Split a line into the id, date or time that it begins with, and the untouched rest."""
    if not text.startswith("**") and (named := _ID.match(text)):
        return parse(named[0]), text[named.end() :].lstrip(_AFTER_START)
    before, date, after = dates.split(text)
    if date and before.strip() in ("", "[", "(", "**", "**["):
        is_whole_bold = "**" in before and not after.lstrip("]:").startswith("**")
        rest = after.lstrip(f"{_AFTER_START}*" if "**" in before else _AFTER_START)
        return Heading("", date=date), f"**{rest}" if is_whole_bold else rest
    clock, rest = dates.split_clock(text)
    return Heading("", clock=clock), rest.lstrip(_AFTER_START) if clock else text


def tidy(text: str) -> str:
    """Strip bold marks and separators from a title, or return "" if no word is left."""
    title = text.replace("**", "").strip(_JOINTS)
    return title if any(map(str.isalnum, title)) else ""


def _is_set_apart(before: str, after: str) -> bool:
    """Check that a date is not in the middle of a sentence, where it may be any date."""
    joints = (*_JOINTS.strip(), *"[(（【")
    is_first = not any(map(str.isalnum, before))
    return is_first or before.rstrip().endswith(joints) or not after.strip(f"{_JOINTS})")


def _without_date(before: str, after: str) -> str:
    if before.rstrip().endswith(("—", "–", " -", "|")):
        after = after.lstrip(_JOINTS)
    return _EMPTY_BRACKETS.sub("", before + after).strip()
