"""Tokens that give themselves away by their shape.

The server's scanner knows hundreds more. These are the ones that agents meet most, and that must
not reach even the client's spool.
"""

from selfimprove.core.redaction import looks
from selfimprove.core.redaction.rule import WORD_START, Rule, matched_if

_NO_WORDS = matched_if(lambda token: looks.is_random(token[-40:]))


def _prefixed(prefixes: str, body: str = r"[\w-]{20,}+") -> Rule:
    """Build the rule for a prefix with a random body, unlike `sk-learn-estimator`."""
    starts = "|".join(prefixes.replace(".", r"\.").split())
    pattern = rf"(?=(?:{starts})){WORD_START}(?P<secret>(?:{starts}){body})"
    return Rule("|".join(prefixes.lower().split()), pattern, _NO_WORDS)


def _exact(hints: str, pattern: str) -> Rule:
    """Build the rule for a token of a fixed shape at the start of a word."""
    return Rule(hints, rf"{WORD_START}(?:{pattern})")


RULES = (
    _exact("selfimprove_", r"selfimprove_[0-9a-f]{16,}+"),  # our own, perhaps cut off
    Rule("/sign-in/|/join/", r"/(?:sign-in|join)/(?P<secret>[0-9a-f]{48})\b"),  # and our links
    _exact("ghp_|gho_|ghu_|ghs_|ghr_", r"gh[pousr]_[A-Za-z0-9]{20,}+(?<!x{8})(?<!X{8})"),
    _prefixed("github_pat_ glpat- glrt- gldt- glptt-", r"[\w-]{20,}+(?:\.\w\w\.?\w{7,9}\b)?"),
    _prefixed("sk- xai- pplx- nvapi- tvly- csk-"),
    _prefixed("hf_ gsk_ r8_ npm_ lin_api_ ntn_ sbp_ dop_v1_ figd_", r"[A-Za-z0-9]{28}[\w-]*+"),
    _prefixed("sk_live_ sk_test_ rk_live_ rk_test_ whsec_ sb_secret_", r"[\w+/]{16,}+=*+"),
    _prefixed("shpat_ shpss_ dckr_pat_ pypi-AgE lsv2_ tskey- glsa_ PMAK- GOCSPX-"),
    _prefixed("ya29. hvs. dp.pt. dp.st. sntrys_ sntryu_ ATATT3", r"[\w.+/=-]{20,}+(?<!\.)"),
    _exact("xox|xapp-", r"(?:xox[a-z](?:\.xox[a-z])?|xapp)-\d[\w-]{10,}+"),
    _exact("akia|asia", r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _exact("aiza", r"AIza[\w-]{30,}+"),
    _exact("sg.", r"SG\.[\w-]{20,24}+\.[\w-]{30,}+"),
    _exact("dapi", r"dapi[0-9a-f]{32}(?:-\d)?\b"),
    _exact("age-secret", r"AGE-SECRET-KEY-1[A-Z0-9]{20,}+"),
    # Telegram
    Rule(":aa", r"(?<!\d)\d{8,10}+:AA[\w-]{30,}+"),
    Rule("/bot", r"/bot(?P<secret>\d{8,10}+:[\w-]{30,}+)"),
    # A JSON web token, perhaps encrypted, unsigned or cut off
    _exact("eyj", r"eyJ(?:hbGci[\w-]{8,}+|[\w-]{10,400}+(?=\.\.?[\w-]{8}))(?:\.\.?[\w=-]++)*+"),
)
