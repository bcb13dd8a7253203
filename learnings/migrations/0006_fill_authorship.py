from django.db import migrations

from learnings import upgrading


def fill(apps, schema_editor):
    upgrading.fill_authorship(apps, apps.get_model("learnings", "Learning").objects.all())


class Migration(migrations.Migration):
    dependencies = [("learnings", "0005_authorship")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
