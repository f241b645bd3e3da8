"""Shows the counts of resolved label issues and the change in F1 after retraining."""

from functools import partial

from PySide6.QtWidgets import QFrame

from ghirbal.window.components.retraining_controls import RetrainingControls
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.widgets import create_column, create_label, create_row
from ghirbal_core.evaluation.model_quality import compute_model_quality
from ghirbal_core.project.project import Project
from ghirbal_core.retraining.version_history import list_versions


def _compute_f1_by_version(project: Project) -> dict[int, float]:
    """Return each usable version's F1 on the check sample; empty if the sample is too small."""
    model_quality = compute_model_quality(project)
    versions_descending = [
        version_summary.number
        for version_summary in list_versions(project)
        if version_summary.can_activate
    ]
    return (
        dict(
            zip(
                versions_descending,
                model_quality.curves.learning_curve.y[::-1].tolist(),
                strict=False,
            )
        )
        if model_quality and model_quality.curves
        else {}
    )


class RefinementSummaryPanel(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._project = workspace.project
        self._baseline_version = self._project.get_model().version
        self._f1_query = AsyncQuery(self, self._show_metrics)
        self.retraining = RetrainingControls(self, workspace)
        self.counts_label = create_label("", "strong", wrap=True)
        self.metrics_label = create_label("", "muted", wrap=True)
        header_row = create_row(
            create_column(self.counts_label, self.metrics_label, spacing=0), self.retraining.button
        )
        header_row.setStretch(0, 1)
        self.setProperty("role", "card")
        self.setLayout(create_column(header_row, self.retraining.status_label, margin=12))

    def reset_baseline(self) -> None:
        """Use the current model version as the baseline for later versions."""
        self._baseline_version = self._project.get_model().version
        self.refresh_comparison()

    def show_counts(self, confirmed_count: int, changed_count: int, remaining_count: int) -> None:
        self.counts_label.setText(
            tr(
                "Confirmed: {confirmed:,} · Changed: {changed:,} · Left: {left:,}",
                confirmed=confirmed_count,
                changed=changed_count,
                left=remaining_count,
            )
        )

    def refresh_comparison(self) -> None:
        if self._project.get_model().version == self._baseline_version:
            self._f1_query.cancel_request()
            self.metrics_label.setText(tr("Retrain to see the effect on the model."))
        else:
            self._f1_query.submit_request(partial(_compute_f1_by_version, self._project))

    def _show_metrics(self, f1_by_version: dict[int, float]) -> None:
        baseline_version, current_version = (
            self._baseline_version,
            self._project.get_model().version,
        )
        if baseline_version in f1_by_version and current_version in f1_by_version:
            text = tr(
                "F1 on the check sample was {earlier:.3f} with version {before},"
                " and is {later:.3f} with version {now}.",
                earlier=f1_by_version[baseline_version],
                before=baseline_version,
                later=f1_by_version[current_version],
                now=current_version,
            )
        else:
            text = tr(
                "Version {number} is in use. The check sample is too small to measure the change.",
                number=current_version,
            )
        self.metrics_label.setText(text)
