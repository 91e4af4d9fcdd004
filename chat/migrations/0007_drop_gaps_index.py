from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0006_focus_and_words"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="chatlog",
            name="chat_logs_misses",
        ),
    ]
