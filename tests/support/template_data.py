"""Synthetic, mildly worded rows for each template, as (cells..., label)."""

import csv
from itertools import product
from random import Random

_LOCATIONS = ["мектепте", "қалада", "ауылда", "базарда", "саябақта", "үйде"]
_TIMES = ["бүгін", "кеше", "таңертең", "кешке", "жазда", "қыста"]
_PHRASES_BY_LABEL = {
    "neutral": "ауа райы жақсы болды",
    "bullying": "сен ақымақ сияқты сөйледің",
    "violent": "есікті сындырып қиратамын",
}
COMMENTS = [
    (f"{time} {location} {phrase}", label)
    for time, location, (label, phrase) in product(_TIMES, _LOCATIONS, _PHRASES_BY_LABEL.items())
]

_FACILITIES = ["پل", "پارک", "کتابخانه", "ورزشگاه", "بیمارستان", "فرودگاه"]
_TOWNS = ["گلدشت", "چمنزار", "سپیدرود", "ژرفاب", "نیلوفران", "کوهپایه"]
CLAIMS = [f"{thing} بزرگ {town} تعطیل شد" for thing, town in product(_FACILITIES, _TOWNS)]
_UNRELATED_HEADLINES = [
    "قیمت پسته گران‌تر می‌شود",
    "تیم والیبال قهرمان آسیا",
    "باران پاییزی در راه است",
]
PAIRS = [
    (claim, text, label)
    for index, claim in enumerate(CLAIMS)
    for text, label in (
        (f"امروز {claim}", "agree"),
        (f"تکذیب خبر {claim}", "disagree"),
        (f"آیا {claim}؟", "discuss"),
        (_UNRELATED_HEADLINES[index % 3], "unrelated"),
    )
]

NATIVE_SENTENCES = [
    "כשהגעתי הביתה, גיליתי שהדלת פתוחה.",
    "אף שירד גשם, החלטנו לצאת לטיול.",
    "הספרים החדשים מונחים על המדף העליון.",
    "נדמה לי שהפארק יפה במיוחד באביב.",
    "אחותי, שגרה בצפון, מבקרת אצלנו לעתים קרובות.",
    "לאחר הארוחה ישבנו במרפסת ושוחחנו.",
]
NON_NATIVE_SENTENCES = [
    "אני הולך ל בית ספר כל יומ.",
    "היא אוהב את הספרים החדשה.",
    "יש לי שני בנות ושלוש ילדים.",
    "אני רוצה ללכת אל הבארק עמ חבר.",
    "הוא גרה ב עיר גדולה מאוד.",
    "אני אוהב לאכול לחמ ב בוקר.",
]
ESSAYS = [
    (" ".join(Random(seed).sample(sentences, 4)), label)
    for seed in range(30)
    for sentences, label in ((NATIVE_SENTENCES, "native"), (NON_NATIVE_SENTENCES, "non-native"))
]


def write_table(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
