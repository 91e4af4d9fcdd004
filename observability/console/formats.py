"""Numbers as people read them."""

from decimal import Decimal


def duration(ms: float | None) -> str:
    if ms is None:
        return "–"
    if ms >= 1000:
        return f"{round(ms / 1000, 1):g}\xa0s"
    return f"{round(ms, 0 if ms >= 10 else 1):g}\xa0ms"


def compact(count: float) -> str:
    if count >= 1_000_000:
        return f"{round(count / 1_000_000, 1):g}M"
    return f"{round(count / 1000, 1):g}k" if count >= 10_000 else f"{count:,.0f}"


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.0f}%"


def money(dollars: Decimal | None) -> str:
    """Under a dollar, three figures: most answers cost less than a cent."""
    if dollars is None:
        return "Unknown"
    places = max(2, 2 - dollars.adjusted()) if 0 < dollars < 1 else 2
    return f"${dollars:,.{places}f}"
