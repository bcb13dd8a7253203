"""What a command prints when it asks for a credential, as `echo $API_KEY` does."""

from collections.abc import Iterator

from selfimprove.core.redaction import looks
from selfimprove.core.redaction.names import Signal, signal_of, split, words
from selfimprove.core.redaction.rule import regex

_HINTS = (
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "auth",
    "cred",
    "rand",
    "op ",
    "vault",
    "ssm",
    "bw ",
)
_PRINTS = r"\b(?:echo|printf|printenv|print|puts|log|Write-(?:Host|Output))\b|^\s*+\$env:"
_VARIABLE = (
    r"""(?:\$\{?(?:env:)?|%|\bprintenv[ ](?:\w++[ ])*?|(?i:env|environ|getenv)(?:\.get)?[.\[(]"""
    r"""\\?["']?|\bsettings\.)(?=(\w++))"""
)
_READS_A_FILE = (
    r"^\s*+(?:sudo[ ])?(?:\w++[ ]exec[ ].{1,99}[ ])?"
    r"(?:cat|head|tail|base64|grep|rg|jq|yq|awk|sed)[ ]"
)
_SOURCE_FILE = r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|swift|md|html|sh|c|h|cpp)\b"
# Commands that print a secret without naming one
_REVEALING_COMMAND = (
    r"\b(?:op[ ](?:read|item[ ]get)|(?:go)?pass[ ](?:show|\w++/)|bw[ ]get|vault[ ](?:kv[ ]get|read)"
    r"|openssl[ ]rand|genkey|genpsk|pwgen|token_(?:hex|urlsafe)|randomBytes)\b|--with-decryption"
)
_VERBS = words(
    "get show read print access output view reveal find lookup list create generate"
    " auth config rails admin"
)
_NOT_ASKING = (
    r"\s*+(?:git[ ](?!config|credential)|npm[ ](?:run|test)"
    r"|(?:ls|find|cd|curl|wget|mkdir|rm|cp|mv|pytest)\b)"
)
_FIELD = r"""(?i)["']?\b(?:value|data|key\d?|\w{1,20}key)["']?[ ]?[:=][ ]*+["']?([^\s"',]++)"""
_FLAT_OBJECT = r"""^\{(?:"[\w.-]++":"[^"\s]++",?)++\}$"""
_NOT_A_VALUE = (
    r"[\d\W_TZ]{0,7}|\d{4}-\d\d-.*|.*:|[\w./-]+\.[a-z]{1,5}(?::\d+)*|\w+\(.*\)|[\[{<\"].*[\]}>,]"
    r"|[a-z]++\d?(?:[-_./][a-z]++\d?)++"
)


def find(command: str, output: str) -> Iterator[str]:
    """Yield the values in the output that answer the command's request for a credential."""
    lowered = command.lower()
    if not any(hint in lowered for hint in _HINTS):
        return
    parts = regex(r"&&|\|\||[;\n]").split(command)
    if not (asking := [part for part in parts if _asks(part)]):
        return
    prints_digests = regex(r"\bgit[ ](?:rev-|log)|sha\d*+sum|md5|docker[ ]run").search(command)
    for value in _values(output, " ".join(asking)):
        if not looks.is_distinctive(value) or regex(_NOT_A_VALUE).fullmatch(value[: looks.SAMPLE]):
            continue
        if not (
            prints_digests and regex("[0-9a-f]{7,12}|[0-9a-f]{40}|[0-9a-f]{64}").fullmatch(value)
        ):
            yield value


def _asks(command: str) -> bool:
    """Say whether a command asks for a credential to be printed."""
    if regex(_REVEALING_COMMAND).search(command):
        return True
    if regex(_PRINTS).search(command):
        return any(
            signal_of(name[:100]) >= Signal.WEAK for name in regex(_VARIABLE).findall(command)
        )
    if regex(_NOT_ASKING).match(command) or regex(_SOURCE_FILE).search(command):
        return False
    names = regex(r"(?<![\w$-])[\w-]{1,100}+").findall(command)
    if not any(signal_of(name) >= Signal.WEAK or name in ("key", "keys") for name in names):
        return False
    is_fetching = not _VERBS.isdisjoint(word.lower() for name in names for word in split(name))
    return is_fetching or regex(_READS_A_FILE).match(command) is not None


def _values(output: str, command: str) -> Iterator[str]:
    """Yield what stands alone on a line, in a `value` field, or after the command's own words."""
    own_words = set(regex(r"\w++").findall(command))
    if "base64" in command:  # which ends no line, so the next program's error follows at once
        yield from regex(r"\A(\S{8,200}+)[ ]").findall(output.replace(": ", " ", 1))
    yield from regex(_FIELD).findall(output)
    for line in output.splitlines():
        if regex(_FLAT_OBJECT).match(line) and "jsonpath" in command:
            yield from regex(r':"([^"]++)"').findall(line)
        tokens = regex(r"""^[\w ]{1,60}+[:=](?=[^=])|\S++""").findall(line.strip())
        rest = [it for it in tokens if not own_words.issuperset(regex(r"\w++").findall(it))]
        if len(rest) <= 3 and all(map(looks.is_unusual, rest)):
            yield from (token.strip("\"'") for token in rest)
