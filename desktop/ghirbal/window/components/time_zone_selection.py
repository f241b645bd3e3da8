"""A combo box of time zones, and the dialog that sets a project's."""

from PySide6.QtWidgets import QComboBox, QWidget

from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import get_language, tr
from ghirbal.window.toolkit.widgets import create_combo_box, create_form, create_label
from ghirbal_core.formats.values.time_zones import list_time_zone_titles
from ghirbal_core.project.project import Project


def create_time_zone_combo(accessible_name: str, current_name: str) -> QComboBox:
    """Create a list sorted by city, so that typing a city's first letters selects it."""
    titles = {current_name: current_name} | list_time_zone_titles(get_language())
    options = sorted((title, name) for name, title in titles.items())
    return create_combo_box(accessible_name, options, current_name)


class TimeZoneDialog(BaseDialog):
    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent, tr("The project’s time zone"))
        self._project = project
        self.zone_combo = create_time_zone_combo(tr("Time zone"), project.config.time_zone)
        explanation = tr(
            "Days and weeks follow it. It is also the zone of any time that a file imported from "
            "now on gives without one. Posts already here keep their times."
        )
        self.add_content(
            create_label(explanation, "muted", wrap=True), create_form(self.zone_combo)
        )
        self.add_primary_button(tr("Save"), self._save_zone)
        self.zone_combo.setFocus()

    def _save_zone(self) -> None:
        self._project.update_config(time_zone=self.zone_combo.currentData())
        self.accept()
