"""The dictionary form of a codebook, which is both its TOML file and its stored JSON."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from zlib import crc32

from ghirbal_core.domain.codebook import Codebook, CodebookEntry, Option, Question, Severity
from ghirbal_resources.messages import GhirbalError, Message

FILE_HEADER = "# Ghirbal codebook"
_FLAGGED_CONDITION, _NO_CONDITION = "flagged", "always"
_SEVERITY_BY_NAME = {severity.name.lower(): severity for severity in Severity}
_ENTRY_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("id", "title", "title_ar", "definition", "definition_ar"), (str,)),
    "examples": (list,),
    "key": (str, int),
    "retired": (bool,),
}
_OPTION_TYPES = _ENTRY_TYPES | {
    "flagged": (bool,),
    "signal": (str,),
    "keywords": (list,),
    "severity": (str, int),
    "merged_into": (str,),
}
_QUESTION_TYPES = _ENTRY_TYPES | {
    "options": (list,),
    "multiple": (bool,),
    "condition": (str,),
    "optional": (bool,),
}
_TYPE_NAMES: dict[type, Message] = {
    str: Message("a quoted string"),
    bool: Message("true or false"),
    list: Message("a list in square brackets"),
}


def _serialise_entry(entry: CodebookEntry, other_fields: Mapping[str, object]) -> dict[str, Any]:
    fields = {
        "id": entry.id,
        "title": entry.title,
        "title_ar": entry.title_ar,
        "definition": entry.definition,
        "definition_ar": entry.definition_ar,
        "examples": list(entry.examples),
        "key": entry.key,
        "retired": entry.is_retired,
        **other_fields,
    }
    return {key: value for key, value in fields.items() if value}


def serialise_option(option: Option) -> dict[str, Any]:
    severity = option.stated_severity
    return _serialise_entry(
        option,
        {
            "flagged": option.is_flagged,
            "signal": option.signal,
            "keywords": list(option.keywords),
            "severity": None if severity is None else severity.name.lower(),
            "merged_into": option.merged_into,
        },
    )


def serialise_question(question: Question) -> dict[str, Any]:
    return _serialise_entry(
        question,
        {
            "multiple": question.is_multiple,
            "condition": question.requires_flagged and _FLAGGED_CONDITION,
            "optional": question.is_optional,
            "options": list(map(serialise_option, question.options)),
        },
    )


def serialise_codebook(codebook: Codebook) -> dict[str, Any]:
    return {"question": list(map(serialise_question, codebook.questions))}


def _validate_fields(fields: object, types: Mapping[str, tuple[type, ...]], where: Message) -> None:
    if not isinstance(fields, dict) or "id" not in fields:
        raise GhirbalError("{where} has no id.", where=where)
    for key, value in fields.items():
        if key not in types:
            raise GhirbalError(
                "{where} has the unknown key “{key}”. Expected one of: {keys}.",
                where=where,
                key=key,
                keys=", ".join(types),
            )
        if type(value) not in types[key]:
            raise GhirbalError(
                "{where}: {key} must be {expected}.",
                where=where,
                key=key,
                expected=_TYPE_NAMES[types[key][0]],
            )
        if key in ("examples", "keywords") and not all(isinstance(text, str) for text in value):
            raise GhirbalError("{where}: {key} must hold quoted strings.", where=where, key=key)


def _parse_entry(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "id": fields["id"],
        "title": fields.get("title", ""),
        "title_ar": fields.get("title_ar", ""),
        "definition": fields.get("definition", ""),
        "definition_ar": fields.get("definition_ar", ""),
        "examples": tuple(fields.get("examples", ())),
        "key": str(fields.get("key", "")).upper(),
        "is_retired": fields.get("retired", False),
    }


def _parse_severity(value: str | int | None, where: Message) -> Severity | None:
    if value is None:
        return None
    if isinstance(value, int) and value in Severity:
        return Severity(value)
    if value not in _SEVERITY_BY_NAME:
        raise GhirbalError(
            "{where}: severity must be 0 to 3, or one of {names}; got {value}.",
            where=where,
            names=", ".join(_SEVERITY_BY_NAME),
            value=str(value),
        )
    return _SEVERITY_BY_NAME[str(value)]


def _parse_option(fields: Any, where: Message) -> Option:
    fields = {"id": fields} if isinstance(fields, str) else fields
    _validate_fields(fields, _OPTION_TYPES, where)
    return Option(
        **_parse_entry(fields),
        is_flagged=fields.get("flagged", False),
        signal=fields.get("signal"),
        keywords=tuple(fields.get("keywords", ())),
        stated_severity=_parse_severity(fields.get("severity"), where),
        merged_into=fields.get("merged_into"),
    )


def _parse_question(fields: Any, number: int) -> Question:
    where = Message("Question {number}", number=number)
    _validate_fields(fields, _QUESTION_TYPES, where)
    if (condition := fields.get("condition", _NO_CONDITION)) not in (
        _FLAGGED_CONDITION,
        _NO_CONDITION,
    ):
        raise GhirbalError(
            "{where}: condition must be “flagged” or “always”; got “{value}”.",
            where=where,
            value=condition,
        )
    options = tuple(
        _parse_option(
            option_fields,
            Message("Option {number} of “{question}”", number=position, question=fields["id"]),
        )
        for position, option_fields in enumerate(fields.get("options", ()), 1)
    )
    return Question(
        **_parse_entry(fields),
        options=options,
        is_multiple=fields.get("multiple", False),
        requires_flagged=condition == _FLAGGED_CONDITION,
        is_optional=fields.get("optional", False),
    )


def deserialise_codebook(document: Mapping[str, Any]) -> Codebook:
    """Parse the output of `serialise_codebook`, checking its keys and types only."""
    if unknown_keys := document.keys() - {"question"}:
        raise GhirbalError(
            "A codebook holds only [[question]] tables; got “{key}”.", key=min(unknown_keys)
        )
    if not (isinstance(tables := document.get("question"), list) and tables):
        raise GhirbalError("A codebook needs at least one [[question]] table.")
    return Codebook(
        tuple(_parse_question(fields, number) for number, fields in enumerate(tables, 1))
    )


def parse_codebook_toml(text: str) -> Codebook:
    """Parse `text`. If no label states `flagged`, all but the first are flagged."""
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise GhirbalError("It is not valid TOML: {reason}", reason=str(error)) from error
    codebook = deserialise_codebook(document)
    label_tables = document["question"][0].get("options", ())
    if any(isinstance(table, dict) and "flagged" in table for table in label_tables):
        return codebook
    question = codebook.label_question
    options = tuple(
        replace(option, is_flagged=index > 0) for index, option in enumerate(question.options)
    )
    return Codebook((replace(question, options=options), *codebook.questions[1:]))


def format_codebook_toml(codebook: Codebook) -> str:
    import tomlkit  # only writing needs it

    return _add_header(tomlkit.dumps(serialise_codebook(codebook)))


def _add_header(body: str) -> str:
    return f"{FILE_HEADER} {crc32(body.encode()):08x}\n\n{body}"


def is_unedited_file(text: str) -> bool:
    """Return whether `text` is an output of `format_codebook_toml` that its checksum still fits."""
    return text == _add_header(text.partition("\n\n")[2])
