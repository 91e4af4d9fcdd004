from django.db import migrations, models

# Until now there was one recipe. Of two vector sets, the older is the one that was complete.
DESCRIBE_THE_INDEX = """
UPDATE index_state SET
    tokenising = coalesce((SELECT jsonb_object_agg(shard, 1) FROM postings), '{}'),
    embedders = coalesce((
        SELECT jsonb_build_array(jsonb_build_array(
            CASE model WHEN 'ibm-granite/granite-embedding-107m-multilingual' THEN '' ELSE model END,
            NOT local
        ))
        FROM vector_sets ORDER BY id LIMIT 1
    ), '[]')
"""


class Migration(migrations.Migration):
    dependencies = [("chat", "0002_initial")]

    operations = [
        migrations.AddField("indexstate", "tokenising", models.JSONField(default=dict)),
        migrations.AddField("indexstate", "embedders", models.JSONField(default=list)),
        migrations.AddField("source", "reading", models.PositiveIntegerField(default=1, editable=False)),
        migrations.RunSQL(DESCRIBE_THE_INDEX, migrations.RunSQL.noop),
    ]
