import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.masking.masker import TextMasker

mask_text = TextMasker().mask_text

# All of these are invented.
IDENTIFIERS = {
    "PHONE": [
        *("+961 70 000 111", "+96170000111", "0096170000111", "00961-3-000111", "96170000111"),
        *("(+961) 70 000 111", "+961 (0)3 000 111", "+1 (202) 555-0143", "(202) 555-0143"),
        *("٠٧٩٠٠٠٠٢٢٢", "۰۹۱۲۰۰۰۰۲۲۲", "٠٧٩ ٠٠٠ ٠٢٢٢", "079٠٠٠0222", "+٩٦٢٧٩٠٠٠٠٢٢٢"),
        *("70000111", "70 000 111", "70/000111", "71-000111", "03/000 111", "3000111", "03000111"),
        *("70.000.111", "70 10 20 11", "03-10-20-11", "0790000222", "790000222", "06 00 00 02 22"),
        *("111 000 70 961+", "96170000111+", "222 0000 079", "111 000 70", "111 000 03"),
        *("0 7 9 0 0 0 0 2 2 2", "0-7-9-0-0-0-0-2-2-2", "079_000_0222", "079*000*0222"),
        *("079 - 000 - 0222", "079–000–0222", "079\u00a0000\u00a00222", "079🌹000🌹0222"),
        *("079\u200f000\u200b0222", "０７９００００２２２", "𝟎𝟕𝟗𝟎𝟎𝟎𝟎𝟐𝟐𝟐", "⓪⑦⑨⓪⓪⓪⓪②②②"),
        *("o79oooo222", "o790000222", "0790000222 / 0780000333", "70000111 71000222"),
        *("0500000222", "01000000222", "55000222", "+90 530 000 02 22", "+7 701 000 02 22"),
        "صفر سبعة تسعة صفر صفر صفر صفر اثنين اثنين اثنين",
        "صفر سبعة 90000222",
        "zero seven nine zero zero zero zero two two two",
    ],
    "NUMBER": ["1234567890123456789", "33.893791, 35.501776"],
    "URL": [
        *("wa.me/96170000000", "fb.com/some.one.77", "tiktok.com/@some.one", "t.me/+AbCdEf"),
        *("m.facebook.com/some.one", "chat.whatsapp.com/AbCdEf", "telegram.me/some_one"),
        *("https://example.org/@a?b=1", "HTTP://EXAMPLE.ORG", "www.example.org", "example.org"),
        *("pic.twitter.com/abc", "linktr.ee/someone", "someone.bsky.social", "discord.gg/AbCd"),
        *("https://t.co", "https://t", "example.photography/me", "http://192.0.2.1:8080/a"),
        *("facebook.com/profile.php?id=100000000000222", "https://example.org/a_(b)/c"),
        *("facebook.com/سمير.الحلو.77", "https://example.org/مقال-عن-الطقس/2", "example.org?u=a"),
        *("https://مثال.مصر/صفحة", "مثال.مصر/صفحة", "tg://resolve?domain=someone"),
        *("t . me / someone", "t.me/ someone", "wa. me/96170000000", "fb . com/someone"),
        *("example[.]org/someone", "hxxps://example.org/a", "example dot com", "example دوت كوم"),
        *("ｆｂ．ｃｏｍ／someone", "fb\u200b.com/some\u200fone", "https://user:word@example.org/a"),
    ],
    "EMAIL": [
        *("a.b@example.org", "ali\u200f@gmail.com", "علي@بريد.مصر", "a+b@mail.example.co.uk"),
        *("ali @ gmail . com", "ali at gmail dot com", "ali[at]example[dot]org", "ali@gmail"),
        *("ali (at) example.org", "mailto:ali@example.org", "ali＠example.org", "josé@example.org"),
        *("ali@gmail,com", "ali at example dot com"),
    ],
    "@USER": [
        *("@someone", "＠someone", "@\u200fsome_one", "@ some_one", "@ someone", "@some.one.77"),
        *("@some\u200cone", "@reader@example.org", "@someone.bsky.social", "@سمير", "@سمير_الحلو"),
        *("@first@second", "some_one", "_someone_", "some.one.77", "someone#1234", "someone7@"),
        *("@𝐬𝐨𝐦𝐞𝐨𝐧𝐞", "@7abibi", "@some-one", "@josé", "@қолданушы", "@12345"),
    ],
}
IDENTIFIER_PAIRS = [(text, kind) for kind, texts in IDENTIFIERS.items() for text in texts]


@pytest.mark.parametrize(("identifier", "placeholder"), IDENTIFIER_PAIRS)
def test_an_identifier_is_replaced_and_its_neighbours_are_kept(identifier, placeholder):
    assert mask_text(identifier) == placeholder
    assert mask_text(f"قبل {identifier} بعد") == f"قبل {placeholder} بعد"
    assert mask_text(f"قبل:\n«{identifier}»، بعد") == f"قبل:\n«{placeholder}»، بعد"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@some_bodyاسكت شوي", "@USERاسكت شوي"),
        ("RT @reader_1: مرحبا@writer_2.", "RT @USER: مرحبا@USER."),
        ("RT@reader: hi@writer_2", "RT@USER: hi@USER"),
        ("https://example.org/aصباح الخير", "URLصباح الخير"),
        ("شوفhttps://example.orgصباح", "شوفURLصباح"),
        ("شوفfb.com/someone😀حلو", "شوفURL😀حلو"),
        ("(example.org/a), ok", "(URL), ok"),
        ("راسلنيali@example.orgبكرا", "راسلنيEMAILبكرا"),
        ("رقمي0790000222اتصل", "رقميPHONEاتصل"),
        ("يوم 12/05/2024 0790000222 الساعة 10:30", "يوم 12/05/2024 PHONE الساعة 10:30"),
        ("اتصل على 70 000 000", "اتصل على PHONE"),
        ("واتساب 4000111", "واتساب PHONE"),
        ("سنابي someone ضيفوني", "سنابي @USER ضيفوني"),
        ("على الانستا: some.one", "على الانستا: @USER"),
        ("Check out some.one's video!", "Check out @USER's video!"),
        ("#Beiruthttps://example.org/a#لبنان", "#BeirutURL#لبنان"),
        ("تابعوا someone@ 👻 someone77 u/someone", "تابعوا @USER 👻 @USER @USER"),
        ("did:plc:abcdefgh ali @gmail .com", "@USER EMAIL"),
        ("ig: someone, snap someone77", "ig: @USER, snap @USER"),
        ("0️⃣7️⃣9️⃣0️⃣0️⃣0️⃣0️⃣2️⃣2️⃣2️⃣ تمام", "PHONE تمام"),
    ],
)
def test_masking_loses_no_adjacent_word(text, expected):
    assert mask_text(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(
            "يا ك@ب يا حم@ر",
            "d@mn it",
            "d_mn",
            "bad ide@",
            "vestido blanco.La mujer",
            "الساعة 5.30 @ البيت",
            "meet @ home",
            "see you @5pm",
        ),
        *("12/05/2024", "2024-05-12", "١٢/٥/٢٠٢٤ ١٠:٣٠", "01.05.24", "1975-1990", "2019 2020 2021"),
        *(
            "1,500,000",
            "71,250,300",
            "١٬٥٠٠٬٠٠٠",
            "1.500.000",
            "25000000",
            "70 000 000",
            "1000000000",
        ),
        *("71250300 ليرة", "$71250300", "1234567", "قرار 1701 و 1559", "1 2 3 4 5 6 7 8 9 10"),
        *("واحد اثنين ثلاثة اربعة خمسة ستة سبعة", "3-1", "99.9%", "0.0000001", "10 20 30 40 50"),
        *("#لبنان_ينتفض", "#free_lebanon", "#لبنان_now_open", "7abibi 3am 2oul", "covid19", "o_o"),
        *("خلص.مصر حلوة", "والله...طيب", "stop.it is late", "good.love you", "e.g. this", "and/or"),
        *("instagram is slow", "look at me", "نعم/لا", "ق.م", "\u200fنص\u200d مع علامات\ufe0f"),
        *("RT @USER: The URL EMAIL PHONE NUMBER", "القانون رقم ٣١٢/٢٠٢١", "١١٨٠ - ١٢٣٠"),
    ],
)
def test_text_without_an_identifier_is_unchanged(text):
    assert mask_text(text) == text


def test_distinctive_author_names_are_masked_and_ordinary_words_are_not():
    masker = TextMasker(["@SomeAuthor", "baker77", "سمير الحلو", "لبنان", "the", ""])
    assert (
        masker.mask_text("#someauthor وBaker77 قال سمير الحلو: the لبنان الحلو")
        == "#@USER و@USER قال @USER: the لبنان الحلو"
    )


@given(st.lists(st.tuples(st.text("ابتجدرسعلمن", min_size=5), st.sampled_from(IDENTIFIER_PAIRS))))
def test_only_identifiers_change_in_any_sequence(parts):
    text = " ".join(f"{word} {identifier}" for word, (identifier, _) in parts)
    assert mask_text(text) == " ".join(f"{word} {placeholder}" for word, (_, placeholder) in parts)


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a@", "1 ", "1", "a_", "a-", "ب.", "a.com/", "@ ", "#a", "one ", "12 7 "]
)
def test_a_long_repetitive_text_is_masked_quickly(unit):
    start_time = time.process_time()
    mask_text("a.b/ @ " + unit * (40_000 // len(unit)))
    assert time.process_time() - start_time < 2
