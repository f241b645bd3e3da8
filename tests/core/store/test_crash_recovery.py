import json
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK_PATH = Path(__file__).parents[3] / "benchmarks" / "kills.py"


@pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded the models")
def test_kills_lose_no_acknowledged_work_and_leave_a_valid_file():
    counts = json.loads(subprocess.check_output([sys.executable, BENCHMARK_PATH, "48"]))
    assert (counts["kills"], counts["lost"]) == (48, 0)
    for kind in ("decisions", "imports", "undos", "versions"):
        assert counts[f"acknowledged {kind}"] > 0
