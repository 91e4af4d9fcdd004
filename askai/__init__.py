"""The project: settings, routing, the Celery app, `serve` and the embedded services."""
