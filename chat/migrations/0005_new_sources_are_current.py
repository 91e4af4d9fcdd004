from django.db import migrations, models

import chat.corpus.sources


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0004_pages_and_profile"),
    ]

    operations = [
        migrations.AlterField(
            model_name="source",
            name="reading",
            field=models.PositiveIntegerField(default=chat.corpus.sources.todays_reading, editable=False),
        ),
    ]
