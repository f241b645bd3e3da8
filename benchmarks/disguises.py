"""Spellings that people use to slip a word past a filter, and additions that change no meaning."""

from collections.abc import Callable
from random import Random

Disguise = Callable[[str, Random], str]

NEUTRAL_EMOJI = "📌📷🔹🔸⚪🔵📍🕐📰📢👀🙂☕🌍⭐✅➡📱🎥💬🌙🌿📝🔴👇✨🤔🌹"
_LATIN = {
    **dict(zip("ابتجحخدرزسصضطعفقكلمنهوي", "abtj75drzssdt3fqklmnhwy", strict=True)),
    **{"ث": "th", "ذ": "z", "ش": "sh", "غ": "gh"},
}


def spaced(word: str, _: Random) -> str:
    return " ".join(word)


def dotted(word: str, random: Random) -> str:
    return random.choice("..-*").join(word)


def stretched(word: str, random: Random) -> str:
    at = random.randrange(len(word))
    return word[:at] + word[at] * random.randint(2, 6) + word[at + 1 :]


def part_latin(word: str, random: Random) -> str:
    chosen = random.sample(range(len(word)), random.randint(1, 2))
    return "".join(_LATIN.get(old, old) if at in chosen else old for at, old in enumerate(word))


def cut_in_two(word: str, random: Random) -> str:
    at = random.randrange(1, len(word))
    return f"{word[:at]} {word[at:]}"


DISGUISES: tuple[Disguise, ...] = (spaced, dotted, stretched, part_latin, cut_in_two)


def disguise(text: str, how: Disguise, share: float, random: Random) -> str:
    """Respells about this share of the words that have three letters or more."""
    return " ".join(
        how(word, random) if len(word) > 2 and word.isalpha() and random.random() < share else word
        for word in text.split()
    )


def as_retweet(text: str, random: Random) -> str:
    return f"RT @name: {text} https://example.org/a1B2 {random.choice(NEUTRAL_EMOJI)}"
