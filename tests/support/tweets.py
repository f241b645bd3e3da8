"""Synthetic tweets, and helpers that populate and read a project."""

from itertools import product

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows

_SUBJECTS = ["جاري", "أخي", "صاحبي", "خالتي", "المعلم", "الطبيب", "السائق", "البقال"]
_VERBS = ["زار", "رتب", "صور", "وصف", "رسم", "نظف", "دهن", "فتح"]
_OBJECTS = ["البيت", "الدكان", "السوق", "البستان", "المطبخ", "المكتب", "السطح", "الملعب"]
_TIMES = ["اليوم", "مبارح", "الصبح", "المسا", "بالعطلة", "بالشتي", "بالصيف", "بكير"]
TEXTS = [" ".join(words) for words in product(_SUBJECTS, _VERBS, _OBJECTS, _TIMES)]


def import_tweets(project, count, labels=(), start=0, reviewer=None):
    """Import `count` distinct tweets with ids. The first of them get `labels`."""
    padded_labels = [*labels, *[None] * count]
    rows = [
        InputRow(
            TEXTS[start + index],
            str(1000 + start + index),
            label=padded_labels[index],
            line=index + 1,
        )
        for index in range(count)
    ]
    return import_rows(project, "tweets.csv", rows, reviewer)


def snapshot_project(project):
    """Return each item's consensus and decision UUIDs, under keys that are equal across copies."""
    items = project.get_items(project.index.ids)
    consensus_by_id = project.get_consensus(project.index.ids)
    return {
        (item.source_id, item.text): (
            consensus_by_id[item.id],
            frozenset(decision.uuid for decision in project.get_decisions(item.id)),
        )
        for item in items
    }


def get_labels(project):
    consensus_by_id = project.get_consensus(project.index.ids)
    return [consensus_by_id[item_id].label for item_id in project.index.ids]


def get_targets(project, item_id):
    return project.get_consensus([item_id], "targets")[item_id].options
