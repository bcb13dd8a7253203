from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("learnings", "0002_full_text_index")]

    operations = [migrations.RenameModel("Scope", "ScopeRepo")]
