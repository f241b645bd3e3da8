import pytest

from ghirbal_core.formats.readers.file_reader import read_pasted_text
from ghirbal_models.task import HATE
from ghirbal_resources.messages import GhirbalError

TEXT_A, TEXT_B, TEXT_C = (
    "الطقس حلو كتير اليوم بالضيعة",
    "تأخر الباص ساعة كاملة عن موعده",
    "حكيك بلا طعمة يا زلمة",
)
BODY = f"11,{TEXT_A},normal\n12,{TEXT_B},\n13,{TEXT_C},hate\n"
CLEAN_CSV = "id,text,label\n" + BODY
EXPECTED = [("11", TEXT_A, "normal"), ("12", TEXT_B, None), ("13", TEXT_C, "hate")]
EQUIVALENT_CONTENTS = {
    "semicolons": CLEAN_CSV.replace(",", ";"),
    "tabs": CLEAN_CSV.replace(",", "\t"),
    "bars": CLEAN_CSV.replace(",", "|"),
    "arabic commas": CLEAN_CSV.replace(",", "،"),
    "stated separator": "sep=;\n" + CLEAN_CSV.replace(",", ";"),
    "windows line ends": CLEAN_CSV.replace("\n", "\r\n"),
    "doubled returns": CLEAN_CSV.replace("\n", "\r\r\n"),
    "old mac line ends": CLEAN_CSV.replace("\n", "\r"),
    "no last line end": CLEAN_CSV.rstrip(),
    "spaces after separators": CLEAN_CSV.replace(",", ", "),
    "trailing separators": CLEAN_CSV.replace("\n", ",\n"),
    "trailing separators below the header": "id,text,label\n" + BODY.replace("\n", ",\n"),
    "everything quoted": '"' + CLEAN_CSV.replace(",", '","').replace("\n", '"\n"')[:-1],
    "gaps": CLEAN_CSV.replace("\n", "\n\n  \n,,\n"),
    "a title": "تقرير الأسبوع\n\n" + CLEAN_CSV,
    "a title like a name": "Tweets\n" + CLEAN_CSV,
    "details above": "Source,archive\nDate,2024-03-20\nComment,none\n,,\n" + CLEAN_CSV,
    "a total": CLEAN_CSV + "المجموع,,\n",
    "a code fence": f"```csv\n{CLEAN_CSV}```\n",
    "no header": BODY,
    "no header, under a title": "تقرير الأسبوع\n\n" + BODY,
    "arabic names": "رقم التغريدة,نصّ التغريدة,التصنيف\n" + BODY,
    "names in words": " Tweet ID ,Tweet Text,Final Label\n" + BODY,
    "unfamiliar names": "id,utterance,judgement\n" + BODY,
    "labels typed with no heading": "id,text\n" + BODY.replace(",\n", "\n"),
    "a short row": CLEAN_CSV.replace(",\n", "\n"),
    "a repeated header": CLEAN_CSV.replace("13,", "\ufeffid,text,label\n13,"),
    "a row count from pandas": (
        f",id,text,label\n0,11,{TEXT_A},0\n1,12.0,{TEXT_B},\n2,13,{TEXT_C},1.0\n"
    ),
}


@pytest.mark.parametrize("name", ["tweets.csv", "tweets.txt"])
@pytest.mark.parametrize("form", EQUIVALENT_CONTENTS)
def test_a_table_reads_the_same_however_it_is_saved(read_content, form, name):
    result = read_content(EQUIVALENT_CONTENTS[form], name)
    assert (result.triples, result.rejected_lines) == (EXPECTED, [])


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1256", "iso8859-6"]
)
def test_the_usual_encodings_are_read(read_content, encoding):
    assert read_content(CLEAN_CSV.encode(encoding)).triples == EXPECTED


def test_a_little_arabic_among_many_links_is_still_arabic(read_content):
    content = "text,link\n" + f"{TEXT_A},{'https://example.org/status/' * 60}\n" * 5
    assert read_content(content.encode("cp1256")).texts == [TEXT_A] * 5


def test_damaged_utf8_is_refused_and_not_read_as_gibberish(read_content):
    with pytest.raises(GhirbalError, match="mixes encodings"):
        read_content(CLEAN_CSV.encode() + b"14,\xff,\n" + BODY.encode())


def test_letters_that_a_spreadsheet_turned_into_question_marks_are_reported(read_content):
    assert "letters were lost" in read_content("text\n???? ????? ???\n").notices


@pytest.mark.parametrize(
    "lines",
    [
        [
            TEXT_A,
            f"{TEXT_B}, {TEXT_C}",
            f'"{TEXT_C}"',
            f'"{TEXT_A}',
            f" {TEXT_B} ",
            "نص",
            "\u200f@user مرحبا",
        ],
        [f"{TEXT_A}, {TEXT_B}", f"{TEXT_B}, {TEXT_C}", f"{TEXT_C}, {TEXT_A}"],
        ["كيف الوضع، عادي", "شو رأيك، عادي"],
        ["كيف الوضع, عادي"],
        ["{قول مأثور} للحفظ", TEXT_A],
        ['{"قول مأثور"} للحفظ', TEXT_A],
        ["[صورة] " + TEXT_A, TEXT_B],
        ["BMW سيارة غالية", TEXT_A],
        ["<html> وسم", TEXT_A],
        ["hello", TEXT_A, TEXT_B],
        [f"{TEXT_A}\u2028{TEXT_B}\x0c{TEXT_C}\x85", TEXT_A],
    ],
)
def test_each_line_of_plain_text_is_kept_as_it_stands(read_content, lines):
    assert read_content("\n".join(lines), "tweets.txt").triples == [
        (None, line, None) for line in lines
    ]


def test_a_single_column_keeps_commas_whether_or_not_they_are_quoted(read_content):
    result = read_content(f'text\n{TEXT_A}, {TEXT_B}\n"{TEXT_B}, {TEXT_C}"\n""\ntext\n')
    assert result.texts == [f"{TEXT_A}, {TEXT_B}", f"{TEXT_B}, {TEXT_C}", "", "text"]


@pytest.mark.parametrize(
    "content",
    [
        f"id,text,label\n1,{TEXT_A}, {TEXT_B},hate\n2,{TEXT_B}, {TEXT_C},normal\n",
        f"label,text\nhate,{TEXT_A}, {TEXT_B}\nnormal,{TEXT_B}, {TEXT_C}\n",
        f"text,label\n{TEXT_A}, {TEXT_B},hate\n{TEXT_B}, {TEXT_C},normal\n",
    ],
)
def test_unquoted_commas_stay_in_the_only_column_of_prose(read_content, content):
    result = read_content(content)
    assert (result.texts, result.labels) == (
        [f"{TEXT_A}, {TEXT_B}", f"{TEXT_B}, {TEXT_C}"],
        ["hate", "normal"],
    )


def test_a_row_whose_cells_do_not_fit_the_columns_is_rejected_by_its_line(read_content):
    result = read_content(
        f'id,text,note\n1,"{TEXT_A}\n{TEXT_B}",\n2,{TEXT_A},{TEXT_B},{TEXT_C}\n3,{TEXT_C},\n{TEXT_B}\n'
    )
    assert (result.texts, result.rejected_lines) == ([f"{TEXT_A}\n{TEXT_B}", TEXT_C], [4, 6])


def test_a_quote_that_is_never_closed_consumes_no_rows(read_content):
    result = read_content(f'id,text\n1,"{TEXT_A}\n2,{TEXT_B}\n3,"{TEXT_C}, {TEXT_A}"\n')
    assert result.texts == [f'"{TEXT_A}', TEXT_B, f"{TEXT_C}, {TEXT_A}"]
    assert [row.line for row in result.rows] == [2, 3, 4]


def test_bare_quotes_that_happen_to_pair_up_merge_no_rows(read_content):
    result = read_content(
        f'"{TEXT_A}\tnormal\n{TEXT_B}\tnormal\n{TEXT_C}"\thate\n"{TEXT_B}"\thate\n', "tweets.tsv"
    )
    assert result.texts == [f'"{TEXT_A}', TEXT_B, f'{TEXT_C}"', f'"{TEXT_B}"']


def test_a_quoted_tsv_stays_quoted_when_its_last_line_is_cut(read_content):
    result = read_content(
        f'text\tlabel\n"{TEXT_A}\n{TEXT_B}"\thate\n"قال ""لا"""\tnormal\n"{TEXT_C}', "tweets.tsv"
    )
    assert result.texts[:2] == [f"{TEXT_A}\n{TEXT_B}", 'قال "لا"']


def test_quotes_escaped_with_a_backslash_are_read(read_content):
    assert read_content('id,text\n1,"قال \\"لا\\", ومشى"\n').texts == ['قال "لا", ومشى']


def test_labels_after_only_a_few_lines_are_found(read_content):
    assert read_content(f"{TEXT_A}\n{TEXT_B}\thate\n{TEXT_C}\n{TEXT_A}\n", "tweets.txt").labels == [
        None,
        "hate",
        None,
        None,
    ]


def test_a_first_row_is_no_header_for_one_cell_that_is_like_a_name(read_content):
    assert read_content(f"{TEXT_A},normal,comment\n{TEXT_B},hate,reply\n").texts == [TEXT_A, TEXT_B]


def test_the_row_numbers_that_r_writes_shift_no_column(read_content):
    result = read_content(
        f'"text","label"\n"1","{TEXT_A}","hate"\n"2","{TEXT_B}","normal"\n"3","{TEXT_C}","hate"\n'
    )
    assert result.triples == [
        (None, TEXT_A, "hate"),
        (None, TEXT_B, "normal"),
        (None, TEXT_C, "hate"),
    ]


def test_a_row_with_no_text_is_still_a_row(read_content):
    assert read_content(f"id,text\n1,\n2,{TEXT_A}\n").triples == [
        ("1", "", None),
        ("2", TEXT_A, None),
    ]


def test_twarc_csv_gives_the_text_that_its_json_would(read_content):
    (row,) = read_content(
        f"id,text,author.username,lang\n5,{TEXT_A}\\n&amp; {TEXT_B},reader_1,ar\n"
    ).rows
    assert (row.text, row.details.author) == (f"{TEXT_A}\n& {TEXT_B}", "reader_1")


def test_pasted_text_may_be_lines_or_cells_from_a_spreadsheet():
    first, second, _notice = read_pasted_text(f"{TEXT_A}\r\n\r\n{TEXT_B} \ud83d", HATE)
    assert (first.text, second.text) == (TEXT_A, f"{TEXT_B} \ufffd")
    rows = read_pasted_text(f'"{TEXT_A}\n{TEXT_B}"\thate\r\n{TEXT_C}\tnormal\r\n', HATE)
    assert [(row.text, row.label) for row in rows] == [
        (f"{TEXT_A}\n{TEXT_B}", "hate"),
        (TEXT_C, "normal"),
    ]


@pytest.mark.parametrize(("last_row", "row_count"), [("Total,1", 2), ("Total,0", 3)])
def test_a_sum_of_the_labels_is_not_a_post(read_content, last_row, row_count):
    content = f"text,label\n{TEXT_A},0\n{TEXT_B},1\n{last_row}\n"
    assert len(read_content(content).rows) == row_count
