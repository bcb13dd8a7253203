"""Values given to a name: `KEY=value`, JSON, YAML, TOML, INI, XML, reprs and source code."""

from collections.abc import Iterator

from selfimprove.core.redaction import looks
from selfimprove.core.redaction.names import FOREIGN, HINTS, Signal, signal_of, split
from selfimprove.core.redaction.rule import QUOTE, Match, Rule, regex
from selfimprove.core.redaction.spans import Span
from selfimprove.core.redaction.values import Value, is_secret

_NAME = r"(?P<name>[\w.-]{1,100}+)"
# `PASS:` is how test runners report success.
_ASSIGNMENT = (
    rf"(?:\\[nrt]|(?<![\w.-]))(?!PASS:)(?P<name>{FOREIGN}|[\w.-]{{1,100}}+)"
    rf"{QUOTE}?(?:\]|%5D|\*\*)?"
    r"(?=(?P<operator>"
    r"(?::[ ]?[\w&\[\]|' ]{1,30}+|[ ]string[ ])=[ ](?=[\"'])"  # password: str = "…"
    r"|:\n[ ]++(?=[\"']|[^\s:]{1,200}+$)"  # a value on the next line
    r"|[ ]<-[ ](?=[\"'])"  # R
    r"|:-(?=[^\s}]{0,200}+\})"  # ${PASSWORD:-default}
    r"|[ \t]*+(?:=>(?:\s{1,20}+string\(\d++\))?|[:?!]?={1,3}"
    r"|:(?![:/?+])(?:\*\*(?=[ ]))?|\uff1a|%3D)[ \t]*+))"
)
_SEPARATOR = r"(?:[\s,+~-]|\\n){0,200}+"
_OTHER_FIELDS = (
    rf"{_SEPARATOR}(?:{QUOTE}?(?i:type|sensitive|description|secure|secured"
    r"|masked|protected|slotSetting)"
    rf"{QUOTE}?[ ]*+[:=][^\n,{{}}]{{1,200}}+{_SEPARATOR}){{0,4}}"
)
_OLD_VALUE = r"""(?:"[^"\n]{0,999}+"|\S{1,999}+)[ ](?:->|=>|→)[ ]"""
# {"name": "DB_PASSWORD", "value": "…"}, its YAML, and <add key="ApiKey" value="…"/>
_PAIR = (
    rf"(?i:name|key){QUOTE}?[ ]{{0,20}}+[:=][ ]?{QUOTE}?{_NAME}{QUOTE}?{_OTHER_FIELDS}"
    rf"{QUOTE}?(?i:(?:parameter)?value|content){QUOTE}?[ ]{{0,20}}+[:=][ ]?"
)
# "db_password": {"sensitive": true, "value": "…"} and variable "db_password" { default = "…" }
_NESTED = (
    rf"{QUOTE}{_NAME}{QUOTE}:?[ ]?\{{{_OTHER_FIELDS}"
    rf"{QUOTE}?(?:value|default){QUOTE}?[ ]{{0,20}}+[:=][ ]?"
)
# The second value of `password = "old" -> "new"`
_CHANGED = rf"(?<![\w.-]){_NAME}{QUOTE}?[ ]*+[:=][ ]?{_OLD_VALUE}"
_MULTIPART = rf'form-data;[ ]name="{_NAME}"\n\n'
_TUPLE = rf"[(\[,][ ]?{QUOTE}{_NAME}{QUOTE},[ ]?(?={QUOTE})"
_REVERSED_PAIR = (
    r"""\b[Vv]alue"?[:=][ ]?"(?P<secret>[^"\n]{1,999}+)"[\s,]++"""
    rf'"?(?i:name|key)"?[:=][ ]?"{_NAME}"\s*+/?[}}>]'
)
# How pytest explains a value: where '…' = Settings().db_password
_EXPLAINED = (
    r"""(?:where|and)[ ]{1,3}+b?["'](?P<secret>[^"'\n]{1,999}+)["'][ ]=[ ]"""
    r"""[^\n]{0,300}?(?<!\w)(?P<name>\w{1,100}+)["')\]]{0,3}+$"""
)
# setenv("API_KEY", "…") and setPassword("…")
_CALL = rf"(?:(?P<constant>define)|\w)\([ ]?{QUOTE}{_NAME}{QUOTE},[ ]?(?={QUOTE})"
_SETTER = rf"(?<![\w-])(?P<name>\w{{1,100}}+)\((?={QUOTE})"
# page.fill("#password", "…") and getByLabel("Password").fill("…")
_FORM_FIELD = (
    r"(?P<name>(?i:password))[^\s(),]{0,20}(?:,[ ]?|\)\.(?:fill|type|send_?[kK]eys)\()"
    rf"(?={QUOTE})"
)
_ELEMENT = (
    r"""<(?:key>(?=[\w. -]{1,100}+</key>)|\w{1,30}+[ ](?:name|key)=["']|\w{1,30}+:)?"""
    rf"{_NAME}(?:</key>\s*+<string|</name>\s*+<value|[^<>\n]{{0,100}}+)>"
    r"\s*+(?:<!\[CDATA\[)?+(?P<secret>(?:(?!\]\]>)[^<\n])++)(?=\]\]>|\s*+</)"
)
# A YAML block: lines that are indented at least as deeply as the first.
_BLOCK = r"([ \t]++)(.++(?:\n\1.++)*+)"
_BLOCK_HEADER = r"[|>][+-]?[ ]*+\n(?=(?P<indent>[ \t]++)(?P<first>.{1,128}+))"
_EXPRESSION = (
    r"&[A-Z][A-Za-z]++\{\}?|[a-z]++!\[.*|\w++(?:::\w++)++\(.*|\*\*[A-Za-z]++\*\*|"
    r"[&*!(@]?(?:[A-Za-z_][A-Za-z_]++\d{0,3}[a-z_]*+|[a-z]\d*+[a-z]*+|_)(?:(?:\??\.|->|::)\w++)*+!?"
    r"(?:[(\[](?:\*{0,2}[A-Za-z_.]++\d*+[a-z_]*+|\d*+)(?:$|[-+,=:(\[\"')\]])|<[A-Za-z]++[>,<]).*"
)
# After `PASSWORD=first`, words that are neither a command nor another setting
_REST_OF_VALUE = r"(?=.*(?:\d|[A-Za-z][A-Z]))(?: [^\s=/.#$-][^\s=/]*+){1,3}"
_ATTRIBUTE_OR_BRACKET = (
    r"[&*!(]?[A-Za-z_]++(?:(?:\??\.|->|::)[A-Za-z_]++\d?)++(?:[!?:]|\W{2}.*)?"
    r"|[{\[(&:]+[A-Za-z_.]*[:,\])}]*"
)


def _assigned(match: Match) -> Iterator[Span]:
    """Yield the spans of secrets in the value that is assigned to a credential's name."""
    signal = signal_of(match["name"])
    if not signal or _is_part_of_an_address(match):
        return
    text, start = match.string, match.end("operator")
    if match["operator"] == "= ":  # `PASSWORD= command` assigns nothing
        signal = min(signal, Signal.FAIR)
    if signal >= Signal.FAIR and (header := regex(_BLOCK_HEADER).match(text, start)):
        yield from _block(header, depth=len(_line_before(match)))
    elif signal >= Signal.WEAK and regex(rf"\[\s*+{QUOTE}").match(text, start):
        yield from _items(text, start, signal)
    elif wrapper := regex(r"""(?:Some|Secret\w{0,6}|String::from)\((?=["'])""").match(text, start):
        if (value := Value(text, wrapper.end())).is_literal() and is_secret(value.sample, signal):
            yield value.span()
    elif (value := Value(text, start)).is_literal():
        yield from _single(match, value, signal)


def _is_part_of_an_address(match: Match) -> bool:
    """Check for a colon as in `https://token:…@host` or `registry/auth:v2`."""
    return match["operator"] == ":" and bool(regex(r"\S/$|\w:$").search(_line_before(match)))


def _single(match: Match, value: Value, signal: Signal) -> Iterator[Span]:
    """Yield the span of one assigned value, if it is a secret and not code."""
    if not value.quoted and regex(_EXPRESSION).fullmatch(value.sample):
        return
    if not value.quoted and match["operator"] != "=" and _is_annotation(value):
        return
    if not value.quoted and regex(r"""\{\\*["']""").match(value.sample):
        return  # an object, whose own names tell
    if signal is Signal.STRONG and match["operator"] == "=" and match["name"].isupper():
        if not looks.is_location(value.sample):  # an environment variable holds no message
            yield _with_punctuation(match, value)
    elif is_secret(value.sample, signal):
        yield from [value.span()] if value.quoted else _unquoted(match, value)


def _is_annotation(value: Value) -> bool:
    """Check for a type: a well-known one, or any name before ` = ` or ` | null`."""
    goes_on = regex(r" = | \| (?:null|undefined|None)\b").match(value.rest_of_line())
    return looks.is_type(value.sample) or bool(goes_on and value.sample.isidentifier())


def _unquoted(match: Match, value: Value) -> Iterator[Span]:
    """Tell a secret from the code and the sentences that also follow `password =`."""
    sample, operator = value.sample, match["operator"].strip()
    if "==" in operator or operator == "!=" or regex(_ATTRIBUTE_OR_BRACKET).fullmatch(sample):
        return
    if regex(r"\d{1,5}(?::.*)?").fullmatch(sample) and match["operator"] == ":":
        return  # a line number or a port
    start, end = _with_punctuation(match, value)
    if looks.is_unusual(sample) or looks.is_unusual(match.string[start:end][: looks.SAMPLE]):
        yield start, end
    elif not _is_variable(sample, match):
        yield from _plain_words(match, value)


def _plain_words(match: Match, value: Value) -> Iterator[Span]:
    """Yield a plain word if it is in `password=word`, or fills the line of a setting."""
    rest = value.rest_of_line()
    if match["operator"] in ("=", ":-"):
        if not rest.startswith((",", ")")):  # a keyword argument
            yield value.span()
        return
    more = regex(r"""((?: [\w'-]+)*)(?:\s*(?:#.*)?|["'].*)""").fullmatch(rest)
    if more and _starts_line(match) and not looks.is_message(value.sample + more[1]):
        yield value.start, value.end + len(more[1])


def _with_punctuation(match: Match, value: Value) -> Span:
    """Extend a value that fills its line over what would end it elsewhere."""
    start, end = value.span()
    rest = value.rest_of_line()
    is_setting = not value.quoted and match["name"].isupper() and _starts_line(match)
    if is_setting and regex(_REST_OF_VALUE).fullmatch(rest):
        return start, value.end + len(rest)
    context = r"""[,;)\]}]*$|[,;&][A-Za-z_]{3,}[=:]|.*[\s"'`\\…]"""
    if value.quoted or regex(context).match(rest) or not _starts_line(match):
        return start, end
    return start, max(end, value.end + len(rest))


def _is_variable(word: str, match: Match) -> bool:
    """Check for a variable, as in `self.password = password` or `api_key = openai_key`."""
    if word == match["name"].rpartition(".")[2]:
        return True
    in_code = match["operator"] == " = " or not word.islower()
    compound = word.isidentifier() and len(split(word)) > 1
    return in_code and compound and any(map(signal_of, split(word)))


def _starts_line(match: Match) -> bool:
    """Check whether the name starts a line or quoted header, after any number or diff sign."""
    return regex(r"""(?:^|\\n|[ ]["'])[^A-Za-z]*$""").search(_line_before(match)) is not None


def _line_before(match: Match) -> str:
    """Return what stands before the matched name on its line."""
    start = match.start("name")
    return match.string[max(0, start - looks.SAMPLE) : start].rpartition("\n")[2]


def _block(header: Match, depth: int) -> Iterator[Span]:
    """Yield the span of an indented block of text under a credential's name."""
    filled = len(header["indent"]) > depth and looks.is_literal(header["first"])
    if filled and (block := regex(_BLOCK).match(header.string, header.end())):
        yield block.span(2)


def _items(text: str, position: int, signal: Signal) -> Iterator[Span]:
    """Yield the secrets of a list, as in `"api_keys": ["…", "…"]`."""
    while gap := regex(rf"(?:\[|{QUOTE},)\s*+(?={QUOTE})").match(text, position):
        value = Value(text, gap.end())
        if not is_secret(value.sample, min(signal, Signal.FAIR)):
            return
        yield value.span()
        position = value.end


def _paired(match: Match, ceiling: Signal = Signal.STRONG) -> Iterator[Span]:
    """Yield the secret values that follow a credential's name in a pair."""
    if signal := min(signal_of(match["name"]), ceiling):
        value = Value(match.string, match.end())
        if value.is_literal() and is_secret(value.sample, signal):
            yield value.span()
        if old := regex(_OLD_VALUE).match(match.string, match.end()):
            value = Value(match.string, old.end())
            if value.quoted and is_secret(value.sample, signal):
                yield value.span()


def _changed(match: Match) -> Iterator[Span]:
    """Yield the secret in a change of a credential's value, unless it is an expression."""
    value = Value(match.string, match.end())
    ceiling = Signal.STRONG if value.quoted else Signal.FAIR
    if not regex(_EXPRESSION).fullmatch(value.sample) or value.quoted:
        yield from _paired(match, ceiling)


def _argument(match: Match) -> Iterator[Span]:
    """Yield a second argument that stands out: `("password", "email")` may list fields."""
    return _paired(match, Signal.STRONG if match.groupdict().get("constant") else Signal.FAIR)


def _captured(match: Match) -> Iterator[Span]:
    """Yield the match's `secret` group, if its `name` group makes it a credential."""
    if is_secret(match["secret"].strip(), signal_of(match["name"])):
        yield match.span("secret")


RULES = (
    Rule(HINTS, _ASSIGNMENT, _assigned, needs="=|:|\uff1a|%3d|<-", local=True),
    Rule(HINTS, _PAIR, _paired, needs="value|content="),
    Rule(HINTS, _NESTED, _paired, needs='value"|value\\|default '),
    Rule(HINTS, _CHANGED, _changed, needs=" -> | => | → ", local=True),
    Rule("form-data;", _MULTIPART, _paired),
    Rule(HINTS, _TUPLE, _argument, needs="',|\","),
    Rule(HINTS, _REVERSED_PAIR, _captured, needs='value"|value="'),
    Rule(HINTS, _EXPLAINED, _captured, needs="' = |\" = ", local=True),
    Rule(HINTS, _CALL, _argument, needs="',|\","),
    Rule("password(|secret(|token(|key(", _SETTER, _argument),
    Rule("password", _FORM_FIELD, _argument, needs="fill(|type(|keys("),
    Rule(HINTS, _ELEMENT, _captured, needs="</"),
)
