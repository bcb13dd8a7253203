"""How a wording rule reads a sentence."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

# What people say before they come to the point. It is no part of the fact.
PREAMBLE = (
    r"(?:(?:(?:ok(?:ay)?|alright|so|and|but|also|oh|hey|hi|well|yeah|yes|btw|fyi|ugh|sorry|actually"
    r"|honestly|anyway|please|pls|by the way|for the record|just so you know|heads[- ]up"
    r"|just (?:fyi|a heads[- ]up)|guess what|one more thing|for future reference)(?![\w/.'-])"
    r"|(?:no+|nope|nah|wrong|thanks|great|nice|cool|perfect|man|morning|good morning|note|important"
    r"|(?:good|great|big|bad|sad) news|change of plans?|(?:quick |status |project )?update"
    r"|status|one thing|reminder)(?=[,:;!]| -| —))"
    r"[\s,:;!—-]*)*+"
)
# For rules to use.
ADVERBS = (
    r"(?:(?:just|finally|officially|now|really|so|very|pretty|quite|super|totally|completely|a bit"
    r"|a little|kind of|kinda|absolutely|still|also|already|actually|recently|currently|fully"
    r"|successfully|all|seriously|extremely|truly|barely) )*+"
)
WORD = r"[^\s,;:]+ "
CLAUSE_END = r"(?= ?(?:[,;:(—]|- |$))"

_CONTRACTIONS = (
    (r"\bi'?m\b", "i am"),
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\b(do|does|did|is|are|was|have|has|should|must|could)n'?t\b", r"\1 not"),
    (r"'re\b", " are"),
    (r"'ve\b|(?<=\bi)ve\b", " have"),
    (r"\b(it|that|there|what|he|she)'s\b", r"\1 is"),
    (r"\blets\b", "let's"),
)
_BREAK = r"[,;:] |—| -+ | (?=(?:and|but|so) )| (?:because|since|as) "
# What follows one of these is not asserted by the person.
_UNASSERTED = (
    r"\b(?:if|when(?:ever)?|once|until|unless|whether|in case|assum\w+|suppos\w+|imagine|pretend"
    r"|wish|hope\w*|maybe|perhaps|dream\w*|says?|said|saying|tell|told(?! you)|wrote|writes?"
    r"|claims?"
    r"|reads|according|make sure|ensure|verify|confirm|check|so that|example|like|prints?|shows?)\b"
)
_QUESTION = (
    r"(?:why|how|what|which|who|where|when(?= (?:is|are|do|does|did|will|should|can))"
    r"|is|are|am|was|were|does|did|can|could|should|would|will|shall|has"
    r"|(?:do|have)(?= (?:not )?(?:i|we|you|they)\b))\b"
)
_REQUEST = r"(?:can|could|would) you (?:please )?(?=always |never |.* from now on$)"
_RETRACTED = r"\b(?:just kidding|jk|hypothetically|in theory|i wish|in my dreams?)\b"


def vocabulary(text: str) -> frozenset[str]:
    """Return the text's distinct words, in lower case."""
    return frozenset(re.findall(r"[^\W\d_]+", text.lower()))


class Sentence:
    """In lower case, with contractions spelled out and without its preamble."""

    def __init__(self, typed: str) -> None:
        self._typed = typed
        self.vocabulary = vocabulary(typed)

    @cached_property
    def words(self) -> str:
        """Return the sentence in lower case, with contractions written out and no preamble."""
        words = " ".join(self._typed.lower().split())
        for short, long in _CONTRACTIONS:
            words = re.sub(short, long, words)
        return re.sub(r"(?<!\W)\W+$", "", words[preamble_length(words) :])

    @cached_property
    def clauses(self) -> list[str]:
        """List the sentence from the start of each clause that the person asserts."""
        words = self.words
        if request := re.match(_REQUEST, words):
            return [words[request.end() :]]
        if "?" in self._typed or re.match(_QUESTION, words) or re.search(_RETRACTED, words):
            return []
        later = (words[found.end() :].lstrip() for found in re.finditer(_BREAK, self.asserted))
        return [words, *(clause[preamble_length(clause) :] for clause in later)]

    @cached_property
    def asserted(self) -> str:
        """The words before the first condition, wish or report."""
        return re.split(_UNASSERTED, self.words, maxsplit=1)[0]


def preamble_length(text: str) -> int:
    preamble = re.match(PREAMBLE, text, re.IGNORECASE)
    return preamble.end() if preamble else 0


class Sign(NamedTuple):
    """A pattern for the start of a clause, in which `CUE` stands for any of its cues.

    A hook waits while patterns compile, so one is tried only on a sentence that holds a cue.
    """

    cues: str  # single words, parted by spaces
    pattern: str
    unless: str = ""  # anywhere in the sentence
    opens: bool = False  # counts only in the first clause
    explicit: bool = False  # counts even among the details of a long message
    conditional: bool = False  # counts even after an "if" or a "when", as an order does

    def is_in(self, sentence: Sentence) -> bool:
        """Say whether a sentence shows this sign."""
        cues = self.cues.split()
        if sentence.vocabulary.isdisjoint(cues):
            return False
        if not self.conditional and vocabulary(sentence.asserted).isdisjoint(cues):
            return False
        pattern = self.pattern.replace("CUE", f"(?:{'|'.join(cues)})")
        clauses = sentence.clauses[:1] if self.opens else sentence.clauses
        if not any(re.match(rf"(?:{pattern})(?![\w-])", clause) for clause in clauses):
            return False
        return not (self.unless and re.search(rf"\b(?:{self.unless})\b", sentence.words))


def index(signs: Iterable[Sign]) -> dict[str, list[int]]:
    """Map each word to the signs that it cues. Most messages cue few, or none."""
    places: dict[str, list[int]] = {}
    for place, sign in enumerate(signs):
        for cue in sign.cues.split():
            places.setdefault(cue, []).append(place)
    return places
