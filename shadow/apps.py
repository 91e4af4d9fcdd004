from django.apps import AppConfig


class ShadowConfig(AppConfig):
    name = "shadow"
    verbose_name = "Shadow runs and datasets"

    def ready(self) -> None:
        from chat.turn.store import turn_closed
        from observability import erasure, retention
        from observability.alerts import conditions
        from shadow import alerts
        from shadow.models import SavedCase
        from shadow.runs import queue

        conditions.OF_SITE["cases"] = alerts.cases
        turn_closed.connect(queue.pending_row)
        erasure.QUOTE_NO_OTHER_TURN.append(SavedCase)  # It has its own visitor's questions, and no answer.
        retention.AWAITED["a shadow run"] = lambda: queue.pending().values("turn")
