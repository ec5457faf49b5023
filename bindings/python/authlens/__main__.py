"""The `authlens` command."""

import signal
import sys

from . import _native


def main() -> None:
    # The command never returns to Python's handler, so Ctrl-C must end it as it ends any program.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["authlens", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
