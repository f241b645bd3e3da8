import pytest

from ghirbal_models.normalise import normalise
from ghirbal_models.pack import Pack
from ghirbal_resources import STARTER_PACK
from support.tweets import TEXTS


@pytest.fixture(scope="session")
def starter_pack():
    return Pack.load(STARTER_PACK)


@pytest.fixture(scope="session")
def normalised_texts():
    """Normalised tweets of many lengths, a third of them with a mild insult."""
    suffixes = ["", " يا غبي", " 🌞 وشكرا إلكم"]
    return [normalise(text + suffixes[index % 3]) for index, text in enumerate(TEXTS[::7][:45])]
