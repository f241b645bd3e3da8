"""The panel for labelling one item: its text, the decision buttons and the score explanation."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSizePolicy, QWidget

from ghirbal.window.components.codebook_formatting import (
    format_definition,
    format_option_titles,
    format_title_with_severity,
    get_title,
)
from ghirbal.window.components.guide_dialog import GuideDialog
from ghirbal.window.components.label_buttons import (
    LabelButtonGrid,
    ShortcutButton,
    build_label_commands,
)
from ghirbal.window.screens.review.explanation_panel import ExplanationPanel
from ghirbal.window.screens.review.item_view import ReviewItemView
from ghirbal.window.screens.review.question_view import CONFIRM_KEY, QuestionView
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery, run_job
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import tr, translate_term
from ghirbal.window.toolkit.notifications import announce_to_screen_reader, show_toast
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_card,
    create_label,
    create_row,
    format_tooltip,
    get_trailing_alignment,
)
from ghirbal_core.review import evidence
from ghirbal_core.review.session import ReviewItem

# Computing evidence takes many model calls, so it is skipped for items decided within this delay.
EVIDENCE_DELAY_MS = 120
# After an item was decided before its evidence arrived. Wasted calls would slow the retraining.
HURRIED_EVIDENCE_DELAY_MS = 400


class ReviewPanel(QWidget):
    decision_saved = Signal(str)  # a description of the decision, emitted after the commit

    def __init__(self, workspace: Workspace, on_undo: Callable[[], None]) -> None:
        super().__init__()
        self._workspace = workspace
        self.current_item: ReviewItem | None = None
        self.item_view = ReviewItemView(workspace, self._update_affected_count)
        self.details_form = self.item_view.details_form
        self.explanation_panel = ExplanationPanel(workspace)
        labelling_commands = build_label_commands(workspace.task, self._label_item)
        self.label_grid = LabelButtonGrid(workspace.task, labelling_commands)
        deferral_commands = [
            WindowCommand(tr("Skip"), self._skip_item, ("Space",)),
            WindowCommand(tr("Can’t tell"), self._mark_unsure, ("0",)),
        ]
        detail_commands = [
            WindowCommand(
                tr("Note"), self._require_visible_text(self.details_form.edit_note), ("N",)
            ),
            WindowCommand(
                tr("Correct"), self._require_visible_text(self.details_form.edit_correction), ("C",)
            ),
        ]
        for label_button, option in zip(
            self.label_grid.buttons,
            workspace.project.codebook.label_question.active_options,
            strict=True,
        ):
            definition = format_definition(option, with_examples=True)
            label_button.setToolTip(
                format_tooltip(definition or format_title_with_severity(option))
            )
        self.question_views = {
            question.id: QuestionView(question, self._answer_question)
            for question in workspace.project.codebook.further_questions
        }
        self.question_view: QuestionView | None = None  # that of the question being asked
        answer_form = self.details_form.answer_form
        if answer_form.questions:
            detail_commands.insert(
                0,
                WindowCommand(
                    get_title(answer_form.questions[0]),
                    self._require_visible_text(answer_form.open_form),
                    ("H",),
                ),
            )
        link_command = WindowCommand(tr("Copy link"), self._copy_link, ("L",))
        self.commands = [
            *labelling_commands,
            *deferral_commands,
            WindowCommand(
                tr("Label the near-duplicates too"), self.item_view.toggle_duplicates, ("D",)
            ),
            *detail_commands,
            *answer_form.commands,
            link_command,
        ]
        self._link_command = link_command
        self.commands += self._build_answer_commands()
        self._label_step_buttons = [
            *map(ShortcutButton, detail_commands),
            ShortcutButton(deferral_commands[1]),
        ]
        guide_command = WindowCommand(
            tr("Guide"), lambda: GuideDialog(self, workspace).open(), ("G",)
        )
        self.link_button = ShortcutButton(link_command)
        undo_button = ShortcutButton(WindowCommand(tr("Undo"), on_undo, ("Ctrl+Z",)))
        self.last_decision_label = create_label("", "caption")
        self.last_decision_label.setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred
        )
        self.last_decision_label.setAlignment(get_trailing_alignment())
        footer_row = create_row(
            ShortcutButton(deferral_commands[0]),
            self._label_step_buttons[-1],
            self.last_decision_label,
            undo_button,
            spacing=2,
        )
        footer_row.setStretchFactor(self.last_decision_label, 1)
        main_frame = create_card(
            self.item_view,
            create_row(
                *self._label_step_buttons[:-1],
                self.link_button,
                STRETCH,
                ShortcutButton(guide_command),
                spacing=2,
            ),
            self.label_grid,
            *self.question_views.values(),
            footer_row,
            margin=18,
        )
        self.setLayout(create_row(main_frame, self.explanation_panel, spacing=14))
        self.setFocusProxy(self.item_view.post_view)
        self._evidence_query = AsyncQuery(self, self._show_evidence)
        self._evidence_timer = QTimer(self, singleShot=True)
        self._evidence_timer.timeout.connect(self._load_evidence)

    def _build_answer_commands(self) -> list[WindowCommand]:
        """Return a command for each key that only further questions use."""
        bound_keys = {CONFIRM_KEY, *(key for command in self.commands for key in command.shortcuts)}
        commands_by_key = {
            key: WindowCommand(command.title, lambda: None, (key,))
            for view in reversed(self.question_views.values())
            for command in view.commands
            for key in command.shortcuts
            if key not in bound_keys
        }
        return list(commands_by_key.values())

    def run_command(self, command: WindowCommand) -> None:
        """Run one of `commands`.

        While a question is asked, its keys replace those of the labels.
        """
        if (
            self.question_view is None
            or command is self._link_command
            or "Space" in command.shortcuts
        ):
            command.callback()
            return
        for answer_command in self.question_view.commands:
            if command.shortcuts and answer_command.shortcuts == command.shortcuts:
                self._require_visible_text(answer_command.callback)()

    def confirm_item(self) -> None:
        """Reveal hidden text, or else accept the answer that is proposed."""
        if self.question_view:
            self._require_visible_text(self.question_view.confirm_answer)()
        else:
            self.item_view.reveal_text()

    def _show_step(self, review_item: ReviewItem) -> None:
        pending = next(iter(review_item.pending_questions), None)
        self.question_view = self.question_views[pending.question.id] if pending else None
        for view in self.question_views.values():
            view.setVisible(view is self.question_view)
        for widget in (self.label_grid, *self._label_step_buttons):
            widget.setVisible(pending is None)
        if pending and self.question_view:
            self.question_view.show_question(pending)
            announce_to_screen_reader(self, get_title(pending.question))

    def _answer_question(self, option_ids: tuple[str, ...] | None) -> None:
        session = self._workspace.review_session
        if not (self.current_item and self.current_item.pending_questions):
            return
        question = self.current_item.pending_questions[0].question
        answer_text = (
            translate_term("skipped")
            if option_ids is None
            else format_option_titles(question, option_ids) or tr("None of these")
        )
        run_job(
            self,
            tr("Labelling…"),
            lambda _: session.answer_question(option_ids),
            lambda _: self.decision_saved.emit(tr("Last: {label}", label=answer_text)),
        )

    def show_item(self, review_item: ReviewItem | None) -> None:
        self.current_item = review_item
        self._evidence_query.cancel_request()
        is_hurried = self._evidence_timer.isActive() or self._evidence_query.is_running
        if review_item:
            self.item_view.show_item(review_item)
            self._show_step(review_item)
            self.explanation_panel.show_scores(review_item.scores)
            self.link_button.setVisible(get_item_link(review_item) is not None)
            self._update_affected_count()
            self._evidence_timer.start(
                HURRIED_EVIDENCE_DELAY_MS if is_hurried else EVIDENCE_DELAY_MS
            )
            announce_to_screen_reader(
                self,
                tr("This post is veiled")
                if self.item_view.is_text_hidden
                else review_item.item.text,
            )

    def _update_affected_count(self) -> None:
        duplicate_count = (
            len(self.current_item.near_duplicate_ids)
            if self.current_item and self.item_view.includes_duplicates
            else 0
        )
        self.label_grid.show_affected_count(1 + duplicate_count)

    def _load_evidence(self) -> None:
        if self.current_item and self.current_item.scores is not None:
            self._evidence_query.submit_request(
                partial(evidence.compute_evidence, self._workspace.project, self.current_item)
            )

    def _show_evidence(self, score_evidence: evidence.ScoreEvidence) -> None:
        tone = (
            "flagged"
            if any(attribution.weight > 0 for attribution in score_evidence.attributions)
            else "cleared"
        )
        self.item_view.post_view.highlight_spans(
            [(attribution.start, attribution.end) for attribution in score_evidence.attributions],
            tone,
        )
        if score_evidence.sentences:
            self.item_view.post_view.highlight_spans(score_evidence.sentences.non_native_spans)
            self.explanation_panel.show_sentence_count(score_evidence.sentences)
        if not self._workspace.preferences.hide_flagged_text:
            self.explanation_panel.signal_view.show_words(score_evidence.words_by_signal)
            self.explanation_panel.show_similar_items(
                [
                    (similar_item.item.text, similar_item.consensus.label or "")
                    for similar_item in score_evidence.similar_items
                ]
            )

    def _require_visible_text(self, callback: Callable[[], object]) -> Callable[[], object]:
        """Wrap `callback` so that a call reveals hidden text instead of running it."""
        return lambda: (self.item_view.reveal_text if self.item_view.is_text_hidden else callback)()

    def _label_item(self, label_name: str) -> None:
        if self.item_view.is_text_hidden:  # hidden text must be revealed before it is labelled
            self.item_view.reveal_text()
            return
        session, details = self._workspace.review_session, self.details_form.get_details()
        answers = self.details_form.answer_form.get_answers()
        if self.current_item and self.item_view.includes_duplicates:
            item_count = 1 + len(self.current_item.near_duplicate_ids)
            message = tr(
                "Last: {label} ×{count:,}", label=translate_term(label_name), count=item_count
            )
            run_job(
                self,
                tr("Labelling…"),
                lambda _: session.label_item(
                    label_name, details, answers=answers, whole_group=True
                ),
                lambda _: self.decision_saved.emit(message),
            )
        else:
            session.label_item(label_name, details, answers=answers)
            self.decision_saved.emit(tr("Last: {label}", label=translate_term(label_name)))

    def _skip_item(self) -> None:
        if self.question_view:
            self._answer_question(None)
            return
        self._workspace.review_session.skip_item()
        self.decision_saved.emit(tr("Last: {label}", label=translate_term("skipped")))

    def _mark_unsure(self) -> None:
        if self.item_view.is_text_hidden:
            self.item_view.reveal_text()
        else:
            self._workspace.review_session.mark_unsure(
                self.details_form.get_details(), self.details_form.answer_form.get_answers()
            )
            self.decision_saved.emit(tr("Last: {label}", label=translate_term("unsure")))

    def _copy_link(self) -> None:
        if link := self.current_item and get_item_link(self.current_item):
            QGuiApplication.clipboard().setText(link)
        show_toast(
            self, tr("Copied.") if link else tr("The file gave no link or id for this post.")
        )


def get_item_link(review_item: ReviewItem) -> str | None:
    """Return the imported link of `review_item`, a URL built from its tweet id, or None."""
    source_id = review_item.item.source_id or ""
    is_tweet_id = source_id.isascii() and source_id.isdigit() and len(source_id) >= 15
    return review_item.item.details.link or (
        f"https://x.com/i/status/{source_id}" if is_tweet_id else None
    )
