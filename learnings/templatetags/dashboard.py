import re
from datetime import datetime, timedelta

from django import template
from django.template.defaultfilters import pluralize
from django.template.defaulttags import querystring
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince, timeuntil

from learnings import timeline
from selfimprove.core import limits

register = template.Library()

_BAR_HEIGHT = 20


@register.filter
def ago(moment: datetime) -> SafeString:
    """Render a relative time, with the exact one on hover."""
    now = timezone.now()
    if abs(now - moment) < timedelta(minutes=1):
        words = "just now"
    elif moment < now:
        words = f"{timesince(moment, now, depth=1)} ago"
    else:
        words = f"in {timeuntil(moment, now, depth=1)}"
    exact = f"{timezone.localtime(moment):%a %d %b %Y, %H:%M:%S %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)


@register.filter
def badge(count: int) -> str:
    """Format a count for a badge: blank for none, and capped with a plus."""
    return f"{limits.BADGE_COUNT}+" if count > limits.BADGE_COUNT else str(count or "")


@register.filter
def duration(seconds: float) -> str:
    """Give a span in its largest unit up to days, to a tenth."""
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if (amount := round(seconds / length, 1)) >= 1:
            return f"{amount:,g}\N{NO-BREAK SPACE}{unit}{pluralize(amount)}"
    return "under a minute"


@register.filter
def time_lost(seconds: int) -> str:
    """Give a span briefly, for a column. Zero means that it is not known."""
    for unit, amount in (("h", seconds // 360 / 10), ("min", seconds // 60), ("s", seconds)):
        if amount >= 1:
            return f"{amount:,g}\N{NO-BREAK SPACE}{unit}"
    return "\N{EN DASH}"


@register.simple_tag(takes_context=True)
def narrowed_to(context: template.RequestContext, name: str, value: str) -> str:
    """Build a query string as `querystring` does, for a parameter whose name is a variable."""
    return querystring(context, None, **{name: value})


@register.filter
def prose(text: str) -> SafeString:
    """Escape text, and render what is in `backticks` as code."""
    return mark_safe(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text)))  # noqa: S308


@register.inclusion_tag("parts/trend.html")
def trend(counts: list[int]) -> dict[str, object]:
    """Lay out daily counts as the bars of a small chart."""
    heights = [max(3, _BAR_HEIGHT * count // max(counts)) if count else 0 for count in counts]
    bars = [(3 * day, _BAR_HEIGHT - height, height) for day, height in enumerate(heights) if height]
    return {"bars": bars, "total": sum(counts), "days": len(counts), "width": 3 * len(counts)}


register.simple_tag(timeline.latest_line)
