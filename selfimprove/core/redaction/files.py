"""Private keys, and files that say by their layout alone where the secret is."""

from collections.abc import Iterator

from selfimprove.core.redaction import looks
from selfimprove.core.redaction.rule import QUOTE, Match, Rule, matched_if, regex
from selfimprove.core.redaction.spans import Span

_KEY_KIND = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?[ ]?-{4,5}"
_BASE64 = "[A-Za-z0-9+/=]"
# Lines may be escaped, quoted, numbered, commented out, or joined by spaces.
_BREAK = r"(?:\\{1,4}[nr]|[^A-Za-z0-9\[…]|\d{1,6}(?=[\t:→|])){1,60}?"
_LINES = (
    rf"{_BASE64}{{16,}}+(?:{_BREAK}{_BASE64}{{32,}}+)*+"
    rf"(?:(?:\\{{1,4}}[nr]|\n){{1,2}}[ ]*+{_BASE64}++(?=$|[\\\"'….\[]))?"
)
_WHOLE_KEY = (
    rf"BEGIN {_KEY_KIND}(?:\s|\\{{1,4}}[nr])*+"
    r"(?P<secret>(?:(?!BEGIN |(?:\s|\\{1,4}[nr]){0,40}+-{4,5}[ ]?END )[^…])++)"
    r"(?=(?:\s|\\{1,4}[nr])*+-{4,5}[ ]?END )"
)
_KEY_START = (
    rf"BEGIN {_KEY_KIND}(?:{_BREAK}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{1,99}}+){{0,4}}"
    rf"{_BREAK}(?P<secret>{_LINES})"
)
# The lookahead is optional, so that lines with no such ending are passed over once, not retried.
_KEY_END = (
    rf"(?:(?<![A-Za-z0-9+/\\])|(?<=\\n))(?P<secret>{_LINES})"
    rf"(?=(?P<end>(?:{_BREAK}{_BASE64}{{1,31}}+)?{_BREAK}END {_KEY_KIND}))?"
)
# How RSA, PKCS #8, EC and OpenSSH private keys start in base64, with no header before them.
_HEADLESS_KEY = (
    r"(?=MII[A-Za-z0-9+/]{3}IBA(?:AK[BC]|DANBgkq)|MHcCAQEEI|MIGHAgEAMBMG|MC4CAQAwBQYDK2V"
    rf"|b3BlbnNzaC1rZXktdjE){_LINES}"
)
_PGPASS = (
    r"""(?:^|(?<=[\s"'→]))(?:[\w.-]++|\*):(?:\d{4,5}|\*):(?:[A-Za-z_][\w-]*+|\*)"""
    r""":(?:[A-Za-z_][\w.@-]*+|\*):(?P<secret>[^\s"']{1,200}+)(?=$|["'])"""
)
_NETRC = (
    r"(?:\b(?:machine[ ]\S{1,99}+|default)\s++login[ ]\S{1,99}+|\bmachine[ ][\w-]++\.[\w.-]++)"
    r"""(?:\s++account[ ]\S{1,99}+)?\s++password[ \t]++(?P<secret>"[^"\n]*+"|[^\s"']++)"""
)
_YAML_DOCUMENT = r"(?:^(?!---).*+\n?)++"
_DATA_SECTION = r"^([ ]*+)(?:data|stringData):\n(?:\1[ ].*+\n?)++"
_JSON_DATA = rf"{QUOTE}(?:data|stringData){QUOTE}:[ ]?\{{[^{{}}]*+"
_JSON_VALUE = rf"""{QUOTE}:[ ]?{QUOTE}(?P<secret>(?:[^"'\\\n]|\\[^"'\\])++)"""
# A password's hash, as in /etc/shadow or an htpasswd file
_CRYPT = r"\$(?:2[abxy]|[156y]|apr1|argon2i?d?|scrypt)\$(?P<secret>[\w./$=,+]{20,}+)"


def _is_key_body(body: str) -> bool:
    """Tell a key's body from source code between a header and a footer constant."""
    return any(looks.is_random(run[0]) for run in regex(f"{_BASE64}{{16,99}}").finditer(body))


def _key_end(match: Match) -> Iterator[Span]:
    """Yield the body of a key of which the footer is there."""
    if match["end"]:
        yield match.span("secret")


def _kubernetes_secret(document: Match) -> Iterator[Span]:
    """Yield the data values of a Kubernetes Secret in YAML."""
    text, span = document.string, document.span()
    if regex(r"^[ ]*+kind: Secret$").search(text, *span):
        for data in regex(_DATA_SECTION).finditer(text, *span):
            for entry in regex(r"""^[ ]++[\w.-]++: ["']?([^\n"']++)""").finditer(
                text, *data.span()
            ):
                if looks.is_literal(entry[1]):
                    yield entry.span(1)


def _kubernetes_json(data: Match) -> Iterator[Span]:
    """Yield the data values of a Kubernetes Secret in JSON."""
    for entry in regex(_JSON_VALUE).finditer(data.string, *data.span()):
        if looks.is_literal(entry["secret"]):
            yield entry.span("secret")


RULES = (
    Rule("private key", _WHOLE_KEY, matched_if(_is_key_body), needs="--"),
    Rule("private key", _KEY_START, matched_if(_is_key_body), needs="--"),
    Rule("private key", _KEY_END, _key_end, needs="--"),
    Rule("ibaak|ibadan|mhccaq|mighag|mc4caq|b3blbnnz", _HEADLESS_KEY),
    Rule("private-lines", rf"Private-Lines: \d++\n(?P<secret>{_LINES})"),
    Rule(":543|:643|:*:|pgpass", _PGPASS, matched_if(looks.is_literal)),
    Rule("machine |default", _NETRC, matched_if(looks.is_literal), needs="password"),
    Rule(
        "requirepass|masterauth|rootpw|bindpw",
        r"""^[ \t]*+(?:requirepass|masterauth|rootpw|bindpw)[ \t]++"?(?P<secret>[^\s"]++)"?$""",
        matched_if(looks.is_literal),
    ),
    Rule("kind: secret", _YAML_DOCUMENT, _kubernetes_secret),
    Rule('"secret"|"secret\\|\'secret\'|"secretlist"', _JSON_DATA, _kubernetes_json, needs="kind"),
    Rule("$2|$1$|$5$|$6$|$y$|$apr1|$argon|$scrypt", _CRYPT),
)
