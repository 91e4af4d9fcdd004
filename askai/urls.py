"""Everything that Django serves. `/api/chat` is a consumer, routed in `askai.asgi`."""

from django.contrib import admin
from django.urls import include, path

from askai.api import api

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/", api.urls),
    path("", include("chat.widget.urls")),
]
