from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("observability", "0004_alerts"),
    ]

    operations = [
        migrations.AddField(
            model_name="export",
            name="given_up",
            field=models.BooleanField(default=False),
        ),
    ]
