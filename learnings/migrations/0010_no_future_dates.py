"""Bring back the dates that senders' clocks had put in the future."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import F, Max
from django.utils import timezone


def bring_back(apps: Apps, editor: object) -> None:
    now = timezone.now()
    events = apps.get_model("learnings", "Event").objects
    events.filter(occurred_at__gt=now).update(occurred_at=F("received_at"))
    learnings = apps.get_model("learnings", "Learning").objects
    for pk, first_seen in list(learnings.filter(last_seen__gt=now).values_list("pk", "first_seen")):
        last_seen = events.filter(learning=pk).aggregate(at=Max("occurred_at"))["at"] or now
        learnings.filter(pk=pk).update(first_seen=min(first_seen, last_seen), last_seen=last_seen)


class Migration(migrations.Migration):
    dependencies = [("learnings", "0009_merges_and_consent_undo")]
    operations = [migrations.RunPython(bring_back, migrations.RunPython.noop)]
