from django.apps import AppConfig
from django.db.models.signals import post_save


class ObservabilityConfig(AppConfig):
    name = "observability"

    def ready(self) -> None:
        from chat.turn.store import turn_closed
        from observability.export import outbox
        from observability.models import Feedback

        turn_closed.connect(outbox.trace_row)
        post_save.connect(outbox.queue_feedback, Feedback)
