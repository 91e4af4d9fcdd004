"""The condition that `shadow` adds to the list in `observability.alerts.conditions`."""

from collections.abc import Iterator

from django.urls import reverse

from observability.alerts.conditions import Trouble
from shadow.models import SavedEvaluation


def cases() -> Iterator[Trouble]:
    """Each dataset goes by its latest whole evaluation of the saved settings."""
    as_deployed = SavedEvaluation.objects.filter(changes=[], summary__complete=True)
    latest = as_deployed.order_by("dataset_id", "-pk").distinct("dataset_id")
    for number, dataset, broken in latest.values_list("pk", "dataset__name", "summary__broken"):
        if broken:
            yield Trouble(
                f"A case has broken in the dataset {dataset}.",
                f"{len(broken):,} that passed before failed twice in evaluation {number}.",
                f"No case is broken in the dataset {dataset}.",
                reverse("admin:shadow_savedevaluation_change", args=[number]),
            )
