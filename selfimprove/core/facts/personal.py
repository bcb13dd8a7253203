"""Signs of a note on health, money or a relationship, and the wider net that keeps them at home."""

import re

from selfimprove.core.facts.signs import ADVERBS, CLAUSE_END, WORD, Sentence, Sign
from selfimprove.core.vocabulary import Trigger

_I = rf"i(?: have| had)? {ADVERBS}"
_WE = rf"(?:(?:i|we|my \w+ and i)(?: have| are| am)? )?{ADVERBS}"
_I_AM = (
    rf"(?:i am|i have been|i feel|i woke up|i am {ADVERBS}(?:feeling|getting)"
    rf"|i have been feeling|(?:been )?feeling) {ADVERBS}"
)
_AILMENTS = (
    "migraine migraines headache headaches flu covid fever insomnia cough hangover concussion "
    "adhd autism dyslexia diabetes asthma cancer depression anxiety burnout rsi tendonitis "
    "arthritis bronchitis pneumonia toothache backache epilepsy allergies"
)
_BODY = "back wrist wrists neck head eyes knee shoulder hand hands throat stomach arm leg ankle"
_CARE = "surgery chemo chemotherapy therapy physio dialysis medication meds antidepressants"

HEALTH = (
    Sign(
        "tired exhausted sick ill unwell drained burned burnt wiped sleepy knackered shattered "
        "fatigued depressed anxious stressed overwhelmed nauseous dizzy feverish hungover pregnant "
        "jetlagged lagged deprived weather fumes energized energised rested diabetic worn",
        rf"{_I_AM}(?:(?:off|out|home|dead|well) |(?:jet|sleep|well)[- ]|under the |running on )?"
        rf"(?:\d+ \w+ )?CUE"
        r"(?! (?:of|and tired of|by|\w+ing|with (?:this|these|the)|about (?:this|the))\b)"
        r"|running on fumes",
    ),
    Sign(
        "feeling feel",
        rf"(?:i am |i do )?not CUE (?:very |so |too )?(?:well|great|good)(?! about)"
        rf"|{_I_AM}(?:much |a lot )?(?:better|great|awful|terrible|rough|low) "
        r"(?:today|this morning)",
    ),
    Sign(
        f"{_AILMENTS} cold pain infection poisoning",
        rf"(?:{_I}(?:have|had|got|caught|came down with|tested positive for)"
        r"|(?:got|caught|woke up with)"
        rf"|i am {ADVERBS}(?:down with|fighting|getting|recovering from|in|coming down with)"
        rf"|i have been (?:having|fighting)|i woke up with) (?:{WORD}){{0,3}}"
        rf"CUE(?! (?:start|cache|boot|point|vector|with|from (?:this|the|reading)))"
        rf"|my CUE (?:is|are|has been) (?:back|bad|worse|better|killing|acting|flaring)",
    ),
    Sign("diagnosed", rf"(?:i (?:was|got|have been) |i )?{ADVERBS}(?:got )?diagnosed with \w+"),
    Sign(
        "slept sleep asleep",
        r"(?:i (?:have )?)?(?:(?:barely|hardly|not|only(?=.* h(?:ou)?rs?\b)) slept"
        r"|(?:did|could|can) not sleep"
        r"|slept (?:badly|terribly|poorly|great|well|(?:only |about |like |for )*\w+ hours?))"
        r"|i have not been sleeping"
        rf"|(?:{_I}|i am )?(?:only )?(?:got|had|running on) (?:{WORD}){{1,3}}"
        r"(?:hours?'? (?:of )?)sleep"
        r"|(?:i am )?running on (?:no|zero|little) sleep",
    ),
    Sign("nighter night", rf"{_I}pulled an all[- ]nighter|(?:i was|i have been|been) up all night"),
    Sign(
        "energy",
        r"my energy(?: levels?)? (?:is|are|has been|dips|drops|crashes)"
        rf"|(?:{_I_AM}|i have (?:got )?{ADVERBS})?"
        r"(?:low(?: on)?|no|zero|full of|out of|lots of) energy"
        rf"(?:{CLAUSE_END}| (?:today|this|left|lately|right|tonight))",
    ),
    Sign(
        _BODY,
        rf"my (?:\w+ )?CUE (?:{ADVERBS}(?:hurts?|aches?)|(?:is|are|has been) {ADVERBS}"
        r"(?:killing me|sore|hurting|aching|acting up|pounding))"
        rf"|{_I}(?:broke|sprained|injured|hurt|twisted|threw out) my (?:\w+ )?CUE",
    ),
    Sign(
        f"{_CARE} hospital",
        rf"(?:{_I}(?:have|had|started|start|need)|i am (?:having|starting|on|in|recovering from))"
        rf" (?:(?:a|the|my|new|\w+al|knee|back|eye) )*CUE"
        r"(?! (?:data|table|app|page|module|record)s?\b)",
    ),
    Sign("doctor", r"my doctor (?:told me|said|says|wants|put me) .+"),
)

_AMOUNT = (
    r"(?:[$€£₹¥] ?\d[\d,.]*[kmb]?|\d[\d,.]*[km]? (?:dollars|euros|pounds|usd|eur|lakhs?|crores?))"
)
_TAKINGS = "mrr arr revenue profit sales savings funding"
_DEBTS = "mortgage loan loans debt debts"

FINANCE = (
    Sign(
        _TAKINGS,
        rf"{_WE}(?:hit|reached|crossed|passed|made|broke|at|doubled|tripled|secured|landed) "
        rf"(?:(?:{WORD}){{0,2}}\S*\d\S* (?:{WORD}){{0,3}}|our |my )CUE"
        rf"|(?:our |my )?(?:\w+ )?CUE (?:has |have )?{ADVERBS}"
        r"(?:(?:hit|reached|crossed|passed|topped|grew to|is up|is at|is now) \S*\d\w*|doubled"
        r"|tripled)",
        unless=r"tests?|coverage|module|chart|column|dashboard|query|fixture|should|instead of",
    ),
    Sign(
        "raised closed signed landed won sold saved secured",
        rf"{_WE}(?:raised|saved up|secured) (?:an? |our |over )?{_AMOUNT}"
        rf"|{_WE}(?:raised|closed) (?:{WORD}){{1,3}}?(?:(?:pre-)?seed|series [a-f]|funding|round)"
        rf"|{_WE}(?:closed|signed|landed|won) (?:{WORD}){{0,3}}{_AMOUNT} (?:{WORD}){{0,2}}"
        r"(?:deal|contract|client|customer|grant)"
        rf"|{_WE}(?:sold (?:the|my|our) (?:company|business|startup|house|flat)"
        r"|closed on (?:a|the|our) house)",
    ),
    Sign(
        "paying first",
        rf"{_WE}(?:got|have|landed|signed|made|closed) (?:our|my) (?:first|\d+\w*) (?:\d+ )?"
        r"(?:(?:paying|paid|enterprise) (?:customer|client|user|subscriber)s?|sale|customer|dollar)"
        rf"|{_WE}(?:hit|reached|crossed|passed) \S+ paying \w+",
    ),
    Sign(
        f"{_DEBTS} paid",
        rf"{_WE}paid off (?:my|our|the) (?:\w+ ){{0,2}}(?:mortgage|loans?|debts?|cards?|house|car)"
        r"|(?:my|our|the) (?:\w+ )?(?:mortgage|loans?|debts?) (?:is|are|was|got) "
        rf"{ADVERBS}(?:paid off|approved)|{_WE}debt[- ]free",
        unless=r"tech|technical|tests?|status",
    ),
    Sign(
        "raise rise bonus salary grant funded promoted",
        rf"{_WE}(?:got|received|was given|negotiated) (?:an?|my|our|the) (?:{WORD}){{0,2}}"
        rf"(?:raise|pay rise|bonus|grant)(?:{CLAUSE_END}| (?:today|last|this|of|at|from|and))"
        rf"|{_WE}got funded"
        r"|my salary (?:went|is going|was raised|increased|doubled|is now)",
    ),
    Sign(
        "profitable even profitability runway bankruptcy",
        rf"(?:we|i|the (?:company|business|startup))(?: are| is| have| am)? {ADVERBS}"
        r"(?:(?:became |turned )?profitable|broke even(?! more)"
        r"|(?:hit|reached) (?:break[- ]even|profitability)"
        r"|(?:only )?(?:have |down to )?\w+ months of runway|filed for bankruptcy)",
    ),
    Sign("bought", rf"{_WE}bought (?:a|an|our|my) (?:first |new )?(?:house|home|flat|apartment)"),
)

_KIN = (
    "wife husband partner girlfriend boyfriend fiance fiancee fiancé fiancée spouse son daughter "
    "kid "
    "kids baby children mom mum mother dad father parents sister brother grandma grandpa "
    "grandmother "
    "grandfather aunt uncle cousin niece nephew friend family dog cat"
)
_MY_KIN = rf"(?:my|our) (?:\w+ )?(?:{_KIN.replace(' ', '|')})"

RELATIONSHIP = (
    Sign(
        "engaged married divorced divorce separated proposed broke split moved baby expecting "
        "dating",
        rf"(?:i|we|{_MY_KIN}(?: and i)?)(?: have| are| am| is)? {ADVERBS}"
        r"(?:(?:got|getting) (?:engaged|married|divorced|a divorce)|moved in together"
        r"|started dating"
        rf"|(?:had|having|expecting) (?:a|our|her|their) (?:\w+ )?(?:baby|child(?! \w))"
        rf"|(?:broke up|split up|(?<!are )separated|engaged|proposed|expecting)(?:{CLAUSE_END}"
        rf"| (?:last|yesterday|today)| (?:with|to|from) {_MY_KIN}))"
        r"|(?:just )?got (?:engaged|married)",
    ),
    Sign(
        f"{_KIN} proposed",
        rf"{_MY_KIN}(?: \w+)? (?:has |have )?{ADVERBS}"
        r"(?:was born|passed away|died|graduated|turn(?:ed|s) (?:\d+|one|two|three|four|five)"
        r"|is pregnant|gave birth|said yes|proposed|left me|moved (?:in|out)|(?:started|starts) "
        r"(?:school|college|university|kindergarten|walking)|took (?:her|his|their) first"
        r"|is in (?:the )?hospital|was diagnosed)"
        rf"|{_MY_KIN} and i {ADVERBS}(?:had a (?:\w+ )?(?:fight|argument)|made up|are celebrating"
        r"|celebrated)"
        rf"|(?:{_I})?(?:lost|had a (?:\w+ )?(?:fight|argument) with|made up with"
        rf"|reconnected with) {_MY_KIN}(?! of)"
        r"|i proposed .*said yes"
        rf"|{_I}(?:became|am going to be) an? "
        r"(?:dad|father|mom|mum|mother|grandfather|grandmother)",
    ),
    Sign(
        "anniversary birthday wedding",
        rf"(?:(?:today|tomorrow|yesterday|it|\w+day|next \w+) (?:is|was)|today's) "
        rf"(?:my|our) (?:{WORD}){{0,2}}CUE|(?:my|our) (?:{WORD}){{0,2}}CUE (?:is|was) "
        r"(?:on|in|today|tomorrow|yesterday|next|this|\w+ \d+)",
    ),
    # Between the person and their agent. Everyday thanks and praise are not moments.
    Sign(
        "trust appreciate love enjoy grateful",
        rf"i {ADVERBS}(?:trust you(?:$| (?:now|completely|more|with|a lot))"
        rf"|appreciate (?:you{CLAUSE_END}|everything you|having you|you (?:being|sticking))"
        r"|(?:love|enjoy) (?:working|building \w+|talking) with you)"
        rf"|i am {ADVERBS}grateful (?:for|to) (?:you|have you)",
    ),
    Sign(
        "friend partner teammate mean means trust team there sticking",
        rf"you (?:are|have been|have become) {ADVERBS}(?:like )?(?:a|my|the) (?:\w+ ){{0,2}}"
        r"(?:friend|partner|teammate)|you mean (?:a lot|so much) to me|you have earned my trust"
        r"|(?:working with you|your (?:help|support)) (?:\w+ ){0,2}means "
        r"(?:a lot|so much|the world)"
        r"|we make a (?:\w+ ){1,2}team|thank(?:s| you)(?: so much)? for (?:always )?"
        r"(?:being there|sticking with me)",
    ),
)

SIGNS = {Trigger.HEALTH: HEALTH, Trigger.FINANCE: FINANCE, Trigger.RELATIONSHIP: RELATIONSHIP}

# A mention is enough here: a wrong guess only leaves a fact out.
_MENTIONS = {
    Trigger.HEALTH: (
        rf"{_AILMENTS.replace(' ', '|')}|{_CARE.replace(' ', '|')}|dentist|therapist|psychiatrist"
        r"|doctor'?s?(?<!selfimprove doctor)|hospital\w*|clinic|rehab|diagnosed|diagnosis|illness"
        r"|disease|disorder|disability|injur\w+|pregnan\w+|miscarriage|ivf|sober|insulin|pills"
        r"|seizures?|bipolar|ptsd|ocd|hiv|autistic|dyslexic|diabetic|allergic|colou?r[- ]?blind"
        r"|deaf|depressed|unwell|hungover|burn(?:ed|t)[- ]out|medical (?:leave|appointment)"
        r"|(?:sick|tired)(?! of)|ill|exhausted|panic attacks?|mental health|blood \w+"
        r"|(?:back|chronic|in) pain|i (?:\w+ ){0,2}(?:sleep|slept)"
        r"|my (?:\w+ )?(?:health|energy|sleep|heart|eyesight|hearing|condition|treatment|symptoms"
        rf"|weight|period|recovery|operation|{_BODY.replace(' ', '|')})"
        r"|i am (?:\w+ )?(?:blind|anxious|stressed|recovering)"
    ),
    Trigger.FINANCE: (
        r"salary|paycheck|payday|payroll|mortgage|bankrupt\w*|runway|mrr|arr(?= |$)|investors?"
        r"|fundrais\w+|funding|(?:my|an) inheritance|alimony|net worth|overdra\w+|in debt|laid off"
        r"|seed round|series [a-c]|(?:i am|we are) (?:\w+ )?broke|(?:of|on) (?:money|cash)"
        r"|(?:i|we) (?:can not afford|owe|earn)|(?:my|our) (?:\w+ )?(?:rent|income|savings|loans?"
        r"|debts?|bank|money|finances|taxes|bonus|pay|raise|pension|revenue|profit|bills|stocks"
        r"|investments)"
        rf"|(?:made|earn\w*|paid|lost|raised|worth|owes?|revenue \w+) (?:\w+ )?{_AMOUNT}"
    ),
    Trigger.RELATIONSHIP: (
        rf"{_MY_KIN}|my (?:ex|child|marriage|relationship|date|in-laws)|the (?:kids|baby)|wife"
        r"|husband"
        r"|girlfriend|boyfriend|daughter|mom|mum|dad|divorc\w+|wedding|honeymoon|funeral|custody"
        r"|anniversary|break-?up|married|passed away|[mp]aternity|date night"
    ),
}


def matters_in(sentence: Sentence) -> set[Trigger]:
    """List the personal matters that a sentence touches, even in passing."""
    return {
        trigger
        for trigger, mentions in _MENTIONS.items()
        if re.search(rf"\b(?:{mentions})\b", sentence.words)
        or any(sign.is_in(sentence) for sign in SIGNS[trigger])
    }
