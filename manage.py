#!/usr/bin/env python
"""The same program as the `askai` command."""

from askai.cli import main

if __name__ == "__main__":
    main()
