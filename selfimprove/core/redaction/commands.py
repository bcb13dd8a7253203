"""Credentials on command lines and in SQL."""

from collections.abc import Iterator

from selfimprove.core.redaction import looks
from selfimprove.core.redaction.names import HINTS, Signal, signal_of
from selfimprove.core.redaction.rule import (
    GAP,
    QUOTE,
    WORD_START,
    Locator,
    Match,
    Rule,
    matched_if,
    regex,
)
from selfimprove.core.redaction.spans import Span
from selfimprove.core.redaction.values import Value, is_secret, next_value

# `-psecret` is a short option with its value; two spaces lead to a help text.
_LONG_OPTION = (
    rf"(?<![\w-])(?:--|-(?!p(?!ass|wd)))(?P<name>[A-Za-z][\w.-]{{1,60}}+)(?![ ]{{2}}){GAP}"
)
# aws configure set NAME VALUE, ENV NAME VALUE and their like
_SETTING = (
    r"(?:\b(?i:config(?:ure)?[ ]set|setenv|setx)|\bset(?=[ ]-)|\bgit[ ]config|\bENV)"
    rf"(?:[ ]--?[a-zA-Z]{{1,9}}){{0,3}}[ ]{QUOTE}?(?:\S{{1,99}}:)?(?P<name>[\w.-]++){QUOTE}?[ ]++"
)
_PIPED = (
    r"""\b(?:echo|printf)[ ](?:-n[ ]|["']%s(?:\\n)?["'][ ])?"""
    r"(?=(?:(?!echo|printf)[^\n|])++\|[ ]?(?:sudo[ ](?:-\w[ ])?-k?S|(?:sudo[ ])?(?:chpasswd|passwd)"
    r"|[^\n|]{0,200}?--(?:password-stdin|with-token|passphrase-fd)))"
)
_OPERAND = r"""(?:"[^"\n]{1,200}+"|'[^'\n]{1,200}+'|[^\s"';|&<>]{1,200}+)[ ]++"""
_REDIS_AUTH = (
    r"(?:redis|valkey)-cli(?:[ ]++-[\w-]{1,30}+(?:[ ]++(?!-|(?i:auth)[ ])\S{1,200}+)?+){0,12}+"
    r"[ ]++(?i:auth)[ ]++"
)
_HTPASSWD = (
    rf"htpasswd(?P<options>(?:[ ]++(?:-\w{{1,9}}+|\d{{1,9}}+(?=[ ]))){{1,8}}+)[ ]++{_OPERAND}"
)
# How a Secret's value or a Basic header is made by hand
_ENCODED = (
    r"""\b(?:echo|printf)[ ](?:-n[ ]|["']%s["'][ ])?["']?(?:[\w.@-]{1,64}+:)?"""
    r"""(?P<secret>[^\s"'|]{8,200}+)["']?[ ]?\|[ ]?base64\b(?![ ]-[dD]|[ ]--decode)"""
)
# mysqli_connect(host, "ann", "…") and new PDO(dsn, "ann", "…")
_CONNECTION = (
    r"""(?:(?i:connect(?:ion)?)|PDO|PDO->__construct|mysqli)\((?:[^(),\n]{1,200}+,[ ]?){1,2}?"""
    r"""["'][\w.@-]{1,64}+["'],[ ]?["'](?P<secret>[^\s"']{8,200}+)["']"""
)
_SHELL_SYNTAX = r"-.*|[<>|&\\]+|[\d.]+:[\d:]+(?:/\w+)?"  # an option, a redirection, two ports


def _argument(match: Match) -> Iterator[Span]:
    """Yield the span of the argument after the match, unless it is a placeholder or syntax."""
    value = Value(match.string, match.end())
    if value.is_literal() and (value.quoted or not _is_syntax(value.sample)):
        yield value.span()


def _is_syntax(word: str) -> bool:
    """Check whether a word is shell syntax, prose, or the `PASSWORD` of a usage line."""
    if word.isupper() and word.isidentifier() and signal_of(word):
        return True
    return looks.is_message(word) or regex(_SHELL_SYNTAX).fullmatch(word) is not None


def _named_argument(match: Match) -> Iterator[Span]:
    """Yield the argument of an option whose name says that it is a credential."""
    if signal := signal_of(match["name"]):
        sample = Value(match.string, match.end()).sample
        if is_secret(sample, signal) and not sample.startswith(("id=", "=")):
            yield from _argument(match)


def _mixed_argument(match: Match) -> Iterator[Span]:
    """Yield an ambiguous option's value if it mixes capitals, letters and digits."""
    value = Value(match.string, match.end())
    mixed = regex(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^\s/:]{8,}").fullmatch(value.sample)
    if mixed and is_secret(value.sample, Signal.FAIR):
        yield value.span()


def _unusual_argument(match: Match) -> Iterator[Span]:
    """Yield the argument after the match, if it looks like a credential by itself."""
    sample = Value(match.string, match.end()).sample
    if _is_like_a_password(sample) and regex("[A-Za-z][^:/]{7,}").fullmatch(sample):
        yield from _argument(match)


def _is_like_a_password(word: str) -> bool:
    """Check for more than a name with a number or a version, such as `release-2024`."""
    is_name = regex(r"[a-z]++(?:[-_./:][a-z0-9]++)++|[A-Za-z_]++\d?").fullmatch(word)
    return not is_name and is_secret(word, Signal.FAIR)


def _identified_by(match: Match) -> Iterator[Span]:
    """Yield SQL's password, and not the id in a sentence such as "no revision identified by"."""
    before = match.string[max(0, match.start() - 4 * looks.SAMPLE) : match.start()]
    is_prose = match[0].islower() and regex(r"[a-z]{3}[ ][a-z]++[ ]\Z").search(before)
    if not is_prose or regex(r"(?i)\b(?:user|role|grant|connect|create|alter)\b").search(before):
        yield from next_value(match)


def _login(match: Match) -> Iterator[Span]:
    """Yield the password of `user:password`, and a key in the place of the user."""
    start, end = Value(match.string, match.end()).span()
    user, *password = regex("[:%,]").split(match.string[start:end], maxsplit=1)
    if len(user) >= 16 and "@" not in user and is_secret(user, Signal.WEAK):
        yield start, start + len(user)
    if password and looks.is_literal(password[0]):
        yield start + len(user) + 1, end


def _after_optional_user(match: Match) -> Iterator[Span]:
    """Yield the password of `password` or `user password`."""
    user = regex(rf"{_OPERAND}(?![|&;<>#)\\]|\d>|$)").match(match.string, match.end())
    if not user or looks.is_unusual(Value(match.string, match.end()).sample):
        yield from _argument(match)
    if user:
        yield from _argument(user)


def _htpasswd(match: Match) -> Iterator[Span]:
    """Yield the password that follows the user with -b. With -n too, there is no file."""
    if "b" in match["options"]:
        yield from _argument(match) if "n" in match["options"] else _after_optional_user(match)


def _after(hints: str, program: str, option: str, locate: Locator = _argument) -> Rule:
    """Build the rule for an option that carries a credential in this program only."""
    start = rf"{WORD_START}(?:{program})(?=[ \t\"'\\])"
    arguments = rf"(?:(?!{start}|[ ](?:\||&&)|;[ ])(?:\\\n|.))*?"
    return Rule(hints, rf"""{start}{arguments}[\s"'](?:{option})""", locate)


def _flag(letter: str) -> str:
    """Build the pattern for a short option, up to its value."""
    return rf"-{letter}(?:{GAP}|=)?"


RULES = (
    Rule(HINTS, _LONG_OPTION, _named_argument, needs=" -|\"-|'-|--", local=True),
    Rule(HINTS, _SETTING, _named_argument, needs="set|config |env ", local=True),
    Rule("sudo -|passwd|-stdin|--with-token|--passphrase-fd", _PIPED, next_value),
    Rule("-stdin|--with-token", r"--(?:password-stdin|with-token)[ ]?<<<[ ]?", next_value),
    Rule("sshpass", rf"sshpass(?:{GAP}-v)?{GAP}{QUOTE}?{_flag('p')}", next_value),
    Rule(" -p ", r"[ ]-p[ ]", _mixed_argument, needs=" -u|--user"),
    Rule(" -p ", r"[ ]-[uU][ ][\w.@-]{1,64}+[ ]-p[ ]", _unusual_argument, needs=" -u "),
    Rule("--user", rf"--user(?:{GAP}|=){QUOTE}?[\w.@-]{{1,64}}+:", _mixed_argument),
    Rule(" login ", r"[ ]login[ ](?P<secret>[\w-]{32,}+)", matched_if(looks.is_random)),
    Rule("auth ", r"(?:^|>[ ])AUTH[ ](?:[a-z]++[ ])?(?=\S{1,200}+$)", _mixed_argument),
    Rule("redis-cli|valkey-cli", _REDIS_AUTH, _after_optional_user, needs=" auth "),
    Rule("base64", _ENCODED, matched_if(_is_like_a_password), needs="echo |printf "),
    Rule("connect|pdo|mysqli(", _CONNECTION, matched_if(_is_like_a_password), needs="',|\","),
    Rule(
        "assword",
        r"""assword[^\n]{0,9}?["'][\s{]{1,20}+send[ ](?:--[ ])?["'](?P<secret>[^\s"'\\]{1,200}+)""",
        matched_if(looks.is_literal),
        needs="send ",
    ),
    Rule(
        "snmp-server|secret |password ",
        r"(?:snmp-server[ ]community"
        r"|\b(?:enable|username[ ]\S{1,64}+)[ ](?:secret|password)[ ]\d)[ ]",
        _argument,
        needs="snmp-server|enable |username ",
    ),
    Rule("htpasswd", _HTPASSWD, _htpasswd),
    Rule("securestring", rf"(?i)ConvertTo-SecureString[ ](?:-String[ ])?(?={QUOTE})", next_value),
    Rule(
        "mc alias|mc config",
        rf"\bmc[ ](?:alias[ ]set|config[ ]host[ ]add)[ ](?:{_OPERAND}){{3}}",
        _argument,
    ),
    Rule("'-u'|\"-u\"", r"""["']-u["'],\s*+(?=["'][A-Za-z][\w.@-]*+:\S{0,99}\d)""", _login),
    Rule("add-authtoken", r"add-authtoken[ ]", _argument),
    Rule("::add-mask::", "::add-mask::", next_value),
    Rule("pass:", rf"-[a-z]{{0,12}}+[ =]{QUOTE}?pass:", next_value),
    _after(
        "mysql|mariadb",
        r"(?:mysql|mariadb)[a-z-]{0,12}+(?:\.exe)?",
        r"""-p(?!(?:rint0?|erm|ath|rune)\b|["'],)(?=\S)""",
    ),
    _after("mysqladmin", "mysqladmin", "password[ ]"),
    _after("redis-cli|valkey-cli", "(?:redis|valkey)-cli", _flag("a")),
    _after("login", r"(?:docker|podman|buildah|skopeo|registry|oras|az|oc|cf)[ ]login", _flag("p")),
    _after("mongo", "mongo(?:sh|dump|restore|export|import)?", rf"-p{GAP}(?!\d+\b)"),
    _after("sqlcmd|bcp |ipmitool|mosquitto_", r"sqlcmd|bcp|ipmitool|mosquitto_\w{3}", _flag("P")),
    _after("ldap", r"ldap[a-z]{3,6}", _flag("w")),
    _after("ssh-keygen", "ssh-keygen", _flag("N")),
    _after("zip ", "(?:un)?zip", _flag("P")),
    _after("7z|rar ", "7z[az]?|(?:un)?rar", r"-p(?=\S)"),
    _after("openssl", "openssl", rf"-[kK]{GAP}"),
    _after("secret set", "gh[ ]secret[ ]set", rf"(?:-b|--body)(?:{GAP}|=)"),
    _after("secret generic", "secret[ ]generic", r"--from-literal=[\w.-]++="),
    _after("_user|_password", "rabbitmqctl", r"(?:add_user|change_password)[ ][\w.@-]++[ ]"),
    _after("-keychain", r"security[ ](?:create|unlock)-keychain", _flag("p")),
    _after("security add-", r"security[ ]add-[a-z]{7,8}-password", _flag("w")),
    _after("useradd|usermod", "useradd|usermod", _flag("p")),
    _after("wpa_passphrase", "wpa_passphrase", r"""(?:"[^"\n]{1,32}+"|[\w.-]{1,32}+)[ ]"""),
    _after("net use", "net[ ]user?", r"(?:/user:)?[\w.@\\-]{1,99}+[ ](?!/)", _mixed_argument),
    _after("<<<", r"sudo(?=[ ]-k?S)", "<<<[ ]?"),
    _after("plink|pscp|psftp|putty", "plink|pscp|psftp|putty", _flag("pw")),
    _after(".psk ", "nmcli", r"[\w-]{1,30}+\.psk[ ]"),
    _after("freerdp", r"\w{0,3}freerdp\d?", "/p:"),
    _after("snmp", r"snmp[a-z]{3,8}", _flag("[cAX]")),
    _after("doctl", "doctl", _flag("t")),
    _after("vault login", "vault", r"login[ ](?![\w-]+=)(?=\S{0,30}\d)"),
    _after("curl", "curl", rf"-[a-zA-Z]{{0,5}}u{GAP}?|--user(?:{GAP}|=)", _login),
    _after("curl", "curl", rf"-U{GAP}|--proxy-user(?:{GAP}|=)", _login),
    _after(" -a |--auth", "https?|xh", rf"(?:-a|--auth)(?:{GAP}|=)", _login),
    _after("smbclient|lftp", "smbclient|lftp", _flag("[uU]"), _login),
    Rule(
        "identified",
        r"(?i)\bidentified[ ](?:with[ ]\w++[ ])?(?:by|as)[ ](?:password[ ])?"
        rf"(?={QUOTE}(?<!`)|\w{{1,99}}+;)",
        _identified_by,
    ),
    Rule(
        "password",
        r"(?:(?:\b(?i:with|encrypted|login)|\b(?i:user|role)[ ]\S{1,60}+)[ ](?i:password)[ ]"
        r"|\bPASSWORD(?:[ ]FOR[ ]\S{1,99}+[ ]=[ ]|[ (]))(?=\\{0,7}')",
        next_value,
    ),
)
