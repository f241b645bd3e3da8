import pytest

from ghirbal_core.search.arabizi import compile_arabizi_pattern
from ghirbal_core.search.inflection import expand_word_forms
from ghirbal_core.search.lexemes import load_lexicon
from ghirbal_core.search.tokenisation import tokenise_text


def find_forms(word):
    return set(expand_word_forms(*tokenise_text(word)))


@pytest.mark.parametrize(
    ("word", "forms"),
    [
        ("لاجئ", "اللاجئين لاجئون لاجئة للاجئات باللاجئين لاجيين لاجيء لاجئينا لاجئو"),
        ("اللاجئين", "لاجئ لاجئة واللاجئات"),
        ("معلمة", "المعلمات معلمتي معلم"),
        ("وزير", "الوزراء وزرا ووزراؤه للوزيرة"),
        ("الأطفال", "طفل لطفلها أطفالنا الطفلة"),
        ("امرأة", "المرأة النساء نسوان"),
        ("مدرسة", "المدارس بمدرستنا"),
        ("محامي", "المحامين محامون"),
        ("نجار", "النجارين نجارون"),
        ("صندوق", "الصناديق"),
        ("وسيط", "الوسطاء"),
        ("نصائح", "النصيحة"),
    ],
)
def test_a_word_expands_to_its_plurals_feminine_forms_and_clitics(word, forms):
    assert set(tokenise_text(forms)) <= find_forms(word)


@pytest.mark.parametrize(
    ("word", "other_words"),
    [
        ("مدرس", "مدرسة المدرسة"),
        ("ثورة", "ثور"),
        ("عيد", "بعيد"),
        ("سوري", "سوريا"),
        ("بلدية", "لديه"),
        ("إسلام", "إسلامي"),
        ("زيتون", "زيت"),
        ("سني", "سنين السنة"),
    ],
)
def test_a_word_does_not_expand_to_another_word(word, other_words):
    assert not set(tokenise_text(other_words)) & find_forms(word)


def test_every_listed_singular_finds_its_broken_plurals():
    for word, lexemes in load_lexicon().items():
        forms = set(expand_word_forms(word, with_pronouns=False))
        assert all(forms >= set(lexeme.broken_plurals) for lexeme in lexemes), word


@pytest.mark.parametrize(
    ("word", "spelling", "expected"),
    [
        ("لاجئ", "laje2", True),
        ("لاجئ", "ellaji2in", True),
        ("حكومة", "7koume", True),
        ("شارع", "share3", True),
        ("شارع", "share", False),
        ("حكومة", "home", False),
        ("حب", "hub", False),
    ],
)
def test_arabizi_spellings_are_recognised(word, spelling, expected):
    assert bool(compile_arabizi_pattern(tokenise_text(word)).fullmatch(spelling)) == expected
