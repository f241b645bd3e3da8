import pytest

from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.search.filtering import SortOrder, filter_items
from ghirbal_models.pack import Pack
from ghirbal_resources.messages import GhirbalError

LEVANTINE_TEXTS = [
    "شو بدك تعمل هلق؟ والله كتير منيح هيك",
    "ليش هيك عم تحكي يا زلمة، بدي روح عالبيت",
]
OTHER_TEXTS = [
    "أعلنت الوزارة اليوم عن خطة جديدة لتطوير شبكة النقل العام",
    "انت عايز ايه دلوقتي؟ ده كلام مش كويس خالص",
    "See you at the market tomorrow",
]
ROWS = [InputRow(text) for text in LEVANTINE_TEXTS + OTHER_TEXTS]


def test_an_import_can_keep_only_levantine_texts_and_counts_the_rest(project):
    report = import_rows(project, "mixed", ROWS, levantine_only=True)
    assert [item.text for item in project.get_items(project.index.ids)] == LEVANTINE_TEXTS
    assert (report.added_count, report.non_levantine_count, report.rejected_count) == (2, 3, 0)


def test_browse_filters_by_dialect_as_the_import_would(project):
    import_rows(project, "mixed", ROWS)
    finish_scoring(project)
    assert filter_items(project, ItemFilter(levantine=True), SortOrder()).tolist() == [1, 2]
    assert filter_items(project, ItemFilter(levantine=False), SortOrder()).tolist() == [3, 4, 5]


def test_a_pack_that_has_no_dialect_head_refuses_instead_of_dropping_everything(
    project, monkeypatch
):
    monkeypatch.setattr(Pack, "levantine", lambda pack, features: None)
    with pytest.raises(GhirbalError, match="cannot tell"):
        import_rows(project, "mixed", ROWS, levantine_only=True)
    assert project.get_imports() == []
