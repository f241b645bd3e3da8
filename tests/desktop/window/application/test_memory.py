"""What the window's process may load. Each of these libraries takes tens of megabytes."""

import subprocess
import sys

SCRIPT = """
import sys
from PySide6.QtTest import QTest
from ghirbal.window.application.app import create_application
from ghirbal.window.application.main_window import MainWindow
from ghirbal.window.state.preferences import Preferences, save_preferences
from ghirbal_core.evaluation.stopping import assess_stopping
from ghirbal_core.review.evidence import compute_evidence
from ghirbal_core.search.near_duplicates import are_clusters_current
from ghirbal_core.search.suggestions import suggest_words

def wait_until(condition):
    while not condition():
        QTest.qWait(10)

create_application()
save_preferences(Preferences(reviewer="Rana"))
window = MainWindow()
window.show()
window.open_sample()
wait_until(lambda: window.project_view and are_clusters_current(window.workspace.project))
project, session = window.workspace.project, window.workspace.review_session
session.label_writer.label_items(project.index.ids[:60:2], "normal")
window.workspace.scheduler.request_retraining()
wait_until(project.count_retrainings)
compute_evidence(project, session.open_selection(project.index.ids))
assess_stopping(project)
window.show_screen("browse")
suggest_words(project, "الناس")
window.close()
print(*sys.modules)
"""
HEAVY_MODULES = {
    "scipy.sparse",
    "scipy.special",
    "onnxruntime",
    "tokenizers",
    "pyqtgraph",
    "sklearn",
}


def test_review_retraining_and_search_load_no_heavy_library():
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True, timeout=300)
    assert set(output.split()) & (HEAVY_MODULES | {"numpy"}) == {"numpy"}
