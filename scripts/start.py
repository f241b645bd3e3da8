"""Opens Ghirbal from a checkout, setting it up first. Any arguments go to `ghirbal`."""

import subprocess
import sys

from environment import PYTHON, QT_LIBRARIES, X11_LIBRARIES, install_ghirbal, install_libraries

install_libraries(QT_LIBRARIES | X11_LIBRARIES)
install_ghirbal()
sys.exit(subprocess.call([PYTHON, "-m", "ghirbal", *sys.argv[1:]]))
