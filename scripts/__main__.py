"""The start of the `rulegym` program. It imports nothing else until it can catch Ctrl+C."""

import signal
import sys


def main() -> None:
    try:
        from . import cli

        cli.main()
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
