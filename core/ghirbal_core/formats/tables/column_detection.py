"""Assignment of roles to columns: from `ReadOptions`, then by column name, then by cell values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ghirbal_core.domain.rows import ReadOptions
from ghirbal_core.formats.platforms.annotation_tools import STATUS_SUFFIX
from ghirbal_core.formats.platforms.tweets import TWEET_ID
from ghirbal_core.formats.tables.cell_types import (
    compute_match_ratio,
    compute_mean_word_count,
    is_number,
)
from ghirbal_core.formats.tables.column_roles import (
    PARTIAL_MATCH_RANK,
    ColumnRole,
    get_role_rank,
    infer_role,
    is_sentiment_name,
    names_column,
)
from ghirbal_core.formats.tables.id_columns import find_id_column
from ghirbal_core.formats.tables.known_layouts import find_known_layout, is_vendor_table
from ghirbal_core.formats.tables.label_columns import find_label_columns
from ghirbal_core.formats.tables.table import InputTable
from ghirbal_core.formats.tables.time_columns import (
    TimeColumns,
    build_time_columns,
    find_time_column,
)
from ghirbal_core.formats.values.errors import AmbiguousColumnError, truncate_cell
from ghirbal_core.formats.values.labels import LabelParser
from ghirbal_core.formats.values.parsing import (
    build_name_set,
    canonicalise_name,
    normalise_cell,
    parse_id,
    tokenise_name,
)
from ghirbal_resources.messages import GhirbalError

_AMBIGUOUS_WORD_COUNT_RATIO = 0.4  # relative to the column with the most words
_COMMENT_WORDS = build_name_set("comment comments cid reply التعليق تعليق التعليقات")
_PARENT_TEXT_NAMES = build_name_set(
    "post post_text post_content post_message post_caption post_description post_title caption "
    "video_caption video_description video_title المنشور نص_المنشور"
)
_ACCOUNT_WORDS = build_name_set("user author account page profile channel owner sender")
_ACCOUNT_FIELD_WORDS = build_name_set("description about location category signature")
_NAME_WORDS = build_name_set("name nickname bio sender author owner from")
_TWEET_ID_NAMES = build_name_set("tweet_id id_str rest_id twitter_id معرف_التغريدة رقم_التغريدة")
_GUESS_COLUMN_NAME = re.compile(r"predicted|.*[.-]suggestion")
_HTML_PARAGRAPH = re.compile(r"<p[ >].*</p>\s*", re.DOTALL)


@dataclass(frozen=True)
class ColumnLayout:
    columns: Mapping[ColumnRole, int]
    time_columns: TimeColumns | None
    short_text_column: int | None  # fallback for rows whose `full_text` is empty
    question_columns: Mapping[str, int]  # by question id
    status_columns: Mapping[int, int]  # by the column of responses that each describes
    platform: str | None  # of the rows that state none
    has_html_text: bool
    ignores_unknown_labels: bool
    ignored_label_columns: tuple[str, ...]  # unselected columns that seem to contain labels
    errors: tuple[GhirbalError, ...]  # must be resolved before the file is read


def detect_columns(
    table: InputTable, label_parser: LabelParser | None, options: ReadOptions
) -> ColumnLayout:
    detector = _ColumnDetector(table)
    # None means detect the column, and "" that there is none.
    explicit_columns = {
        ColumnRole.TEXT: options.text_column or None,
        ColumnRole.LABEL: options.label_column if label_parser else "",
        ColumnRole.ID: options.id_column,
        ColumnRole.TIME: options.time_column,
        ColumnRole.CLAIM: options.claim_column,
    }
    for role, name in explicit_columns.items():
        if name:
            detector.assign_explicit_column(role, name)
    detector.assign_question_columns(options.question_ids)
    open_roles = [role for role in ColumnRole if explicit_columns.get(role) is None]
    detector.assign_layout_columns(open_roles)
    for role in open_roles:
        if role not in detector.columns:
            detector.detect_column(role, label_parser)
    return ColumnLayout(
        detector.columns,
        detector.find_time_columns(),
        detector.find_short_text_column() if ColumnRole.TEXT in open_roles else None,
        detector.question_columns,
        detector.find_status_columns(),
        detector.infer_platform(),
        detector.has_html_text(),
        label_parser is not None and detector.has_other_categories(label_parser),
        detector.find_ignored_label_columns(label_parser)
        if label_parser and ColumnRole.LABEL in open_roles
        else (),
        (table.error,) if table.error else tuple(detector.errors),
    )


def _describes_account(column_name: str) -> bool:
    words = tokenise_name(column_name)
    return not _NAME_WORDS.isdisjoint(words[-1:]) or not (
        _ACCOUNT_WORDS.isdisjoint(words) or _ACCOUNT_FIELD_WORDS.isdisjoint(words[-1:])
    )


class _ColumnDetector:
    def __init__(self, table: InputTable) -> None:
        self.table = table
        self.columns: dict[ColumnRole, int] = {}
        self.question_columns: dict[str, int] = {}
        self.known_layout = find_known_layout(table)
        self.canonical_names = list(map(canonicalise_name, table.column_names))
        self.errors: list[GhirbalError] = []
        self.column_cells = [
            table.get_sample_column(index) for index in range(len(table.column_names))
        ]

    def get_unassigned_columns(self) -> list[int]:
        ignored_names = build_name_set(self.known_layout.ignored_columns)
        assigned_columns = {*self.columns.values(), *self.question_columns.values()}
        return [
            index
            for index, name in enumerate(self.canonical_names)
            if index not in assigned_columns and name not in ignored_names
        ]

    def find_columns_by_name(self, names: Iterable[str]) -> list[int]:
        """Return the unassigned columns with one of the canonical `names`, in their order."""
        columns = self.get_unassigned_columns()
        return [index for name in names for index in columns if self.canonical_names[index] == name]

    def get_assigned_name(self, role: ColumnRole) -> str:
        return self.table.column_names[self.columns[role]] if role in self.columns else ""

    def assign_layout_columns(self, roles: Sequence[ColumnRole]) -> None:
        for role, names in self.known_layout.columns.items():
            if role in roles:
                self.assign_role(
                    role, self.find_columns_by_name(map(canonicalise_name, names.split()))
                )

    def assign_question_columns(self, question_ids: Sequence[str]) -> None:
        for question_id in question_ids:
            matches = [
                index
                for index in self.get_unassigned_columns()
                if names_column(question_id, self.table.column_names[index])
            ]
            # A tool's answers, which come last, supersede a column that was exported to it.
            if matches:
                self.question_columns[question_id] = matches[-1]

    def detect_column(self, role: ColumnRole, label_parser: LabelParser | None) -> None:
        match role:
            case ColumnRole.TEXT:
                self.assign_comment_column()
                if role not in self.columns:
                    self.assign_text_column()
            case ColumnRole.LABEL if label_parser:
                self.assign_label_column(label_parser)
            case ColumnRole.ID:
                self.assign_id_column()
            case ColumnRole.TIME:
                self.assign_time_column()
            case ColumnRole.CONTEXT if self.is_comment_table():
                parent_columns = self.find_columns_by_name(sorted(_PARENT_TEXT_NAMES))
                self.assign_role(role, self.find_columns_by_role(role) + parent_columns)
            case ColumnRole.LABEL_STATUS:
                pass  # each column of responses has its own
            case _:
                self.assign_role(role, self.find_columns_by_role(role))

    def is_comment_table(self) -> bool:
        names = map(self.get_assigned_name, (ColumnRole.TEXT, ColumnRole.ID))
        return any(_COMMENT_WORDS.intersection(tokenise_name(name)) for name in names)

    def get_column_rank(self, index: int, role: ColumnRole) -> int | None:
        return get_role_rank(self.table.column_names[index], role)

    def find_columns_by_role(self, role: ColumnRole) -> list[int]:
        """Return the unassigned columns whose names suggest `role`, best rank first."""
        ranks = [
            (self.get_column_rank(index, role), index) for index in self.get_unassigned_columns()
        ]
        return [index for _, index in sorted(pair for pair in ranks if pair[0] is not None)]

    def find_unnamed_columns(self) -> list[int]:
        return [
            index
            for index in self.get_unassigned_columns()
            if self.table.column_names[index].isdecimal()
        ]

    def assign_role(self, role: ColumnRole, candidates: list[int]) -> None:
        if candidates:
            self.columns[role] = candidates[0]

    def format_column_names(self, indices: list[int] | range) -> str:
        return ", ".join(truncate_cell(self.table.column_names[index]) for index in indices[:12])

    def assign_explicit_column(self, role: ColumnRole, name: str) -> None:
        names = self.table.column_names
        matches = [index for index, column_name in enumerate(names) if column_name == name]
        if name.strip().isdecimal():
            matches += [
                index for index in range(len(names)) if str(index + 1) == normalise_cell(name)
            ]
        matches += [
            index for index, column_name in enumerate(names) if names_column(name, column_name)
        ]
        if not matches:
            error = GhirbalError(
                "{file} has no column “{name}”. Its columns are: {columns}.",
                file=self.table.file,
                name=name,
                columns=self.format_column_names(range(len(names))),
            )
            self.errors.append(error)
        elif role is ColumnRole.LABEL and self.is_guess_column(names[matches[0]]):
            error = GhirbalError(
                "The column “{name}” of {file} holds a model's guesses, which are not labels.",
                name=names[matches[0]],
                file=self.table.file,
            )
            self.errors.append(error)
        else:
            self.assign_role(role, matches)

    def is_guess_column(self, name: str) -> bool:
        return bool(_GUESS_COLUMN_NAME.fullmatch(name)) or (
            is_sentiment_name(name) and is_vendor_table(self.table.column_names)
        )

    def assign_comment_column(self) -> None:
        """Assign the comments as the text, if their rows also hold the post that they are under."""
        text_columns = self.find_columns_by_role(ColumnRole.TEXT)
        parent_columns = [
            index for index in text_columns if self.canonical_names[index] in _PARENT_TEXT_NAMES
        ]
        other_columns = [index for index in text_columns if index not in parent_columns]
        if not parent_columns or not other_columns:
            return
        comments, posts = self.column_cells[other_columns[0]], self.column_cells[parent_columns[0]]
        if (
            _COMMENT_WORDS.intersection(tokenise_name(self.table.column_names[other_columns[0]]))
            and ("commentid" in self.canonical_names or len(set(posts)) < len(set(comments)))
            and compute_mean_word_count(comments)
        ):
            self.assign_role(ColumnRole.TEXT, other_columns)

    def assign_text_column(self) -> None:
        word_counts = {
            index: compute_mean_word_count(self.column_cells[index])
            for index in self.get_unassigned_columns()
        }
        named_columns = self.find_columns_by_role(ColumnRole.TEXT)
        candidates = [
            index
            for index in named_columns
            if word_counts[index] or self.canonical_names[index] == "text"
        ]
        if (
            candidates
            and self.get_column_rank(candidates[0], ColumnRole.TEXT) != PARTIAL_MATCH_RANK
        ):
            best_rank = self.get_column_rank(candidates[0], ColumnRole.TEXT)
            candidates = [
                index
                for index in candidates
                if self.get_column_rank(index, ColumnRole.TEXT) == best_rank
            ]
        else:
            unknown_columns = [
                index
                for index in word_counts
                if not infer_role(name := self.table.column_names[index])
                and not _describes_account(name)
            ]
            prose_columns = [
                index for index in [*candidates, *unknown_columns] if word_counts[index]
            ]
            # A table of claims has no other text. A context or a note never stands in for one.
            prose_columns = prose_columns or [
                index
                for index in self.find_columns_by_role(ColumnRole.CLAIM)
                if word_counts[index] and not named_columns
            ]
            min_word_count = _AMBIGUOUS_WORD_COUNT_RATIO * max(
                (word_counts[index] for index in prose_columns), default=0
            )
            prose_columns = [
                index for index in prose_columns if word_counts[index] >= min_word_count
            ]
            candidates = [index for index in prose_columns if index in candidates] or prose_columns
        candidates = (
            candidates
            or [
                index
                for index in named_columns
                if compute_match_ratio(self.column_cells[index], is_number) < 0.9
            ][:1]
            or (self.find_unnamed_columns() if len(word_counts) == 1 else [])
        )
        if not candidates:
            error = AmbiguousColumnError(
                "No column of {file} seems to hold texts. Choose one (--text-column): {columns}.",
                file=self.table.file,
                columns=self.format_column_names(range(len(self.column_cells))),
            )
            self.errors.append(error)
        elif any(
            self.column_cells[index] != self.column_cells[candidates[0]] for index in candidates
        ):
            error = AmbiguousColumnError(
                "More than one column of {file} could hold the texts. "
                "Choose one (--text-column): {columns}.",
                file=self.table.file,
                columns=self.format_column_names(candidates),
            )
            self.errors.append(error)
        else:
            self.assign_role(ColumnRole.TEXT, candidates)

    def find_short_text_column(self) -> int | None:
        if (
            ColumnRole.TEXT not in self.columns
            or self.get_column_rank(self.columns[ColumnRole.TEXT], ColumnRole.TEXT) != 0
        ):
            return None
        return next(
            (
                column_index
                for column_index in self.find_columns_by_role(ColumnRole.TEXT)
                if self.get_column_rank(column_index, ColumnRole.TEXT) == 1
            ),
            None,
        )

    def assign_label_column(self, label_parser: LabelParser) -> None:
        candidates = find_label_columns(self.table, self.get_unassigned_columns(), label_parser)
        label_sequences = {
            tuple(
                label_parser.parse_label("".join(row[index : index + 1]))
                for row in self.table.sample_rows
            )
            for index in candidates
        }
        if len(label_sequences) < 2:
            self.assign_role(ColumnRole.LABEL, candidates)
            return
        error = AmbiguousColumnError(
            "More than one column of {file} could hold the labels. "
            "Choose one (--label-column): {columns}.",
            file=self.table.file,
            columns=self.format_column_names(candidates),
        )
        self.errors.append(error)

    def find_ignored_label_columns(self, label_parser: LabelParser) -> tuple[str, ...]:
        candidates = find_label_columns(self.table, self.get_unassigned_columns(), label_parser)
        return tuple(
            self.table.column_names[index] for index in candidates if self.column_cells[index]
        )

    def has_other_categories(self, label_parser: LabelParser) -> bool:
        """Return whether the table has many categories, of which the task is known to be one."""
        if not self.known_layout.has_categories or ColumnRole.LABEL not in self.columns:
            return False
        return any(
            map(label_parser.parse_label, set(self.column_cells[self.columns[ColumnRole.LABEL]]))
        )

    def find_status_columns(self) -> dict[int, int]:
        names = self.table.column_names
        status_columns = {
            names.index(name.removesuffix(STATUS_SUFFIX)): index
            for index, name in enumerate(names)
            if self.get_column_rank(index, ColumnRole.LABEL_STATUS) is not None
            and name.removesuffix(STATUS_SUFFIX) in names
        }
        if ColumnRole.LABEL in self.columns and ColumnRole.LABEL_STATUS in self.columns:
            status_columns[self.columns[ColumnRole.LABEL]] = self.columns[ColumnRole.LABEL_STATUS]
        return status_columns

    def assign_id_column(self) -> None:
        index = find_id_column(
            self.table,
            self.find_columns_by_role(ColumnRole.ID),
            self.find_unnamed_columns(),
            self.columns,
        )
        self.assign_role(ColumnRole.ID, [] if index is None else [index])

    def assign_time_column(self) -> None:
        index = find_time_column(
            self.table,
            self.find_columns_by_role(ColumnRole.TIME),
            self.find_unnamed_columns(),
            is_comment_table=self.is_comment_table(),
        )
        self.assign_role(ColumnRole.TIME, [] if index is None else [index])

    def find_time_columns(self) -> TimeColumns | None:
        if ColumnRole.TIME not in self.columns:
            return None
        return build_time_columns(
            self.table,
            self.columns[ColumnRole.TIME],
            self.find_columns_by_role(ColumnRole.TIME) + self.find_unnamed_columns(),
            self.columns.get(ColumnRole.TIME_ZONE),
            self.known_layout.time_zone,
        )

    def infer_platform(self) -> str | None:
        if ColumnRole.PLATFORM in self.columns:
            return None
        id_name = canonicalise_name(self.get_assigned_name(ColumnRole.ID))
        has_tweet_ids = id_name in _TWEET_ID_NAMES and (
            compute_match_ratio(
                self.column_cells[self.columns[ColumnRole.ID]],
                lambda cell: TWEET_ID.fullmatch(parse_id(cell) or ""),
            )
            > 0.8
        )
        return self.known_layout.platform or ("x" if has_tweet_ids else None)

    def has_html_text(self) -> bool:
        """Return whether the text is YouTube's `textDisplay`, or Mastodon's `content`."""
        name = canonicalise_name(self.get_assigned_name(ColumnRole.TEXT))
        return name.endswith("textdisplay") or (
            name.endswith("content")
            and compute_match_ratio(
                self.column_cells[self.columns[ColumnRole.TEXT]], _HTML_PARAGRAPH.fullmatch
            )
            > 0.8
        )
