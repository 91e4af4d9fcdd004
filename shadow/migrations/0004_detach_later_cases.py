from django.apps.registry import Apps
from django.db import migrations


def detach(apps: Apps, schema_editor: object) -> None:
    """In 0.1.0, "Save and add another" gave every later case to the visitor whom the first was made from.

    Those that have none of that visitor's questions are the owner's, and must outlive the thread's erasure.
    """
    cases = apps.get_model("shadow", "SavedCase").objects
    logs = apps.get_model("chat", "ChatLog").objects
    seen = set()
    for case in cases.filter(turn__isnull=False).order_by("pk"):
        if case.turn_id in seen:
            said = {
                " ".join(q.split())
                for q in logs.filter(thread=case.thread_id).values_list("question", flat=True)
            }
            if said.isdisjoint(" ".join(q.split()) for q in (*case.history, case.question)):
                cases.filter(pk=case.pk).update(turn=None, thread=None)
        seen.add(case.turn_id)


class Migration(migrations.Migration):
    dependencies = [("shadow", "0003_evaluations")]

    operations = [migrations.RunPython(detach, migrations.RunPython.noop)]
