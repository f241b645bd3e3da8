"""Each process here runs under the network guard, which terminates it on any network access."""

import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ghirbal.cli.app import execute_command
from ghirbal_resources import SAMPLE_POSTS_PATH

TEST_DIRECTORY = Path(__file__).parent
RUN_COMMANDS_SCRIPT = """
import json, sys
from ghirbal.cli.app import execute_command
for command in json.loads(sys.argv[1]):
    assert execute_command(command.split()) == 0, command
"""
OFFLINE_COMMANDS = [
    "score tweets.csv -o scores.xlsx",
    "import other.ghirbal tweets.csv",
    "status week.ghirbal",
    "retrain week.ghirbal",
    "evaluate tweets.csv",
    "refine week.ghirbal -o suspects.csv",
    "trends week.ghirbal",
    "report week.ghirbal -o report.html",
    "split week.ghirbal --reviewers Rana,Samir -o copies",
    "export week.ghirbal -o labels.parquet --all --predictions",
    "doctor week.ghirbal",
]


@pytest.fixture
def user_home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def run_guarded_python(tmp_path, user_home):
    """Return a function that runs Python under the network guard, with an empty home directory and
    no telemetry opt-out variables.
    """
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(user_home))
    environment["PYTHONPATH"] = str(TEST_DIRECTORY / "network_guard")
    return lambda *arguments: subprocess.run(
        [sys.executable, *arguments],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


@pytest.fixture
def project(tmp_path):
    """A project of 80 sample tweets, of which 60 have a synthetic label."""
    with SAMPLE_POSTS_PATH.open(encoding="utf-8", newline="") as sample:
        tweets = list(csv.DictReader(sample))[:80]
    labels = ["hate", "normal", "normal", ""] * 20
    with (tmp_path / "tweets.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*tweets[0], "label"])
        writer.writeheader()
        writer.writerows(row | {"label": label} for row, label in zip(tweets, labels, strict=True))
    assert (
        execute_command(["import", str(tmp_path / "week.ghirbal"), str(tmp_path / "tweets.csv")])
        == 0
    )
    return tmp_path / "week.ghirbal"


def test_the_network_guard_detects_a_socket_that_python_creates(run_guarded_python):
    assert "network guard" in run_guarded_python("-c", "import socket; socket.socket()").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a test watch native code")
def test_the_network_guard_detects_a_socket_that_native_code_creates(run_guarded_python):
    process = run_guarded_python("-c", "import ctypes; ctypes.CDLL(None).socket(2, 1, 0)")
    assert process.returncode == -signal.SIGSYS


def test_the_offline_commands_open_no_connection(run_guarded_python, project):
    process = run_guarded_python("-c", RUN_COMMANDS_SCRIPT, json.dumps(OFFLINE_COMMANDS))
    assert process.returncode == 0, process.stderr


def test_the_window_and_its_worker_open_no_connection(run_guarded_python, project):
    process = run_guarded_python(TEST_DIRECTORY / "window_session.py", project)
    assert process.returncode == 0, process.stderr
    assert "Traceback" not in process.stderr


def test_scoring_leaves_no_usage_report_waiting_to_be_sent(run_guarded_python, project, user_home):
    """ONNX Runtime's uploader waits some seconds, but at once stores a device id to send."""
    process = run_guarded_python("-m", "ghirbal", "score", "tweets.csv", "-o", "scores.csv")
    assert process.returncode == 0, process.stderr
    assert not list(user_home.rglob("*"))
