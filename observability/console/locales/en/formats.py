"""How every admin page writes a time: to the second, so that it can be matched with a log line."""

DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i:s"
