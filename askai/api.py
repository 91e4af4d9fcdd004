"""The JSON API, assembled from each app's router."""

from ninja import NinjaAPI

api = NinjaAPI(title="Ask AI", version="1")
