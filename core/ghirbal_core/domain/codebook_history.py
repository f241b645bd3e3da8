"""A codebook as its initial value plus one record for each changed entry.

Each question, each option and each order is its own subject, so that copies which changed
different entries merge without a conflict. For one entry, the latest change wins.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ghirbal_core.domain.codebook import Codebook, Option
from ghirbal_core.domain.codebook_format import (
    deserialise_codebook,
    serialise_option,
    serialise_question,
)
from ghirbal_core.domain.codebook_validation import validate_resolvable
from ghirbal_core.domain.records import ConflictRule, Record, RecordType
from ghirbal_resources.messages import GhirbalError

CODEBOOK_ENTRY = RecordType("codebook", ConflictRule.LATEST)


def _build_subject(*path: str) -> str:
    return json.dumps(path, ensure_ascii=False)


def flatten_codebook(codebook: Codebook) -> dict[str, Any]:
    """Return the record value of each subject of `codebook`."""
    question_ids = list(map(codebook.get_stored_id, codebook.questions))
    values: dict[str, Any] = {_build_subject("order"): question_ids}
    for question_id, question in zip(question_ids, codebook.questions, strict=True):
        values[_build_subject("entry", question_id)] = serialise_question(
            replace(question, options=())
        )
        values[_build_subject("order", question_id)] = [option.id for option in question.options]
        for option in question.options:
            values[_build_subject("entry", question_id, option.id)] = serialise_option(option)
    return values


def _assemble_codebook(values: Mapping[str, Any]) -> Codebook:
    paths = sorted(map(json.loads, values))

    def list_children(*parent: str) -> list[str]:
        ids = [path[-1] for path in paths if path[:-1] == ["entry", *parent]]
        return list(dict.fromkeys([*values[_build_subject("order", *parent)], *ids]))

    tables = [
        {
            **values[_build_subject("entry", question_id)],
            "options": [
                values[_build_subject("entry", question_id, option_id)]
                for option_id in list_children(question_id)
            ],
        }
        for question_id in list_children()
    ]
    return deserialise_codebook({"question": tables})


def resolve_codebook(initial: Codebook, records: Iterable[Record]) -> Codebook:
    """Return `initial` with the active `records` applied.

    If concurrent changes contradict each other, stated keys are dropped. If that is not enough,
    every option is back in use with its initial flag, so that each decision keeps its meaning.
    """
    if not (changes := {record.subject: record.value for record in records}):
        return initial
    codebook = _assemble_codebook(flatten_codebook(initial) | changes)

    def drop_key(option: Option) -> Option:
        return replace(option, key="")

    def restore_option(option: Option) -> Option:
        is_flagged = (initial.label_question.find_option(option.id) or option).is_flagged
        return replace(option, is_retired=False, merged_into=None, is_flagged=is_flagged)

    for repair_option in (drop_key, restore_option):
        with suppress(GhirbalError):
            validate_resolvable(codebook)
            break
        codebook = Codebook(
            tuple(
                replace(question, options=tuple(map(repair_option, question.options)))
                for question in codebook.questions
            )
        )
    return codebook
