"""The JSON API, assembled from each app's router."""

from typing import Any

from django.conf import settings
from ninja import NinjaAPI, Swagger
from ninja.openapi.schema import OpenAPISchema

from askai.openapi import add_consumers
from chat.http import search_api
from chat.http.public import explain_errors
from observability import feedback, runs_api
from shadow import deploys_api


class API(NinjaAPI):
    def get_openapi_schema(self, *args: Any, **kwargs: Any) -> OpenAPISchema:
        schema = super().get_openapi_schema(*args, **kwargs)
        add_consumers(schema)
        return schema


class LocalSwagger(Swagger):
    template_cdn = str(settings.NINJA / "templates" / Swagger.template)


# By default, Swagger's page may send the document's address to an outside validator.
api = API(title="Ask AI", version="1", docs=LocalSwagger({"validatorUrl": None}))
explain_errors(api)
api.add_router("", feedback.router)
api.add_router("", search_api.router)
api.add_router("", runs_api.router)
api.add_router("", deploys_api.router)
