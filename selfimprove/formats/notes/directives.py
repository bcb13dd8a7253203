"""Tell a text that directs an agent from one that describes something."""

import re

_MODAL = re.compile(
    r"\b(?:never|always|must|should|shall|do not|don['\u2019]t|avoid|prefer|make sure|ensure"
    r"|instead of|rather than|required|forbidden|not allowed|need to|have to|be sure|important)\b"
    r"|必须|必須|禁止|不要|务必|してください|ないこと|べき",
    re.IGNORECASE,
)
_IMPERATIVE = re.compile(
    r"(?:^|[.;:,!)\u2013\u2014] +|\*\*:? +| - )[\W\d]{0,6}(?:please |only |then |first )?"
    r"(?:add|apply|ask|call|check|commit|confirm|create|declare|define|delete|document|edit|follow"
    r"|format|give|handle|import|include|install|keep|leave|limit|make|mark|name|no|open|pass|place"
    r"|push|put|read|rebase|regenerate|remove|reply|respond|restart|return|run|set|start|stop|store"
    r"|tell|test|treat|update|use|validate|verify|wait|wrap|write) (?!is |are |of )",
    re.IGNORECASE | re.MULTILINE,
)
_ENGLISH = re.compile(
    r"\b(?:the|this|is|are|and|of|with|for|from|that|to|you|when)\b", re.IGNORECASE
)
_CHARACTERS_PER_COMMON_WORD = 150  # English prose has one in about 25
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def is_directive(text: str) -> bool:
    prose = _CODE.sub("code", text[:4_000])
    return bool(_MODAL.search(prose) or _IMPERATIVE.search(prose))


def is_english(text: str) -> bool:
    """Check whether a file is in the language that `is_directive` knows well."""
    prose = _CODE.sub("", text[:20_000])
    return _CHARACTERS_PER_COMMON_WORD * len(_ENGLISH.findall(prose)) > len(prose)
