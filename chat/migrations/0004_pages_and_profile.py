import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0003_index_recipes"),
    ]

    operations = [
        migrations.AddField(
            model_name="chatlog",
            name="page_url",
            field=models.TextField(blank=True, verbose_name="page"),
        ),
        migrations.AddField(
            model_name="indexstate",
            name="profile",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="page",
            name="authors",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), blank=True, default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="page",
            name="path",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Func(
                    "url", models.Value("^[^/]*//[^/]*"), models.Value(""), function="regexp_replace"
                ),
                output_field=models.TextField(),
            ),
        ),
        migrations.AddField(
            model_name="page",
            name="published_on",
            field=models.DateField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="source",
            name="masthead",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AlterField(
            model_name="chatlog",
            name="outcome",
            field=models.TextField(
                blank=True,
                choices=[
                    ("answered", "Answered"),
                    ("quoted", "Quoted"),
                    ("declined", "Declined"),
                    ("degraded", "Degraded"),
                    ("small_talk", "Small talk"),
                ],
            ),
        ),
        migrations.AddIndex(
            model_name="page",
            index=models.Index(fields=["path"], name="pages_paths", opclasses=["text_pattern_ops"]),
        ),
        # The site's own time zone is known only once its pages have been read again.
        migrations.RunSQL(
            "UPDATE pages SET published_on = published_at AT TIME ZONE 'UTC'", migrations.RunSQL.noop
        ),
    ]
