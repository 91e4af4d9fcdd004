import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0005_new_sources_are_current"),
        ("observability", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Doubt",
            fields=[
                (
                    "turn",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="doubt",
                        serialize=False,
                        to="chat.chatlog",
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                (
                    "reasons",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(
                            choices=[
                                ("rated_down", "Rated Down"),
                                ("asked_again", "Asked Again"),
                                ("declined", "Declined"),
                                ("degraded", "Degraded"),
                                ("barely_passed", "Barely Passed"),
                                ("incomplete", "Incomplete"),
                            ]
                        ),
                        default=list,
                        size=None,
                    ),
                ),
                ("rated_at", models.DateTimeField(blank=True, null=True)),
                ("asked_at", models.DateTimeField(db_index=True)),
                ("visitor", models.TextField()),
                ("subject", models.TextField()),
                (
                    "words",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("vector", models.BinaryField(default=b"")),
                ("vector_model", models.TextField(blank=True)),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("open", "Open"),
                            ("dismissed", "Dismissed"),
                            ("mended", "Mended"),
                            ("answered", "Answered"),
                            ("changed", "Changed"),
                            ("found", "Found"),
                        ],
                        default="open",
                    ),
                ),
                ("cleared_at", models.DateTimeField(blank=True, null=True)),
                ("cleared_by", models.TextField(blank=True)),
                ("checked_with", models.TextField(blank=True)),
                ("new_evidence", models.BooleanField(default=False)),
            ],
            options={
                "db_table": "doubts",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="RepeatSearch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("through", models.DateTimeField()),
            ],
            options={
                "db_table": "repeat_search",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("arrivals", models.PositiveIntegerField(default=0)),
            ],
            options={
                "verbose_name": "review",
                "verbose_name_plural": "review",
                "db_table": "reviews",
                "default_permissions": (),
            },
        ),
        migrations.DeleteModel(
            name="ContentGap",
        ),
        migrations.AddField(
            model_name="doubt",
            name="review",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="doubts",
                to="observability.review",
            ),
        ),
    ]
