"""Adaptation of rows to a task: requires or moves the claim, and removes account metadata."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ghirbal_core.domain.rows import EMPTY_METADATA, FileNotice, InputRow, RejectedLine
from ghirbal_core.formats.values.errors import AmbiguousColumnError
from ghirbal_models.task import Task
from ghirbal_models.templates.catalogue import is_author_profiling_task
from ghirbal_models.text.forms import TextForm
from ghirbal_resources.messages import GhirbalError

_TWEET_ID = re.compile(r"[0-9]{15,20}")
_LEADING_MENTION = re.compile(r"\s*(?:RT )?@\w")


def adapt_rows_to_task(
    task: Task, entries: Iterable[InputRow | RejectedLine | FileNotice]
) -> Iterator[InputRow | RejectedLine | FileNotice]:
    """Adapt each row in `entries` to `task`; other entries pass through. Idempotent."""
    is_pair_task = task.form is TextForm.PAIR
    adapt_row = (
        _adapt_pair_row
        if is_pair_task
        else _adapt_essay_row
        if is_author_profiling_task(task)
        else _adapt_single_text_row
    )
    return (adapt_row(entry) if isinstance(entry, InputRow) else entry for entry in entries)


def build_missing_claim_error(file: str) -> GhirbalError:
    return AmbiguousColumnError(
        "This task judges a text against a claim, and {file} has no column called “claim”. "
        "Choose one (--claim-column).",
        file=file,
    )


def _adapt_pair_row(row: InputRow) -> InputRow:
    if row.details.claim is None:
        raise build_missing_claim_error(row.file)
    return row


def _adapt_single_text_row(row: InputRow) -> InputRow:
    """Remove the claim of `row`, using it as the context if there is none."""
    if (details := row.details).claim is None:
        return row
    context = details.context or details.claim or None
    return replace(row, details=replace(details, claim=None, context=context))


def _adapt_essay_row(row: InputRow) -> InputRow:
    """Remove all metadata from `row`, including the author. Raise if it is a social media post."""
    details = row.details
    post_attributes = (details.followers, details.retweets, details.is_retweet, details.is_reply)
    resembles_post = _TWEET_ID.fullmatch(row.source_id or "") or _LEADING_MENTION.match(row.text)
    if resembles_post or any(attribute is not None for attribute in post_attributes):
        raise GhirbalError(
            "{file}, line {line}, is a post from an account. Native or non-native writing is "
            "judged on essays only.",
            file=row.file,
            line=row.line,
        )
    return replace(row, details=EMPTY_METADATA)
