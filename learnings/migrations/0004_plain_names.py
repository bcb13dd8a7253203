from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("learnings", "0003_scope_repo")]

    operations = [
        migrations.RemoveConstraint("groupkey", "one_learning_per_key"),
        migrations.RemoveConstraint("extraction", "extracted_once"),
        migrations.RenameField("groupkey", "digest", "key_hash"),
        migrations.RenameField("delivery", "digest", "key_hash"),
        migrations.RenameField("lesson", "digest", "text_hash"),
        migrations.RenameField("lesson", "standing", "score"),
        migrations.RenameField("thinnedevent", "digest", "uid_hash"),
        migrations.RenameField("extraction", "digest", "fact_hash"),
        migrations.AlterField(
            "groupkey",
            "signature",
            models.TextField(help_text="The masked text that the hash is made from."),
        ),
        migrations.AddConstraint(
            "groupkey",
            models.UniqueConstraint(
                fields=("project", "key_hash", "version", "variant"), name="one_learning_per_key"
            ),
        ),
        migrations.AddConstraint(
            "extraction",
            models.UniqueConstraint(fields=("member", "fact_hash"), name="extracted_once"),
        ),
    ]
