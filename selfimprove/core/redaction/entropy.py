"""Random-looking tokens, which are secrets unless their shape or label shows them harmless."""

from collections.abc import Iterator

from selfimprove.core.redaction import looks
from selfimprove.core.redaction.names import HINTS, Signal, signal_of, split, words
from selfimprove.core.redaction.rule import regex
from selfimprove.core.redaction.spans import Span

_SHORTEST = 12
_SHORTEST_IN_URL = 20
_CONTEXT = 120
# Turns each byte into its class. Counting changes of class clears most text with no pattern.
_CLASSES = bytes.maketrans(
    b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\t\n\"',",
    b"0" * 10 + b"a" * 26 + b"A" * 26 + b" " * 5,
)
_CLASS_CHANGES = (b"0a", b"0A", b"aAA", b"aAaA", b"aA0", b"AAa", b"A0", b"A" * 7)
_CANDIDATE = (
    r"(?:\\[nrt])?+(?P<token>(?!(?<=\\)[nrt])[\w+/~!#%*^@.$-]{12,}+)(?:={1,2}+(?![\w$/-]))?"
)
_SYMBOLS = str.maketrans("", "", "+!#%*^~@")
_UUID = r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
# Short commits, object ids, and SHA-1 to SHA-512. MD5's 32 is also the commonest length of a key.
_DIGEST_LENGTHS = frozenset((*range(21), 24, 40, 56, 64, 96, 128))
_BASE64_KEY = r"[A-Za-z0-9+/]{22}==|[A-Za-z0-9+/]{43}="  # 16 or 32 bytes
_SPELLED_SHARE = 0.65  # of a name's letters, at least this share is in words
_NAME_OR_NUMBER = (
    r"(?:[A-Z][a-z]{3,}+)++|[YMDTHSZ]++|\d++[A-Za-z]?\d*+Z?|[A-Z]?[a-z]{1,19}+\d*+|[A-Z]{1,14}+\d*+"
)
_DIGITS_THROUGHOUT = r"[0-9a-f]++|(?=.*\d\D++\d++\D)(?:[a-z0-9]++|[A-Z0-9]++)"
_INSIDE_A_NAME = r"(?:\\|\barn:\S*+|\[\.{3}\])\Z"  # a Windows path, an ARN, npm's shortened digest
_PATH_START = r"(?:~|\.{1,2}|\$\w++)/|tmp|/(?:tmp|var|usr|home)/"
_HARMLESS_SHAPE = (
    # The ids of APIs' objects. After an everyday word, only a short one is surely no key.
    r"(?!.*[_-](?i:secret|key|token|auth)(?:[_-]|\Z))"
    r"(?:(?:toolu|srvtoolu|mcptoolu|call|fc|rs|msg|msgbatch|req|resp|chatcmpl|batch"
    r"|pk_live|pk_test)[_-].*"
    r"|(?:run|step|thread|asst|file|ses|session|prt|task|job|agent|user|org|team|proj|prj|dpl|env"
    r"|wrkspc|acct|cus|price|prod|plan|pi|pm|ch|in|sub|si|evt|txn|seti|card)"
    r"[_-](?:[0-9a-f]{32}|(?!.*[A-Za-z0-9]{31}).*))"
    r"|[A-Z]{1,5}_k[wg].*|A(?:IDA|ROA|GPA|IPA|NPA)[A-Z0-9]{12,}|0[0-7][0-9A-Z]{24}"
    r"|c[a-z0-9]{24}|MD(?:[QUYcgk]6|E[w-z0-5]O)\w++=*"
    r"|(?:GHSA|SHA256|sha\d{1,3}|md5)-.*|0x[0-9a-fA-F]++|AAAA[BCE][23][A-Z].*"
    # Content addresses and public keys of IPFS, age and Bitcoin
    r"|(?:baf[kyz]|k51|k2k4|12D3Koo|age1|bc1[pq])[A-Za-z0-9]++"
    r"|Qm[A-Za-z0-9]{44}"
    r"|[a-z][a-z0-9-]*-[a-z0-9]{8,10}-[a-z0-9]{5}|\w{1,3}+(?:\+\w{1,3}+)++"  # a pod, a sum
    r"|_{1,2}(?:Z[A-Z]|R[NI])\w++.*|.*\$\$.*"  # compilers' symbols
    r"|.*(?:abcdefgh|ABCDEFGH|01234567|12345678).*"
    r"|(?:[\d.-]*+[MLHVCSQTAZmlhvcsqtaz]{1,2}+(?![A-Za-z]))++[\d.-]*+"  # an SVG path
    r"|.*\.(?:[a-z]{1,5}|[a-z]{1,3}\d|[a-z]\d[a-z]|local\w++|internal)(?:/.*)?"  # a file or a host
)
_HARMLESS_LABELS = words("""
    id ids uuid guid sid arn sha sha256 md h hash hashes digest checksum
    sum etag integrity fingerprint thumbprint commit revision rev version ref branch checkout tag
    repo repository image container pod pods namespace bucket file path dir directory folder
    cd mkdir request trace traceparent span ray correlation cursor nonce boundary serial
    cid address tx public pub pubkey publishable cache idempotency
""")
_LABEL = (
    r"(?P<label>[A-Za-z][\w -]{0,40}?)[\\\"'`*\])]{0,4}[ ]?[:=(]?[ ]*+(?:W/)?[\\\"'`\[<]{0,4}\Z"
)
_KEY_WORDS = words("live test prod key token secret api auth pat access private sk")
_PUBLIC_BLOCK = (
    r"BEGIN (?:[A-Z0-9]{1,9} ){0,2}(?:CERTIFICATE|PUBLIC KEY|SIGNATURE)[A-Z ]{0,9}-{5}"
    r"(?:[\w\s+/=\\:.]|-(?!-))*+|data:[\w/+.-]{1,60}+;base64,[\w+/=]*+"
)
# Sites whose addresses name pages by random ids
_PAGE_HOST = (
    r"(?:[\w-]+\.)*(?:github|githubusercontent|gitlab|bitbucket|google|youtube|youtu|notion|figma"
    r"|linear|atlassian|claude|chatgpt|vercel|stackoverflow|medium|npmjs"
    r"|pythonhosted|gravatar)\.\w+"
)


def find(text: str) -> Iterator[Span]:
    """Yield each random-looking token that is not known to be harmless."""
    classes = text.encode("ascii", "replace").translate(_CLASSES)
    public: list[Span] | None = None
    for start, end in _mixed_words(classes):
        for match in regex(_CANDIDATE).finditer(text, start, end):
            if not (spans := list(_secret_parts(text, match.start("token"), match.end()))):
                continue
            if public is None:
                public = [block.span() for block in regex(_PUBLIC_BLOCK).finditer(text)]
            while public and public[0][1] <= match.start():
                public.pop(0)
            if not (public and public[0][0] <= match.start()):
                yield from spans


def _mixed_words(classes: bytes) -> Iterator[Span]:
    """Yield the stretches between spaces whose characters change class as a key's do."""
    for change in _CLASS_CHANGES:
        classes = classes.replace(change, b"\0" + change[1:])
    end = 0
    while (at := classes.find(b"\0", end)) >= 0:
        start = classes.rfind(b" ", 0, at) + 1
        end = classes.find(b" ", at) + 1 or len(classes)
        if end - start >= _SHORTEST and classes.count(b"\0", at, end) >= 2:
            yield start, end


def _secret_parts(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield the spans of a random-looking word that are secrets."""
    token = text[start:end].rstrip(".")
    before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
    if url := regex(r"https?://(?P<host>[\w.-]++)\S*+\Z").search(before + token[:_CONTEXT]):
        if not regex(_PAGE_HOST).fullmatch(url["host"]):
            yield from _in_url(token, start, before)
    elif _is_secret(token[: 4 * looks.SAMPLE], before, after=text[end : end + 3]):
        yield start, start + len(token)


def _in_url(token: str, start: int, before: str) -> Iterator[Span]:
    """Yield the keys in a URL's query or path, where `/users/…` and the like lead to an id."""
    if before.endswith("="):
        if len(token) >= _SHORTEST_IN_URL and _is_secret(token, before, ""):
            yield start, start + len(token)
        return
    previous = ""
    for part in regex("[^/]++").finditer(token):
        is_id = regex(r"(?i)(?!.*(?:key|token|hook|secret))[a-z_-]+s").fullmatch(previous)
        if len(part[0]) >= _SHORTEST_IN_URL and not is_id and _is_secret(part[0], "", ""):
            yield start + part.start(), start + part.end()
        previous = part[0][:_CONTEXT]


def _is_secret(token: str, before: str, after: str) -> bool:
    """Say whether a token is random, with no shape or label that shows it harmless."""
    if regex(_BASE64_KEY).fullmatch(token):
        return not _has_harmless_label(before)
    noise = list(filter(_is_noise, _parts(token)))
    if not noise or (max(map(len, noise)) < _SHORTEST and sum(map(len, noise)) < _SHORTEST + 2):
        return False
    if regex(_HARMLESS_SHAPE).fullmatch(token) or _is_path_or_slug(token, before):
        return False
    if _has_harmless_label(before):
        return False
    if all(regex("[0-9a-f]++|[0-9A-F]++").fullmatch(part) for part in noise):
        return _is_hex_key(token, max(noise, key=len), before, after)
    return True


def _parts(token: str) -> list[str]:
    """Split a token at its separators, leaving out UUIDs. A password's symbols separate nothing."""
    token = regex(rf"{_UUID}|%[0-9A-F]{{2}}").sub("-", token)
    is_package_or_address = "." in token or ("/" in token and "@" in token)
    joined = token if is_package_or_address else token.translate(_SYMBOLS)
    return regex("[A-Za-z0-9]++").findall(joined)


def _is_noise(part: str) -> bool:
    """Check whether letters and digits change too often, and spell too little, to be a name."""
    if len(part) < 5 or regex(_NAME_OR_NUMBER).fullmatch(part):
        return False
    if len(part) >= 16 and regex(_DIGITS_THROUGHOUT).fullmatch(part):
        return True
    pieces = [piece for piece in split(part) if piece.isalpha()]
    spelled = sum(len(piece) for piece in pieces if looks.is_word(piece))
    return spelled < _SPELLED_SHARE * sum(map(len, pieces))


def _is_path_or_slug(token: str, before: str) -> bool:
    """Check whether words, as in a path or a branch's name, lead to the random part."""
    if regex(_INSIDE_A_NAME).search(before) or regex(_PATH_START).match(token):
        return True
    parts = regex("[/_.@-]").split(token)
    spelled = filter(regex("[A-Z]?[a-z]{3,}(?:[A-Z][a-z]{2,})*+").fullmatch, parts)
    named = {part.lower() for part in spelled if all(map(looks.is_word, split(part)))}
    if (len(token) > 60 or token.endswith("=")) and regex(r"[A-Za-z0-9+/]++=*+").fullmatch(token):
        return len(named) >= 3 and "+" not in token  # long base64 spells a word by chance
    if "/" in token:
        return len(named) >= 2 or any(len(word) >= 5 for word in named)
    longest = max(map(len, parts))
    return _KEY_WORDS.isdisjoint(named) and len(named) >= (1 if longest < 16 else 2)


def _is_hex_key(token: str, digits: str, before: str, after: str) -> bool:
    """Tell a key from a digest: by its length, or by a credential's name shortly before it."""
    if len(digits) < 20 or regex(r"[ ][ *]\S").match(after) or token.count("-") > 1:
        return False
    if len(digits) not in _DIGEST_LENGTHS:
        return True
    is_named = regex(f"(?i:{HINTS})").search(before) and not regex(r"\bgit\b").search(before)
    names = regex(r"[\w-]++").findall(before)[-4:] if is_named else []
    return len(digits) >= 40 and any(signal_of(name) >= Signal.WEAK for name in names)


def _has_harmless_label(before: str) -> bool:
    found = regex(_LABEL).search(before[-60:])
    label = [it.lower() for it in split(found["label"]) if not it.isdigit()] if found else []
    if label[-2:] == ["api", "hash"]:  # Telegram's name for its key
        return False
    return not _HARMLESS_LABELS.isdisjoint(label[-2:] if label[-1:] == ["key"] else label[-1:])
