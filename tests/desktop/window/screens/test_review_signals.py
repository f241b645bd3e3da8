import numpy as np
import pytest

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.scoring import finish_scoring


@pytest.fixture
def review_post(window, driver):
    """Return a function that shows a post in Review, and returns the signal view."""

    def show_post(text):
        project, screen = window.workspace.project, window.show_screen("review")
        report = import_rows(project, "more.csv", [InputRow(text)])
        ids = np.flatnonzero(finish_scoring(project).import_id == report.import_id).tolist()
        window.workspace.review_items(ids)
        driver.wait_until_idle()
        return screen.panel.explanation_panel.signal_view

    return show_post


def test_review_names_the_signal_that_fired_and_its_words(review_post, driver):
    label = review_post("بكرا الصبح رح اقتلك").fired_labels["threat"]
    assert label.isVisible()
    assert label.text().startswith("Threat: ")
    driver.wait_until(lambda: "اقتلك" in label.text())


def test_no_signal_fires_on_a_greeting(review_post):
    view = review_post("صباح الخير يا جماعة")
    assert view.isVisible()
    assert not any(label.isVisible() for label in view.fired_labels.values())
