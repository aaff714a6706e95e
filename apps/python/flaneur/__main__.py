"""The `flaneur` command, which `python -m flaneur` runs too."""

import os
import signal
import sys

from . import _core


def main() -> int:
    """Runs the command with the process's arguments, and returns its exit status."""
    # The command handles Ctrl+C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
        # Mesa would ask Wayland which device to use, and print an error.
        os.environ["NODEVICE_SELECT"] = "1"
    return _core.main(["flaneur", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
