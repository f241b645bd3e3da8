"""Changing an open project's codebook, and the offer to revisit posts afterwards."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from ghirbal.window.components.codebook_editor import CodebookEditor
from ghirbal.window.components.codebook_formatting import format_option_path, get_title
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.widgets import create_button, create_label, create_row
from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.project.codebook_changes import revise_codebook
from ghirbal_core.review.option_queues import RevisitOffer, build_revisit_offers
from ghirbal_models.utils.progress import ProgressCallback


def open_codebook_editor(parent: QWidget, workspace: Workspace) -> None:
    # A change rebuilds the screens, so only the window outlives the job.
    window, project = parent.window(), workspace.project
    previous = project.codebook

    def apply_revision(codebook: Codebook, progress: ProgressCallback) -> list[RevisitOffer]:
        revise_codebook(project, codebook, workspace.reviewer)
        return build_revisit_offers(project, previous, progress)

    def show_offers(offers: Sequence[RevisitOffer]) -> None:
        if offers:
            RevisitDialog(window, workspace, offers).open()
        else:
            show_toast(window, tr("The codebook is saved."))

    def save_codebook(codebook: Codebook) -> None:
        run_job(window, tr("Saving…"), partial(apply_revision, codebook), show_offers)

    CodebookEditor(window, previous, save_codebook, is_saved=True).open()


class RevisitDialog(BaseDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, offers: Sequence[RevisitOffer]
    ) -> None:
        super().__init__(parent, tr("Revisit earlier posts?"), 560)
        self._workspace = workspace
        self.revisit_buttons = [
            create_button(tr("Revisit"), partial(self._start_revisit, offer), "primary")
            for offer in offers
        ]
        for offer, button in zip(offers, self.revisit_buttons, strict=True):
            offer_row = create_row(create_label(self._describe_offer(offer), wrap=True), button)
            offer_row.setStretch(0, 1)
            self.add_content(offer_row)
        hint = tr("Nothing changes until you decide. To do this later, choose “More…” in Review.")
        self.add_content(create_label(hint, "muted", wrap=True))

    def _describe_offer(self, offer: RevisitOffer) -> str:
        if offer.option is None:
            return tr(
                "Labelled posts with no answer to “{title}”: {count:,}",
                title=get_title(offer.question),
                count=len(offer.ids),
            )
        return tr(
            "Labelled posts that “{title}” probably fits: {count:,}",
            title=format_option_path(
                self._workspace.project.codebook, offer.question, offer.option
            ),
            count=len(offer.ids),
        )

    def _start_revisit(self, offer: RevisitOffer) -> None:
        self.accept()
        self._workspace.review_session.open_selection(offer.ids, offer.question)
        self._workspace.navigate_to_screen("review")
