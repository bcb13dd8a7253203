"""Tables whose rows are entries, and whose columns are their fields."""

import re
from collections.abc import Sequence
from itertools import groupby, zip_longest

from selfimprove.formats.notes import fields, labels
from selfimprove.formats.notes.fields import Field
from selfimprove.formats.notes.labels import Role
from selfimprove.formats.notes.outline import Line

_DIVIDER = re.compile(r"[\s|:-]*+")


def take_rows(lines: Sequence[Line]) -> tuple[list[list[Field]], list[Line]]:
    """Split lines into the rows of tables that hold entries, and all the other lines."""
    rows: list[list[Field]] = []
    taken: set[int] = set()
    for is_table, run in groupby((line for line in lines if line.text), key=is_row):
        table = list(run)
        if is_table and len(table) > 1 and _DIVIDER.fullmatch(table[1].text):
            header = _row(cells(table[0]), table[0])
            if fields.roles(header) or any(one.role is Role.DATE for one in header):
                rows += [_row(cells(table[0]), line) for line in table[2:]]
                taken.update(line.number for line in table)
    return rows, [line for line in lines if line.number not in taken]


def cells(line: Line) -> list[str]:
    inside = line.text.strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inside)]


def is_row(line: Line) -> bool:
    return not line.is_code and line.text.lstrip().startswith("|")


def _row(names: list[str], line: Line) -> list[Field]:
    """Turn a table row's cells into fields, named by their columns."""
    return [
        Field(name.strip("*"), text, line.number, labels.likely_role(name))
        for name, text in zip_longest(names, cells(line), fillvalue="")
    ]
