"""The web server: Daphne, with limits on its clients and an orderly end."""

import signal

# A deploy waits out a whole run at the default deadline. Someone at a terminal wants their prompt back.
DRAIN_SECONDS: dict[int, float] = {signal.SIGTERM: 125, signal.SIGINT: 1}
CANCEL_SECONDS = 5  # For a cancelled turn to record that it was interrupted.
