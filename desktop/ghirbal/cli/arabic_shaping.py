"""Joining Arabic letters for terminals that draw each character in isolation."""

import os
import re
import sys
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from arabic_reshaper import ArabicReshaper

# Set to 1 or 0, it overrides the detection of the terminal.
OVERRIDE_VARIABLE = "GHIRBAL_JOIN_ARABIC"

_ARABIC_RUN = re.compile("[\u0600-\u06ff]+")
_SHAPING_VARIABLES = ("VTE_VERSION", "KONSOLE_VERSION", "MLTERM")
_NON_SHAPING_VARIABLES = ("XTERM_VERSION", "ALACRITTY_WINDOW_ID", "WT_SESSION")
_NON_SHAPING_TERM_PREFIXES = ("alacritty", "foot", "linux", "putty", "rxvt", "st-")


def needs_shaping(environment: Mapping[str, str], platform: str) -> bool:
    """Whether the terminal is known to leave Arabic unjoined. An unknown one gets plain text."""
    if (override := environment.get(OVERRIDE_VARIABLE)) in ("0", "1"):
        return override == "1"
    # A terminal sets these two itself, whereas it can inherit the others from its parent.
    if environment.get("TERM", "").startswith(_NON_SHAPING_TERM_PREFIXES):
        return True
    program = environment.get("TERM_PROGRAM")
    if program not in (None, "tmux"):
        return program == "vscode"
    if any(name in environment for name in _SHAPING_VARIABLES):
        return False
    return platform == "win32" or any(name in environment for name in _NON_SHAPING_VARIABLES)


def shape_for_stream(text: str, stream: TextIO | None) -> str:
    """Return text in presentation forms if stream is a terminal that needs them, else unchanged.

    Each character maps to one character, in the same order, so columns stay aligned.
    """
    if stream is None or not stream.isatty() or not needs_shaping(os.environ, sys.platform):
        return text
    return _ARABIC_RUN.sub(lambda match: _get_reshaper().reshape(match[0]), text)


@cache
def _get_reshaper() -> ArabicReshaper:
    from arabic_reshaper import ArabicReshaper

    return ArabicReshaper({"delete_harakat": False, "support_ligatures": False})
