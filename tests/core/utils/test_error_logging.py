import errno
import pickle
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.utils import error_logging
from ghirbal_resources.messages import GhirbalError

TWEET = "الجو حلو كتير اليوم #picnic_on_friday"


def attach_traceback(error):
    try:
        raise error
    except Exception as caught_error:
        return caught_error


def read_log():
    return error_logging.get_log_path().read_text(encoding="utf-8")


def test_the_log_says_what_failed_and_where():
    message = error_logging.describe_error(attach_traceback(OSError(errno.ENOSPC, "full")))
    assert "builtins.OSError ENOSPC" in read_log()
    assert " in attach_traceback" in read_log()
    assert str(error_logging.get_log_path()) in str(message)


@pytest.mark.parametrize(
    "fail",
    [
        lambda: {}[TWEET],
        lambda: int(TWEET),
        lambda: TWEET.encode("ascii"),
        lambda: getattr(sys, TWEET),
        lambda: open(TWEET),  # noqa: PTH123, SIM115
        lambda: compile(f"({TWEET}", TWEET, "eval"),
    ],
)
def test_a_tweet_in_an_error_its_notes_or_its_causes_is_neither_logged_nor_shown(fail):
    with pytest.raises(Exception) as exception_info:  # noqa: PT011
        fail()
    error = ExceptionGroup(TWEET, [exception_info.value])
    error.add_note(TWEET)
    error.__cause__ = GhirbalError("{text}", text=TWEET)
    output = str(error_logging.describe_error(attach_traceback(error))) + read_log()
    assert type(exception_info.value).__name__ in output
    assert "picnic" not in output
    assert "حلو" not in output


@given(st.text())
def test_an_entry_is_the_same_whatever_the_error_says(text):
    for message_text in (text, ""):
        error_logging.describe_error(attach_traceback(ValueError(message_text)))
    with_text, without_text = (
        entry.partition("Ghirbal")[2] for entry in error_logging.read_recent_entries(2)
    )
    assert with_text == without_text


def test_an_expected_error_keeps_its_message_and_stays_out_of_the_log():
    error = GhirbalError("There is no project at {path}.", path="x")
    assert error_logging.describe_error(error) == error.message
    assert error_logging.read_recent_entries(5) == []


def test_a_workers_error_keeps_its_traceback():
    error_logging.describe_error(
        pickle.loads(pickle.dumps(error_logging.attach_trace(attach_traceback(KeyError(TWEET)))))
    )
    assert " in attach_traceback" in read_log()
    assert "picnic" not in read_log()


def test_errors_that_cause_each_other_are_logged_once():
    first, second = ValueError(), KeyError()
    first.__cause__, second.__cause__ = second, first
    error_logging.describe_error(first)
    assert read_log().count("ValueError") == read_log().count("KeyError") == 1


def test_the_log_rotates_within_a_fixed_size(monkeypatch):
    monkeypatch.setattr(error_logging, "MAX_LOG_BYTES", 500)
    for _ in range(30):
        error_logging.describe_error(attach_traceback(ValueError()))
    sizes = [log.stat().st_size for log in error_logging.get_log_path().parent.iterdir()]
    assert len(sizes) == error_logging.LOG_BACKUP_COUNT + 1
    assert max(sizes) <= 520


def test_a_log_that_cannot_be_written_does_not_hide_the_error():
    error_logging.get_log_path().parent.write_text("a file where the folder belongs")
    assert "ValueError" in str(error_logging.describe_error(attach_traceback(ValueError())))


def test_an_uncaught_error_on_any_thread_is_shown_plainly(monkeypatch, capsys):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    messages = []
    error_logging.install_exception_hooks(messages.append)
    thread = threading.Thread(target=int, args=(TWEET,))
    thread.start()
    thread.join()
    sys.excepthook(KeyError, KeyError(TWEET), None)
    assert [message.values["kind"] for message in messages] == ["ValueError", "KeyError"]
    assert len(error_logging.read_recent_entries(5)) == 2
    assert not capsys.readouterr().err
