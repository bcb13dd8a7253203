from typing import Any

from django.db import migrations

from learnings import upgrading


def fill(apps: Any, schema_editor: Any) -> None:
    upgrading.fill_authorship(apps, apps.get_model("learnings", "Learning").objects.all())


class Migration(migrations.Migration):
    dependencies = [("learnings", "0005_authorship")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
