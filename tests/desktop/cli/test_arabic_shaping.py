import json
import sys
import unicodedata

import pytest

from ghirbal.cli.arabic_shaping import OVERRIDE_VARIABLE, needs_shaping
from ghirbal.cli.terminal import print_result, print_warning

WORD = "غربال"
JOINED_WORD = "\ufecf\ufeae\ufe91\ufe8e\ufedd"


@pytest.fixture(autouse=True)
def enable_shaping(monkeypatch):
    monkeypatch.setenv(OVERRIDE_VARIABLE, "1")


@pytest.mark.parametrize(
    ("environment", "platform", "expected"),
    [
        ({"XTERM_VERSION": "XTerm(379)"}, "linux", True),
        ({"TERM": "alacritty", "VTE_VERSION": "7006"}, "linux", True),
        ({"TERM_PROGRAM": "vscode"}, "darwin", True),
        ({}, "win32", True),
        ({"TERM_PROGRAM": "mintty"}, "win32", False),
        ({"TERM_PROGRAM": "Apple_Terminal"}, "darwin", False),
        ({"VTE_VERSION": "7006", "XTERM_VERSION": "XTerm(379)"}, "linux", False),
        ({"TERM": "xterm-256color"}, "linux", False),
        ({OVERRIDE_VARIABLE: "0"}, "win32", False),
        ({OVERRIDE_VARIABLE: "1", "KONSOLE_VERSION": "221203"}, "linux", True),
    ],
)
def test_only_terminals_that_leave_arabic_unjoined_need_shaping(environment, platform, expected):
    assert needs_shaping(environment, platform) is expected


def test_each_stream_is_shaped_only_if_it_is_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    print_result({"name": WORD}, as_json=False)
    print_warning(WORD)
    assert capsys.readouterr() == (f"name: {WORD}\n", f"{JOINED_WORD}\n")


def test_json_is_not_shaped_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_result({"name": WORD}, as_json=True)
    assert json.loads(capsys.readouterr().out) == {"name": WORD}


def test_shaping_keeps_vowel_marks_and_character_count(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    expected = "name: لا سَلام 👩\u200d💻 12\n"
    print_result({"name": expected[6:-1]}, as_json=False)
    output = capsys.readouterr().out
    assert output != expected
    assert len(output) == len(expected)
    assert unicodedata.normalize("NFKC", output) == expected
