"""Credentials in sentences and tables: "my password is …"."""

from collections.abc import Iterator
from itertools import islice

from selfimprove.core.redaction import looks
from selfimprove.core.redaction.names import FOREIGN, Signal, signal_of
from selfimprove.core.redaction.rule import Match, Rule, regex
from selfimprove.core.redaction.spans import Span
from selfimprove.core.redaction.values import Value, is_secret

_MENTION = (
    r"(?i)(?<![\w/.-])(?P<mine>my[ ](?:\w{1,20}[ ])?)?"
    r"(?P<name>(?:(?:api|access|secret|license)[ ]key\b"
    rf"|[\w-]{{0,40}}?(?:pass(?:word|wd|phrase|code)?|secret|token|key)\b|{FOREIGN}))"
    r"(?:[ ](?:is[ ])?generated)?"
    r"(?:(?:[ ](?:for|of|on)(?:[ ][\w@.'-]{1,40}+){1,3}?)?"
    r"(?:(?P<is>[ ](?:is|was)(?:[ ]now)?:?[ ]|[ ]?[是为][ ]?)|[ ](?:(?:set|changed)[ ])?to[ ])"
    r"|[ ](?:for[ ][\w@.-]{1,40}+|provided|used|\d):[ ]"
    r"|:\n++(?=\S{1,200}+$)|[ \t]++(?:\|[ ]++)?)"
)
# "the credentials are ann:…" and "login: ann / …"
_LOGIN = (
    r"(?i)\b(?:credentials|creds|login)(?::|[ ](?:are|is):?)[ ][\w@.-]{1,64}+(?::|[ ]/[ ])(?!/)"
)
# "log in as ann/…", "sign in as ann with …", "user created (ann / …)", IMAP's and FTP's logins
_ACCOUNT = (
    r"(?:(?i:\b(?:(?:log|sign)(?:ged|ed|ging|ing)?[ -]?[io]n|credentials|creds|connect(?:ed|ing)?"
    r"|(?:user|account)[ ]created|(?:ex|im)pdp|sqlldr)):?[ ](?:(?:as|with|using)[ ])?\(?"
    r"(?!(?:src|lib|apps?|pages?|tests?|docs?|api|feat|feature|fix|origin)/)[A-Za-z][\w@.-]{0,63}+"
    r"(?:/|[ ]/[ ]|[ ](?:with|and)[ ])"
    r"|(?:^\w{1,9}+[ ]LOGIN|ftp>[ ]user)[ ][\w@.\"-]{1,64}+[ ])"
)
# A credential's name, and the words that may stand between it and its value
_NOUN = (
    rf"(?i)(?<![\w/.-])(?P<name>pass(?:word|wort|wd|phrase|code)"
    rf"|kennwort|wachtwoord|senha|{FOREIGN}"
    r"|token|secret(?:[_ ]?id)?|(?:api|access|secret|license|private|certificate|master)[ _]key"
    r"|(?-i:^PASS(?=[ ])))(?![\w/-]|\.\w)"
)
_WORDS_BETWEEN = 10
_REST_OF_SENTENCE = r"[^\n]{0,160}+(?:(?<=:)\n{1,2}+[ ]*+\S{1,200}+$)?"
_WORD = r"""(?![>\x80-\U0010ffff])[^\s"'`(),;:=\uff1a]++"""
_CHANGE_OF_SUBJECT = r"[.;!?{}][ ]|[,&]|[^\s)][(=]|://|[:=][ ]?[\w$].*[:=]"
_OTHER_LABEL = r"(?i)\b(?:id|hash|commit|sha\d*|file|name|version|request|at)\W*+\Z"
# What points at a value: a colon, an arrow, a quote, or a word such as "is"
_POINTER = (
    r"""(?:[:=\uff1a>→│|"'`(]|\b(?:is|was|to|from|ist|lautet|est|es|é|now)|[是为は—-])"""
    r"""[\s"'`(]*+\Z"""
)
# A wallet's recovery words
_MNEMONIC = (
    r"""(?i:mnemonic|(?:seed|recovery)[ _-]?phrase)(?:[ ]is|[\\"']{0,4})[ ]?[:=]?[ ]?[\\"']{0,4}"""
    r"(?P<secret>[a-z]{3,8}+(?:[ ][a-z]{3,8}+\b){11,23}+)"
)
# Look unusual, yet are what sentences about passwords and tokens are full of.
_TERM = r"\d+[a-z]{0,7}(?:[-_]\w+)*|[\d\W_TZ]+|[a-z]+!|.*(?:[(\[=]|\*\*).*|\w+@\w+\.\w+|[@$#].*"
_NAME_IN_CODE = (
    r"[A-Za-z_]\w*+(?:\.\w++)++.*|(?:[a-z]++\d{0,2}[_-])++[a-z]*+\d?|[A-Z]++-\d++|.*[/<{].*"
)


def _mentioned(match: Match) -> Iterator[Span]:
    """Yield the word after a credential's name in a sentence, if it stands out."""
    signal = signal_of(match["name"])
    if not signal:
        return
    value = Value(match.string, match.end())
    if not (value.is_literal() and is_secret(value.sample, Signal.STRONG)):
        return
    if signal is Signal.STRONG and regex("(?i)pass.|密码").search(match["name"]):
        found = _stands_out(value.sample) or (match["is"] and _is_stated(value, match["mine"]))
    elif signal is Signal.STRONG and match["is"]:
        found = _stands_out(value.sample)
    else:
        clear = signal is Signal.STRONG or (signal is Signal.FAIR and match["is"])
        found = is_secret(value.sample, Signal.WEAK if clear else Signal.FAINT)
    if found:
        yield value.span()


def _nearby(match: Match) -> Iterator[Span]:
    """Yield what looks like a credential a few words after its name, or on the next line."""
    text = match.string
    rest = regex(_REST_OF_SENTENCE).match(text, match.end())
    is_password = not regex("(?i)token|secret|key").search(match["name"])
    tokens = regex(_WORD).finditer(text, match.end(), rest.end() if rest else 0)
    for count, token in enumerate(islice(tokens, _WORDS_BETWEEN)):
        between = text[match.end() : token.start()]
        if regex(_CHANGE_OF_SUBJECT).search(between.replace(")=(", ":")):
            return
        if len(token[0]) < 8 or regex(_OTHER_LABEL).search(between):
            continue
        if count and not regex(_POINTER).search(between):
            continue
        value = Value(text, token.start())
        word = value.sample
        if looks.is_type(word) or regex(_NAME_IN_CODE).fullmatch(word):
            continue
        is_key = len(word) >= 16 and is_secret(word, Signal.WEAK)
        if looks.is_distinctive(word) and (_stands_out(word) if is_password else is_key):
            yield value.span()


def _after_user(match: Match) -> Iterator[Span]:
    """Yield the word after a user's name, if it stands out as a password."""
    value = Value(match.string, match.end())
    if is_secret(value.sample, Signal.FAIR) and _stands_out(value.sample):
        yield value.span()


def _after_account(match: Match) -> Iterator[Span]:
    """Yield what is no file, and no name with a version, such as `oauth2`."""
    word = Value(match.string, match.end()).sample
    if len(word) >= 8 and not regex(rf"{_NAME_IN_CODE}|[A-Za-z_-]++\d?").fullmatch(word):
        yield from _after_user(match)


def _stands_out(word: str) -> bool:
    """Say whether a word is unusual, and no ordinary technical term."""
    return looks.is_unusual(word) and (looks.is_random(word) or not regex(_TERM).fullmatch(word))


def _is_stated(value: Value, mine: str | None) -> bool:
    """Check for a quoted word or number after "password is", or a last word after "my …"."""
    word = value.sample
    if looks.is_message(word):
        return False
    if value.quoted or (word.isdigit() and len(word) >= 4):
        return True
    ends_sentence = not value.rest_of_line().strip(". ")
    return bool(mine) and ends_sentence and not word.endswith(("ed", "ing", "en", "ble"))


RULES = (
    Rule(f"pass|secret|token|key|{FOREIGN.lower()}", _MENTION, _mentioned, local=True),
    Rule(
        f"pass|secret|token|key|kennwort|wachtwoord|senha|{FOREIGN.lower()}",
        _NOUN,
        _nearby,
        local=True,
    ),
    Rule("credentials|creds|login", _LOGIN, _after_user),
    Rule(
        "login|log in|logon|log on|logged|logging|sign|credentials|creds|connect| created|pdp "
        "|sqlldr|ftp>",
        _ACCOUNT,
        _after_account,
        local=True,
    ),
    Rule("mnemonic|phrase", _MNEMONIC),
)
