"""The tables that known tools and vendors export, whose column names mislead general detection."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ghirbal_core.domain.rows import RejectedLine
from ghirbal_core.formats.platforms.post import get_first_text
from ghirbal_core.formats.platforms.tweets import (
    get_json_objects,
    get_nested_value,
    unescape_entities,
)
from ghirbal_core.formats.tables.column_roles import ColumnRole
from ghirbal_core.formats.tables.table import InputTable, NumberedCells, OmittedRecord
from ghirbal_core.formats.values.markup import convert_html_to_text
from ghirbal_core.formats.values.parsing import build_name_set, canonicalise_name, parse_boolean
from ghirbal_core.formats.values.platform_names import find_known_platform
from ghirbal_resources.messages import Message

# Takes a row's cells by canonical column name. Returns the changed cells, or None to omit the row.
RowConverter = Callable[[Mapping[str, str]], Mapping[str, str] | None]

_TOOL_ROW_MESSAGE = Message("It is the tool's own record, not a post.")


@dataclass(frozen=True)
class KnownLayout:
    """Column names are separated by spaces, and compared in their canonical form."""

    signature: str  # all of these columns are present
    columns: Mapping[ColumnRole, str] = field(default_factory=dict)  # in order of preference
    ignored_columns: str = ""
    platform: str | None = None
    time_zone: str = ""  # of times that name none
    has_categories: bool = False  # a row answers one of several yes-or-no questions
    convert_row: RowConverter | None = None
    applies_to_json: bool = True


def _unescape_twarc_row(row: Mapping[str, str]) -> Mapping[str, str]:
    """twarc-csv writes a line break as `\\n`, and leaves Twitter's entities in."""
    return {"text": unescape_entities(row["text"].replace("\\n", "\n"))}


def _convert_facepager_row(row: Mapping[str, str]) -> Mapping[str, str] | None:
    if row["objecttype"] in ("seed", "offcut", "empty", "headers"):
        return None
    return {"querytype": find_known_platform(row["querytype"].partition(":")[0]) or ""}


def _convert_meltwater_row(row: Mapping[str, str]) -> Mapping[str, str]:
    """Either excerpt may be cut short or empty. A source is a platform or any news site."""
    sources = (row.get(name, "") for name in ("sourcename", "source"))
    platform = next(filter(None, map(find_known_platform, sources)), "")
    text = max(row["hitsentence"], row.get("openingtext", ""), key=len)
    return {"hitsentence": text, "sourcename": platform, "source": platform}


def _convert_label_sleuth_row(row: Mapping[str, str]) -> Mapping[str, str]:
    answers = {True: "accept", False: "reject", None: "ignore"}
    return {"label": answers[parse_boolean(row["label"])]}


def _convert_takeout_row(row: Mapping[str, str]) -> Mapping[str, str]:
    """Google Takeout writes a comment as JSON segments."""
    with suppress(ValueError, RecursionError):
        segments = json.loads(f"[{row['commenttext']}]", strict=False)
        if segments and isinstance(segments[0], dict):
            segments = get_nested_value(segments[0], "takeoutSegments") or segments
            texts = (get_first_text(segment, "text") for segment in get_json_objects(segments))
            return {"commenttext": "".join(texts)}
    return {}


_GENERAL_LAYOUT = KnownLayout("")
_KNOWN_LAYOUTS = (
    # Label Studio's flat exports put its own id and times beside the task's data.
    KnownLayout("annotation_id lead_time", ignored_columns="id created_at updated_at annotator"),
    KnownLayout("annotation_id annotator", ignored_columns="id created_at updated_at annotator"),
    KnownLayout(  # Label Sleuth
        "category_name text label label_type",
        {
            ColumnRole.LABEL: "category_name",
            ColumnRole.ANSWER: "label",
            ColumnRole.LABEL_SOURCE: "label_type",
        },
        has_categories=True,
        convert_row=_convert_label_sleuth_row,
    ),
    KnownLayout(  # Argilla 1
        "annotation annotation_agent status",
        {ColumnRole.LABEL_STATUS: "status", ColumnRole.LABEL_SOURCE: "annotation_agent"},
        ignored_columns="event_timestamp",
    ),
    KnownLayout(  # twarc-csv
        "author.username text", platform="x", convert_row=_unescape_twarc_row, applies_to_json=False
    ),
    KnownLayout("conversation_id username tweet", platform="x"),  # twint
    KnownLayout("user_screen_name", platform="x"),  # minet
    KnownLayout(  # Facepager
        "object_id object_type query_type",
        {
            ColumnRole.ID: "object_id",
            ColumnRole.ROW_KEY: "id",
            ColumnRole.PLATFORM: "query_type",
        },
        convert_row=_convert_facepager_row,
    ),
    KnownLayout(  # CrowdTangle's Facebook export
        "post_created facebook_id message",
        {ColumnRole.TEXT: "message", ColumnRole.CONTEXT: "description", ColumnRole.LINK: "url"},
        platform="facebook",
    ),
    KnownLayout(  # CrowdTangle's Instagram export
        "post_created account description image_text",
        {ColumnRole.TEXT: "description", ColumnRole.LINK: "url"},
        platform="instagram",
    ),
    KnownLayout(  # Meltwater
        "hit_sentence",
        {
            ColumnRole.TEXT: "hit_sentence",
            ColumnRole.ID: "tweet_id document_id",
            ColumnRole.AUTHOR: "author_handle influencer",
            ColumnRole.PLATFORM: "source_name source",
        },
        convert_row=_convert_meltwater_row,
    ),
    KnownLayout(  # Brandwatch
        "query_name page_type", {ColumnRole.ID: "resource_id", ColumnRole.PLATFORM: "page_type"}
    ),
    KnownLayout(  # Google Takeout
        "comment_create_timestamp comment_text",
        platform="youtube",
        convert_row=_convert_takeout_row,
    ),
    KnownLayout(  # YouTube Data Tools
        "published_at author_name is_reply_to text",
        {ColumnRole.PARENT_ID: "is_reply_to"},
        platform="youtube",
        time_zone="UTC",
        convert_row=lambda row: {"text": convert_html_to_text(row["text"])},
    ),
    KnownLayout("cid votes text", platform="youtube"),  # youtube-comment-downloader
    KnownLayout("cid digg_count", platform="tiktok"),
    KnownLayout("comment_id nickname total_reply", platform="tiktok"),
    KnownLayout("date_unixtime", platform="telegram"),
    KnownLayout("subreddit", platform="reddit"),
    KnownLayout("created_time message", platform="facebook"),  # Graph API
)
_LAYOUTS_BY_SIGNATURE = {build_name_set(layout.signature): layout for layout in _KNOWN_LAYOUTS}
# Monitoring services classify every post with a model of their own.
_VENDOR_COLUMNS = build_name_set(
    "hit_sentence query_name page_type reach potential_reach estimated_reach reach_(new) ave "
    "social_echo influence_score sn_type"
)


def find_known_layout(table: InputTable) -> KnownLayout:
    """Return the layout of `table`, or an empty one if it is no known tool's."""
    names = set(map(canonicalise_name, table.column_names))
    return next(
        (
            layout
            for signature, layout in _LAYOUTS_BY_SIGNATURE.items()
            if signature <= names and (table.is_grid or layout.applies_to_json)
        ),
        _GENERAL_LAYOUT,
    )


def is_vendor_table(column_names: Sequence[str]) -> bool:
    return not _VENDOR_COLUMNS.isdisjoint(map(canonicalise_name, column_names))


def convert_known_rows(table: InputTable) -> InputTable:
    """Return `table` with the row conversion of its layout applied."""
    convert_row = find_known_layout(table).convert_row
    if convert_row is None:
        return table
    names = list(map(canonicalise_name, table.column_names))

    def convert_cells(cells: list[str]) -> list[str] | None:
        changes = convert_row(dict(zip(names, cells + [""] * len(names), strict=False)))
        if changes is None:
            return None
        converted_cells = [
            changes.get(name, cell) for name, cell in zip(names, cells, strict=False)
        ]
        return converted_cells + cells[len(names) :]

    def iter_lines() -> Iterator[NumberedCells | RejectedLine]:
        for line in table.iter_lines():
            if isinstance(line, RejectedLine) or not "".join(line[1]).strip():
                yield line
            elif (cells := convert_cells(line[1])) is None:
                yield OmittedRecord(table.file, line[0], _TOOL_ROW_MESSAGE)
            else:
                yield line[0], cells

    sample_rows = list(filter(None, map(convert_cells, table.sample_rows)))
    return replace(table, sample_rows=sample_rows, iter_lines=iter_lines)
