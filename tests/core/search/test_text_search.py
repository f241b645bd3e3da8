import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows, undo_import
from ghirbal_core.project.project import Project
from ghirbal_core.search import full_text
from ghirbal_core.search.filtering import filter_items
from ghirbal_core.search.matched_forms import MatchedForm, list_matched_forms
from ghirbal_core.search.suggestions import SuggestionKind, WordSuggestion, suggest_words
from ghirbal_core.utils.worker import WorkerProcess
from ghirbal_resources.messages import GhirbalError
from support.erasure import erase_items
from support.tweets import TEXTS, import_tweets


def import_texts(project, *texts):
    return import_rows(project, "tweets.csv", [InputRow(text) for text in texts])


def search_ids(project, query, **conditions):
    return filter_items(project, ItemFilter(query, **conditions)).tolist()


@pytest.mark.parametrize(
    ("query", "stored_text"),
    [
        ("احمد", "أحمد"),
        ("مدرسة", "مدرسه"),
        ("مستشفى", "مستشفي"),
        ("مسؤول", "مسئول"),
        ("كتاب", "كِتَابٌ"),
        ("جميل", "جمـــيل"),
        ("حلو", "حلووووو"),
        ("2024", "٢٠٢٤"),
        ("Coffee", "COFFEE"),
        ("كتاب", "الكتاب"),
        ("كتاب", "وبالكتاب"),
        ("الكتاب", "كتاب"),
        ("والكتاب", "للكتاب"),
        ("الكتاب", "بكتاب"),
        ("كتاب", "وكتابهم"),
        ("مدرسة", "بمدرستنا"),
        ("بلبنان", "لبنان"),
        ("لبناني", "للبناني"),
        ("للبناني", "اللبناني"),
        ("الحب", "حب"),
        ("للحب", "الحب"),
        ("بالدم", "الدم"),
        ("سوق", "عالسوق"),
    ],
)
def test_a_word_is_found_whatever_its_spelling_or_attached_particles(project, query, stored_text):
    import_texts(project, "صباح الخير", f"شفت {stored_text}، مبارح")
    assert search_ids(project, query) == [2]
    assert search_ids(project, stored_text) == [2]


@pytest.mark.parametrize(
    ("query", "other"),
    [
        ("وطن", "طن"),
        ("بلد", "ولد"),
        ("لد", "بلد"),
        ("الله", "له"),
        ("له", "الله"),
        ("عالم", "لم"),
        ("كتاب", "مكتبة"),
    ],
)
def test_a_word_that_only_looks_alike_is_not_found(project, query, other):
    import_texts(project, f"شفت {other} مبارح")
    assert search_ids(project, query) == []


def test_every_word_is_needed_and_quotation_marks_fix_their_order(project):
    import_texts(project, "قهوة الصبح", "الصبح، قهوة", "قهوة المسا")
    assert search_ids(project, "قهوة الصبح؟") == [1, 2]
    assert search_ids(project, '"قهوة الصبح"') == search_ids(project, "«قهوه الصبح»") == [1]


def test_mentions_emoji_hashtags_and_links_are_found(project):
    import_texts(
        project, "@Some_One مرحبا", "ورد🌹🌹", "#صباح_الخير", "شوف https://example.org/a.", "some"
    )
    assert search_ids(project, "@some_one") == search_ids(project, "some_one") == [1]
    assert search_ids(project, "🌹") == [2]
    assert search_ids(project, "#صباح_الخير") == search_ids(project, "خير") == [3]
    assert search_ids(project, "http://example.org/a") == [4]
    assert search_ids(project, "https://example.org/b") == []


def test_items_are_found_by_an_id_a_list_of_ids_or_a_tweets_link(project):
    import_tweets(project, 300)
    assert search_ids(project, " 1004 ") == search_ids(project, "١٠٠٤") == [5]
    assert search_ids(project, "https://example.org/someone/status/1004?s=20") == [5]
    assert search_ids(project, "1004, 1007\n1009") == [5, 8, 10]
    assert len(search_ids(project, " ".join(map(str, range(1100, 1400))))) == 200
    assert search_ids(project, "البيت 1004") == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tea OR coffee", [1, 2, 3]),
        ("tea أو milk | cake", [1, 2, 3, 4]),
        ("tea AND coffee", [1]),
        ("tea NOT coffee", [2]),
        ("tea -coffee", [2]),
        ("NOT tea", [3, 4]),
        ("NOT NOT tea", [1, 2]),
        ("milk tea OR cake", [2, 4]),
        ("milk (tea OR cake)", [2]),
        ("-(tea OR cake)", [3]),
        ("milk (tea OR", [2]),
        ("tea) OR () NOT", [1, 2]),
        ("OR", []),
        ('"tea OR coffee"', []),
        ("tea or coffee", []),
        ("tea-coffee", [1]),
        ('^tea* "', [1, 2]),
    ],
)
def test_operators_combine_words(project, query, expected):
    import_texts(project, "tea coffee", "tea milk", "coffee milk", "cake teapot")
    assert search_ids(project, query) == expected


def test_an_exact_search_has_no_other_forms_and_no_operators(project):
    import_texts(project, "لاجئ", "اللاجئين", "لاجئ OR نازح")
    assert search_ids(project, "لاجئ", is_exact=True) == [1, 3]
    assert search_ids(project, "لاجئ OR نازح", is_exact=True) == [3]


def test_matched_forms_are_listed_as_written_and_one_can_be_excluded(project):
    import_texts(project, "لاجئ", "اللاجئين", "اللاجئين هنا", "لاجئ مع اللاجئين", "لاجئة بعيدة")
    item_filter = ItemFilter("لاجئ NOT بعيدة", frozenset({"اللاجئين"}))
    assert filter_items(project, item_filter).tolist() == [1, 4]
    assert list_matched_forms(project, item_filter) == [
        MatchedForm("اللاجئين", 3, is_excluded=True),
        MatchedForm("لاجئ", 2, is_excluded=False),
    ]


def test_suggestions_come_from_the_project_and_omit_the_query_s_own_forms(project):
    import_tweets(project, 60)
    import_texts(project, *(f"{word} النازحين مخيم" for word in ("وصل", "غادر", "عاد")), "naz7in")
    suggestions = suggest_words(project, "نازح")
    assert suggestions[0] == WordSuggestion("naz7in", SuggestionKind.ARABIZI, 1)
    spellings = [suggestion.spelling for suggestion in suggestions]
    assert "مخيم" in spellings
    assert "النازحين" not in spellings


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from("\"'*^:()-+{}@_ \0؟ـالبوتNEAR1🌹«") | st.characters(), max_size=20))
def test_a_text_is_found_by_typing_it_and_nothing_typed_is_an_error(project, query):
    search_ids(project, query)
    text = f"كلمة {query}".encode(errors="replace").decode()
    import_texts(project, text)
    assert text in [
        item.text for item in project.get_items(search_ids(project, text, is_exact=True))
    ]


def test_an_overlong_query_is_refused(project):
    with pytest.raises(GhirbalError, match="up to 100 words"):
        search_ids(project, "كلمة " * 101)
    with pytest.raises(GhirbalError, match="up to 20 deep"):
        search_ids(project, "(" * 100_000)


def test_only_new_items_are_indexed_after_an_import(project):
    import_tweets(project, 20)
    assert [full_text.index_next_batch(project), full_text.index_next_batch(project)] == [20, 0]
    import_texts(project, "زيتون")
    assert full_text.index_next_batch(project) == 1
    assert search_ids(project, "زيتون") == [21]


def test_the_words_of_an_undone_import_are_not_found(project):
    report = import_texts(project, "زيتون")
    assert search_ids(project, "زيتون") == [1]
    undo_import(project, report.import_id)
    import_texts(project, "ليمون")
    assert (search_ids(project, "زيتون"), search_ids(project, "ليمون")) == ([], [2])


def test_copies_of_a_project_that_have_diverged_keep_their_own_words(tmp_path):
    paths = [tmp_path / "one.ghirbal", tmp_path / "two.ghirbal"]
    Project.create(paths[0]).close()
    shutil.copy(*paths)
    with Project(paths[0]) as one, Project(paths[1]) as two:
        import_texts(one, "زيتون")
        import_texts(two, "ليمون")
        assert (search_ids(one, "زيتون"), search_ids(two, "زيتون")) == ([1], [])
        assert full_text.index_next_batch(one) == 0


@pytest.mark.parametrize(
    "corrupt_file", [lambda path: path.unlink(), lambda path: path.write_text("x" * 999)]
)
def test_a_deleted_or_damaged_index_is_rebuilt(project, corrupt_file):
    import_texts(project, "زيتون")
    full_text.update_word_index(project)
    corrupt_file(full_text.get_word_index(project).path)
    assert search_ids(project, "زيتون") == [1]


def test_an_item_erased_while_it_is_being_indexed_leaves_no_word_on_the_disk(project):
    import_texts(project, "زيتون", "ليمون")

    def erase_then_run(run):
        erase_items(project, [1])
        run()

    full_text.index_next_batch(project, erase_then_run)
    files = [path for path in project.cache_directory.rglob("*") if path.is_file()]
    assert not any("يتون".encode() in path.read_bytes() for path in files)
    assert (search_ids(project, "زيتون"), search_ids(project, "ليمون")) == ([], [2])


def test_a_worker_and_a_search_may_index_the_same_items_at_once(project, monkeypatch):
    monkeypatch.setattr(full_text, "BATCH_SIZE", 8)
    import_tweets(project, 20)
    worker = WorkerProcess()

    def index_before_worker(run):
        full_text.update_word_index(project)
        worker.call_function(run)

    try:
        full_text.index_next_batch(project, index_before_worker)
    finally:
        worker.close()
    assert full_text.get_word_index(project).get_last_indexed_id() == 20
    assert search_ids(project, TEXTS[3]) == [4]
