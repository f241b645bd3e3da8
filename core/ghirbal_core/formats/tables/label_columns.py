"""Detection of the columns that may contain human labels."""

from ghirbal_core.formats.platforms.annotation_tools import get_question_id
from ghirbal_core.formats.tables.cell_types import compute_match_ratio
from ghirbal_core.formats.tables.column_roles import (
    PARTIAL_MATCH_RANK,
    ColumnRole,
    get_role_rank,
    infer_role,
    is_sentiment_name,
    refers_to_model,
)
from ghirbal_core.formats.tables.known_layouts import is_vendor_table
from ghirbal_core.formats.tables.table import InputTable
from ghirbal_core.formats.values.labels import LabelParser
from ghirbal_core.formats.values.list_cells import LIST_SEPARATOR
from ghirbal_core.formats.values.parsing import (
    build_name_set,
    canonicalise_name,
    parse_boolean,
    tokenise_name,
)

_NEGATION_WORDS = build_name_set("not non no free غير لا ليس ليست")
_OFFENCE_WORDS = build_name_set("off offensive abusive abuse toxic hate hateful hs مسيء")
_FLAG_WORDS = build_name_set("is flag")
_NEUTRAL_NAMES = build_name_set("neutral محايد")


def find_label_columns(
    table: InputTable, unassigned_indices: list[int], label_parser: LabelParser
) -> list[int]:
    """Return the best label column candidates among `unassigned_indices`; possibly none
    or several.
    """
    names = table.column_names
    ranks = {
        index: get_role_rank(names[index], ColumnRole.LABEL)
        for index in unassigned_indices
        if get_question_id(names[index]) or not _contains_predictions(table, index, label_parser)
    }
    spellings_by_column = {
        index: _get_label_spellings(table, index, label_parser)
        for index in ranks
        if ranks[index] is not None or not infer_role(names[index])
    }
    parseable_columns = [
        index
        for index in spellings_by_column
        if compute_match_ratio(spellings_by_column[index], label_parser.parse_label) >= 0.5
    ]
    label_name_columns = [
        index
        for index in spellings_by_column
        if _contains_label_names(names[index], spellings_by_column[index], label_parser)
    ]
    exact_name_columns = [index for index in spellings_by_column if ranks[index] == 0]
    likely_columns = exact_name_columns + [
        index for index in spellings_by_column if ranks[index] == PARTIAL_MATCH_RANK
    ]
    candidate_tiers = (
        [index for index in parseable_columns if get_question_id(names[index])],
        [index for index in exact_name_columns if index in parseable_columns],
        [index for index in likely_columns if index in parseable_columns],
        # A column with an exact label name is selected whatever its values, so that an unknown
        # label raises an error and is never dropped.
        [index for index in exact_name_columns if spellings_by_column[index]],
        label_name_columns,
        [index for index in likely_columns if spellings_by_column[index]],
        [
            index
            for index in spellings_by_column
            if _contains_label_codes(names[index], spellings_by_column[index], label_parser)
        ],
        [
            index
            for index in spellings_by_column
            if any(map(label_parser.is_in_label_map, set(spellings_by_column[index])))
        ],
        [
            index
            for index in spellings_by_column
            if _is_offence_flag(names[index], spellings_by_column[index], label_parser)
        ],
        sorted(likely_columns, key=lambda index: get_question_id(names[index]) != "label")[:1],
    )
    best_tier = next((tier for tier in candidate_tiers if tier), [])
    return [
        index
        for index in best_tier
        if any(map(label_parser.is_in_label_map, set(spellings_by_column[index])))
    ] or best_tier


def _contains_predictions(table: InputTable, index: int, label_parser: LabelParser) -> bool:
    """Return whether column `index` is a model's output, or a sentiment that is not the task."""
    name = table.column_names[index]
    if not is_sentiment_name(name):
        return refers_to_model(name)
    if is_vendor_table(table.column_names) or refers_to_model(name):
        return True
    return label_parser.flags_offence() and not any(
        label_parser.is_task_label(cell)
        or label_parser.is_in_label_map(cell)
        or (label_parser.is_label_name(cell) and canonicalise_name(cell) not in _NEUTRAL_NAMES)
        for cell in set(table.get_sample_column(index))
    )


def _is_offence_flag(name: str, cells: list[str], label_parser: LabelParser) -> bool:
    """Return whether `cells` are booleans under a `name` such as `is_off`."""
    words = set(tokenise_name(name))
    tokens = words - _FLAG_WORDS
    # A name such as `toxic` may also hold scores. `is_toxic` is selected whatever its values.
    min_boolean_ratio = 0 if words & _FLAG_WORDS and cells else 0.5
    return (
        bool(tokens)
        and tokens <= _OFFENCE_WORDS
        and label_parser.flags_offence()
        and compute_match_ratio(cells, lambda cell: parse_boolean(cell) is not None)
        >= min_boolean_ratio
    )


def _get_label_spellings(table: InputTable, index: int, label_parser: LabelParser) -> list[str]:
    cells = [cell[:100] for cell in table.get_sample_column(index)]
    # Prose is not split, since that would parse each of its hashtags as a label.
    if get_role_rank(table.column_names[index], ColumnRole.LABEL) is None:
        spellings = [cell.partition(LIST_SEPARATOR)[0] for cell in cells]
    else:
        spellings = [
            spelling for cell in cells for spelling in label_parser.list_spellings(cell)[:1]
        ]
    return [spelling for spelling in spellings if label_parser.parse_label(spelling) != ""]


def _contains_label_names(name: str, cells: list[str], label_parser: LabelParser) -> bool:
    """Return whether `cells` are label names. With unknown values, "neutral" may be a sentiment."""
    label_names = {cell for cell in set(cells) if label_parser.is_label_name(cell)}
    if label_names and set(map(canonicalise_name, label_names)) <= _NEUTRAL_NAMES:
        is_label_column = _is_label_column_name(name) or any(
            map(label_parser.is_task_label, label_names)
        )
        return is_label_column and compute_match_ratio(cells, label_names.__contains__) > 0.9
    has_flagged = any(
        label_parser.parse_label(cell) in label_parser.task.flagged for cell in label_names
    )
    return compute_match_ratio(cells, label_names.__contains__) >= 0.5 or (
        has_flagged and _is_label_column_name(name)
    )


def _is_label_column_name(name: str) -> bool:
    return (
        get_role_rank(name, ColumnRole.LABEL) is not None and canonicalise_name(name) != "sentiment"
    )


def _contains_label_codes(name: str, cells: list[str], label_parser: LabelParser) -> bool:
    """Return whether `cells` are labels coded as integers or booleans, as confirmed by `name`."""
    codes = {str(label_index) for label_index in range(len(label_parser.task.labels))}
    if (
        compute_match_ratio(
            cells, lambda cell: canonicalise_name(cell) in codes or parse_boolean(cell) is not None
        )
        < 0.9
    ):
        return False
    if name.isdecimal():
        is_row_number = name == "1" and len(set(cells)) == len(cells)
        return not is_row_number
    if _is_label_column_name(name):
        return True
    tokens = tokenise_name(name)
    return _NEGATION_WORDS.isdisjoint(tokens) and any(
        label_parser.is_label_name(token)
        and label_parser.parse_label(token) in label_parser.task.flagged
        for token in (canonicalise_name(name), *tokens)
    )
