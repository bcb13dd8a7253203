"""Credentials in tables and SQL rows, where a column's heading or a row's first cell names them."""

from collections.abc import Iterator

from selfimprove.core.redaction import looks
from selfimprove.core.redaction.names import Signal, signal_of
from selfimprove.core.redaction.rule import Match, Rule, regex
from selfimprove.core.redaction.spans import Span
from selfimprove.core.redaction.values import is_secret

# The cells of a line, for each way to separate them: bars, tabs, commas, or aligned with spaces.
_CELLS = {
    r"[|│┃]": r"(?:^|(?<=[|│┃]))[ ]*+(?P<cell>[^|│┃\n]*+)",
    r"\t": r"(?:^|(?<=\t))(?P<cell>[^\t\n]*+)",
    r"\w\"?,\"?\w": r'(?:^|(?<=,))"?(?P<cell>(?<=")[^"\n]*+|[^,\n]*+)',
    r"\S[ ]{2}": r"(?P<cell>\S++(?:[ ]\S++)*+)",
}
_NAMING_LINE = (
    r'^(?=.*?(?i:pass|pwd|secret|token|key)\w{0,20}+"?(?:[ ]*+(?:[|│┃\t]|$)|,\S|[ ]{2})).++'
)
_HEADING = r"[A-Za-z_][\w .-]{0,40}+"
_NOT_A_VALUE = r".*[\s(\[{=].*|[\d\W_TZ]++|\W.*\W|[a-z]++\d{0,2}(?:[-_.][a-z]++\d{0,2})++"
_INSERT = r"(?i)\binsert[ ]into[ ][^\s(]{1,99}+[ ]?\((?P<names>[^()]{1,999}+)\)\s*+values"
_SQL_ROW = r"[\s,]*+\((?P<values>(?:'[^'\n]{0,999}+'|[^()']|\(\)){1,999}+)\)"


def _table(first: Match) -> Iterator[Span]:
    """Yield the credentials of a table, from the first line that names one to a blank line."""
    text = first.string
    columns: dict[int, Signal] = {}
    width = 0
    end = first.start()
    for line in regex(r".++").finditer(text, first.start()):
        if line.start() > end + 1 or (end > first.start() and not columns):
            break
        end = line.end()
        cells = _cells(line[0])
        signals = [_signal(cell) for _, cell in cells]
        named = {index + 1: signal for index, signal in enumerate(signals) if signal}
        if len(cells) == width:
            named = columns | named
        found = [cells[at] for at in named if at < len(cells) and _holds(cells[at][1], named[at])]
        yield from ((line.start() + at, line.start() + at + len(cell)) for at, cell in found)
        is_heading = all(regex(_HEADING).fullmatch(cell) for _, cell in cells if cell)
        if any(signals) and is_heading and not (found or columns):
            columns, width = {at: signal for at, signal in enumerate(signals) if signal}, len(cells)
    if columns:
        yield end, end  # nothing to mask, but the search goes on from here


def _cells(line: str) -> list[tuple[int, str]]:
    """Split a line into its cells, each with its position."""
    for separator, cell in _CELLS.items():
        if regex(separator).search(line):
            return [(it.start("cell"), it["cell"].rstrip()) for it in regex(cell).finditer(line)]
    return []


def _signal(cell: str) -> Signal:
    """Rate how strongly a cell, read as a heading, names a credential."""
    if not regex(_HEADING).fullmatch(cell) or cell.count(" ") > 2 or cell == "PASS":
        return Signal.NONE
    if regex(r"(?i)secret[ _]?id").fullmatch(cell):  # Vault's and Consul's are credentials
        return Signal.WEAK
    return signal if (signal := signal_of(cell)) >= Signal.WEAK and "." not in cell else Signal.NONE


def _holds(cell: str, signal: Signal) -> bool:
    """Say whether a cell under such a heading holds a secret."""
    sample = cell[: looks.SAMPLE]
    if regex(_NOT_A_VALUE).fullmatch(sample.rstrip("=")) or looks.is_type(sample):
        return False
    return looks.is_distinctive(sample) and is_secret(sample, min(signal, Signal.FAIR))


def _inserted(match: Match) -> Iterator[Span]:
    """Yield the values that an SQL `INSERT` puts in columns named for credentials."""
    signals = [signal_of(name.strip(' \n"`')[:100]) for name in match["names"].split(",")]
    position = match.end()
    while any(signals) and (row := regex(_SQL_ROW).match(match.string, position)):
        values = regex(r"\s*+(?:'(?P<text>[^']*+)'|[^,]++)").finditer(
            row.string, *row.span("values")
        )
        for signal, value in zip(signals, values, strict=False):
            if value["text"] and is_secret(value["text"], signal):
                yield value.span("text")
        position = row.end()


RULES = (
    Rule("pass|pwd|secret|token|key", _NAMING_LINE, _table, local=True),
    Rule("insert into", _INSERT, _inserted),
)
