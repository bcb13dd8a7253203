from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("projects", "0001_initial")]

    operations = [
        migrations.RenameField("token", "digest", "secret_hash"),
        migrations.RenameField("invitation", "digest", "secret_hash"),
        migrations.RenameField("signinlink", "digest", "secret_hash"),
    ]
