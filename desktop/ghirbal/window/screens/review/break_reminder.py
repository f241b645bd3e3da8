"""A non-modal reminder to take a break after a long period of reviewing abusive text."""

from ghirbal.window.screens.review.banner import NotificationBanner
from ghirbal.window.toolkit.localisation import format_duration, tr

# An interval of this length without a decision counts as a break.
IDLE_TIMEOUT_SECONDS = 5 * 60


class BreakReminder(NotificationBanner):
    def __init__(self, interval_minutes: int) -> None:
        """An `interval_minutes` of 0 disables the reminder."""
        super().__init__("accent")
        self._interval_seconds = 60 * interval_minutes or float("inf")
        self._session_start_time = self._last_decision_time = self._last_reminder_time = float(
            "-inf"
        )

    def record_decision(self, now: float) -> None:
        if now - self._last_decision_time >= IDLE_TIMEOUT_SECONDS:
            self._session_start_time = self._last_reminder_time = now
            self.hide()
        self._last_decision_time = now
        if now - self._last_reminder_time >= self._interval_seconds:
            self._last_reminder_time = now
            message = tr(
                "You have been reading for {time}. Take a few minutes away: everything is saved.",
                time=format_duration(now - self._session_start_time),
            )
            self.show_message(message)
