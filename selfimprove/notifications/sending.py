"""Sending the digests that are due: claim, commit, call, record."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import datetime, timedelta

from django.db.models import Min, Q, QuerySet

from selfimprove.core import limits
from selfimprove.notifications import announcements, message, services
from selfimprove.notifications.models import Digest, Topic

FIRST_WAIT = timedelta(minutes=1)  # longer than a try can take
UNKNOWN = "Outcome unknown: no answer was recorded, and it is not sent twice."


def due(now: datetime) -> QuerySet[Digest]:
    """List each channel's oldest due digest, so that a channel that comes back is not flooded.

    An announcement's first try waits for no other.
    """
    waiting = Digest.objects.filter(next_try_at__lte=now)
    oldest = waiting.order_by().values("channel").annotate(oldest=Min("pk")).values("oldest")
    new = waiting.filter(Topic.ANNOUNCEMENT.matching(through="notifications__"), tries=0)
    chosen = Q(pk__in=oldest) | Q(pk__in=new.values("pk"))
    return Digest.objects.filter(chosen).select_related("channel__project")


def send_due(now: datetime) -> None:
    """Call all channels at once, so that a dead one delays no other."""
    if not (digests := list(due(now))):
        return
    with ThreadPoolExecutor(len(digests)) as threads:
        calls = {}
        for digest in reversed(digests):
            if not (notifications := list(digest.notifications.all())):
                digest.delete()  # all that it was about has been deleted
                continue
            once = announcements.is_announcement(notifications)
            if claim(digest, now, once=once):
                compose = message.announcement if once else message.digest
                text = compose(digest.channel.project, notifications)
                calls[threads.submit(services.send, digest.channel.address, text)] = digest, once
        for call in as_completed(calls):
            _record(*calls[call], call.result(), now)


def claim(digest: Digest, now: datetime, *, once: bool = False) -> bool:
    """Use up a try and book the next, which then stands if this one fails or its worker dies.

    What must arrive only once gets its next try only when this one is known to have failed.
    """
    # Of two workers who read the same number of tries, only the first finds it unchanged.
    untried = Digest.objects.filter(pk=digest.pk, tries=digest.tries, next_try_at__lte=now)
    if once:
        return bool(untried.update(tries=digest.tries + 1, next_try_at=None, error=UNKNOWN))
    return bool(untried.update(tries=digest.tries + 1, next_try_at=_next_try(digest, now)))


def _next_try(digest: Digest, now: datetime) -> datetime | None:
    """Return when to try a digest again, doubling the wait, or None after the last try."""
    is_last = digest.tries + 1 >= limits.DIGEST_TRIES
    return None if is_last else now + FIRST_WAIT * 2**digest.tries


def _record(digest: Digest, once: bool, error: str, now: datetime) -> None:
    """Save how sending a digest went."""
    unsent = Digest.objects.filter(pk=digest.pk, sent_at=None)
    if not error:
        unsent.update(error="", sent_at=now, next_try_at=None)
    elif not once:
        unsent.update(error=error)
    elif error != services.TOO_SLOW:  # a slow service may well have taken it
        unsent.update(error=error, next_try_at=_next_try(digest, now))
