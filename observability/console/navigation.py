"""The sidebar, grouped by what an owner is doing. Django groups by app."""

from typing import Any, NamedTuple

# A model that is not named here is listed under its app.
GROUPS = {
    "Conversations": ("ChatLog", "Thread", "Checkpoint", "CacheEntry"),
    "Quality": ("Review", "Fix", "ShadowRun", "SavedDataset", "SavedCase", "SavedEvaluation"),
    "Content": ("Source", "Page", "Omission", "LinkCheck", "Playground"),
    "Setup": ("RagSettings", "ProviderKey", "ApiKey", "Export", "User", "Group"),
}


class Link(NamedTuple):
    name: str
    url: str
    current: bool


def groups(apps: list[dict[str, Any]], path: str) -> dict[str, list[Link]]:
    """`apps` is Django's list of what this user may see."""
    links = {
        model["object_name"]: (app["name"], Link(model["name"], url, path.startswith(url)))
        for app in apps
        for model in app["models"]
        if (url := model["admin_url"])
    }
    grouped = {title: [links.pop(n)[1] for n in names if n in links] for title, names in GROUPS.items()}
    for app_name, link in links.values():
        grouped.setdefault(app_name, []).append(link)
    return {title: members for title, members in grouped.items() if members}
