"""Inference of a column's role from its name."""

import re
from enum import Enum, auto
from functools import lru_cache

from ghirbal_core.formats.platforms.annotation_tools import (
    RESPONSES_SUFFIX,
    STATUS_SUFFIX,
    get_question_id,
)
from ghirbal_core.formats.values.parsing import build_name_set, canonicalise_name, tokenise_name
from ghirbal_core.formats.values.text_repair import repair_text


class ColumnRole(Enum):
    TEXT = auto()
    LABEL = auto()
    ID = auto()
    TIME = auto()
    TIME_ZONE = auto()
    PARENT_ID = auto()
    ROW_KEY = auto()  # what PARENT_ID refers to, if that is not ID
    LABEL_SOURCE = auto()
    LABEL_STATUS = auto()  # whether the row's label was submitted
    ANSWER = auto()  # Prodigy's accept, reject or ignore for the row's label
    NOTE = auto()
    CORRECTED_TEXT = auto()
    REVIEWERS = auto()
    TARGETS = auto()  # read as a question's answers, and never as the text or the label
    # The rest are named after the fields of ItemMetadata.
    LANGUAGE = auto()
    AUTHOR = auto()
    FOLLOWERS = auto()
    LIKES = auto()
    RETWEETS = auto()
    IS_REPLY = auto()
    IS_RETWEET = auto()
    TRUNCATED = auto()
    CONTEXT = auto()
    LINK = auto()
    CLAIM = auto()
    PLATFORM = auto()
    IS_TIME_ESTIMATED = auto()


# The roles of the columns that a person adds to a platform's export.
ANNOTATION_ROLES = frozenset(
    {
        *(ColumnRole.LABEL, ColumnRole.LABEL_SOURCE, ColumnRole.NOTE),
        *(ColumnRole.CORRECTED_TEXT, ColumnRole.REVIEWERS, ColumnRole.TARGETS),
    }
)

# For each role, its names in order of preference. Names in one string have equal rank.
_NAMES_BY_ROLE = {
    ColumnRole.TEXT: (
        "full_text tweet_full_text",
        "text tweet_text text_original النص نص نص_التغريدة",
        "tweet tweets texts التغريدة تغريدة التغريدات تغريدات النصوص تويت raw_content",
        "body content tweet_content message post posts sentence المحتوى محتوى المنشور منشور "
        "comment_text comment_body comment_content message_text text_display نص_التعليق "
        "الرسالة الجملة نص_المنشور texte texto متن мәтін текст טקסט",
        "comment comments commentary reply headline essay caption review test_case document "
        "التعليق تعليق التعليقات",
    ),
    ColumnRole.LABEL: (
        "label labels class gold annotation anomaly التصنيف تصنيف",
        "classification decision verdict الفئة فئة الصنف الوسم القرار الحكم النوع category cat "
        "target y tag type stance sentiment result choice etiqueta",
    ),
    ColumnRole.ID: (
        "tweet_id id_str status_id rest_id id_tweet twitter_id معرف_التغريدة رقم_التغريدة",
        "comment_id cid معرف_التعليق رقم_التعليق",
        "id post_id message_id الرقم رقم المعرف معرف",
        "source_id text_id item_id doc_id uid uuid",
    ),
    ColumnRole.TIME: (
        "comment_created_at comment_date comment_time comment_timestamp comment_create_timestamp "
        "تاريخ_التعليق",
        "created_at tweet_created_at tweet_time tweet_date date_time posted_at published_at "
        "تاريخ_النشر تاريخ_التغريدة وقت_النشر التاريخ_والوقت",
        "date_created date_posted create_time_iso creation_time",
        "unix_timestamp timestamp_utc timestamp_ms date_unixtime time_parsed create_time taken_at",
        "time timestamp created created_utc created_time published posted الوقت وقت",
        "date day التاريخ تاريخ",
        "post_created post_created_at",
    ),
    ColumnRole.TIME_ZONE: (
        "timezone tz utc_offset gmt_offset tz_offset timezone_offset المنطقة_الزمنية",
    ),
    ColumnRole.PARENT_ID: (
        "parent_id parent_comment_id reply_to_message_id reply_to_cid replies_to_id",
    ),
    ColumnRole.PLATFORM: ("platform source_platform social_network المنصة منصة",),
    ColumnRole.IS_TIME_ESTIMATED: ("time_estimated is_time_estimated",),
    ColumnRole.LABEL_SOURCE: ("label_source labelled_by labeled_by مصدر_التصنيف",),
    ColumnRole.ANSWER: ("answer",),
    ColumnRole.NOTE: ("note", "notes remarks ملاحظة ملاحظات الملاحظات"),
    ColumnRole.CORRECTED_TEXT: ("corrected_text",),
    ColumnRole.REVIEWERS: ("reviewers",),
    ColumnRole.TARGETS: ("targets",),
    ColumnRole.LANGUAGE: ("lang language tweet_language اللغة",),
    ColumnRole.AUTHOR: (
        "username screen_name author.username user.username user.screen_name author.screen_name "
        "handle commenter_user_name author_display_name unique_id اسم_المستخدم",
        "author user account writer الكاتب المستخدم الحساب",
    ),
    ColumnRole.FOLLOWERS: (
        "followers followers_count follower_count author_followers user_followers "
        "user.followers_count author.public_metrics.followers_count المتابعون المتابعين "
        "عدد_المتابعين",
    ),
    ColumnRole.LIKES: (
        "likes like_count likes_count favorite_count favourite_count favorites "
        "num_likes digg_count public_metrics.like_count الإعجابات إعجابات عدد_الإعجابات",
    ),
    ColumnRole.RETWEETS: (
        "retweets retweet_count retweets_count reposts repost_count public_metrics.retweet_count "
        "إعادة_التغريد إعادات_التغريد",
    ),
    ColumnRole.IS_REPLY: ("is_reply",),
    ColumnRole.IS_RETWEET: ("is_retweet",),
    ColumnRole.TRUNCATED: ("truncated",),
    ColumnRole.CONTEXT: ("context quoted_text quote_body parent_text السياق",),
    ColumnRole.CLAIM: ("claim claims claim_text الادعاء ادعا",),
    ColumnRole.LINK: (
        "comment_url comment_link",
        "link url tweet_url tweet_link permalink الرابط رابط",
        "post_url video_url facebook_url",
    ),
}
_ROLE_AND_RANK_BY_NAME = {
    name: (role, preference)
    for role, preferences in _NAMES_BY_ROLE.items()
    for preference, names in enumerate(preferences)
    for name in build_name_set(names)
}
PARTIAL_MATCH_RANK = 9  # for a name that only contains a keyword, such as `clean_text`
_KEYWORDS_BY_ROLE = {
    ColumnRole.LABEL: build_name_set("label labels class annotation التصنيف تصنيف"),
    ColumnRole.TIME: build_name_set("date time timestamp تاريخ التاريخ"),
    ColumnRole.TEXT: build_name_set("text tweet نص النص التغريدة"),
}
_EXCLUSION_KEYWORDS = build_name_set(
    "id ids count length len url link type source confidence by time at date lang language user "
    "author account zone lead notes note comment reason agreement"
)
_PREDICTION_KEYWORDS = build_name_set(
    "predicted prediction predictions pred preds predict model guess auto automatic machine ai "
    "suggested suggestion suggestions pseudo weak gpt chatgpt llm bert classifier score prob "
    "probability "
    "proba queue المتوقع متوقع التوقع توقع التنبؤ النموذج الآلي آلي المقترح"
)
_SENTIMENT_KEYWORDS = build_name_set(
    "sentiment sentiments tone tonality polarity emotion emotions المشاعر مشاعر الانطباع النبرة"
)
_WRAPPER_PREFIX = re.compile(
    r"^(?:(?:data|meta|metadata|tweet|post|_source|fields|snippet|topLevelComment|record|node)\.)+"
)


@lru_cache(maxsize=4096)
def infer_role(name: str) -> tuple[ColumnRole, int] | None:
    """Return the role that `name` suggests and its rank (lower is more certain), or None."""
    if len(name) > 80:
        return None
    if get_question_id(name):
        return ColumnRole.LABEL, PARTIAL_MATCH_RANK
    if f"{RESPONSES_SUFFIX}." in name:  # the status or the users of Argilla's responses
        return (ColumnRole.LABEL_STATUS, 0) if name.endswith(STATUS_SUFFIX) else None
    name = repair_text(name).partition("(")[0]
    if exact_match := _ROLE_AND_RANK_BY_NAME.get(
        canonicalise_name(name)
    ) or _ROLE_AND_RANK_BY_NAME.get(canonicalise_name(_WRAPPER_PREFIX.sub("", name))):
        return exact_match
    tokens = set(tokenise_name(name))
    for role, keywords in _KEYWORDS_BY_ROLE.items():
        if tokens & keywords and not tokens & (_EXCLUSION_KEYWORDS - keywords) and len(tokens) <= 4:
            return role, PARTIAL_MATCH_RANK
    return None


def names_column(name: str, column_name: str) -> bool:
    """Return whether `name` spells `column_name`, or the tool's question that it answers."""
    key = canonicalise_name(name)
    return bool(key) and key in (
        canonicalise_name(column_name),
        canonicalise_name(get_question_id(column_name) or ""),
    )


def is_sentiment_name(name: str) -> bool:
    return not _SENTIMENT_KEYWORDS.isdisjoint(tokenise_name(name))


def get_role_rank(name: str, role: ColumnRole) -> int | None:
    role_match = infer_role(name)
    return role_match[1] if role_match and role_match[0] is role else None


def get_exact_role(name: str) -> ColumnRole | None:
    role_match = infer_role(name)
    return role_match[0] if role_match and role_match[1] < PARTIAL_MATCH_RANK else None


@lru_cache(maxsize=256)
def refers_to_model(name: str) -> bool:
    """Return whether `name`, a column name or a label source, indicates model output."""
    tokens = [token.rstrip("0123456789") for token in tokenise_name(name)]
    return not _PREDICTION_KEYWORDS.isdisjoint(tokens) or name.startswith(("p_", "signal_"))
