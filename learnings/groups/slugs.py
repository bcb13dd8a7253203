"""A learning's name: YYYY-MM-DD-<type>-<three-words>."""

import re
import secrets

from django.utils.text import slugify

from learnings.models import Learning
from selfimprove.core.search_terms import STOP_WORDS

WORD_LENGTH = 24


def unused(learning: Learning) -> str:
    """Return a slug for the learning that no other in its project has.

    Call with the project locked, so that the slug is still unused when it is saved.
    """
    base = stem(learning)
    candidates = [base, *(f"{base}-{number}" for number in range(2, 10))]
    siblings = Learning.objects.filter(project=learning.project, slug__in=candidates)
    taken = set(siblings.values_list("slug", flat=True))
    free = (slug for slug in candidates if slug not in taken)
    return next(free, f"{base}-{secrets.token_hex(4)}")


def stem(learning: Learning) -> str:
    """Build the slug's date, type and three words, which may not be unique."""
    day = learning.first_seen.astimezone(learning.project.zone).date()
    return f"{day}-{learning.type}-{_three_words(learning.title) or 'untitled'}"


def _three_words(title: str) -> str:
    """Join the title's first three telling words with hyphens."""
    words = [slugify(word)[:WORD_LENGTH] for word in re.findall(r"[^\W_]+", title)]
    words = [word for word in words if word]
    telling = [word for word in words if word not in STOP_WORDS and not word.isdigit()]
    return "-".join((telling if len(telling) >= 3 else words)[:3])
