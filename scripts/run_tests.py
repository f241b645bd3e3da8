"""Runs the tests from a checkout, setting it up first. Any arguments go to pytest."""

import subprocess
import sys

from environment import PYTHON, QT_LIBRARIES, ROOT, install_ghirbal, install_libraries

install_libraries(QT_LIBRARIES)
install_ghirbal(["test"])
sys.exit(subprocess.call([PYTHON, "-m", "pytest", *sys.argv[1:]], cwd=ROOT))
