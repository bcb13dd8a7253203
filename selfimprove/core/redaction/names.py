"""What a name, such as `dbPassword` or `token_count`, says about its value."""

from enum import IntEnum
from functools import lru_cache

from selfimprove.core.redaction.rule import regex

# "Password" in scripts that the rules' ASCII patterns do not split into words.
FOREIGN = (
    "密码|密碼|密钥|パスワード|비밀번호|пароль|Пароль|contraseña|Contraseña"
    "|mot de passe|hasło|şifre"
)
# Every name that says anything holds one of these.
HINTS = (
    "pass|pw|secret|token|key|auth|cred|sig|salt|sess|cookie|psk|jwt|_pat|_pin"
    f"|senha|kennwort|wachtwoord|{FOREIGN.lower()}"
)


class Signal(IntEnum):
    NONE = 0
    FAINT = 1  # `key`: a secret if it is random, and neither a hash nor an id
    WEAK = 2  # `stripe_key`: a secret if it is random
    FAIR = 3  # `token`: a secret unless it reads as words
    STRONG = 4  # `password`: a secret unless it is a reference, code or a message


def words(listing: str) -> frozenset[str]:
    """Split a listing into a set of words."""
    return frozenset(listing.split())


_STRONG_ENDINGS = (
    *("password", "passwd", "passphrase", "passcode", "secret", "apikey", "secretkey"),
    *("accesskey", "privatekey", "authtoken", "accesstoken", "apitoken", "requirepass"),
    *("masterauth", "sshpass", "storepass", "keypass", "dbpass", "rootpw", "bindpw"),
)
_NOUNS = {
    **dict.fromkeys(words("pwd pw psk pswd passwort kennwort senha wachtwoord"), Signal.STRONG),
    **dict.fromkeys(FOREIGN.lower().split("|"), Signal.STRONG),
    **dict.fromkeys(words("pass token auth credential credentials creds jwt"), Signal.FAIR),
    **dict.fromkeys(words("passwords secrets passkey authkey appkey privkey"), Signal.FAIR),
    **dict.fromkeys(words("pat salt cookie phpsessid jsessionid"), Signal.WEAK),
    **dict.fromkeys(words("key keys tokens sig signature"), Signal.FAINT),
}
# Before `key` or `token`, these make it a credential...
_SECRET_KINDS = words("""
    access account admin api app application auth bearer bot client consumer decryption deploy
    encryption hmac jwt license master oauth personal preshared private refresh secret security
    service shared signing subscription webhook
""")
# ...and these make it something else.
_HARMLESS_KINDS = words("""
    public pub publishable host foreign cache sort partition row object s3 idempotency dedup
    grouping group lookup map hash index unique routing translation storage query project issue
    page next continuation cancellation sync eos bos pad unk sep cls mask stop start end max min
    input output total unexpected current last first function method type
""")
# After the noun, these leave its meaning as it is...
_NEUTRAL_SUFFIXES = words("""
    value val data string str text plain plaintext raw base base64 b64 hex confirm confirmation
    prod production dev development staging test live old new
""")
# ...and these make the value a fact about the secret.
_DESCRIPTIONS = words("""
    id ids uuid arn name names ref file filename path dir url uri endpoint host server port type
    kind count length len size limit max min usage budget ttl timeout expiry expires expiration
    at time date hash digest sha sha256 checksum fingerprint version algorithm alg method mode
    format encoding prefix header field label prompt hint policy pattern regex error message
    status provider source env var stdin command helper user username email model region rate
    hasher hashers validator validators encoder backend backends class classes
""")
_SWITCHES = words("no ask has is use show skip require prompt")


@lru_cache(maxsize=2048)
def signal_of(name: str) -> Signal:
    """Rate how strongly a name says that its value is a credential."""
    parts = [word.lower() for word in split(name)]
    while parts and (parts[-1].isdigit() or parts[-1] in _NEUTRAL_SUFFIXES):
        parts.pop()
    if not parts or parts[-1] in _DESCRIPTIONS or parts[0] in _SWITCHES:
        return Signal.NONE
    signals = [_noun(*pair, name.isupper()) for pair in zip(["", *parts], parts, strict=False)]
    if signals[-1]:
        return signals[-1]
    # The noun is further in, as in `DB_PASSWORD_REPLICA` or `password_strength`.
    return {Signal.STRONG: Signal.FAIR, Signal.FAIR: Signal.FAINT}.get(max(signals), Signal.NONE)


def split(name: str) -> list[str]:
    """Split a name of any case style into its words."""
    pattern = r"(?i:base64|b64|sha256|s3)|[A-Z]++(?![a-z])|[A-Z]+(?=[A-Z])|[A-Z]?[a-z]+|\d+"
    return regex(f"{FOREIGN}|{pattern}").findall(name)


def _noun(before: str, word: str, capitals: bool) -> Signal:
    """Rate how strongly one word of a name, given the one before it, means a credential."""
    if word.endswith(_STRONG_ENDINGS):
        return Signal.STRONG
    if word == "pin":
        return Signal.STRONG if before in ("card", "sim", "user", "admin", "key") else Signal.NONE
    signal = Signal.FAIR if word.endswith("token") else _NOUNS.get(word, Signal.NONE)
    if not signal or word not in ("key", "keys", "token", "tokens", "pass"):
        return signal
    if before in _HARMLESS_KINDS:
        return Signal.NONE
    if word.endswith("s") and word != "pass":
        return Signal.WEAK if before in _SECRET_KINDS else signal
    if before in _SECRET_KINDS or (word != "key" and (capitals or before == "db")):
        return Signal.STRONG
    return Signal.WEAK if word == "key" and (before or capitals) else signal
