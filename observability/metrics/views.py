"""`GET /metrics`."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.ASKAI_METRICS_TOKEN:
        return _refusal("Metrics are off until ASKAI_METRICS_TOKEN is set.")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.ASKAI_METRICS_TOKEN):
        return _refusal("Send the value of ASKAI_METRICS_TOKEN as a bearer token.")

    # Every command imports the URLs, and few sites are scraped.
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    from observability.metrics.collector import SiteCollector

    return HttpResponse(generate_latest(SiteCollector()), CONTENT_TYPE_PLAIN_0_0_4)


def _refusal(message: str) -> HttpResponse:
    return HttpResponse(f"{message}\n", "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
