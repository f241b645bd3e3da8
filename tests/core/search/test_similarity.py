from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.search import full_text, similarity
from ghirbal_core.search.filtering import SortOrder, filter_items
from ghirbal_core.search.similarity import find_similar_labelled_items
from support.tweets import import_tweets

QUERY_TEXT = "الكهربا مقطوعة بالحارة من يومين"
SIMILAR_TEXT = "يومين والكهربا مقطوعه عن حارتنا"
LESS_SIMILAR_TEXT = "رجعت الكهربا عالحارة أخيرا"


def import_items(project, *rows):
    import_rows(project, "more.csv", rows)
    return project.get_items(project.index.ids[-len(rows) :])


def test_only_labelled_items_are_precedents_and_the_closest_comes_first(project):
    import_tweets(project, 30, ["normal"] * 30)
    rows = (
        InputRow(QUERY_TEXT, label="normal"),
        InputRow(LESS_SIMILAR_TEXT, label="hate"),
        InputRow(SIMILAR_TEXT, label="normal"),
    )
    query_item, *_ = import_items(project, *rows, InputRow(f"{QUERY_TEXT} والله"))
    matches = [
        (match.item.text, match.consensus.label)
        for match in find_similar_labelled_items(project, query_item)
    ]
    assert matches == [(SIMILAR_TEXT, "normal"), (LESS_SIMILAR_TEXT, "hate")]


def test_retweets_with_one_label_count_as_one_precedent(project):
    retweets = [InputRow(f"RT @user{index}: {SIMILAR_TEXT}", label="normal") for index in range(4)]
    import_tweets(project, 10, ["normal"] * 10)
    query_item, *_ = import_items(
        project, InputRow(QUERY_TEXT), *retweets, InputRow(SIMILAR_TEXT, label="hate")
    )
    assert [
        match.consensus.label for match in find_similar_labelled_items(project, query_item)
    ] == ["normal", "hate"]


def test_with_no_labels_or_no_words_there_are_no_precedents(project):
    query_item, wordless_item = import_items(
        project, InputRow(QUERY_TEXT), InputRow("https://example.org/a")
    )
    assert find_similar_labelled_items(project, query_item) == []
    import_tweets(project, 5, ["normal"] * 5)
    assert find_similar_labelled_items(project, wordless_item) == []


def test_among_many_labels_the_word_index_finds_the_closest(project, monkeypatch):
    monkeypatch.setattr(similarity, "LABELLED_SHORTLIST_SIZE", 20)
    import_tweets(project, 300, ["normal"] * 300)
    query_item, _ = import_items(
        project, InputRow(QUERY_TEXT), InputRow(SIMILAR_TEXT, label="hate")
    )
    full_text.update_word_index(project)
    assert find_similar_labelled_items(project, query_item)[0].item.text == SIMILAR_TEXT


def test_more_like_this_starts_with_the_item_and_keeps_to_the_other_filters(project, monkeypatch):
    monkeypatch.setattr(similarity, "SHORTLIST_SIZE", 20)
    import_tweets(project, 300)
    less_similar_item, similar_item, query_item = import_items(
        project,
        InputRow(LESS_SIMILAR_TEXT, label="normal"),
        InputRow(SIMILAR_TEXT),
        InputRow(QUERY_TEXT),
    )
    assert filter_items(project, ItemFilter(similar_to_id=query_item.id), SortOrder()).tolist() == [
        query_item.id,
        similar_item.id,
        less_similar_item.id,
    ]
    assert filter_items(
        project, ItemFilter(similar_to_id=query_item.id, label="normal"), SortOrder()
    ).tolist() == [less_similar_item.id]
