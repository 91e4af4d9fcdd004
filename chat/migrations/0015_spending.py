import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0014_link_checks"),
    ]

    operations = [
        migrations.CreateModel(
            name="Claim",
            fields=[
                ("key", models.UUIDField(primary_key=True, serialize=False)),
                ("turn", models.UUIDField()),
                ("index_version", models.BigIntegerField()),
                ("held_until", models.DateTimeField()),
                ("wanted_until", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "db_table": "claims",
            },
        ),
        migrations.CreateModel(
            name="Reservation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("run", models.UUIDField(db_index=True)),
                ("counter", models.TextField()),
                ("period", models.DateTimeField()),
                ("tokens", models.BigIntegerField()),
                ("prompt_tokens", models.BigIntegerField()),
                ("deadline", models.DateTimeField()),
            ],
            options={
                "db_table": "reservations",
            },
        ),
        migrations.AddField(
            model_name="chatlog",
            name="shared",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="counter",
            name="held",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.CreateModel(
            name="Charge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "scope",
                    models.TextField(
                        choices=[("production", "Production"), ("admin", "Admin"), ("eval", "Eval")]
                    ),
                ),
                ("stage", models.TextField()),
                ("model", models.TextField()),
                ("input_tokens", models.BigIntegerField()),
                ("output_tokens", models.BigIntegerField()),
                ("estimated", models.BooleanField(default=True)),
                (
                    "turn",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="charges",
                        to="chat.chatlog",
                    ),
                ),
            ],
            options={
                "db_table": "charges",
                "indexes": [models.Index(fields=["scope", "created_at"], name="charges_by_time")],
            },
        ),
    ]
