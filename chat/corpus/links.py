"""What the checks of a source's links have found, in words, for `ingest`, `doctor` and the admin."""

from django.db.models import Count, Q, Sum

from chat.corpus.sources import Source


def summary(source: Source) -> str:
    """Empty for a source whose links need no check."""
    checks = source.link_checks.filter(links__gt=0)
    found = checks.aggregate(
        pages=Count("pk"),
        tried=Sum("links"),
        broken=Sum("dead__len"),
        mended=Count("pk", filter=~Q(mended_url="", mended_anchors={})),
    )
    if not found["pages"]:
        return source.links_note
    counts = f"{found['tried'] - found['broken']:,} of {found['tried']:,} links open"
    if found["mended"]:
        counts += f", after mending those of {_pages(found['mended'])}"
    waiting = source.pages.count() - found["pages"]
    return f"{counts}. {source.links_note}" + (f" {_pages(waiting)} not checked yet." if waiting > 0 else "")


def dead(source: Source, limit: int) -> list[str]:
    """Pages come before anchors, as a dead anchor still opens its page."""
    checks = source.link_checks.exclude(dead=[]).order_by("-trouble", "location")[:limit]
    return [f"{url} {check.cause} ({check.location})" for check in checks for url in check.dead][:limit]


def _pages(count: int) -> str:
    return "1 page" if count == 1 else f"{count:,} pages"
