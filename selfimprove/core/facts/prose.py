"""The sentences of a message that are the person's own, and not pasted, quoted or made up.

Nothing marks where a paste ends, so all that follows its first line is given up.
"""

import re
from collections.abc import Iterator

from selfimprove.core import limits, own_text
from selfimprove.core.text import scrub

_FENCES = ("```", "~~~")
_WRAPPED_WIDTH = 60

# These read text in lower case.
_PROMPT = (
    r"/[\w:-]+(?:\s|\Z)|!\s?\w|(?:your (?:task|job|role|goal) is|act as"
    r"|(?:system|role|task|automation):)"
    r"|you(?: are|'re) (?:an?|the|now|acting) (?!(?:\w+ )?(?:friend|partner|best|lifesaver))"
)
_ABOUT_OTHER_TEXT = (
    r"\b(?:role-?play|in character|fictional|proofread|rephrase|reword|paraphrase"
    r"|(?:translate|summari[sz]e) (?:this|that|these|it|the (?:above|following))"
    r"|(?:write|draft|compose|continue|generate|make up|tell me) (?:[\w-]+ ){0,4}"
    r"(?:story|poem|novel|scene|song|lyrics|dialogue|monologue|diary|tweet|joke|essay|letter))\b"
)
_MADE_UP = (
    r"\W*(?:(?:ok|okay|now|so|just|please|let'?s)\W+)*(?:imagine|suppose|pretend|assume|say\b"
    r"|hypothetically|what if|for example|for instance|e\.g\.|once upon|dear\b)"
)
_INTRODUCTION = (
    r"\b(?:says?|said|wrote|writes|reads?|sent|replied|prints?|printed|shows?|got|following|below"
    r"|this|these|here|e-?mail|message|comment|review|feedback|ticket|issue|readme|docs?|logs?"
    r"|output|error|text|copy|prompt|example|sample|fixture|string|quote|translate|from \w+)"
    r"(?<!in this)(?<!remember this): "
    r"|\b(?:here(?: is|'s| are)|below is|pasting|pasted|forwarding|forwarded)\b"
)
_NOT_PROSE = (
    r"\s{4}|\t|\s*(?:[-+*•#$%|{}\[\]<@=⏺⎿●│✓✗\u276f➜]|//|/\*|\d+[.)] |\d+[-/:]\d+[-/:]|\d\d:\d\d"
    r"|traceback \(|at \S+ ?\(|file \"|diff --git|commit [0-9a-f]{7}|npm (?:err|warn)"
    r"|(?:error|warning|warn|info|debug|trace|fatal|panic|hint|help|notice|remote|stdout|stderr"
    r"|from|to|subject|user|assistant|human|system|\w+error|\w+exception)(?:\[\w+\])?:"
    r"|[\w.-]+@[\w.-]+:|[\w./-]+\.\w+:\d)"
)
_LOG_LEVEL = r"\b(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAILED|PASSED)\b"
_LIST_OF_RULES = r"(?:\w+ ){0,3}(?:(?:new|ground|house|standing) rules?|from now on|going forward):"
_BULLET = r"\s*(?:[-*•]|\d+[.)]) +"
_CONTINUATION = r"(?:unless|except|but|without|until|if|when|or|because|before|after)\b"

_QUOTED = (
    r"""`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|«[^«»\n]*»|(?<!\w)'(?:[^'\n]|(?<=\w)'(?=\w))*+'(?!\w)"""
)
# A sentence does not end before its exception, or before it is taken back.
_AFTERTHOUGHT = r" +(?:unless|except|but only|only if|just kidding|jk)\b"
_ABBREVIATION = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b[dm]r)(?<!\bmrs)"
_END = rf"{_ABBREVIATION}(?<![ .!?])[.!?]++(?= |\Z)(?!{_AFTERTHOUGHT})"


def typed(message: str) -> str:
    """Return the lines that the person wrote themselves, or "" if the message is not theirs."""
    message = own_text.strip(message).strip("\n")
    prose = ""
    for line in _lines(scrub(message).replace("\u2019", "'")):
        last = prose.rpartition("\n")[2]
        prose += f" {line}" if _continues(last, line) else f"\n{line}"
        if len(prose) > limits.TYPED_LENGTH:
            return ""
    lowered = prose.strip().lower()
    return "" if re.match(_PROMPT, lowered) or re.search(_ABOUT_OTHER_TEXT, lowered) else prose


def sentences(prose: str) -> Iterator[tuple[str, str]]:
    """Yield each sentence, as it was typed and with its quotations blanked out."""
    for line in prose.splitlines():
        blanked = re.sub(_QUOTED, lambda quotation: "_" * len(quotation[0]), line)
        ends = [end.end() for end in re.finditer(_END, blanked, re.IGNORECASE)]
        for start, end in zip([0, *ends], [*ends, len(line)], strict=True):
            words = blanked[start:end].strip()
            if re.match(_MADE_UP, words.lower()) or re.search(r'(?<!\d)["“«]', words):
                return
            if re.search(_INTRODUCTION, words.lower()):
                return
            if words:
                yield line[start:end].strip(), words


def _lines(message: str) -> Iterator[str]:
    """Yield the lines before the first paste. An item in a list of rules gets its heading."""
    heading, introduced = "", False
    for line in _outside_fences(message):
        lowered = line[: limits.TYPED_LENGTH].lower().rstrip()
        if line.startswith((">", *_FENCES)):  # a paste with a known end
            introduced = False
        elif not lowered:
            yield ""
        elif heading and (bullet := re.match(_BULLET, line)):
            yield f"{heading} {line[bullet.end() :]}"
        elif introduced or re.match(_NOT_PROSE, lowered) or re.search(_LOG_LEVEL, line):
            return
        elif re.fullmatch(_LIST_OF_RULES, lowered):
            heading = line.strip()
        else:
            heading, introduced = "", lowered.endswith(":")
            yield line.strip()


def _outside_fences(message: str) -> Iterator[str]:
    """Yield the lines, with only its closing line for a fenced block."""
    fence = ""
    for line in message.splitlines():
        if fence:
            if line.lstrip().startswith(fence):
                yield fence
                fence = ""
        elif opening := re.search(r"`{3,}|~{3,}", line):
            yield line[: opening.start()]
            fence = "" if opening[0] in line[opening.end() :] else opening[0]
        else:
            yield line


def _continues(last: str, line: str) -> bool:
    """Tell whether a line break fell inside a sentence, where it would cut off a condition."""
    if not last or last.endswith((".", "!", "?", ":")) or not line[:1].islower():
        return False
    is_wrapped = len(last) >= _WRAPPED_WIDTH or last.endswith(",")
    return is_wrapped or re.match(_CONTINUATION, line) is not None
