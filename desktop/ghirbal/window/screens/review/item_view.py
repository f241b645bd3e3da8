"""Shows the current item with its metadata and existing decisions."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from ghirbal.window.components.codebook_formatting import format_definitions
from ghirbal.window.components.review_formatting import (
    format_consensus,
    format_reviewer_decision,
    get_label_tone,
)
from ghirbal.window.screens.review.details_form import DecisionDetailsForm
from ghirbal.window.screens.review.near_duplicates_view import NearDuplicatesView
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.localisation import (
    format_item_time,
    isolate_text,
    tr,
    translate_message,
    translate_term,
)
from ghirbal.window.toolkit.post_rendering import AutoHeightPostView
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    EmptyState,
    create_button,
    create_card,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    set_tone,
)
from ghirbal_core.annotation.labelling import is_expert
from ghirbal_core.domain.decisions import (
    DISPUTED_STATUSES,
    LABEL_QUESTION,
    ConsensusStatus,
    get_active_decisions,
)
from ghirbal_core.review.session import ReviewItem
from ghirbal_core.review.variants import find_variants
from ghirbal_models.text.forms import TextForm
from ghirbal_models.utils.scores import RiskQueue, ThreatLevel, compute_threat_levels

LAYOUT_DELAY_MS = 40
LARGE_FONT_SIZE, SMALL_FONT_SIZE, LONG_TEXT_LENGTH = 27, 21, 150


class ReviewItemView(QWidget):
    def __init__(self, workspace: Workspace, on_changed: Callable[[], None]) -> None:
        """`on_changed` is called when the text is revealed or near-duplicate labelling
        is toggled.
        """
        super().__init__()
        self._workspace, self._on_changed = workspace, on_changed
        self._displayed_item_id = self._revealed_item_id = 0
        right_to_left = workspace.task.is_right_to_left
        self.queue_label = create_label("", "chip")
        self.consensus_label = create_label("", "chip")
        self.origin_label = create_label("", "caption")
        self.origin_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.decisions_label = create_label("", "notice", wrap=True)
        is_pair_task = workspace.task.form is TextForm.PAIR
        context_title = tr("Claim") if is_pair_task else tr("The quoted or parent post")
        self.context_view = AutoHeightPostView(right_to_left, 20 if is_pair_task else 14)
        self.context_view.setAccessibleName(context_title)
        self.context_view.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._context_frame = create_card(
            create_label(context_title, "caption"),
            self.context_view,
            spacing=0,
            margin=10,
            role="inset",
        )
        self.post_view = AutoHeightPostView(right_to_left, LARGE_FONT_SIZE)
        self.duplicates_view = NearDuplicatesView(right_to_left, on_changed)
        self.details_form = DecisionDetailsForm(workspace.task, workspace.project.codebook)
        self.definitions_label = create_label("", "caption", wrap=True)
        self.severity_label = create_label("", "chip")
        self.details_form.editing_finished.connect(self.post_view.setFocus)
        text_views = (
            (self._context_frame, self.post_view)
            if is_pair_task
            else (self.post_view, self._context_frame)
        )
        content_layout = create_column(
            *text_views,
            self.decisions_label,
            self.details_form,
            STRETCH,
            self.definitions_label,
            spacing=10,
        )
        self._scroll_area = create_scroll_area(content_layout)
        self.details_form.editing_started.connect(self._scroll_to_details_form)
        # The near-duplicates stay outside the scroll area, since a shortcut may label them.
        content_page = QWidget()
        content_page.setLayout(create_column(self._scroll_area, self.duplicates_view))
        reveal_button = create_button(tr("Show it"), self.reveal_text)
        reveal_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        hint = tr("Press Enter when you are ready to read it.")
        self._pages = QStackedWidget()
        self._pages.addWidget(content_page)
        self._pages.addWidget(EmptyState("veil", tr("This post is veiled"), hint, reveal_button))
        header_row = create_row(
            self.queue_label, self.consensus_label, self.severity_label, self.origin_label
        )
        header_row.setStretchFactor(self.origin_label, 1)
        self.setLayout(create_column(header_row, self._pages, spacing=12))

    @property
    def is_text_hidden(self) -> bool:
        return self._pages.currentIndex() == 1

    @property
    def includes_duplicates(self) -> bool:
        return (
            self.duplicates_view.include_checkbox.isChecked()
            and self.duplicates_view.isVisibleTo(self)
        )

    def _scroll_to_details_form(self) -> None:
        scroll_bar = self._scroll_area.verticalScrollBar()
        QTimer.singleShot(
            LAYOUT_DELAY_MS, scroll_bar, lambda: scroll_bar.setValue(scroll_bar.maximum())
        )

    def toggle_duplicates(self) -> None:
        if self.duplicates_view.isVisible():
            self.duplicates_view.include_checkbox.toggle()

    def reveal_text(self) -> None:
        if self.is_text_hidden:
            self._pages.setCurrentIndex(0)
            self._revealed_item_id = self._displayed_item_id
            self._on_changed()

    def show_item(self, review_item: ReviewItem) -> None:
        item, project = review_item.item, self._workspace.project
        queue = None if review_item.scores is None else RiskQueue(review_item.scores.queue[0])
        self.queue_label.setText(
            tr("Score hidden") if queue is None else translate_term(queue.name.lower())
        )
        set_tone(self.queue_label, queue.name.lower() if queue else "")
        self._show_severity(review_item)
        self.consensus_label.setText(format_consensus(review_item.consensus))
        self.consensus_label.setVisible(bool(self.consensus_label.text()))
        set_tone(self.consensus_label, get_label_tone(project.task, review_item.consensus.label))
        self.origin_label.setText(self._format_origin(review_item))
        is_revealed = bool(review_item.pending_questions) and item.id == self._revealed_item_id
        self._displayed_item_id = item.id
        is_cleared = (
            queue == RiskQueue.CLEARED and review_item.consensus.label not in project.task.flagged
        )
        self._pages.setCurrentIndex(
            int(self._workspace.preferences.hide_flagged_text and not (is_cleared or is_revealed))
        )
        self.post_view.set_font_size(
            SMALL_FONT_SIZE if len(item.text) > LONG_TEXT_LENGTH else LARGE_FONT_SIZE
        )
        self.post_view.set_text(item.text)
        self._scroll_area.verticalScrollBar().setValue(0)
        self.details_form.set_details(item.text, review_item.consensus.details)
        self.details_form.answer_form.set_answers(review_item.optional_answers)
        self.details_form.setVisible(not review_item.pending_questions)
        self._show_definitions(review_item, queue)
        self.context_view.set_text(context_text := item.details.claim or item.details.context or "")
        self._context_frame.setVisible(bool(context_text))
        self._show_decisions(review_item)
        self.duplicates_view.setVisible(
            len(review_item.near_duplicate_ids) > 0 and not review_item.pending_questions
        )
        self.duplicates_view.show_campaign(review_item.campaign)
        self.duplicates_view.set_included_by_default(
            self._workspace.review_session.is_reviewing_campaigns
        )
        if duplicate_count := len(review_item.near_duplicate_ids):
            self.duplicates_view.show_variants(
                duplicate_count, find_variants(project, item.text, review_item.near_duplicate_ids)
            )

    def _show_severity(self, review_item: ReviewItem) -> None:
        """Show the severity of the label, or else whether the item is a likely threat."""
        project, scores = self._workspace.project, review_item.scores
        text, tone = "", "urgent"
        if (label := review_item.consensus.label) is not None:
            severity, tone = (
                project.codebook.get_severity(label),
                get_label_tone(project.task, label),
            )
            text = translate_message(severity.title) if severity else ""
        elif scores is not None:
            levels = compute_threat_levels(scores.signals, project.get_model().signal_thresholds)
            text = tr("Urgent") if levels[0] == ThreatLevel.LIKELY else ""
        self.severity_label.setText(text)
        self.severity_label.setVisible(bool(text))
        set_tone(self.severity_label, tone)

    def _show_definitions(self, review_item: ReviewItem, queue: RiskQueue | None) -> None:
        """Define a further question's options, and the labels wherever the choice is hard."""
        pending_questions = review_item.pending_questions
        question = self._workspace.project.codebook.label_question
        is_hard = (
            queue not in (RiskQueue.CLEARED, RiskQueue.FLAGGED)
            or (queue == RiskQueue.FLAGGED and len(self._workspace.task.flagged) > 1)
            or review_item.consensus.status != ConsensusStatus.UNDECIDED
        )
        definitions = format_definitions(
            pending_questions[0].question if pending_questions else question
        )
        self.definitions_label.setText("\n".join(definitions))
        self.definitions_label.setVisible(
            bool(definitions) and (is_hard or bool(pending_questions))
        )

    def _format_origin(self, review_item: ReviewItem) -> str:
        item = review_item.item
        source_names = [
            import_record.name
            for import_record in self._workspace.project.get_imports()
            if import_record.id == item.import_id
        ]
        parts = [
            format_item_time(item, self._workspace.project.time_zone),
            translate_term(item.details.platform or ""),
            *([tr("cut short in the file")] if item.details.truncated else []),
            *map(isolate_text, source_names),
        ]
        return "  ·  ".join(filter(None, parts))

    def _show_decisions(self, review_item: ReviewItem) -> None:
        """Show other reviewers' decisions to experts only, so that reviews stay independent."""
        project = self._workspace.project
        pending = next(iter(review_item.pending_questions), None)
        question = pending.question if pending else None
        is_unresolved = (
            pending.is_disputed if pending else review_item.consensus.status in DISPUTED_STATUSES
        )
        is_visible = is_unresolved and is_expert(project, self._workspace.reviewer)
        self.decisions_label.setVisible(is_visible)
        if is_visible:
            history = project.get_decisions(
                review_item.item.id, question.id if question else LABEL_QUESTION
            )
            self.decisions_label.setText(
                "\n".join(
                    format_reviewer_decision(decision, question)
                    for decision in get_active_decisions(history)
                )
            )
