"""Hands one message to Apprise. Reads `[URL, MESSAGE]` as JSON, and prints what went wrong, if anything.

Run as a script, because Apprise takes a second to load and would keep 45 MB of a web process for good. Its
log and its errors can quote the URL, so of all that it says only an HTTP status is passed on.
"""

import json
import re
import sys

import apprise


def fault(url: str, message: dict[str, str]) -> str:
    if not (service := apprise.Apprise.instantiate(url)):
        return "is not a URL that Apprise can use"
    if not message:
        return ""
    result = apprise.Apprise(service).notify(
        message["body"], message["title"], message["kind"], body_format=apprise.NotifyFormat.TEXT
    )
    if result:
        return ""
    status = re.search(r"error=(\d{3})\b", " ".join(entry.message for entry in result.logs()))
    return f"answered HTTP {status[1]}" if status else "could not be reached, or refused the message"


if __name__ == "__main__":
    print(reason := fault(*json.load(sys.stdin)))
    sys.exit(bool(reason))
