"""What a value looks like, whatever it is called."""

from selfimprove.core.redaction.names import split, words
from selfimprove.core.redaction.rule import regex
from selfimprove.core.redaction.spans import MARK

# A value is judged by its start, which bounds the work on each.
SAMPLE = 128

_REFERENCE = (
    r"\\?\$(?:[{(].*|[A-Z_][A-Z0-9_]*|\d|(?:env:)?[a-z_]+(?:[A-Z][a-z]+)*(?:(?:->|[\[.]).*)?)"
    r"|\$env:\w+|[#%]?\{(?:\{.*|[\w.]*(?:[\[(!:].*)?\}|[A-Za-z_.]*\d?(?:[\[(:].*|![rsa])?)"
    r"|%(?:\w+%|\(\w+\)s|[sdvqr])|<%.*"
    r"|(?:op|vault|file)://.*|arn:aws.*|!(?:Ref|Sub|GetAtt|vault|secret)|os\.environ/\w+"
)
_PLACEHOLDER = (
    r"(?i)<[a-z/|][a-z _/|-]*>?|\[[a-z _-]*\]?|\([a-z _-]*\)?|[^a-z0-9]{0,3}|[-*•.#_=]+"
    r"|(?:[a-z]+[-_]){0,3}(?:x{3,}|\*{3,}\w{0,4}|\w{0,4}\.\.\.)|your[-_ ][a-z_ -]*|[a-z_-]+[-_]here"
    r"""|_[a-z_]+|["'\\]+"""
)
_PATH = r"(?:~|\.{1,2}|\$\w+)?/[\w.@/ -]*|[A-Za-z]:\\.*|https?://.*"
_FILE = (
    r"[\w./-]+\.(?:pem|key|crt|p12|jks|json|ya?ml|toml|txt|env|md|log|sh|py|rb|go|rs|[jt]sx?)\b.*"
)
_SLUG = r"(?:[a-z]{1,12}[-_.])+(?:[a-z]{1,12}|v?\d{1,4})"
_ID = (
    r"(?:sha\d+[:-]).*|[0-9a-fA-F-]+"
    r"|(?:toolu|srvtoolu|call|msg|req|resp|run|thread|chatcmpl|cus|user|org)[_-][\w-]+"
)
# Counts, versions, colours, regular expressions, and the names of algorithms and encodings
_NOTATION = (
    r"\d{1,7}|[~^v]?\d+(?:\.\d+)+(?:-[a-z]+)?|#[0-9a-fA-F]{6}|.*(?:\[\^|a-z|0-9\]).*"
    r"|(?i:(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|hs|rs|es|ed|u?int)"
    r"-?\d+[a-z]{0,2}(?:-\w+)*)"
)
# Passwords that read like messages about passwords
_FAVOURITES = r"password|secret|correct horse.*|(?:my|super|top) secret.*"

# What follows `password:` in code, schemas and forms.
_KEYWORDS = words("""
    true false yes no on off none null nil undefined nan empty unset optional required string str
    int integer number bool boolean bytes any object text varchar char secretstr unknown default
    await async new not typeof function lambda self this import return include omit same-origin
    read write inherit x-oauth-basic
    auto redacted hidden masked n/a todo tbd ok 0 1
""")
# What error messages, help texts and labels are made of.
_MESSAGE_WORDS = words("""
    the an is are was be been has have must should can cannot could may will does do not no or and
    to for from with without of in if when as that it you your please enter required invalid valid
    missing incorrect correct wrong bad empty blank expired failed denied found set too short long
    weak strong mismatch match error command field option options flag argument parameter value
    characters password passwords token key secret authentication changed updated accepted reset
    provided rejected unchanged same different stored hashed encrypted needed visible secure
    instead
""")
_SHORT_WORDS = words("id by to of in is on at db ui js")
_ACRONYMS = words("""
    xml html http https json jwt rgb rgba yuv utf sha md rsa aes gcm cbc ecdsa pkcs tls ssl sql css
    svg pdf png jpg cpu gpu sdk cli tcp dns ssh ipfs ipns hkdf hmac pbkdf secp str ptr ctx cfg src
""")
# Letters that seldom meet in English or in code
_RARE_PAIR = (
    r"j[^aeiosu]|[^abdeinou]j|q[^ul]|[^aceins]q|[^aeinouy]x|x[^aceiopty]|[^aeinortuz]z|z[^aeioyz]"
    r"|v[^aeiou]|[^adeilnoru]v|[bfgmpvw]k|k[bcdfghmp]|[bcfhlmpuiy]w|w[bcfgmptuy]|[bdfhlmvy]h"
    r"|[bcfhkmptw]g|[cfghpw]b|[bcghkpw]f|[fghw][cdp]|[bf]m|[iy]y|uu|ii|aa|y[fku]"
)
_TYPE = (
    r"(?:[A-Z][A-Za-z]{0,20}?(?:8|16|32|64|256|512|25519|2|256k1)?)?"
    r"(?:(?:Array|Buffer|Bytes|String|Str|Hex|Key|KeyPair|Pair|Payload|Type|Like|Token"
    r"|Credentials?|Client|Provider|Config|Options|Data|Hash|Signature|Private|Public)){1,3}"
    r"(?:2|32|64)?(?:\[\])?"
)


def is_literal(value: str) -> bool:
    """Check that a value is no reference, placeholder or keyword such as `null`."""
    return not (
        MARK in value
        or MARK.startswith(value)
        or value.lower() in _KEYWORDS
        or _is(_REFERENCE, value)
        or _is(_PLACEHOLDER, value)
    )


def is_location(value: str) -> bool:
    """Check whether a value is a path or an address. Base64 can start with a slash too."""
    if "." not in value and is_random(value) and not (value.islower() or is_id(value)):
        return False
    return _is(_PATH, value) or _is(_FILE, value)


def is_id(value: str) -> bool:
    """Check whether a value is a hash, a UUID or an API's id for an object."""
    return _is(_ID, value)


def is_message(value: str) -> bool:
    """Check whether a value is ordinary words that talk about a credential."""
    parts = [part.strip(".,:;!?()'\"`").lower() for part in value.split()]
    return any(part in _MESSAGE_WORDS for part in parts) and not _is(_FAVOURITES, value)


def is_unusual(value: str) -> bool:
    """Check whether a value is more than words: it has digits or symbols, or is random."""
    if len(value) < 6 or regex(r"\s").search(value) or not regex("[A-Za-z0-9]").search(value):
        return False
    if _is(_NOTATION, value):
        return False
    return bool(regex(r"\d|[!@#$%^&*+~].|[a-z]!").search(value)) or is_random(value)


def is_random(value: str) -> bool:
    """Check whether a value is long enough for a key, with few of its letters in words."""
    if len(value) < 12 or not _is(r"[!-~]+", value) or _is(_SLUG, value):
        return False
    if regex(r"(?:\d[A-Za-z]{1,12}+\d*){3}\d|^[0-9a-f]{20}").search(value, 0, SAMPLE):
        return True
    pieces = [piece.lower() for piece in split(value[:SAMPLE]) if piece.isalpha()]
    letters = sum(map(len, pieces))
    return letters >= 4 and sum(map(len, filter(_is_wordlike, pieces))) < 0.65 * letters


def is_word(piece: str) -> bool:
    """Check whether letters could be a word or an acronym in a name from source code."""
    lowered = piece.lower()
    if len(piece) < 3 or lowered in _ACRONYMS:
        return lowered in _SHORT_WORDS or lowered in _ACRONYMS
    return _is_wordlike(lowered) and not regex(_RARE_PAIR).search(lowered)


def is_distinctive(value: str) -> bool:
    """Check whether a secret can be removed wherever it occurs without erasing ordinary words."""
    joined = value.replace(" ", "").replace("\n", "")
    return len(value) >= 8 and MARK not in value and is_unusual(joined) and not is_location(value)


def is_type(value: str) -> bool:
    """Check whether a value is the name of a type, such as `Uint8Array` or `Ed25519KeyPair`."""
    return _is(_TYPE, value)


def _is_wordlike(piece: str) -> bool:
    if len(piece) < 3:
        return piece in _SHORT_WORDS
    return not regex(r"^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|^.{19}").search(piece)


def _is(pattern: str, value: str) -> bool:
    """Say whether the pattern matches the whole of the value's sample."""
    return regex(pattern).fullmatch(value, 0, SAMPLE) is not None
