"""Reduce an error line to its fixed wording, by masking what varies from one time to the next."""

import re
from collections.abc import Collection

from selfimprove.core.fingerprint import causes
from selfimprove.core.fingerprint.lines import FAILURE_WORDS

_MASK = "<*>"
# A message says what it is about early on. Its tail lists, quotes and advises.
_WORDS_KEPT = 14

_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LABELS = re.compile(r"^(?:\W*(?:fatal|error|err!|npm|uncaught|e)(?:\]|:|\s)\s*)+", re.IGNORECASE)
_EXCEPTION_NAME = re.compile(r"(?:\w+\.)*+(?:[A-Z]+[a-z]+){2,}(?::(?= )|$)")
_QUOTED_MESSAGE = re.compile(r'\b(?:error|message|msg|detail|reason)(?:": ?|=)"((?:[^"\\]|\\.)+)"')
# Values that may hold spaces: quotations, addresses, quantities, positions and literals.
_VALUES = re.compile(
    r"""
      (?<![A-Za-z0-9])(?:
          (?!'NoneType')[bru]?['`\u2018].*?['`\u2019](?![A-Za-z0-9])
        | ["“](?:[^"”\\]|\\.)*+["”]
        | [a-z][a-z+]*+://\S*[^\s:,.)]
        | \d[\d.,]*+\ (?:[mµn]?s|(?:milli)?seconds?|minutes?|hours?|bytes?|[kKMG]i?B)\b
        | (?:(?:at|on|near)\ )?line\ \d+
      )
    | 「[^」]*+」 | \[REDACTED\] | \{.*\} | &?\b\w++(?:::\w++)++ | <[^<>]++>
    """,
    re.VERBOSE,
)
_END_OF_SENTENCE = re.compile(r"(?<=[^\s.])[.!?]\s+(?=[A-Z(])|(?<=\S)[.;,]? \(?[Dd]id you mean|。")
# Chinese and Japanese put no spaces around a value, so a token also ends where the script changes.
_TOKEN = re.compile(rf"[{_CJK}]++|(?:/[{_CJK}]++|[^\s:;,()\[\]{_CJK}\u3000-\u303f\uff00-\uff65])++")
_WORDING = re.compile(r"\W*+(?!tmp\w)(?:[A-Za-z][a-z]*+(?:['-][a-z]++)?|[A-Z]++)?\W*+")
_FOREIGN_VALUE = re.compile(r"[\d/\\_]|\.\w")
# These have the shape of a value, but say what went wrong.
_IDENTIFIES = re.compile(
    r"""
      (?:[\w$]+\.)*+[A-Z]\w*(?:Error|Exception) | ERR_[A-Z_]+ | (?:E|TS|CS|ORA-)\d{4,5}
    | 'NoneType' | non-fast-forward | I/O
    """,
    re.VERBOSE,
)
_CODE_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# After one of these comes a name, unless the sentence simply goes on.
_NOUNS = frozenset(
    """
    alias attribute branch bucket class column command constraint container crate database
    dependency directory field file for function group host image job key method module named
    namespace operation option package pod process project property ref reference refspec relation
    remote repository requirement resource revision role script service session setting shell symbol
    table tag target task user variable view volume workspace
    """.split()  # noqa: SIM905
)
_GRAMMAR = frozenset(
    """
    a an and are as at be but by can could did do does found from has have if in is it name of on or
    should that the this to was were when will with would
    """.split()  # noqa: SIM905
)
_NAMES_ITS_SUBJECT = re.compile(
    r" (?:is not (?:an?|defined|iterable)|(?:was )?not found|already exists|does not exist|- )"
)


def template(line: str, names: Collection[str]) -> str:
    """Return the line's first sentence with its values masked, and any later cause.

    `names` are words known to be values, such as the arguments of the command.
    """
    message = quoted[1] if (quoted := _QUOTED_MESSAGE.search(line)) else line
    sentence = _END_OF_SENTENCE.split(_VALUES.sub(_MASK, _LABELS.sub("", message)), maxsplit=1)[0]
    exception = found[0] if (found := _EXCEPTION_NAME.match(sentence)) else ""
    wording = f"{exception} {_mask_words(sentence[len(exception) :], names)}".strip()
    lost = [cause for cause in causes.stated_in(line) if cause not in wording.lower()]
    return " ".join([wording, *(f"[{cause}]" for cause in lost)])


def _mask_words(sentence: str, names: Collection[str]) -> str:
    """Mask the words of a sentence that are values or names."""
    parts: list[str] = []
    position = kept = 0
    previous = ""
    for token in _TOKEN.finditer(sentence):
        gap, word = sentence[position : token.start()], token[0]
        position = token.end()
        if _is_error_code(token) or not (_is_value(word) or _is_name(token, previous, names)):
            parts += [gap, word]
            kept += 1
        elif parts[-1:] != [_MASK] or gap.strip(" ,:"):
            parts += [gap, _MASK]
        if kept == _WORDS_KEPT:
            break
        previous = word.lower()
    else:
        parts.append(sentence[position:])
    return " ".join("".join(parts).split()).strip(" .:")


def _is_error_code(token: re.Match[str]) -> bool:
    """Tell whether a code such as `invalid_grant` or `AccessDenied` stands in for a message."""
    word = token[0]
    if not word.replace("_", "").isalpha() or word.startswith("test"):
        return False
    if word == token.string:
        return True
    before, after = token.string[: token.start()], token.string[token.end() :]
    stands_alone = (not before.strip() or before.endswith((": ", "("))) and after[:1] in ":)"
    return stands_alone and any(part.lower() in FAILURE_WORDS for part in _CODE_PARTS.findall(word))


def _is_value(word: str) -> bool:
    """Tell whether a word has the shape of a path, a number, an option or an identifier."""
    if _MASK in word or word.startswith(("/", "./", "-", "$", "@")) or word.endswith("/"):
        return True
    if not word.isascii():
        return bool(_FOREIGN_VALUE.search(word))
    return not (_WORDING.fullmatch(word) or _IDENTIFIES.fullmatch(word))


def _is_name(token: re.Match[str], previous: str, names: Collection[str]) -> bool:
    """Tell whether an ordinary word stands where messages put a name."""
    word = token[0].rstrip(".")
    if word.lower() in FAILURE_WORDS or word.lower() in _GRAMMAR or not word.isascii():
        return False
    if _IDENTIFIES.fullmatch(word) or (word.isupper() and word.startswith("E")):
        return False
    before, after = token.string[: token.start()], token.string[token.end() :]
    if before.endswith(": ") and (after[:1] in ":)]" or after.startswith(" (")):
        return previous != "error"  # an operand, as in "cat: notes: …" or "no such table: users"
    if after.startswith(("()", " -> ")) or before.endswith(" -> "):
        return True
    if word.lower() in _NOUNS:
        return False
    return word in names or previous in _NOUNS or bool(_NAMES_ITS_SUBJECT.match(after))
