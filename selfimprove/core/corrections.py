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
      no+(?=\W*$|\ ?[-,.;:!—]|\ (?:no|not|i|we|you|it|its|thats?|this|the|do|dont|don|use|just)\b)
    | stop(?=\W*$|\ ?[-,.;:!—]|\ (?:\w+ing|it|that|right|stop|there|now|please)\b)
    | nope | nah | wrong | incorrect | wait\b(?!\ (?:for|until|till|\d)) | hold\ on | still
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
    r"(?:won'?t|will not|will never|can'?t|cannot|isn'?t going to) (?:work|compile|scale|help)\b",
    r"(?:that|this)(?: change| fix)? (?:will |would )?(?:breaks?|introduce[sd] a (?:bug|race))\b",
    r"your \w+ (?:is (?:wrong|broken|incomplete)|breaks|broke|fails|misses|ignores|doesn'?t)\b",
)
_BLAME = (
    r"you(?:'ve| have)? (?:just |also |completely |still )?(?:broke|forg[eo]t|missed|ignored|lost"
    r"|overlooked|omitted|misread|mis(?:spelled|took|sed)|mixed \w+ up|confused|overwrote|dropped"
    r"|duplicated|invented|hallucinated|hard-?coded|reverted|clobbered|wiped|neglected|failed to"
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
    r"why you (?:did|do|are|have)\b",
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
    | contin[uú]a\w* | weiter | sigue | prossiga
    | 继续 | 繼續 | 続け\w* | 続き\w* | 계속\w* | продолж\w+
    | yes | yep | ok(?:ay)? | sure | thanks | thank\ you | never\ ?mind | nvm
)\b"""
_ORDER = (
    r"(?:always|never|do not|don.t|use|run|prefer|(?:we|this (?:repo|project)) (?:always )?uses?"
    r"|you (?:have to|need to|must|should)) (?!it\b|that\b|this\b)\S"
)
_ADDITION = r"(?:also|and|btw|by the way|one more|ps|wow|nice|great|perfect)\b"
_ENQUIRY = (
    r"\b(?:what(?! about)|how(?! about)|where|which|who|any idea|does (?:it|this|that)|is it)\b"
    r"[^.?!]*\?"
)

# What follows one of these describes work to come, however much it sounds like a complaint.
_NEW_WORK = rf"""
      {_FILLER}(?:(?:now|next|then|also|let'?s|can\ you|could\ you|i\ want\ you\ to)\W+)*
          (?:add|create|implement|build|write|design|plan|draft|set\ up|compare|explain)\s
    | .*?\b(?:(?:next|new|another|separate|future|later)
          \ (?:feature|task|milestone|phase|sprint|step
          |release|version|project|ticket|topic|story)\b | in\ the\ future\b | ^next\ ?[:,])
"""
_OWN_SLIP = (
    r"\b(?:my (?:own )?(?:mistake|bad|fault|typo|error)|i was wrong|i mis(?:spoke|typed|read)"
    r"|i forgot to (?:say|mention|tell)|i(?:'ve| have)? changed my mind)\b|\A(?:wh)?oops\W+i\b"
)
_DECLINING = (
    r"(?:no+|nope|nah)\W+(?:(?:that'?s|that is|that will be|that'll be|it'?s|it is|we'?re|i'?m) "
    r"(?:all|it|fine|ok|okay|good|enough|done|great|perfect)\b|thanks|thank you|all good"
    r"|nothing (?:else|more)|not (?:now|yet|today)|go ahead|move on|looks good)"
)
# A line that opens a runtime's own element, as around what another agent sent.
_MACHINE = re.compile(r"(?m)^[ \t]*<[a-z]+[-_][\w-]*(?:message|notification|reminder|result)\b")
_ENGLISH = frozenset(
    """an and are be but can did do does for from have i in is it not of on please should that the
    this to use was we what why with you""".split()  # noqa: SIM905
)
# The commonest words of other languages in our script, leaving out any that English has too.
_FOREIGN = frozenset(
    """aber adicione auch avec bitte che con da dans das de del della der des du ein eine el em en
    es est esta está et favor für gracias grazie het ich il ist la las le les los mais mit não nicht
    niet o obrigado para pas per pero por pour que qui se sie sono um una uma un und une
    y""".split()  # noqa: SIM905
)


def is_correction(text: str, setting: Setting = Setting.REPLY) -> bool:
    """Tell whether these words, said to an agent that has done something, tell it that it erred."""
    words = _own_words(text)
    if not words or re.match(r"/[\w:-]*(?:\s|\Z)", words) or is_relayed(text):
        return False
    if re.search(rf"\b(?:{'|'.join(_BLAME)})", words):
        return True
    if re.search(_OWN_SLIP, words) or re.match(_DECLINING, words):
        return False
    is_new_work = re.match(_NEW_WORK, words, re.VERBOSE)
    if _is_english(words):
        signs = "|".join(_REPETITION + _DOUBT) if is_new_work else _SIGNS
        if re.match(_OBJECTION, words, re.VERBOSE) or re.search(rf"\b(?:{signs})", words):
            return True
    is_a_task = is_new_work or len(words) == _OPENING_LENGTH
    is_stopped = setting is Setting.REJECTION or (setting is Setting.INTERRUPTION and not is_a_task)
    return is_stopped and _redirects(words)


def is_relayed(text: str) -> bool:
    """Tell whether a runtime wrote this message, to pass on what another agent or a job said."""
    return _MACHINE.search(text[:_OPENING_LENGTH]) is not None


def is_rebuke(text: str) -> bool:
    """Tell whether these words find fault with what was done, beyond forbidding or replacing it."""
    refusal = rf"\A{_FILLER}(?:no+|nope|nah|wrong|incorrect|stop|wait) ?[-,.;:!—]"
    return re.search(rf"{refusal}|\b(?:{_COMPLAINT})", _own_words(text)) is not None


def instruction_in(text: str) -> str:
    """Return a correction as a lesson, if it is an order: "Use pnpm." for "no, use pnpm"."""
    order = re.sub(rf"(?i)\A{_FILLER}(?:(?:no+|nope|nah|wrong|stop|wait)\b\W+)*", "", text.strip())
    order = re.sub(r"(?i)\W+(?:(?:as|like) )?i (?:said|told you)\W*\Z", "", order)
    if "?" in order or not re.match(rf"(?i){_ORDER}", order):
        return ""
    return order[0].upper() + order[1:] + ("" if order[-1] in ".!" else ".")


def _own_words(text: str) -> str:
    """Return a message's opening in lower case, without what was quoted or pasted into it."""
    prose = re.sub(r"(?ms)```.*?(?:```|\Z)|^>[^\n]*|:[ ]*\n\n.*", " ", text)
    return prose.strip()[:_OPENING_LENGTH].lower().replace("\u2019", "'")


def _is_english(words: str) -> bool:
    """Tell whether the wording rules apply. Names and commands are English in any language."""
    found = re.findall(r"(?<![\w./-])[^\W\d_]+(?![\w/-]|\.\w)", words)
    foreign = sum(word in _FOREIGN or not word.isascii() for word in found)
    return foreign <= sum(word in _ENGLISH for word in found)


def _redirects(words: str) -> bool:
    """Tell whether words that stopped the agent turn it elsewhere, and not resume, add or ask."""
    if re.fullmatch(rf"{_GO_ON}.{{0,20}}", words, re.VERBOSE):
        return False
    if words.endswith(("?", "\uff1f")) and not _is_english(words):
        return False
    return not (re.match(_ADDITION, words) or re.search(_ENQUIRY, words))
