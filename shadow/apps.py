from django.apps import AppConfig


class ShadowConfig(AppConfig):
    name = "shadow"
    verbose_name = "Shadow runs and datasets"

    def ready(self) -> None:
        from chat.turn.store import turn_closed
        from observability import retention
        from shadow.runs import queue

        turn_closed.connect(queue.pending_row)
        retention.AWAITED["a shadow run"] = lambda: queue.pending().values("turn")
