"""Telling a person's correction from any other message, by its wording and its setting.

People seldom say "you are wrong". They report that it is still broken, ask a sceptical question,
name a replacement, or stop the agent and say something else. The wording rules know only English.
"""

import re
from enum import Enum, auto


class Setting(Enum):
    REPLY = auto()  # the agent had finished, or went on working
    INTERRUPTION = auto()  # the person stopped the agent to say this
    REJECTION = auto()  # the person gave this as their reason for refusing a call


# A correction comes early in a message. What follows is usually pasted.
_OPENING_LENGTH = 400

_NOT = r"(?:n'?t| not)"
_FILLER = r"(?:(?:ok(?:ay)?|hm+|um+|uh+|ugh|oh|ah|well|so|but|and|yeah|dude|hey|sorry|please)\W+)*"

# At the start of the message.
_OBJECTION = rf"""{_FILLER}(?:
      no+\b(?!\ (?:problem|worries|rush|idea|thanks|further|more\ changes))
    | nope | nah | wrong | incorrect | stop | wait\b(?!\ (?:for|until|till|\d)) | hold\ on | still
    | not\ (?!sure|bad|yet|now) | do{_NOT}\ (?!worry|forget|know) | never\b(?!\ ?mind)
    | undo | revert | but | why\ (?:is|are|does)\ (?:there|it|this|that|the)
    | (?:more\ )?(?:pr\ |code\ )?(?:review(?:er)?\ )?(?:feedback|comments?(?=:)) | code\ review
)\b"""

# Anywhere in its opening, from the start of a word.
_DENIAL = (
    r"(?:that|this|it)(?:'?s| is| was| looks| seems) (?:not|incorrect|broken|worse)\b(?![^.,]*\?)",
    r"(?:that|this) isn'?t\b|not what (?:i|we)\b|(?:the|is|are|all|'s|looks|seems) wrong\b",
    r"(?:is|are|it'?s|was) actually\b|(?:makes no|doesn'?t make(?: any)?) sense",
    r"the (?:real |actual )?(?:issue|problem) (?:is|was)\b|there(?:'s| is| are) no such\b",
    rf"(?:does|do){_NOT} (?:look|seem|sound) (?:right|correct|good)",
)
_BLAME = (
    r"you(?:'ve| have)? (?:just |also |completely |still )?(?:broke|forgot|missed|ignored|lost"
    r"|misunderstood|messed|screwed|fucked|deleted|removed|skipped|left|keep|never|made \w+ up)",
    rf"you (?:did|have|should|were|are){_NOT}\b|you(?:'re not|'re wrong| should have)\b",
    r"you(?:'re| are| were) (?:supposed|meant) to\b",
)
_REPETITION = (
    r"i (?:just |already )?(?:said|told you|asked|meant|wanted)\b|i actually (?:want|need)",
    rf"i did{_NOT} (?:ask|say|mean|want)",
)
_STILL_BROKEN = (
    rf"still (?:\w+{_NOT}|not?|broken|fail\w*|wrong|get\w*|see\w*|ha(?:s|ve|ppen\w*)|show\w*"
    r"|looks?|the same|crash\w*|errors?)\b",
    rf"(?:did|does|do|is){_NOT} (?:seem to )?(?:work|help|fix)|not working\b",
    r"same (?:error|issue|problem|result)\b|no (?:change|difference|luck)\b",
    r"(?:got|get|getting) (?:an?|this|these|another) (?:\w+ )?(?:crash|error|exception)",
    r"now (?:it|i|the \w+) (?:\w+n'?t|fails|crashes|breaks|get)\b",
    r"(?:is|are) now (?:\w+er than|broken)|(?:something|that|this|it) broke\b|stopped working",
    r"(?:it|that|this) (?:failed|crashed)\b|nothing (?:changed|happen)|i don'?t see (?:it|any|the)",
)
_DOUBT = (
    r"why (?:\w+ )?(?:did|do|are|would|have|were)(?:n'?t)? (?:you|we)\b|why not\b",
    r"are you (?:sure|serious|kidding)\b|what (?:are you doing|did you do|have you done)\b",
    r"(?:ca|could|should|did|does|do|is|are|was)n'?t (?:it|that|this|there|you|we|they)\b",
    r"(?<!or )no\?|did you (?:even|actually|really|forget)\b",
)
_REVERSAL = (
    r"(?:undo|undid|revert|roll back) (?:that|this|it|your|the last)\b",
    r"(?:put|change) (?:it|that) back\b|we had before\b|no need (?:to|for)\b",
)
_REPLACEMENT = (
    r"(?:it|that|this|they) should (?:be|have|stay)\b|(?:should|must)(?: never| not|n'?t)\b",
    r"instead\b(?! of)|(?<=, )not (?!sure|just|only)",
    rf"i do{_NOT} (?:want|like)\b|(?:is|are|'s) (?:way |far |much )?too \w",
)
_EXASPERATION = (r"(?:wtf|omfg|ffs|fucking|dude)\b|\?[?!]",)
_COMPLAINT = "|".join(
    _DENIAL + _BLAME + _REPETITION + _STILL_BROKEN + _DOUBT + _REVERSAL + _EXASPERATION
)
_SIGNS = "|".join((_COMPLAINT, *_REPLACEMENT))

_GO_ON = rf"""{_FILLER}(?:
    continue | go\ (?:on|ahead) | carry\ on | keep\ going | proceed | resume | retry | try\ again
    | yes | yep | ok(?:ay)? | sure | thanks | thank\ you | never\ ?mind | nvm
)\b"""
_ORDER = (
    r"(?:always|never|do not|don.t|use|run|prefer|(?:we|this (?:repo|project)) (?:always )?uses?"
    r"|you (?:have to|need to|must|should)) (?!it\b|that\b|this\b)\S"
)
_ADDITION = r"(?:also|and|btw|by the way|one more|ps|wow|nice|great|perfect)\b"
_ENQUIRY = r"\b(?:what(?! about)|how(?! about)|where|which|who|any idea|does it|is it)\b[^.?!]*\?"


def is_correction(text: str, setting: Setting = Setting.REPLY) -> bool:
    """Whether these words, said to an agent that has done something, tell it that it erred."""
    words = _own_words(text)
    if not words or re.match(r"/[\w:-]*(?:\s|\Z)", words):  # a slash command
        return False
    if re.match(_OBJECTION, words, re.VERBOSE) or re.search(rf"\b(?:{_SIGNS})", words):
        return True
    if setting is Setting.REJECTION:
        return True
    return setting is Setting.INTERRUPTION and _redirects(words)


def is_rebuke(text: str) -> bool:
    """Whether these words find fault with what was done, beyond forbidding or replacing it."""
    refusal = rf"\A{_FILLER}(?:no+|nope|nah|wrong|incorrect|stop|wait) ?[-,.;:!—]"
    return re.search(rf"{refusal}|\b(?:{_COMPLAINT})", _own_words(text)) is not None


def instruction_in(text: str) -> str:
    """Return a correction as a lesson, if it is an order: "Use pnpm." for "no, use pnpm"."""
    order = re.sub(rf"(?i)\A{_FILLER}(?:(?:no+|nope|nah|wrong|stop|wait)\b\W+)*", "", text.strip())
    if "?" in order or not re.match(rf"(?i){_ORDER}", order):
        return ""
    return order[0].upper() + order[1:] + ("" if order[-1] in ".!" else ".")


def _own_words(text: str) -> str:
    """The opening of a message in lower case, without what was quoted or pasted into it."""
    prose = re.sub(r"(?ms)```.*?(?:```|\Z)|^>[^\n]*|:[ ]*\n\n.*", " ", text)
    return prose.strip()[:_OPENING_LENGTH].lower().replace("\u2019", "'")


def _redirects(words: str) -> bool:
    """Whether words that stopped the agent turn it elsewhere, rather than resume, add or ask."""
    if re.fullmatch(rf"{_GO_ON}.{{0,20}}", words, re.VERBOSE):
        return False
    return not (re.match(_ADDITION, words) or re.search(_ENQUIRY, words))
