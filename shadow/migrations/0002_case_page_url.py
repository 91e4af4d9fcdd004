from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("shadow", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="savedcase",
            name="page_url",
            field=models.TextField(
                blank=True, help_text="The page that the visitor is on, if any.", verbose_name="page URL"
            ),
        ),
    ]
