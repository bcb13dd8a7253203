"""Give every stored remote the one spelling that clients now send."""

from typing import Any

from django.db import migrations

from selfimprove.core.repos import normalise

COLUMNS = (
    "learnings.Event",
    "learnings.ScopeRepo",
    "crons.TempJob",
    "reviews.Cycle",
    "learnings.Memory",
    "learnings.MemoryVersion",
)


def respell(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    for name in COLUMNS:
        rows = apps.get_model(name).objects.using(database).order_by()
        for repo in list(rows.values_list("repo", flat=True).distinct()):
            if normalise(repo) != repo:
                rows.filter(repo=repo).update(repo=normalise(repo))
    scopes = apps.get_model("learnings.ScopeRepo").objects.using(database)
    seen = set()
    for pk, *scope in list(scopes.values_list("pk", "lesson", "repo")):
        if tuple(scope) in seen:
            scopes.filter(pk=pk).delete()
        seen.add(tuple(scope))
    drafts = apps.get_model("reviews.Draft").objects.using(database)
    for pk, repos in list(drafts.values_list("pk", "repos")):
        drafts.filter(pk=pk).update(repos=list(dict.fromkeys(map(normalise, repos))))


class Migration(migrations.Migration):
    dependencies = [
        ("server", "0002_restored_at"),
        ("learnings", "0004_plain_names"),
        ("crons", "0001_initial"),
        ("reviews", "0001_initial"),
    ]

    operations = [migrations.RunPython(respell, migrations.RunPython.noop)]
