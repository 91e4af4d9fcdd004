import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0011_source_login"),
    ]

    operations = [
        migrations.AlterField(
            model_name="thread",
            name="forked_from",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="forks",
                to="chat.thread",
            ),
        ),
        migrations.AlterField(
            model_name="thread",
            name="name",
            field=models.TextField(verbose_name="thread id"),
        ),
        migrations.AddIndex(
            model_name="thread",
            index=models.Index(fields=["name"], name="threads_name"),
        ),
        migrations.AddIndex(
            model_name="thread",
            index=models.Index(
                condition=models.Q(("forked_from__isnull", False)),
                fields=["forked_from"],
                name="threads_forks",
            ),
        ),
    ]
