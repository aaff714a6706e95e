"""Progress and warnings, which the native module shows through these functions."""

import inspect
import os
import sys
import warnings

_BAR_LENGTH = 30
_LINE_LENGTH = 60
_shown = ""


def show_progress(doing: str, share: float | None) -> None:
    """Rewrites the progress line, in a terminal or a notebook."""
    global _shown
    if sys.stderr is None or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        return
    line = f"{doing}..."
    if share is not None:
        line = f"{doing} [{'=' * int(share * _BAR_LENGTH):{_BAR_LENGTH}}] {share:.0%}"
    if line != _shown:
        print(f"\r{line:{_LINE_LENGTH}}", end="", file=sys.stderr, flush=True)
        _shown = line


def clear_progress() -> None:
    """Removes the progress line."""
    global _shown
    if _shown:
        print(f"\r{'':{_LINE_LENGTH}}\r", end="", file=sys.stderr, flush=True)
        _shown = ""


def warn(message: str) -> None:
    """Raises a warning at the line of the user's code that called the package."""
    package, frame, depth = os.path.dirname(__file__), inspect.currentframe(), 1
    while frame is not None and os.path.dirname(frame.f_code.co_filename) == package:
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, stacklevel=depth)
