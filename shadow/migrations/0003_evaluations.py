import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("shadow", "0002_case_page_url"),
    ]

    operations = [
        migrations.CreateModel(
            name="PassedCase",
            fields=[
                ("digest", models.TextField(primary_key=True, serialize=False)),
            ],
            options={
                "db_table": "passed_cases",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SavedEvaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "changes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                (
                    "against",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("previous", "The previous evaluation"),
                            ("current", "The saved settings"),
                            ("baseline", "The baseline"),
                        ],
                        default="previous",
                        verbose_name="compare with",
                    ),
                ),
                ("requested_by", models.TextField(verbose_name="started by")),
                (
                    "requested_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="started"),
                ),
                (
                    "status",
                    models.TextField(
                        choices=[("pending", "Pending"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="pending",
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("conclusion", models.TextField(blank=True)),
                ("summary", models.JSONField(blank=True, null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="shadow.saveddataset",
                    ),
                ),
            ],
            options={
                "verbose_name": "evaluation",
                "db_table": "evaluations",
                "default_permissions": ("add", "view"),
            },
        ),
        migrations.CreateModel(
            name="SavedResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("result", models.JSONField()),
                ("reference", models.JSONField(blank=True, null=True)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="shadow.savedcase",
                    ),
                ),
                (
                    "evaluation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="shadow.savedevaluation",
                    ),
                ),
            ],
            options={
                "verbose_name": "evaluation result",
                "db_table": "evaluation_results",
                "default_permissions": (),
            },
        ),
    ]
