import pytest

from ghirbal_core.domain.rows import ItemMetadata, ReadOptions
from ghirbal_core.formats.readers.file_reader import preview_file, preview_pasted_text
from ghirbal_core.formats.streams.input_files import InputFile
from ghirbal_core.formats.values.errors import AmbiguousColumnError, UnknownLabelError
from ghirbal_models.task import ABUSE, HATE, Task
from ghirbal_resources.messages import GhirbalError

TEXT_A, TEXT_B = "الطقس حلو كتير اليوم بالضيعة", "حكيك بلا طعمة يا زلمة"


@pytest.mark.parametrize(
    "content",
    [
        f"text,full_text\nالطقس…,{TEXT_A}\n{TEXT_B},\n",
        f"tweet,content\n501,{TEXT_A}\n502,{TEXT_B}\n",
        f"text,comment\n{TEXT_A},{TEXT_B} {TEXT_B}\n{TEXT_B},{TEXT_A} {TEXT_A}\n",
        f"clean_text,raw_text_length\n{TEXT_A},5\n{TEXT_B},5\n",
        f"who,said,where\nقارئ,{TEXT_A},https://example.org/1\nكاتب,{TEXT_B},https://example.org/2\n",
        f"tweet,{TEXT_A}\ntweet,{TEXT_B}\ntweet,{TEXT_A} {TEXT_B}\n",
    ],
)
def test_the_text_column_is_found_by_name_or_content(read_content, content):
    assert read_content(content).texts[:2] == [TEXT_A, TEXT_B]


def test_two_columns_of_prose_are_ambiguous(read_content):
    content = f"first,second\n{TEXT_A},{TEXT_B}\n{TEXT_B},{TEXT_A}\n"
    with pytest.raises(AmbiguousColumnError, match="first, second"):
        read_content(content)
    assert read_content(content, text_column="Second").texts == [TEXT_B, TEXT_A]
    assert read_content(content, text_column="1").texts == [TEXT_A, TEXT_B]


@pytest.mark.parametrize("content", ["id,label\n1,hate\n2,normal\n", "label\nhate\nnormal\n"])
def test_a_table_with_no_texts_is_refused(read_content, content):
    with pytest.raises(AmbiguousColumnError, match="No column"):
        read_content(content)


def test_a_column_that_is_not_there_is_named_with_those_that_are(read_content):
    with pytest.raises(GhirbalError, match=r"no column “body”.*id, text"):
        read_content(f"id,text\n1,{TEXT_A}\n", text_column="body")


@pytest.mark.parametrize(
    ("spelling", "label"),
    [
        *[(value, "hate") for value in (" HATE ", "Hate speech", "1", "1.0", "١", "TRUE", "نعم")],
        *[
            (value, "hate")
            for value in ("كراهيه", "خطابُ كراهية", "\u200fكراهية", "['hate']", "hate.")
        ],
        *[(value, "normal") for value in ("0", "٠", "no", "عادى", "NOT_HS", "non-hateful")],
        *[(value, None) for value in ("", " ", "NaN", "n/a")],
    ],
)
def test_the_usual_spellings_of_labels_are_read(read_content, spelling, label):
    assert read_content(f"text,label\n{TEXT_A},{spelling}\n").labels == [label]


@pytest.mark.parametrize(
    ("task", "spelling"),
    [(HATE, "maybe"), (HATE, "-1"), (HATE, "2"), (HATE, "0.1"), (ABUSE, "1"), (ABUSE, "not hate")],
)
def test_an_unknown_label_is_named_with_its_line(read_content, task, spelling):
    with pytest.raises(UnknownLabelError, match=f"line 3: “{spelling}”"):
        read_content(f"text,label\n{TEXT_A},hate\n{TEXT_B},{spelling}\n", task=task)


def test_a_label_map_overrides_the_usual_spellings(read_content):
    content = f"text,label\n{TEXT_A},0\n{TEXT_B},1.0\n{TEXT_A},Spam\n"
    result = read_content(content, label_map={"0": "hate", "1": "عادي", "spam": ""})
    assert result.labels == ["hate", "normal", None]
    with pytest.raises(GhirbalError, match="“rude” is not one of the labels"):
        read_content(content, label_map={"0": "rude"})


def test_a_users_own_labels_stay_apart_however_alike(read_content):
    task = Task("own", ("+", "-", "C", "C++", "NA", "Café"), ("-",))
    spellings = ["+", "-", "c", "C++", "NA", "cafe\u0301"]
    content = "text,label\n" + "".join(f"{TEXT_A},{value}\n" for value in spellings)
    assert read_content(content, task=task).labels == list(task.labels)


@pytest.mark.parametrize(
    "name", ["isHate", "target", "ANOMALY", "Label (0 = normal / 1 = hate)", "هل فيها كراهية؟"]
)
def test_zero_and_one_are_labels_under_a_name_that_says_so(read_content, name):
    assert read_content(f"text,verified,{name}\n{TEXT_A},1,0\n{TEXT_B},0,1\n").labels == [
        "normal",
        "hate",
    ]


def test_zero_and_one_under_any_other_name_are_not_labels(read_content):
    assert read_content(f"text,verified,hate_free\n{TEXT_A},1,0\n{TEXT_B},0,1\n").labels == [
        None,
        None,
    ]


def test_with_no_header_a_count_of_the_rows_is_no_label(read_content):
    assert read_content(f"1,{TEXT_A}\n2,{TEXT_B}\n").triples == [
        ("1", TEXT_A, None),
        ("2", TEXT_B, None),
    ]
    assert read_content(f"{TEXT_A},0\n{TEXT_B},1\n").labels == ["normal", "hate"]


def test_numbers_for_three_labels_need_a_label_map(read_content):
    with pytest.raises(UnknownLabelError):
        read_content(f"{TEXT_A},2\n{TEXT_B},0\n", task=ABUSE)


@pytest.mark.parametrize("name", ["predicted", "Model label", "gpt4_label", "التصنيف المتوقع"])
def test_a_models_column_is_not_read_as_labels(read_content, name):
    assert read_content(f"text,{name}\n{TEXT_A},normal\n{TEXT_B},hate\n").labels == [None, None]


def test_exported_predictions_are_refused_even_when_asked_for(read_content):
    with pytest.raises(GhirbalError, match="a model's guesses"):
        read_content(f"text,predicted\n{TEXT_A},hate\n", label_column="predicted")


def test_a_label_whose_source_is_a_model_is_left_out(read_content):
    result = read_content(f"text,label,label_source\n{TEXT_A},hate,model\n{TEXT_B},hate,reviewer\n")
    assert result.labels == [None, "hate"]
    assert "a model gave" in result.notices


def test_sentiments_are_not_labels_but_a_category_with_hate_in_it_is(read_content):
    assert read_content(f"text,sentiment\n{TEXT_A},neutral\n{TEXT_B},negative\n").labels == [
        None,
        None,
    ]
    with pytest.raises(UnknownLabelError, match="fine"):
        read_content(f"text,category\n{TEXT_A},fine\n{TEXT_A},fine\n{TEXT_B},hate\n")


def test_a_note_is_never_taken_for_a_label(read_content):
    assert read_content(f"text,label,note\n{TEXT_A},,hate\n").labels == [None]


def test_two_label_columns_that_disagree_are_ambiguous(read_content):
    content = f"text,first,second\n{TEXT_A},normal,hate\n{TEXT_B},hate,hate\n"
    with pytest.raises(AmbiguousColumnError, match="--label-column"):
        read_content(content)
    assert read_content(content, label_column="3").labels == ["hate", "hate"]


def test_a_column_with_some_unknown_labels_is_still_a_candidate(read_content):
    with pytest.raises(AmbiguousColumnError):
        read_content(
            f"{TEXT_A}\tNOT_OFF\tNOT_HS\n{TEXT_A}\tNOT_OFF\tNOT_HS\n{TEXT_B}\tOFF\tNOT_HS\n",
            "a.txt",
        )


def test_a_label_column_that_is_ignored_is_reported(read_content):
    assert (
        "“second opinion”"
        in read_content(f"text,label,second opinion\n{TEXT_A},normal,hate\n").notices
    )


def test_without_a_task_labels_are_ignored(read_content):
    assert read_content(f"text,label\n{TEXT_A},maybe\n", task=None).labels == [None]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("007", "007"),
        ("12.0", "12"),
        ("١٢", "12"),
        ("12e45", "12e45"),
        ("'1500000000000000123", "1500000000000000123"),
        ('"=""1500000000000000123"""', "1500000000000000123"),
        ("1.5E+18", None),
        ('"1,50001E+18"', None),
        ("1.5000000000000003e+18", None),
        ("1500000000000000256.0", None),
    ],
)
def test_an_id_is_exact_or_absent(read_content, cell, expected):
    result = read_content(f"id,text\n{cell},{TEXT_A}\n")
    assert result.rows[0].source_id == expected
    assert ("rounded" in result.notices) == (expected is None)


def test_ids_that_all_end_in_a_spreadsheets_zeros_are_left_out(read_content):
    result = read_content(f"id,text\n1523456789012120000,{TEXT_A}\n1523456789012870000,{TEXT_B}\n")
    assert [row.source_id for row in result.rows] == [None, None]


def test_metadata_is_kept(read_content):
    (row,) = read_content(
        "headline,claim,lang,User Name,followers,likeCount,retweets,is_retweet\n"
        f'{TEXT_A},{TEXT_B},ar,reader_1,"1,200",1.5K,٣,no\n'
    ).rows
    assert row.details == ItemMetadata(
        "ar", "reader_1", 1200, 1500, 3, is_retweet=False, context=TEXT_B
    )


def test_a_preview_shows_what_the_user_must_resolve(write_file):
    path = write_file(
        f"first,second,label,date\n{TEXT_A},{TEXT_B},spam,1/2/2024\n{TEXT_B},{TEXT_A},0,3/4/2024\n",
        "a.csv",
    )
    initial_preview = preview_file(InputFile(path, path.name), HATE)
    assert (initial_preview.text_column, len(initial_preview.column_errors)) == (None, 1)
    assert (initial_preview.labels["spam"], initial_preview.ambiguous_date) == (None, "1/2/2024")
    assert initial_preview.rows[0] == (TEXT_A, TEXT_B, "spam", "1/2/2024")
    options = ReadOptions(initial_preview.columns[1], label_map={"spam": "hate"}, day_first=True)
    resolved_preview = preview_file(InputFile(path, path.name), HATE, options)
    assert (
        resolved_preview.text_column,
        resolved_preview.column_errors,
        resolved_preview.ambiguous_date,
    ) == ("second", (), None)
    assert resolved_preview.labels == {"spam": "hate", "0": "normal"}


def test_an_empty_choice_disables_a_column():
    table_preview = preview_pasted_text(
        f"id,text,label\n1,{TEXT_A},x\n", HATE, ReadOptions(None, "", "")
    )
    assert (table_preview.text_column, table_preview.label_column, table_preview.id_column) == (
        "text",
        None,
        None,
    )
