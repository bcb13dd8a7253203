"""Credentials in URLs, connection strings and HTTP headers."""

from collections.abc import Iterator

from selfimprove.core.redaction import looks
from selfimprove.core.redaction.names import Signal, signal_of, words
from selfimprove.core.redaction.rule import QUOTE, WORD_START, Match, Rule, matched_if, regex
from selfimprove.core.redaction.spans import Span
from selfimprove.core.redaction.values import is_secret

_IN_URL = r'(?:(?!:\\?/\\?/)[^\s"…])'
_HOST = r"[\w-]++(?:[.:][\w-]++)++(?![@!#$%^*+=~])"
# A password may hold `@` and `/`. It ends at the first `@` before a clear host, or at the last.
_URL_PASSWORD = (
    r""":\\?/\\?/[^\s:/"'\[]*+:(?!(?:\d{2,5}|\$\{?\w++\}?)[/?#,'])"""
    rf"(?P<secret>{_IN_URL}+?(?=@{_HOST})|{_IN_URL}+(?=@))(?!@sha\d)"
)
_URL_USER = r"://(?P<secret>[\w.~%=+-]{16,}+)(?=(?::[\w-]{0,20}+)?@)"
_BARE_LOGIN = (
    r"""(?<![^\s"'=(])(?!mailto:|npm:)[\w.-]{1,64}+:(?!//)(?P<secret>[^\s"'/:]{1,256}?)"""
    r"@(?:(?P<driver>tcp|unix)\(|[A-Za-z][\w-]*+(?:\.[\w-]++)*+(?<!sha256):\d)"
)
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
    r"|webhook\.office\.com/webhookb2|outlook\.office\.com/webhook|hooks\.zapier\.com/hooks/catch"
    r"|hc-ping\.com|/bot/v2/hook|ifttt\.com/trigger/[\w-]{1,60}+/with/key)"
    r"/(?P<secret>[\w/@-]{10,}+)"
)
_HEADER_VALUE = rf"{QUOTE}?\]?[ \t]*+(?:=>|[:=,])[ \t]*+\[?(?:[bf]?{QUOTE})?"
_CREDENTIAL = r"(?P<secret>[\w.~+/:%|!@#*-]++=*+)"
_AUTHORIZATION = (
    rf"(?i:authorization){_HEADER_VALUE}"
    r"(?P<scheme>(?i:bearer|basic|token|bot|api-?key|key|oauth|ssws|ntlm|negotiate|splunk)[ ]++"
    rf"|[A-Z][\w-]{{1,30}}+[ ](?=[\w.-]{{16}}))?{_CREDENTIAL}(?![\"'(\[]\w)"
)
_COOKIES = (
    rf"(?:(?i:cookie){_HEADER_VALUE}|(?:--cookie|[ ]-b)[ ]{QUOTE}?)"
    r"""(?P<cookies>[\w.-]++=(?:[^\s"'\\…]|(?<=;)[ ]|(?<==)"[^\s"]*+")*+)"""
)
_COOKIE_ATTRIBUTES = words("path domain expires max-age samesite priority")


def _bare_login(match: Match) -> Iterator[Span]:
    """Yield the password of a login that has no URL scheme before it."""
    if is_secret(match["secret"], Signal.STRONG if match["driver"] else Signal.FAIR):
        yield match.span("secret")


def _authorization(match: Match) -> Iterator[Span]:
    """Yield the credential in an `Authorization` header."""
    token = match["secret"]
    if match["scheme"]:
        variable = token.isidentifier() and signal_of(token) and not looks.is_unusual(token)
        secret = looks.is_literal(token) and not (variable or looks.is_message(token))
    else:
        secret = is_secret(token, Signal.FAIR) and not token.startswith("AWS4-")
    if secret:
        yield match.span("secret")


def _cookies(match: Match) -> Iterator[Span]:
    """Yield every cookie's value but a preference's, such as `theme=dark`."""
    pairs = regex(r'(?<![\w.-])([\w.-]++)="?([^\s;"]++)')
    for cookie in pairs.finditer(match.string, *match.span("cookies")):
        name, value = cookie[1][-100:].lower(), cookie[2]
        named = signal_of(name) or "sess" in name or name.endswith("sid")
        if name not in _COOKIE_ATTRIBUTES and is_secret(
            value, Signal.STRONG if named else Signal.FAIR
        ):
            yield cookie.span(2)


RULES = (
    Rule("://|:\\/", _URL_PASSWORD, matched_if(looks.is_literal), needs="@"),
    Rule("://", _URL_USER, matched_if(looks.is_random), needs="@"),
    Rule("@", _BARE_LOGIN, _bare_login, needs=":"),
    Rule(
        "sqlplus|jdbc:oracle",
        r"""(?:sqlplus[ ](?:-\w[ ])?|jdbc:oracle:\w++:)\w++/(?P<secret>\S{1,200}(?=@)|\S++)""",
        matched_if(looks.is_literal),
    ),
    # ODBC and ADO.NET, where a password may hold spaces or stand in braces
    Rule(
        "password=|pwd=",
        r"(?i)(?:(?<=\S);[ ]?|\b(?=pwd=\{))(?:pwd|password)="
        r"""(?P<secret>\{(?:[^}\n]|\}\}){1,200}+\}|[^;\n"'{]{1,200}+(?=;))""",
        matched_if(lambda value: looks.is_literal(value) or looks.is_unusual(value.strip("${}"))),
        needs=";",
    ),
    Rule("hook|ifttt.|hc-ping", _WEBHOOK, needs="://|.com/"),
    Rule(
        "key=|sig=|signature=|code=|hmac=|ticket=|appid=|session=|sessionid=",
        r"(?i)(?:[?&]|&amp;|\\u0026)(?:key|sig|(?:x-\w{1,9}-)?signature|code|hmac|ticket"
        r"|appid|session(?:id)?)=(?P<secret>[\w.~%+/=-]{8,}+)",
        matched_if(
            lambda value: looks.is_random(value) or (value.isalnum() and looks.is_unusual(value))
        ),
        needs="?|&",
    ),
    Rule("signature=", r"""(?:, ?S|oauth_s)ignature="?(?P<secret>[\w%+/=]{20,}+)"""),
    Rule("authorization", _AUTHORIZATION, _authorization),
    Rule("digest ", r"""\bresponse=\\?"(?P<secret>[0-9a-f]{32,}+)"""),
    Rule(
        "bearer",
        rf"{WORD_START}[Bb]earer(?:[ ]|%20){_CREDENTIAL}",
        matched_if(lambda value: len(value) >= 12 and is_secret(value, Signal.FAIR)),
    ),
    Rule("cookie|curl", _COOKIES, _cookies, needs="="),
    # auth=("user", "…") and HTTPBasicAuth("user", "…")
    Rule(
        "auth|credential|login(|getconnection(",
        r"(?:(?:auth[ ]?=[ ]?|Auth|Credentials?|\.login|\.auth)\(|getConnection\([^\n,()]{1,200}+,)"
        r"[^\n,()]{1,80}+,[ ]?"
        r"""(["'])(?P<secret>(?:(?!\1).){1,200}+)\1\)""",
        matched_if(looks.is_literal),
        needs="')|\")",
    ),
)
