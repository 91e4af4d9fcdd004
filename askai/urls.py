"""Everything that Django serves. `/api/chat` is a consumer, routed in `askai.asgi`."""

from django.contrib import admin
from django.urls import include, path

from askai.api import api
from chat.http import page_view
from observability.metrics.views import metrics

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/", api.urls),
    path("metrics", metrics),
    path("pages/<slug:source>/", page_view.show),
    path("pages/<slug:source>/<path:path>", page_view.show),
    path("", include("chat.widget.urls")),
]
