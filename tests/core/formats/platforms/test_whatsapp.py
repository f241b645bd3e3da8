import pytest

from ghirbal_core.formats.values.errors import AmbiguousDateError
from ghirbal_resources.messages import GhirbalError

TEXT_A, TEXT_B = "الطقس حلو كتير اليوم بالضيعة", "حكيك بلا طعمة: يا زلمة"
ANDROID, IPHONE = "14/03/24, 21:05 - ", "[14/03/2024, 21:05:00] "


@pytest.mark.parametrize(
    "header",
    [
        ANDROID,
        IPHONE,
        "3/14/24, 9:05\u202fPM - ",
        "14/3/24 9:05 p.\xa0m. - ",
        "14.03.24, 21:05 - ",
        "14/03/24 21.05 - ",
        "14-03-2024 21:05 - ",
        "2024-03-14, 9:05 p.m. - ",
        "14/03/2024 à 21:05 - ",
        "14.03.2024 ÖS 9:05 - ",
        "14\u200f/3\u200f/2024، 9:05 م - ",
        "\u200f[١٤\u200f/٣\u200f/٢٠٢٤، ٩:٠٥:٠٠ م] ",
        "\u200e[3/14/24, 9:05:00\u202fPM] ",
        "[21:05, 14/03/2024] ",
    ],
)
@pytest.mark.parametrize(
    "sender", ["عضو 1", "\u202a+962 7 0000 0000\u202c", '~\u202fAbu "Example"']
)
def test_the_date_and_sender_are_removed_in_every_locale(read_content, header, sender):
    result = read_content(
        f"{header}{sender}: {TEXT_A}\n\n{TEXT_B}\n{header}{sender}: {TEXT_B}\n", "a.txt"
    )
    assert result.texts == [f"{TEXT_A}\n\n{TEXT_B}", TEXT_B]
    assert result.times == ["2024-03-14T21:05:00Z"] * 2


@pytest.mark.parametrize(
    "line",
    [
        f"{ANDROID}Messages and calls are end-to-end encrypted. Tap to learn more.",
        f'{ANDROID}عضو 1 changed the subject from "الحي" to "الحي: أخبار"',
        *(
            f"{ANDROID}عضو 1: {body}"
            for body in (
                *("<Media omitted>", "<Médias omis>", "<تم استبعاد الوسائط>", "null", ""),
                *("This message was deleted", "\u200fتم حذف هذه الرسالة", "Missed voice call"),
                "\u200eIMG-20240314-WA0001.jpg (الملف مرفق)",
                "Example Person.vcf (file attached)",
                "location: https://maps.google.com/?q=31.95,35.91",
            )
        ),
        *(
            f"{IPHONE}الحي: {body}"
            for body in (
                "\u200eMessages and calls are end-to-end encrypted.",
                "\u200fالرسائل والمكالمات مشفرة تمامًا بين الطرفين.",
                *("\u200eعضو 1 added you", "\u200eimage omitted", "\u200fلم يتم إدراج الصورة"),
                "\u200fغادر \u2068عضو 1\u2069",
                "\u200e<attached: 00000012-PHOTO-2024-03-14-21-05-00.jpg>",
                "تقرير.pdf • \u200e3 pages \u200edocument omitted",
            )
        ),
    ],
)
def test_a_notice_or_placeholder_is_counted_and_is_not_a_post(read_content, line):
    header = ANDROID if line.startswith(ANDROID) else IPHONE
    result = read_content(f"{line}\n{header}عضو 2: {TEXT_A}\n", "a.txt")
    assert (result.texts, result.rejected_lines) == ([TEXT_A], [1])


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (f"{ANDROID}عضو: IMG-20240314-WA0001.jpg (file attached)\n{TEXT_A}", TEXT_A),
        (f"{ANDROID}عضو: <Media omitted>\n{TEXT_A}", TEXT_A),
        (f"{ANDROID}عضو: {TEXT_A} <This message was edited>", TEXT_A),
        (f"{IPHONE}عضو: {TEXT_A} \u200f<تم تعديل هذه الرسالة>", TEXT_A),
        (f"{IPHONE}عضو: {TEXT_A} \u200eimage omitted", TEXT_A),
        (f"{IPHONE}عضو: \u200f{TEXT_A}", f"\u200f{TEXT_A}"),
        (f"{IPHONE}عضو: \u200fغادر الباص باكرا", "\u200fغادر الباص باكرا"),
        (f"{ANDROID}عضو: <يا زلمة>", "<يا زلمة>"),
        (f"{ANDROID}عضو: POLL:\n{TEXT_A}\nOPTION: نعم (2 votes)", f"{TEXT_A}\nنعم"),
        (f"{ANDROID}عضو: {TEXT_A}\n[12/03, 10:15] آخر: {TEXT_B}", f"{TEXT_A}\n{TEXT_B}"),
    ],
)
def test_a_persons_words_are_kept_without_the_markup(read_content, message, expected):
    assert read_content(message, "a.txt").texts == [expected]


def test_an_ambiguous_day_order_is_asked_for_unless_the_locale_is_arabic(read_content):
    with pytest.raises(AmbiguousDateError):
        read_content(f"1/2/24, 09:05 - عضو: {TEXT_A}", "a.txt")
    assert read_content(f"١/٢/٢٠٢٤، ١٢:٠٥ ص - عضو: {TEXT_A}", "a.txt").times == [
        "2024-02-01T00:05:00Z"
    ]


@pytest.mark.parametrize("form", ["{}; {}", "{}\t {}", '"{}"," {}"'])
def test_a_chat_that_a_spreadsheet_split_is_refused(read_content, form):
    with pytest.raises(GhirbalError, match="Use the original file"):
        read_content(form.format("14/03/24", f"21:05 - عضو: {TEXT_A}"), "a.csv")


def test_plain_text_that_quotes_one_message_is_not_a_chat(read_content):
    lines = [TEXT_A, f"{ANDROID}عضو: {TEXT_B}", TEXT_B]
    assert read_content("\n".join(lines), "a.txt").texts == lines
