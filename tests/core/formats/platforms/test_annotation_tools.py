"""A guess is never a label, and a person's label or answer is never dropped."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ghirbal_core.formats.values.errors import UnknownLabelError
from ghirbal_models.task import Task
from ghirbal_resources.messages import GhirbalError

TEXT_A, TEXT_B = "الطقس حلو كتير اليوم بالضيعة", "حكيك بلا طعمة يا زلمة"
SENTIMENT_TASK = Task("own", ("neutral", "negative"), ("negative",))


@pytest.mark.parametrize(
    "extra_fields", [{"meta": {"score": 0.9}}, {"_timestamp": 1}, {"options": 1}]
)
def test_a_key_that_prodigy_also_uses_drops_no_label(read_content, extra_fields):
    assert read_content([{"text": TEXT_B, "label": "hate"} | extra_fields], "a.jsonl").labels == [
        "hate"
    ]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"responses": [{"values": {"label": {"value": "hate"}}, "status": "submitted"}]}, "hate"),
        ({"responses": [{"values": {"label": {"value": "hate"}}, "status": "draft"}]}, None),
        ({"responses": {"label": [{"value": "hate"}]}, "status": "pending"}, None),
        ({"suggestions": {"label": {"value": "hate"}}}, None),
    ],
)
def test_argilla_gives_only_submitted_responses(read_content, fields, expected):
    assert read_content([{"fields": {"text": TEXT_B}} | fields], "a.jsonl").labels == [expected]


def test_argillas_statuses_apply_in_csv_and_parquet(read_content):
    header = "text,label.responses,label.responses.status,label.suggestion"
    csv_result = read_content(f"{header}\n{TEXT_B},['hate' 'normal'],['draft' 'submitted'],hate\n")
    columns = [[TEXT_B], [["hate", "normal"]], [["draft", "submitted"]], ["hate"]]
    pq.write_table(pa.table(columns, header.split(",")), stream := io.BytesIO())
    assert csv_result.labels == read_content(stream.getvalue(), "a.parquet").labels == ["normal"]
    assert "not submitted" in csv_result.notices


@pytest.mark.parametrize("name", ["Sentiment", "sentiment_label", "Tone", "المشاعر"])
def test_a_neutral_sentiment_is_not_the_label_normal(read_content, name):
    assert read_content(f"text,{name}\n{TEXT_A},neutral\n").labels == [None]


def test_a_vendors_sentiment_is_no_label_even_for_a_sentiment_task(read_content):
    content = f"Full Text,Sentiment,Reach\n{TEXT_B},negative,10\n"
    assert read_content(content, task=SENTIMENT_TASK).labels == [None]
    assert read_content(f"text,sentiment\n{TEXT_B},negative\n", task=SENTIMENT_TASK).labels == [
        "negative"
    ]
    with pytest.raises(GhirbalError, match="a model's guesses"):
        read_content(content, task=SENTIMENT_TASK, label_column="Sentiment")


def test_label_sleuth_asks_for_a_category_when_none_is_a_label(read_content):
    content = (
        "category_name,text,label,label_type\n"
        f"rude,{TEXT_B},True,Standard\nrude,{TEXT_A},False,Standard\n"
    )
    with pytest.raises(UnknownLabelError, match="rude"):
        read_content(content)
    assert read_content(content, label_map={"rude": "hate"}).labels == ["hate", "normal"]


def test_a_flag_for_hate_is_preferred_to_one_for_offence(read_content):
    assert read_content(f"text,is_off,is_hate\n{TEXT_B},1,0\n").labels == ["normal"]
    assert read_content(f"text,comments_off\n{TEXT_B},1\n").labels == [None]


def test_an_unknown_value_under_is_off_stops_the_import(read_content):
    with pytest.raises(UnknownLabelError, match="maybe"):
        read_content(f"text,is_off\n{TEXT_A},maybe\n{TEXT_B},1\n")


def test_doccanos_record_number_is_not_an_id_in_csv(read_content):
    assert read_content(f"id,text,label,Comments\n1,{TEXT_B},hate,[]\n").triples == [
        (None, TEXT_B, "hate")
    ]


def test_label_studios_minimal_json_gives_each_ticked_choice(read_content):
    record = {"text": TEXT_B, "id": 1, "annotation_id": 1, "lead_time": 2}
    result = read_content([record | {"label": {"choices": ["hate", "normal"]}}], "a.jsonl")
    assert result.triples == [(None, TEXT_B, "hate"), (None, TEXT_B, "normal")]


def test_a_prediction_in_label_studios_storage_is_not_a_label(read_content):
    result = [{"from_name": "label", "value": {"choices": ["hate"]}}]
    record = {"result": result, "model_version": "1", "task": {"data": {"text": TEXT_B}}}
    assert read_content(record, "1.json").labels == [None]


def test_ghirbals_own_columns_are_read(read_content):
    (row,) = read_content(
        "id,text,label,label_source,note,targets,corrected_text,reviewers\n"
        f"1,{TEXT_B},hate,reviewer,ticket 4472,sect; women,{TEXT_A},Amal; Basel\n"
    ).rows
    assert (row.note, row.corrected_text) == ("ticket 4472", TEXT_A)
    assert row.answers == {"targets": ("sect", "women")}
    assert (row.label_source, row.reviewers) == ("reviewer", ("Amal", "Basel"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"text,category\n{TEXT_B},hate;rumour\n"),
        ("a.jsonl", [{"text": TEXT_B, "category": ["hate", "rumour"]}]),
        (
            "a.jsonl",
            [
                {
                    "fields": {"text": TEXT_B},
                    "responses": {"category": [{"value": ["hate", "rumour"]}]},
                }
            ],
        ),
        (
            "a.jsonl",
            [
                {
                    "data": {"text": TEXT_B},
                    "annotations": [
                        {
                            "result": [
                                {"from_name": "category", "value": {"choices": ["hate", "rumour"]}}
                            ]
                        }
                    ],
                }
            ],
        ),
    ],
)
def test_a_further_question_is_the_column_named_by_its_id(read_content, name, content):
    (row,) = read_content(content, name, question_ids=("category",)).rows
    assert (row.label, row.answers) == (None, {"category": ("hate", "rumour")})


def test_an_answer_that_first_appears_late_is_not_lost(read_content):
    records = [{"text": TEXT_A}] * 1100 + [{"text": TEXT_B, "topic": "rumour"}]
    assert read_content(records, "a.jsonl", question_ids=("topic",)).rows[-1].answers == {
        "topic": ("rumour",)
    }
