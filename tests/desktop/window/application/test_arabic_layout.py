"""The real program on a real X server, whose only keyboard layout is Arabic."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from ghirbal.window.state.preferences import Preferences, save_preferences
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import finish_scoring
from support.tweets import get_targets
from support.waiting import TIMEOUT_SECONDS, wait_until

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "setxkbmap", "xdotool"))),
    reason="needs Xvfb, setxkbmap and xdotool",
)
# X11 key codes, which name a position whatever the layout.
KEY_CODES = {"2": "11", "W": "25", "Y": "29", "N": "57", "Z": "52", "Q": "24", "H": "43"}
KEY_CODES |= {"Ctrl": "37", "Shift": "50", "Enter": "36"}
# A progress dialog, which only a slow machine would open, discards the keys that are sent
# meanwhile.
PROGRAM = f"""
from ghirbal.__main__ import main
from ghirbal.window.toolkit import async_jobs
async_jobs.DIALOG_DELAY_SECONDS = {TIMEOUT_SECONDS}
main()
"""


def stop_process(process):
    process.terminate()
    process.wait()


def test_letters_and_control_keys_work_under_an_arabic_layout(
    scored_sample_home, isolated_home, tmp_path
):
    shutil.copytree(scored_sample_home / "cache", isolated_home / "cache")
    path = shutil.copy(scored_sample_home / "sample.ghirbal", tmp_path / "work.ghirbal")
    with Project(path) as project:
        finish_scoring(project)
    save_preferences(Preferences(language="ar", reviewer="Rana"))

    with ExitStack() as stack:
        command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(stop_process, server)
        display = {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        environment = os.environ | display

        def run_command(*arguments):
            return subprocess.run(arguments, env=environment, capture_output=True, text=True).stdout

        def press_keys(*chords):
            for chord in chords:
                run_command("xdotool", "key", "+".join(KEY_CODES[key] for key in chord.split("+")))

        run_command("xdotool", "key", "Shift_L")  # the first key resets the layout of a new server
        run_command("setxkbmap", "ara")
        program = subprocess.Popen([sys.executable, "-c", PROGRAM, path], env=environment)
        stack.callback(stop_process, program)
        window_ids = wait_until(
            lambda: run_command("xdotool", "search", "--onlyvisible", "--name", "work.* –")
        )
        run_command("xdotool", "windowfocus", "--sync", window_ids.split()[0])
        reader = stack.enter_context(Project(path, writable=False))

        def wait_for_label_count(count):
            wait_until(lambda: reader.count_by_status(ConsensusStatus.LABELLED) == count)

        press_keys("W", "N", "H", "W", "Enter", "2")
        wait_for_label_count(1)
        for undo, redo in (("Ctrl+Z", "Ctrl+Y"), ("Ctrl+Z", "Ctrl+Shift+Z")):
            press_keys(undo)
            wait_for_label_count(0)
            press_keys(redo)
            wait_for_label_count(1)
        (consensus,) = reader.get_consensus(reader.index.labelled_ids).values()
        assert (get_targets(reader, reader.index.labelled_ids[0]), consensus.details.note) == (
            ("sect",),
            "اص",
        )
        run_command("xdotool", "keydown", KEY_CODES["2"], "sleep", "1.5", "keyup", KEY_CODES["2"])
        press_keys("Ctrl+Q")
        assert program.wait(TIMEOUT_SECONDS) == 0
        assert reader.count_by_status(ConsensusStatus.LABELLED) == 2  # a held key labels one tweet
